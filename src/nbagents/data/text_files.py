"""CSV, TSV and the like, as a sheet of text."""

import csv
import gzip
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import IO

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from nbagents.data import limits
from nbagents.data.grid import PIECE_BYTES, PIECE_ROWS, Row, Sheet, columns_of, text_buffers
from nbagents.data.options import SEPARATORS, Options
from nbagents.data.wording import excerpt
from nbagents.errors import InputError
from nbagents.records.tables import Decision

ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp949", "cp932", "gb18030", "big5"]
_BLOCK = 1 << 20


def read_delimited(path: Path, options: Options, scratch: Path) -> Sheet:
    sheet = Sheet(path.name, scratch)
    plain = scratch / "decoded"
    sheet.decisions += decode(path, plain, options)
    with plain.open(encoding="utf-8") as file:
        lines = list(islice(io.StringIO(file.read(limits.MAX_ROW_BYTES)), 300))
    if re.match(r"\s*<[?!a-z]", "".join(lines[:3]), re.IGNORECASE):
        raise InputError(f"{path.name} holds HTML or XML, not a table. Save the table as CSV or xlsx.")
    quote = {"single": "'", "none": ""}.get(options.either("quote"), '"')
    given = options.either("separator").replace("\\t", "\t")
    separator = SEPARATORS.get(given, given) or _separator(lines, quote)
    sheet.fields = _usual_fields(lines, separator, quote)[0]
    limits.check_columns(path.name, sheet.fields)
    sheet.decimal = "." if separator == "," or sheet.fields == 1 else ""
    if separator != "," and sheet.fields > 1:
        name = next((name for name, char in SEPARATORS.items() if char == separator), separator)
        sheet.decisions.append(Decision(text=f"The separator is: {name}.", choices=["separator=NAME"]))
    spaced = bool(quote) and any(f"{separator} {quote}" in line for line in lines)
    try:
        for columns in _split(plain, sheet, separator, quote):
            _check_quotes(sheet, columns, separator)
            sheet.append_cells([_unquoted(column, quote) for column in columns] if spaced else columns)
    except (pa.ArrowInvalid, csv.Error):
        raise InputError(
            f"{path.name} has a quote that isn't closed, or a row past the limit of {limits.MAX_ROW_BYTES:,} "
            "bytes. Mend it, or give --read quote=none if quotes are ordinary characters in this file."
        ) from None
    plain.unlink()
    return sheet


def decode(path: Path, target: Path, options: Options) -> list[Decision]:
    """Writes the file unpacked, as composed UTF-8 with plain line ends."""
    given = options.setting("encoding")
    sample = b"" if given else _telling_lines(path)
    encoding = given or _encoding(path, sample, options.recalled("encoding"))
    size, filled = path.stat().st_size, False
    try:
        with io.TextIOWrapper(_unpacked(path), encoding) as source, target.open("wb") as copy:
            while text := source.read(_BLOCK) + source.readline(limits.MAX_ROW_BYTES):
                text = unicodedata.normalize("NFC", text).replace("\0", "").replace("\ufeff", "")
                filled = filled or bool(text.strip())
                copy.write(text.replace("\x1a", "").encode())
                limits.check_expansion(path.name, size, copy.tell())
            copy.write(b"\n")
    except UnicodeError:
        raise InputError(
            f"Part of {path.name} is not {encoding} text. Name its encoding, as in --read encoding=cp1252."
        ) from None
    if not filled:
        raise InputError(f"{path.name} is empty. Export it again.")
    if encoding == "utf_8":
        return []
    letters = [char for char in sample.decode(encoding, "ignore") if not char.isascii()]
    word = re.search(r"\w*[^\0-\x7f]+\w*", sample.decode(encoding, "ignore"))
    # A handful of characters fit several encodings equally well.
    doubtful = 0 < len(set(letters)) < 12 and encoding not in (
        "cp1252",
        "utf_16",
        options.recalled("encoding"),
    )
    text = f"The text is read as {encoding}" + (f", which gives {excerpt(word[0])}." if word else ".")
    if doubtful:
        text += " The file has too few such characters to be sure of that."
    choices = [f"encoding={name}" for name in (encoding, "cp1252")] if doubtful else ["encoding=NAME"]
    return [Decision(text=text, choices=choices, unsettled=doubtful)]


def _unpacked(path: Path) -> IO[bytes]:
    with path.open("rb") as file:
        packed = file.read(2) == b"\x1f\x8b"
    return gzip.open(path) if packed else path.open("rb")  # type: ignore[return-value]


def _telling_lines(path: Path) -> bytes:
    """Lines of plain ASCII say nothing about the encoding, and may fill the first gigabyte."""
    with _unpacked(path) as file:
        while block := file.read(_BLOCK):
            if block.startswith((b"\xff\xfe", b"\xfe\xff")) or block[:200].count(0) > len(block[:200]) / 3:
                limits.check_expansion(path.name, path.stat().st_size, len(block))
                return block[:4096]
            block += file.readline(limits.MAX_ROW_BYTES)
            if not block.isascii():
                return b"\n".join(line for line in block.splitlines() if not line.isascii())
            limits.check_expansion(path.name, path.stat().st_size, file.tell())
    return b""


