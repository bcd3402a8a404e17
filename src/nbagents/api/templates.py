"""The company's templates for Word and for slides, of which a run keeps copies."""

from collections.abc import Mapping

from nbagents.records.exports import Format
from nbagents.report.slides.slides_renderer import check_slide_template
from nbagents.report.word.docx_setup import open_word
from nbagents.settings import Settings
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.storage import write_atomically

Templates = Mapping[Format, bytes]


def read_templates(settings: Settings) -> Templates:
    """Each --template. A bad one fails here, before any work is paid for."""
    found: dict[Format, bytes] = {}
    for suffix, given in settings.templates.items():
        if suffix == "pptx":
            check_slide_template(given.expanduser())
        else:
            open_word(given.expanduser(), "en", "")
        found[suffix] = given.expanduser().read_bytes()
    return found


def new_to(folder: RunFolder, templates: Templates) -> Templates:
    """Those that differ from the run's own."""
    return {
        suffix: content
        for suffix, content in templates.items()
        if not (own := folder.template_for(suffix)).is_file() or own.read_bytes() != content
    }


def store_templates(folder: RunFolder, templates: Templates) -> None:
    for suffix, content in templates.items():
        write_atomically(folder.template_for(suffix), content)
