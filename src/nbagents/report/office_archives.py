"""Word files, decks and workbooks as the zip archives that they are."""

import io
import zipfile
import zlib
from pathlib import Path

from nbagents.errors import InputError

LARGEST_UNPACKED = 200_000_000
DAMAGED = (OSError, LookupError, ValueError, SyntaxError, RuntimeError, zipfile.BadZipFile, zlib.error)
"""What unpacking and parsing a damaged or encrypted one may raise."""


def open_archive(path: Path) -> zipfile.ZipFile:
    """Refuses one whose parts would fill the memory."""
    archive = zipfile.ZipFile(path)
    if sum(item.file_size for item in archive.infolist()) > LARGEST_UNPACKED:
        archive.close()
        raise InputError(
            f"{path} unpacks to over {LARGEST_UNPACKED // 10**6} MB, which is too large to read."
        )
    return archive


def template_as(kind: bytes, path: Path) -> io.BytesIO:
    """A copy that is labelled as a "document" or a "presentation", since neither library opens a template."""
    relabelled = io.BytesIO()
    with open_archive(path) as source, zipfile.ZipFile(relabelled, "w") as copy:
        for name in source.namelist():
            content = source.read(name)
            if name == "[Content_Types].xml":
                if b"macroEnabled.main" in content or b"macroEnabledTemplate.main" in content:
                    raise InputError(f"The template {path} may hold macros. Save it without them.")
                content = content.replace(b"ml.template.main", b"ml.%b.main" % kind)
            copy.writestr(name, content)
    return relabelled
