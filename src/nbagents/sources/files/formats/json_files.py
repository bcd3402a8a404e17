"""JSON and JSON Lines, as sheets of text."""

import json
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from nbagents.errors import InputError
from nbagents.sources.files import size_limits
from nbagents.sources.files.formats.decoding import decode
from nbagents.sources.files.grid import TextRow
from nbagents.sources.files.read_options import ReadOptions
from nbagents.sources.files.text_sheet import TextSheet

Records = Callable[[], Iterable[Any]]
"""Read twice: first for the columns' names."""


def read_json(path: Path, options: ReadOptions, scratch: Path) -> list[TextSheet]:
    plain = scratch / "decoded"
    decisions = decode(path, plain, options)
    sheets = []
    try:
        found = _tables(plain, path.name)
        wanted = [name for name in options.every("sheet") if name in found]
        found = {name: found[name] for name in wanted} or found
        for name, records in found.items():
            sheet = TextSheet(f"{path.name}, sheet {name}" if len(found) > 1 else path.name, scratch, name)
            sheet.decimal, sheet.decisions = ".", [decision.model_copy(deep=True) for decision in decisions]
            sheet.append_rows(_rows(records, sheet))
            sheets.append(sheet)
    except json.JSONDecodeError as error:
        raise InputError(f"{path.name} is not valid JSON: {error.msg} at line {error.lineno}.") from None
    except (RecursionError, ValueError):
        raise InputError(f"{path.name} is nested too deeply, or has a value that can't be read.") from None
    plain.unlink()
    return sheets


def _tables(plain: Path, source: str) -> dict[str, Records]:
    def lines() -> Iterator[Any]:
        with plain.open(encoding="utf-8") as file:
            for number, line in enumerate(file):
                try:
                    yield from [json.loads(line)] if line.strip() else []
                except json.JSONDecodeError as error:
                    raise json.JSONDecodeError(error.msg, "\n" * number, number) from None

    with plain.open(encoding="utf-8") as file:
        first, rest = file.readline(size_limits.MAX_ROW_BYTES).strip(), file.read(1000).strip()
    has_lines = rest or "jsonl" in source.lower() or "ndjson" in source.lower()
    if has_lines and first[:1] + first[-1:] in ("{}", "[]"):
        return {"": lines}
    size_limits.check_whole(source, plain.stat().st_size)
    found = _lists(json.loads(plain.read_bytes()), "")
    return {name: records.__iter__ for name, records in found.items()}


def _lists(document: Any, name: str) -> dict[str, list[Any]]:
    """The usual ways to write a table in JSON, and tables inside a wrapper."""
    if isinstance(document, list):
        return {name: document} if document and (not name or isinstance(document[0], dict | list)) else {}
    if not isinstance(document, dict) or not document:
        return {}
    names, rows = document.get("columns"), document.get("data", document.get("rows"))
    if isinstance(names, list) and isinstance(rows, list) and all(isinstance(row, list) for row in rows):
        return {name: [names, *rows]}
    values = list(document.values())
    flat = all(map(_holds_only_cells, values))
    if flat and all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        return {name: [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]}
    if flat and all(isinstance(value, dict) for value in values):
        if all(key.isdecimal() for key in values[0]):  # By column, then by row number, as pandas writes it.
            return {name: [{column: document[column].get(row) for column in document} for row in values[0]]}
        return {name: [{"key": key, **record} for key, record in document.items()]}
    inner = (_lists(value, f"{name}.{key}".lstrip(".")) for key, value in document.items())
    return {key: records for found in inner for key, records in found.items()}


def _holds_only_cells(value: Any) -> bool:
    inner = value.values() if isinstance(value, dict) else value
    return isinstance(value, list | dict) and not any(isinstance(each, list | dict) for each in inner)


def _rows(records: Records, sheet: TextSheet) -> Iterator[TextRow]:
    if all(isinstance(record, list) for record in records()):
        return ([_text(value, column, sheet) for column, value in enumerate(row)] for row in records())
    names: dict[str, None] = {}
    for record in records():
        names.update(dict.fromkeys(_flat(record)))
        size_limits.check_columns(sheet.source, len(names))
    sheet.has_header = True
    flattened = map(_flat, records())
    rows = ([_text(flat.get(name), column, sheet) for column, name in enumerate(names)] for flat in flattened)
    return chain([list(names)], rows)


def _flat(record: Any, name: str = "") -> dict[str, Any]:
    if not isinstance(record, dict):
        return {name or "value": record}
    inner = (_flat(value, f"{name}.{key}" if name else key) for key, value in record.items())
    return {key: value for part in inner for key, value in part.items()}


def _text(value: Any, column: int, sheet: TextSheet) -> str:
    if isinstance(value, float):
        sheet.native.add(column)
    text = value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)
    return unicodedata.normalize("NFC", text)
