"""From the tables and what is stated about them, to the semantics in force and the traps behind them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from nbagents.records.semantics import (
    ENDINGS,
    ROW_RULES,
    Basis,
    Choice,
    Link,
    MeasureMeaning,
    Semantics,
    TableMeaning,
    Trap,
    Understanding,
)
from nbagents.records.tables import Table
from nbagents.semantics import column_roles as roles
from nbagents.semantics.label_roles import folded
from nbagents.semantics.line_numbers import line_numbers
from nbagents.semantics.outline import outline
from nbagents.semantics.plan_gaps import plan_gaps
from nbagents.semantics.querying import CountedTables
from nbagents.semantics.readings import SHARED_KEYS, reading, said_once, what_it_leaves_out
from nbagents.semantics.short_years import settle_years
from nbagents.semantics.statements import (
    GROWING_LISTS,
    Statement,
    as_item,
    leaves,
    merged,
    place_of,
    statement,
)
from nbagents.semantics.traps import STAGES
from nbagents.semantics.traps.extreme_rows import extreme_rows
from nbagents.semantics.traps.specimen import Specimen, Suspicion, caution
from nbagents.semantics.traps.unearned import unearned_amounts
from nbagents.semantics.usual_metrics import usual_metrics
from nbagents.semantics.validation import Mistake, require_whole
from nbagents.sources.names import loose
from nbagents.sources.reading_notes import in_words, phrase
from nbagents.sources.seams import Backend

_NOTED = (*ROW_RULES, "add", "per", "also_per", "sign", "weight", "unit", "compare_within")

HoldBack = Callable[[Table, Suspicion], bool]
"""Whether a rule for rows must wait for the user's word, because scripts were written without it."""


def understand(
    backend: Backend,
    stated: Mapping[str, Any],
    *,
    suggested: Mapping[str, Any] | None = None,
    language: str = "en",
    hold_back: HoldBack = lambda table, suspicion: False,
) -> Understanding:
    """What the user `stated` wins over the values, those over what `suggested`, and that over names."""
    tables = [_with_exact_ids(table, backend) for table in backend.tables.values()]
    outlined = _outlined(tables, backend)
    uneven = settle_years(CountedTables(backend, outlined), tables)
    draft = _Draft(backend, merged(outlined.model_dump(), suggested or {}), dict(stated))
    specimens: dict[tuple[str, str], Specimen] = {}

    def examined() -> Iterator[Specimen]:
        counted = draft.counted()
        for table in (table for table in tables if table.rows):
            # A sample is fetched again only if the rows that count have changed.
            fresh = Specimen(table, counted)
            specimen = specimens.setdefault((table.name, str(fresh.rules)), fresh)
            specimen.counted = counted
            yield specimen

    for stage in STAGES:
        for specimen in examined():
            for suspicion in (found for detect in stage for found in detect(specimen)):
                draft.take(specimen.table, suspicion, hold_back)
    semantics = draft.counted().semantics
    require_whole(semantics, tables)
    _require_matches(backend, semantics.joins if "joins" in stated else [])
    for table in tables:
        metrics = usual_metrics(table, semantics.of(table.name), language) if not semantics.metrics else {}
        semantics.metrics |= metrics
    traps = [
        *said_once(draft.traps(semantics, suggested or {})),
        *(trap for each in examined() for trap in (*extreme_rows(each), *unearned_amounts(each))),
        *uneven,
        *_zeros(tables),
        *_repeating_keys(tables, semantics, stated),
    ]
    return Understanding(semantics=semantics, traps=traps)


def _outlined(tables: list[Table], backend: Backend) -> Semantics:
    """The outline, less the measures that only number an order's lines or restate a variance."""
    counted = CountedTables(backend, outline(tables))
    for table in tables:
        specimen = Specimen(table, counted)
        for name in [*line_numbers(specimen), *plan_gaps(specimen)]:
            del counted.semantics.tables[table.name].measures[name]
    return counted.semantics


def _with_exact_ids(table: Table, backend: Backend) -> Table:
    """Whether an id repeats can't be told from an estimate."""
    table = table if backend.counts_exactly else table.model_copy(deep=True)
    ids = [c for c in table.columns if c.distinct > table.rows / 5 and roles.may_identify(c, table)]
    if ids and not backend.counts_exactly:
        specimen = Specimen(table, CountedTables(backend, Semantics()))
        [counts] = specimen.select([f"count(DISTINCT {specimen.quote(column)})" for column in ids])
        for column, count in zip(ids, counts, strict=True):
            column.distinct = count
    return table


