"""Amounts that now come in another unit or currency."""

from collections.abc import Iterator

from nbagents.records.tables import Column
from nbagents.semantics.shown_units import shown_unit
from nbagents.semantics.statements import as_item, place_of
from nbagents.semantics.surprises.table_versions import Surprise, TableVersions, as_option
from nbagents.sources.files.column_types.currencies import currency_named, is_sign_of, plain_currency


def changed_units(versions: TableVersions) -> Iterator[Surprise]:
    """Scripts type their unit, so they would put the old one on the new amounts."""
    for was, now in versions.measures:
        name, unit = was.name, shown_unit(now, versions.new)
        meaning, earlier = versions.new_meaning.measures.get(name), earlier_unit(versions, was)
        about = f"{versions.new.source}: {name}"
        if meaning and meaning.per and not versions.old_meaning.measures[name].per:
            if place_of(versions.new, name, "per") not in versions.stated:
                yield Surprise(
                    f"{about} was in one unit{earlier and f', {earlier}'}, and is now in several, "
                    f"which {meaning.per} tells apart. Scripts that were written for one would add them up.",
                    versions.subject(name, "unit"),
                )
            continue
        is_known = any(is_same_unit(unit, old) for old in (earlier, shown_unit(was, versions.old)))
        is_stated = place_of(versions.new, name, "unit") in versions.just_stated
        if unit and earlier and not (is_known or is_stated):
            answers = {f"It is now in {unit}": unit, f"It is still in {earlier}": earlier}
            items = {text: as_item(versions.new.name, name, "unit", each) for text, each in answers.items()}
            yield Surprise(
                f"{about} was in {earlier} and is now in {unit}.",
                options={text: as_option("--means", item) for text, item in items.items()},
            )


def earlier_unit(versions: TableVersions, was: Column) -> str:
    """What the run took a measure to be in. Where the data didn't say, its scripts may have."""
    typed = {code for unit in versions.result_units.get(was.name, ()) if (code := plain_currency(unit))}
    stated = versions.old_meaning.measures[was.name].unit
    return stated or shown_unit(was, versions.old) or (min(typed) if len(typed) == 1 else "")


def present_unit(versions: TableVersions, now: Column) -> str:
    meaning = versions.new_meaning.measures.get(now.name)
    return (meaning and meaning.unit) or shown_unit(now, versions.new)


def is_same_unit(first: str, second: str) -> bool:
    one, other = (currency_named(unit) or unit.casefold() for unit in (first, second))
    return one == other or is_sign_of(one, other) or is_sign_of(other, one)
