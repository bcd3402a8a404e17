"""column_definitions.json: what the columns of the tables beside it mean."""

import json
from pathlib import Path

from nbagents.errors import InputError
from nbagents.sources.names import loose

FILE_NAME = "column_definitions.json"


def read_definitions(folder: Path) -> dict[str, str]:
    """Descriptions by the loose form of their columns' names."""
    path = folder / FILE_NAME
    if not path.is_file():
        return {}
    try:
        entries = json.loads(path.read_bytes())
        if isinstance(entries, dict):
            entries = [{"column_name": name, "column_desc": text} for name, text in entries.items()]
        return {loose(entry["column_name"]): (entry["column_desc"] or "").strip() for entry in entries}
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        cause = (
            f"{error.msg} at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else "wrong form"
        )
        raise InputError(
            f"Can't read {path} ({cause}). It should be UTF-8 JSON such as "
            '[{"column_name": "Amount", "column_desc": "Order total (unit: EUR)"}].'
        ) from None