@dataclass
class _Draft:
    backend: Backend
    proposed: Statement
    stated: Statement
    suspicions: dict[tuple[str, str, str], Suspicion] = field(default_factory=dict)

    def counted(self) -> CountedTables:
        semantics = Semantics.model_validate(merged(self.proposed, self.stated))
        for measure in (m for table in semantics.tables.values() for m in table.measures.values()):
            measure.key = measure.key if measure.add == "once_per" else None
            measure.weight = measure.weight if measure.add in ("mean", None) else None
            measure.negative = measure.negative if measure.sign else []
        for name, meaning in semantics.tables.items():
            if meaning.headline:
                meaning.measures.setdefault(meaning.headline, MeasureMeaning())
            for measure in meaning.measures.values():  # Weights in several units can't be added either.
                if base := meaning.measures.get(measure.weight or ""):
                    measure.per = measure.per or base.per
            meaning.measures = {column: meaning.measures[column] for column in self._order(name, meaning)}
        return CountedTables(self.backend, semantics)

    def _order(self, table: str, meaning: TableMeaning) -> list[str]:
        """A measure comes after what it `follows`, and a base after its rate. The user's order wins."""
        order = list(meaning.measures)
        for (name, column, _), suspicion in self.suspicions.items():
            if name == table and suspicion.follows:
                order.append(order.pop(order.index(column)))
            elif name == table and suspicion.key == "weight" and order[0] == suspicion.value:
                is_one_of_many = suspicion.basis == "proven" and len(order) > 3
                if not (is_one_of_many or roles.says(order[0], "money")):
                    order.insert(0, order.pop(order.index(column)))
        stated = list(self.stated.get("tables", {}).get(table, {}).get("measures", {}))
        turns = iter(stated)
        order = [next(turns) if column in stated else column for column in order]
        return sorted(order, key=lambda column: column != meaning.headline)

    def propose(self, more: Statement) -> None:
        self.proposed = merged(self.proposed, more)

    def take(self, table: Table, suspicion: Suspicion, hold_back: HoldBack) -> None:
        """The first suspicion about a key stands."""
        if (table.name, suspicion.column, suspicion.key) in self.suspicions:
            if suspicion.key == "per":
                self._keep_further_apart(table, suspicion)
            return
        place = place_of(table, suspicion.column, suspicion.key)
        stated = dict(leaves(self.stated))
        if suspicion.key in GROWING_LISTS and stated.get(place) != []:
            lists = ["count", *(ENDINGS if suspicion.key in ENDINGS else [suspicion.key])]
            known = [x for key in lists for x in stated.get(place_of(table, suspicion.column, key), ())]
            new = [label for label in suspicion.value if folded(label) not in map(folded, known)]
            if new and stated.get(place):
                self.stated = merged(self.stated, statement(place, [*stated[place], *new]))
            elif not stated.get(place):
                suspicion = replace(suspicion, value=new)
        if suspicion.key in ROW_RULES and suspicion.value != "keep" and hold_back(table, suspicion):
            suspicion = replace(suspicion, value=suspicion.others[0], others=[suspicion.value], basis="open")
        self._adopt(table, suspicion)

    def _adopt(self, table: Table, suspicion: Suspicion) -> None:
        self.suspicions[table.name, suspicion.column, suspicion.key] = suspicion
        for flow in suspicion.follows:
            self.propose(statement(place_of(table, flow, "add"), "sum"))
        for key, value in {**suspicion.companions, suspicion.key: suspicion.value}.items():
            self.propose(statement(place := place_of(table, suspicion.column, key), value))
            for column in suspicion.alike:
                answer = dict(leaves(self.stated)).get(place, value)
                self.propose(statement(place_of(table, column, key), answer))

    def _keep_further_apart(self, table: Table, suspicion: Suspicion) -> None:
        """Adds its column to `also_per`, unless the earlier ones settle it, as an indicator does its unit."""
        about = (table.name, suspicion.column, "also_per")
        earlier, first = self.suspicions.get(about), self.suspicions[*about[:2], "per"].value
        names = earlier.value if earlier else []
        if suspicion.value in (first, *names):
            return
        count = Specimen(table, self.counted()).count_distinct
        if count([first, *names, suspicion.value]) > count([first, *names]):
            seen = [*suspicion.cautions, *([earlier.evidence, *earlier.cautions] if earlier else [])]
            value = [*names, suspicion.value]
            self._adopt(table, replace(suspicion, key="also_per", value=value, others=[names], cautions=seen))

    def traps(self, semantics: Semantics, suggested: Mapping[str, Any]) -> Iterator[Trap]:
        """One for each suspicion, and for each rule that came from elsewhere."""
        in_force, counted = dict(leaves(semantics.model_dump())), CountedTables(self.backend, semantics)
        origins: dict[Any, Basis] = {place: "suggested" for place, _ in leaves(suggested)}
        origins |= {place: "stated" for place, _ in leaves(self.stated)}
        for table in self.backend.tables.values():
            named = {place[3] for place in origins if place[:2] == ("tables", table.name) and place[3:]}
            named |= {column for name, column, _ in self.suspicions if name == table.name}
            columns = ["", *(column.name for column in table.columns if column.name in named)]
            for column, key in ((column, key) for key in _NOTED for column in columns):
                place = place_of(table, column, key)
                suspicion = self.suspicions.get((table.name, column, key))
                value, origin = in_force.get(place), origins.get(place)
                if suspicion:
                    agrees = suspicion.basis != "open" and _same(value, suspicion.value)
                    basis = "stated" if origin == "stated" and not agrees else suspicion.basis
                elif origin and key != "unit" and value and value not in ("sum", "mean", "keep"):
                    basis = origin
                else:
                    continue
                if key in SHARED_KEYS and column in semantics.of(table.name).periods[:-1]:
                    continue  # The latest period's speaks for all.
                yield _trap(counted, table, column, key, value, basis, suspicion)


