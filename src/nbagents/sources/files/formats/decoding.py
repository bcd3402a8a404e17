"""From a file's bytes to text."""

import gzip
import io
import re
import unicodedata
from pathlib import Path

import charset_normalizer

from nbagents.errors import InputError
from nbagents.records.tables import Decision
from nbagents.sources.files import size_limits
from nbagents.sources.files.read_options import ReadOptions
from nbagents.sources.reading_notes import add_sentence, excerpt, note

ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp949", "cp932", "gb18030", "big5"]
_BLOCK = 1 << 20


def decode(path: Path, target: Path, options: ReadOptions) -> list[Decision]:
    """Writes the file unpacked, as composed UTF-8 with plain line ends."""
    chosen, sample = options.setting("encoding"), _telling_lines(path)
    if not chosen and b"\0" not in sample[:8] and sample.decode(errors="ignore").encode() == sample:
        chosen = "utf_8"
    chosen = chosen or options.recalled("encoding")
    encoding = chosen or _guess(path, sample)
    try:
        _copy(path, target, encoding)
    except UnicodeError:
        raise InputError(
            f"Part of {path.name} is not {encoding} text. Name its encoding, as in --read encoding=cp1252."
        ) from None
    if encoding == "utf_8":
        return []
    seen = sample.decode(encoding, "ignore")
    word = re.search(r"\w{0,20}[^\0-\x7f]+\w*", seen)
    decision = note("encoding", "encoding=NAME", encoding=encoding)
    if word:
        decision = note("encoding_with_example", "encoding=NAME", encoding=encoding, word=excerpt(word[0]))
    letters = {char for char in seen if not char.isascii()}
    is_sure = encoding == "utf_16" or _is_western(sample) or (encoding != "cp1252" and len(letters) >= 12)
    if chosen or is_sure:
        return [decision]
    decision.choices = [f"encoding={encoding}", f"encoding={'cp1251' if encoding == 'cp1252' else 'cp1252'}"]
    decision.unsettled = True
    return [add_sentence(decision, "encoding_in_doubt")]


def _is_western(sample: bytes) -> bool:
    """An accented letter and its neighbour are also one Chinese character, as the ö and l of Köln are."""
    runs = re.findall(r"[^\0-\x7f]+", sample.decode("cp1252", "replace"))
    return sum(bool(re.fullmatch("[À-ÿŒœ€£°§’“”–—\xa0]{1,2}", run)) for run in runs) > 0.9 * len(runs)


def _guess(path: Path, sample: bytes) -> str:
    likely = ["cp1252"] if b"\0" not in sample[:8] and _is_western(sample) else ENCODINGS
    match = charset_normalizer.from_bytes(sample, cp_isolation=likely, threshold=10).best()
    if match is None or re.search(r"[\x01-\x08\x0e-\x19]", str(match)):
        raise InputError(
            f"{path.name} is not a table, or not in a known encoding. Save it as CSV, xlsx or Parquet, "
            "or name its encoding, as in --read encoding=cp1251."
        )
    return match.encoding


def _telling_lines(path: Path) -> bytes:
    """Lines of plain ASCII say nothing about the encoding, and may fill the first gigabyte."""
    with _unpacked(path) as file:
        if b"\0" in file.peek(8)[:8] or file.peek(2).startswith((b"\xff\xfe", b"\xfe\xff")):
            return file.read(4096)
        while block := file.read(_BLOCK) + file.readline(size_limits.MAX_ROW_BYTES):
            if not block.isascii():
                return b"\n".join(line for line in block.splitlines() if not line.isascii())
            size_limits.check_expansion(path.name, path.stat().st_size, file.tell())
    return b""


def _copy(path: Path, target: Path, encoding: str) -> None:
    unpacked, is_blank = 0, True
    with io.TextIOWrapper(_unpacked(path), encoding) as source, target.open("wb") as copy:
        while text := source.read(_BLOCK) + source.readline(size_limits.MAX_ROW_BYTES):
            unpacked += len(text)
            size_limits.check_expansion(path.name, path.stat().st_size, unpacked)
            for padding in "\0\x1a\ufeff":
                text = text.replace(padding, "") if padding in text else text
            is_blank = is_blank and not text.strip()
            copy.write(unicodedata.normalize("NFC", text).encode())
        copy.write(b"\n")
    if is_blank:
        raise InputError(f"{path.name} is empty. Export it again.")


def _unpacked(path: Path) -> gzip.GzipFile | io.BufferedReader:
    with path.open("rb") as file:
        is_packed = file.read(2) == b"\x1f\x8b"
    return gzip.GzipFile(path) if is_packed else path.open("rb")
