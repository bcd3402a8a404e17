"""What a refresh changed."""

from nbagents.records.ledger import Ledger
from nbagents.records.results import Calculation
from nbagents.verification.compare import SQL_TOLERANCE, differences
from nbagents.verification.shared_files import shown


def list_changes(before: Ledger, after: Ledger) -> list[str]:
    changes = []
    for name, entry in after.entries.items():
        if name not in before.entries:
            changes.append(f"{name}: new")
        elif entry.verdict.status in ("mismatch", "stale"):
            changes.append(f"{name}: now in dispute")
        elif change := _change(before.entries[name].calculation, entry.calculation):
            changes.append(f"{name}: {change}")
    return changes + [f"{name}: no longer computed" for name in before.entries if name not in after.entries]


def _change(old: Calculation, new: Calculation) -> str:
    if "derived" in (old.kind, new.kind):
        return "" if old.value == new.value else "its rows changed"
    if [(f.name, f.is_key) for f in old.fields] != [(f.name, f.is_key) for f in new.fields]:
        return "its columns changed"
    places = differences(old, new.rows if new.fields else [[new.value]], SQL_TOLERANCE)
    if not places:
        return ""
    if not new.fields:
        return f"{shown(old, digits=6)} → {shown(new, digits=6)}"
    return f"{len(places)} rows differ ({len(old.rows)} rows before, {len(new.rows)} now)"
