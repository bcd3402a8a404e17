"""What the reader refuses. Each limit is far above real use."""

from nbagents.errors import InputError

MAX_COLUMNS = 20_000
MAX_CELL_BYTES = 1_000_000
MAX_ROW_BYTES = 8_000_000
MAX_WHOLE_BYTES = 1_000_000_000
"""Of a workbook, unpacked, or a JSON document: their parsers hold them in memory."""
MAX_EXPANSION = 500
EXPANSION_FROM_BYTES = 100_000_000
MAX_PARAMETER_BYTES = 1_000_000


def check_columns(source: str, count: int) -> None:
    if count > MAX_COLUMNS:
        raise InputError(
            f"{source} has {count:,} columns, and the limit is {MAX_COLUMNS:,}. Keep only those you need."
        )


def check_expansion(source: str, packed: int, unpacked: int) -> None:
    if unpacked > max(EXPANSION_FROM_BYTES, packed * MAX_EXPANSION):
        raise InputError(
            f"{source} unpacks to over {MAX_EXPANSION} times its size, which is the limit. "
            "If it is a real table, give it as a plain CSV file."
        )


def check_whole(source: str, size: int) -> None:
    if size > MAX_WHOLE_BYTES:
        raise InputError(
            f"{source} holds {size / 1e6:,.0f} MB, and the limit for this format is "
            f"{MAX_WHOLE_BYTES / 1e6:,.0f} MB. Save it as CSV, JSON Lines or Parquet."
        )