def _same(first: Any, second: Any) -> bool:
    are_lists = isinstance(first, list) and isinstance(second, list)
    return set(map(folded, first)) == set(map(folded, second)) if are_lists else bool(first == second)


def _require_matches(backend: Backend, joins: Sequence[Link]) -> None:
    quote = backend.dialect.quote
    for number, (table, column, other, key) in enumerate(link.ends for link in joins):
        match = f"{quote(table)} a JOIN {quote(other)} b ON a.{quote(column)} = b.{quote(key)}"
        if not backend.aggregate(f"SELECT 1 AS found FROM {match} LIMIT 1").num_rows:
            raise Mistake(("joins", number), f"No value of {table}.{column} is in {other}.{key}.")


def _trap(
    counted: CountedTables,
    table: Table,
    column: str,
    key: str,
    value: Any,
    basis: Basis,
    suspicion: Suspicion | None,
) -> Trap:
    meaning = counted.semantics.of(table.name)
    details = meaning.measures[column].model_dump() if column in meaning.measures else {}
    details |= {k: v for k, v in (suspicion.companions if suspicion else {}).items() if not details.get(k)}
    affects = [] if key in ("duplicates", "leave_out") else [column]
    kind = suspicion.kind if suspicion else ""
    trap = Trap(table=table.name, column=column, key=key, kind=kind, basis=basis, affects=affects)
    if key == "compare_within" and value:
        trap.affects += list(value)[:1]
    trap.evidence = [suspicion.evidence, *suspicion.cautions] if suspicion else []
    trap.reading = [
        reading(column, key, value, details),
        *what_it_leaves_out(counted, table, column, key, with_total=basis != "proven"),
    ]
    if suspicion and basis == "open":
        trap.choices = [
            Choice(
                label=in_words(reading(column, key, each, details)),
                setting=as_item(table.name, column, key, each),
            )
            for each in (suspicion.value, *suspicion.others)
        ]
    return trap


def _zeros(tables: list[Table]) -> Iterator[Trap]:
    for table in tables:
        for column in table.columns:
            if (column.minimum, column.maximum) == (0, 0) and roles.says(
                column, "money", "quantity", "total"
            ):
                yield caution(table, column.name, phrase("seen.zeros", column=column.name))


def _repeating_keys(tables: list[Table], semantics: Semantics, stated: Mapping[str, Any]) -> Iterator[Trap]:
    """A lookup table whose own id repeats. It is joined if the repeats are whole rows, which are dropped."""
    for lookup in tables:
        for key in (
            c
            for c in lookup.columns
            if roles.is_own_id(c, lookup) and 1 < c.distinct < lookup.rows - c.missing
        ):
            users = [
                f"{table.name}.{column.name}"
                for table in tables
                for column in table.columns
                if table is not lookup
                and (loose(column.name), column.type) == (loose(key.name), key.type)
                and column.distinct < table.rows
            ]
            if semantics.of(lookup.name).one_row_is == [key.name]:
                links = [Link(source=user, to=f"{lookup.name}.{key.name}") for user in users]
                semantics.joins += [] if "joins" in stated else links
            elif users:
                yield caution(
                    lookup, key.name, phrase("seen.repeating_key", column=key.name, table=lookup.name)
                )
