"""A stand-in installation of litellm, whose vocabularies a test may change."""

from importlib.metadata import distribution
from pathlib import Path

from nbagents.language.tokenizer_files import CL100K


def install_litellm(site, vocabulary):
    """Links all but the tokenizers into `site`. `vocabulary` is "crlf", as on Windows, or "missing"."""
    installed = Path(distribution("litellm").locate_file(""))
    tokenizers = Path(CL100K).parent
    (site / tokenizers).mkdir(parents=True)
    linked = [*installed.glob("litellm-*.dist-info"), *installed.glob("litellm/*")]
    for path in [*linked, *(installed / tokenizers.parent).iterdir()]:
        if not (link := site / path.relative_to(installed)).exists():
            link.symlink_to(path)
    for path in filter(Path.is_file, (installed / tokenizers).iterdir()):
        if path.suffix or vocabulary == "crlf":
            (site / tokenizers / path.name).write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    return site
