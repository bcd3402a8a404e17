"""From a file's bytes to text."""

import codecs
import gzip
import io
import re
import unicodedata
from pathlib import Path

from nbagents.errors import InputError
from nbagents.records.tables import Decision
from nbagents.sources.files import size_limits
from nbagents.sources.files.read_options import ReadOptions
from nbagents.sources.reading_notes import Phrase, add_sentence, excerpt, note, phrase

_ENCODINGS = ["utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp949", "cp932", "euc-jp", "gb18030", "big5"]
_ENCODINGS += ["cp874", *(f"cp{page}" for page in range(1250, 1258))]
_ODDS = {"cp1252": 1.5, "cp874": 0.25}
"""chardet takes all encodings to be as common, and so reads Spanish as Polish, and a lone £ as Thai."""
_CLOSE = 0.7
"""A candidate with this share of the best one's confidence is not ruled out."""
_FAINT = 0.0002
"""Less confidence than this is a guess, even without a rival."""
_BLOCK = 1 << 18
"""Larger blocks are slower, since each takes fresh memory from the system."""
_CELL_ENDS = bytes.maketrans(b",;\t", b"\n\n\n")


def decode(path: Path, target: Path, options: ReadOptions) -> list[Decision]:
    """Writes the file unpacked, as composed UTF-8 with plain line ends."""
    chosen, sample = options.setting("encoding"), _telling_cells(path)
    if not chosen and b"\0" not in sample[:8] and sample.decode(errors="ignore").encode() == sample:
        chosen = "utf_8"
    chosen = chosen or options.recalled("encoding")
    (encoding, *rivals), is_guess = ([chosen], False) if chosen else _candidates(path, sample)
    try:
        _copy(path, target, encoding)
    except UnicodeError:
        raise InputError(
            f"Part of {path.name} is not {encoding} text. Name its encoding, as in --read encoding=cp1252."
        ) from None
    if encoding == "utf_8":
        return []
    texts = {each: sample.decode(each, "ignore") for each in (encoding, *rivals)}
    words = {each: re.findall(r"\w{0,20}[^\0-\x7f]+\w*", text) for each, text in texts.items()}
    if not words[encoding]:
        return [note("encoding", "encoding=NAME", encoding=encoding)]

    def telling_word(own: str, other: str) -> Phrase:
        others = set(words[other])
        return excerpt(next((word for word in words[own] if word not in others), words[own][0]))

    word = telling_word(encoding, rivals[0] if rivals else encoding)
    choices = [f"encoding={each}" for each in (texts if is_guess else ["NAME"])]
    decision = note("encoding_with_example", *choices, encoding=encoding, word=word, unsettled=is_guess)
    others = [phrase("with_remark", main=telling_word(rival, encoding), remark=rival) for rival in rivals]
    if is_guess:
        add_sentence(decision, "other_encodings" if rivals else "encoding_in_doubt", words=others)
    return [decision]


def _candidates(path: Path, sample: bytes) -> tuple[list[str], bool]:
    """The likeliest encoding and those nearly as likely that give another text; and whether it is a guess."""
    import chardet

    found = chardet.detect_all(sample, ignore_threshold=True, include_encodings=_ENCODINGS)
    odds = {codecs.lookup(one["encoding"]).name: one["confidence"] for one in found if one["encoding"]}
    odds = {encoding: confidence * _ODDS.get(encoding, 1) for encoding, confidence in odds.items()}
    ranked = sorted(odds, key=odds.__getitem__, reverse=True)
    texts = {encoding: sample.decode(encoding, "replace") for encoding in [*ranked, "cp1252"]}
    if not ranked or re.search(r"[\x01-\x08\x0e-\x19]", texts[ranked[0]]):
        raise InputError(
            f"{path.name} is not a table, or not in a known encoding. Save it as CSV, xlsx or Parquet, "
            "or name its encoding, as in --read encoding=cp1251."
        )
    close = dict.fromkeys(texts[each] for each in ranked if odds[each] >= _CLOSE * odds[ranked[0]])
    # Of those that agree on the sample, the commonest is the best for the rest of the file.
    names = [next(each for each in ["cp1252", *ranked] if texts[each] == text) for text in close]
    return names[:3], len(names) > 1 or odds[ranked[0]] < _FAINT


def _telling_cells(path: Path) -> bytes:
    """Cells of plain ASCII say nothing about the encoding, and may fill the first gigabyte."""
    with _unpacked(path) as file:
        if b"\0" in file.peek(8)[:8] or file.peek(2).startswith((b"\xff\xfe", b"\xfe\xff")):
            return file.read(4096)
        while block := file.read(_BLOCK) + file.readline(size_limits.MAX_ROW_BYTES):
            if not block.isascii():
                lines = b"\n".join(line for line in block.splitlines() if not line.isascii())
                cells = dict.fromkeys(lines.translate(_CELL_ENDS).splitlines())
                return b"".join(cell + b"\n" for cell in cells if not cell.isascii())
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