def _encoding(path: Path, sample: bytes, remembered: str) -> str:
    with suppress(UnicodeError):
        if sample.count(0) <= len(sample) / 3:
            sample.decode()
            return "utf_8"
    match = charset_normalizer.from_bytes(sample, cp_isolation=ENCODINGS, threshold=10).best()
    if not remembered and (match is None or re.search(r"[\x01-\x08\x0e-\x19]", str(match))):
        raise InputError(
            f"{path.name} is not a table, or not in a known encoding. Save it as CSV, xlsx or Parquet, "
            "or name its encoding, as in --read encoding=cp1251."
        )
    return remembered or match.encoding  # type: ignore[union-attr]


def _fields(lines: list[str], separator: str, quote: str) -> Iterator[Row]:
    quoting = csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE
    return csv.reader(
        lines, delimiter=separator, quotechar=quote or None, quoting=quoting, skipinitialspace=True
    )


def _usual_fields(lines: list[str], separator: str, quote: str) -> tuple[int, float]:
    """The number of fields that most of the text has, and the share of rows that have it."""
    counts: Counter[int] = Counter()
    with suppress(csv.Error):
        counts.update(len(row) for row in _fields(lines, separator, quote) if "".join(row).strip())
    usual = max(counts, key=lambda fields: (counts[fields] * min(fields, 4), fields), default=1)
    return usual, counts[usual] / (counts.total() or 1)


def _separator(lines: list[str], quote: str) -> str:
    body = [line.strip() for line in lines if line.strip()]
    if (
        body[1:]
        and not re.search("[,;\t|]", body[0])
        and all(re.fullmatch(r"-?[\d.]+(,\d+)?", b) for b in body[1:])
    ):
        return SEPARATORS["none"]  # One column of numbers with decimal commas.

    def merit(separator: str) -> tuple[float, bool, int]:
        fields, share = _usual_fields(lines, separator, quote)
        return (share if fields > 1 else 0), separator in "\t;" and fields > 1, fields

    return max(",;\t|", key=merit)


def _split(plain: Path, sheet: Sheet, separator: str, quote: str) -> Iterator[list[pa.ChunkedArray]]:
    """Arrow takes only rows of one length, and hands back the others, which are put in their places."""
    others: list[tuple[int, str]] = []

    def hold(row: arrow_csv.InvalidRow) -> str:
        others.append((row.number - 1, row.text))
        return "skip"

    def merged(batches: list[pa.RecordBatch]) -> list[pa.ChunkedArray]:
        table = pa.Table.from_batches(batches, schema)
        rows: dict[int, Row] = {}
        for number, text in others:
            if number - sheet.height > len(table) + len(rows):
                break
            rows[number - sheet.height] = row = next(_fields([text], separator, quote), [])
            limits.check_columns(sheet.source, len(row))
            if len(row) != sheet.fields:
                sheet.ragged[number] = len(row)
        del others[: len(rows)]
        if not rows:
            return list(table.columns)
        extra = columns_of(list(rows.values()))
        both = pa.concat_tables(
            [table, pa.table(extra, list(map(str, range(len(extra)))))], promote_options="default"
        )
        is_other = np.zeros(len(both), bool)
        is_other[list(rows)] = True
        return list(both.take(np.argsort(np.argsort(is_other, kind="stable"))).columns)

    schema = pa.schema((str(number), pa.string()) for number in range(sheet.fields))
    with arrow_csv.open_csv(
        pa.OSFile(str(plain)),
        arrow_csv.ReadOptions(column_names=schema.names, use_threads=False, block_size=limits.MAX_ROW_BYTES),
        arrow_csv.ParseOptions(
            delimiter=separator,
            quote_char=quote or False,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=hold,
        ),
        arrow_csv.ConvertOptions(column_types=schema, check_utf8=False),
    ) as reader:
        waiting: list[pa.RecordBatch] = []
        for batch in reader:
            waiting.append(batch)
            if (
                sum(map(len, waiting)) + len(others) > PIECE_ROWS
                or sum(b.nbytes for b in waiting) > PIECE_BYTES
            ):
                yield merged(waiting)
                waiting = []
        yield merged(waiting)


def _check_quotes(sheet: Sheet, columns: list[pa.ChunkedArray], separator: str) -> None:
    """A stray quote takes the rows that follow it into one cell."""
    for column in columns:
        if not any(b"\n" in text_buffers(chunk)[1].tobytes() for chunk in column.chunks):
            continue
        for row in pc.indices_nonzero(pc.match_substring(column, "\n")).to_pylist():
            _, *lines = column[row].as_py().rstrip("\n").split("\n")
            whole = sum(line.count(separator) == sheet.fields - 1 for line in lines)
            # With few columns, an address of several lines can look like rows.
            if (
                (whole * (sheet.fields - 1) >= 3
                and whole >= 0.8 * (len(lines) - 1))
                or (lines and column[row].as_py().endswith("\n\n") and whole == len(lines))
            ):
                raise InputError(
                    f"Row {sheet.height + row + 1} of {sheet.source} opens a quote that takes in the rows after "
                    "it. Close it, or give --read quote=none if quotes are ordinary characters in this file."
                )


def _unquoted(column: pa.ChunkedArray, quote: str) -> pa.ChunkedArray:
    """Arrow doesn't see a quote that comes after a space."""
    inner = pc.replace_substring_regex(column, f"(?s)^ +{quote}(.*){quote} *$", r"\1")
    return pc.if_else(pc.equal(inner, column), column, pc.replace_substring(inner, quote * 2, quote))
