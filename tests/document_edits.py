"""Edits a run's saved Word file as its reader would."""

import shutil
import subprocess
from contextlib import contextmanager

import docx
from docx.oxml.ns import qn

from jupyter_lab import missing


@contextmanager
def opened(folder):
    word = docx.Document(folder.document("docx"))
    yield word
    word.save(folder.document("docx"))


def words_of(paragraph):
    return "".join(node.text or " " for node in paragraph.iter(qn("w:t"), qn("w:br"))).replace("\xa0", " ")


def paragraph_with(word, words):
    """The first that holds these words, outside the contents."""
    paragraphs = (p for p in word.element.body.iter(qn("w:p")) if not (p.style or "").startswith("TOC"))
    return next(paragraph for paragraph in paragraphs if words in words_of(paragraph))


def retype(folder, old, new):
    """Edits the first paragraph that holds `old`, losing its markup as pasting plain text would."""
    with opened(folder) as word:
        text = words_of(paragraph := paragraph_with(word, old))
        paragraph.clear_content()
        paragraph.add_r().text = text.replace(old, new, 1)


def saved_by_libreoffice(folders, scratch):
    if not shutil.which("soffice"):
        missing("this test needs LibreOffice on the PATH")
    copies = [folder.document("docx").rename(scratch / f"{n}.docx") for n, folder in enumerate(folders)]
    command = ["soffice", f"-env:UserInstallation={(scratch / 'profile').as_uri()}", "--headless"]
    command += ["--convert-to", "docx:MS Word 2007 XML", "--outdir", scratch / "saved", *copies]
    subprocess.run(command, check=True, capture_output=True, timeout=300)
    for copy, folder in zip(copies, folders, strict=True):
        (scratch / "saved" / copy.name).rename(folder.document("docx"))
