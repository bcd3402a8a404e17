"""CSV, TSV and the like, as a sheet of text."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from nbagents.errors import InputError
from nbagents.sources.files import size_limits
from nbagents.sources.files.distinct_cells import text_buffers
from nbagents.sources.files.formats.decoding import decode
from nbagents.sources.files.grid import PIECE_BYTES, PIECE_ROWS, TextRow
from nbagents.sources.files.read_options import SEPARATORS, ReadOptions
from nbagents.sources.files.text_sheet import TextSheet, columns_of
from nbagents.sources.files.threads import prefetched
from nbagents.sources.reading_notes import note, phrase
from nbagents.workspace.storage import file_digest

_NO_QUOTES = "give --read quote=none if quotes are ordinary characters in this file"


@dataclass(frozen=True)
class _CsvDialect:
    separator: str
    quote: str

    def rows(self, lines: list[str]) -> Iterator[TextRow]:
        return csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote or None,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            skipinitialspace=True,
        )

    def usual_fields(self, lines: list[str]) -> tuple[int, float]:
        """The number of fields in the table's rows, as against its titles, and the share that have it."""
        counts: Counter[int] = Counter()
        with suppress(csv.Error):
            for row in self.rows(lines):
                counts[len(row)] += bool("".join(row).strip())
        usual = max(+counts, key=lambda fields: (counts[fields] * min(fields, 4), fields), default=1)
        return usual, counts[usual] / (counts.total() or 1)


def read_delimited(path: Path, options: ReadOptions, scratch: Path) -> TextSheet:
    sheet, plain = TextSheet(path.name, scratch), scratch / "decoded"
    with ThreadPoolExecutor(1) as aside:
        aside.submit(file_digest, path)  # It is kept for the table's origin, and decoding uses one core.
        sheet.decisions += decode(path, plain, options)
    lines = _first_lines(plain)
    quote = {"single": "'", "none": ""}.get(options.either("quote"), '"')
    given = options.either("separator").replace("\\t", "\t")
    dialect = _CsvDialect(SEPARATORS.get(given, given) or _separator(lines, quote), quote)
    sheet.fields = dialect.usual_fields(lines)[0]
    size_limits.check_columns(path.name, sheet.fields)
    if dialect.separator == "," or sheet.fields == 1:
        sheet.decimal = "."
    else:
        names = {char: phrase(f"separators.{name}") for name, char in SEPARATORS.items()}
        sheet.decisions.append(
            note("separator", "separator=NAME", separator=names.get(dialect.separator, given))
        )
    spaced = bool(quote) and any(f"{dialect.separator} {quote}" in line for line in lines)
    try:
        for columns in prefetched(_split(plain, sheet, dialect)):
            _check_quotes(sheet, columns, dialect.separator)
            sheet.append_cells([_unquoted(column, quote) for column in columns] if spaced else columns)
    except (pa.ArrowInvalid, csv.Error):
        raise InputError(
            f"{path.name} has a quote that isn't closed, or a row past the limit of "
            f"{size_limits.MAX_ROW_BYTES:,} bytes. Mend it, or {_NO_QUOTES}."
        ) from None
    plain.unlink()
    return sheet


def _first_lines(plain: Path) -> list[str]:
    lines: list[str] = []
    with plain.open("rb") as file:
        for line in islice(iter(lambda: file.readline(size_limits.MAX_ROW_BYTES), b""), 300):
            lines.append(line.decode(errors="ignore"))
            if file.tell() >= 2_000_000:
                break
    return lines


def _separator(lines: list[str], quote: str) -> str:
    first, *rest = [line.strip() for line in lines if line.strip()] or [""]
    if not re.search("[,;\t|]", first) and all(re.fullmatch(r"-?[\d.]+(,\d+)?", line) for line in rest):
        return SEPARATORS["none"]  # One column of numbers, which may have decimal commas.

    def merit(separator: str) -> tuple[float, bool, int]:
        fields, share = _CsvDialect(separator, quote).usual_fields(lines)
        # Commas are often inside values, so a tab or a semicolon wins a tie.
        return (share, separator in "\t;", fields) if fields > 1 else (0, False, 1)

    return max(",;\t|", key=merit)


def _split(plain: Path, sheet: TextSheet, dialect: _CsvDialect) -> Iterator[list[pa.ChunkedArray]]:
    """Arrow takes rows of one length and hands back the others, which are put in their places."""
    others: list[tuple[int, str]] = []
    done = 0

    def hold(row: arrow_csv.InvalidRow) -> str:
        others.append((row.number - 1, row.text))
        return "skip"

    def piece(batches: list[pa.RecordBatch]) -> list[pa.ChunkedArray]:
        nonlocal done
        table = pa.Table.from_batches(batches, schema)
        rows: dict[int, TextRow] = {}
        for number, text in others:
            if number - done > len(table) + len(rows):
                break
            rows[number - done] = row = next(dialect.rows([text]), [])
            size_limits.check_columns(sheet.source, len(row))
            sheet.ragged[number] = len(row)
        del others[: len(rows)]
        done += len(table) + len(rows)
        return list((_interleaved(table, rows) if rows else table).columns)

    schema = pa.schema((str(number), pa.string()) for number in range(sheet.fields))
    reading = arrow_csv.ReadOptions(
        column_names=schema.names, use_threads=False, block_size=size_limits.MAX_ROW_BYTES
    )
    parsing = arrow_csv.ParseOptions(
        delimiter=dialect.separator,
        quote_char=dialect.quote or False,
        newlines_in_values=True,
        ignore_empty_lines=False,
        invalid_row_handler=hold,
    )
    as_text = arrow_csv.ConvertOptions(column_types=schema, check_utf8=False)
    with arrow_csv.open_csv(str(plain), reading, parsing, as_text) as reader:
        waiting: list[pa.RecordBatch] = []
        for batch in reader:
            waiting.append(batch)
            rows, size = sum(map(len, waiting)) + len(others), sum(each.nbytes for each in waiting)
            if rows > PIECE_ROWS or size > PIECE_BYTES:
                yield piece(waiting)
                waiting = []
        yield piece(waiting)


def _interleaved(table: pa.Table, rows: dict[int, TextRow]) -> pa.Table:
    extra = {str(number): column for number, column in enumerate(columns_of(list(rows.values())))}
    both = pa.concat_tables([table, pa.table(extra)], promote_options="default")
    is_extra = np.zeros(len(both), bool)
    is_extra[list(rows)] = True
    return both.take(np.argsort(np.argsort(is_extra, kind="stable")))


def _check_quotes(sheet: TextSheet, columns: list[pa.ChunkedArray], separator: str) -> None:
    """A stray quote takes the rows that follow it into one cell."""
    for column in columns:
        if not any(b"\n" in text_buffers(chunk)[1].tobytes() for chunk in column.chunks):
            continue
        for row in pc.indices_nonzero(pc.match_substring(column, "\n")).to_pylist():
            cell = column[row].as_py()
            lines = cell.rstrip("\n").split("\n")[1:]
            whole = sum(line.count(separator) == sheet.fields - 1 for line in lines)
            # In a narrow table, the lines of an address can look like a row or two.
            many = whole * (sheet.fields - 1) >= 3 and whole >= 0.8 * (len(lines) - 1)
            to_the_end = cell.endswith("\n") and 0 < whole == len(lines) and row == len(column) - 1
            if many or to_the_end:
                raise InputError(
                    f"Row {sheet.height + row + 1} of {sheet.source} opens a quote that takes in the rows "
                    f"after it. Close it, or {_NO_QUOTES}."
                )


def _unquoted(column: pa.ChunkedArray, quote: str) -> pa.ChunkedArray:
    """Arrow doesn't see a quote that comes after a space."""
    inner = pc.replace_substring_regex(column, f"(?s)^ +{quote}(.*){quote} *$", r"\1")
    return pc.if_else(pc.equal(inner, column), column, pc.replace_substring(inner, quote * 2, quote))
