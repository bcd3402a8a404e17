"""Reading and writing semantics.yaml."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import yaml

from nbagents.errors import InputError
from nbagents.records.semantics import NOT_PERSONAL, Trap, Understanding
from nbagents.records.tables import Table
from nbagents.semantics.label_roles import among
from nbagents.semantics.readings import trap_in_words
from nbagents.semantics.statements import (
    BY_COLUMN,
    LISTS,
    Place,
    Statement,
    leaves,
    merged,
    place_of,
    statement,
)
from nbagents.semantics.validation import Mistake, checked, parsed
from nbagents.sources.names import table_name

LONGEST_FILE, MOST_VALUES, DEEPEST = 1_000_000, 100_000, 8
_HEADING = "What the tables mean. Edit it and refresh the run. Beside the data, it is where new runs start."


@dataclass(frozen=True)
class SemanticsFile:
    """A file's content, with the line on which each key stands."""

    path: Path
    content: Statement
    lines: dict[Place, int]

    @classmethod
    def read(cls, source: Path, shown: Path | None = None) -> "SemanticsFile":
        """`shown` is its path in messages."""
        path = shown or source
        try:
            if source.stat().st_size > LONGEST_FILE:
                raise InputError(f"{path} is larger than {LONGEST_FILE:,} bytes.")
            # Nodes keep their lines, and leave `no` and 012 as they were typed.
            root = yaml.compose(source.read_bytes(), yaml.SafeLoader)
        except OSError as error:
            raise InputError(f"Can't read {path}: {error.strerror}.") from None
        except yaml.MarkedYAMLError as error:
            mark = error.context_mark or error.problem_mark
            raise InputError(
                f"{path}, line {mark.line + 1 if mark else 1}: this isn't YAML ({error.problem})."
            ) from None
        except (yaml.YAMLError, RecursionError):
            raise InputError(f"{path} isn't YAML in UTF-8.") from None
        file = cls(path, {}, {(): 1})
        try:
            content = (file._value(root, ()) if root else None) or {}
            parsed(content)
        except Mistake as mistake:
            raise file.error(mistake) from None
        file.content.update(content)
        return file

    def about(self, tables: Sequence[Table]) -> Statement:
        """What it says of these tables."""
        try:
            return checked(self.content, tables, self._tables_meant(tables))
        except Mistake as mistake:
            raise self.error(mistake) from None

    def apart_from(self, tables: Sequence[Table]) -> Statement:
        """What it says of other tables, and its metrics."""
        own = {*self._tables_meant(tables), *(table.name for table in tables)}
        joins = zip(self.content.get("joins", []), parsed(self.content).joins, strict=True)
        return self.content | {
            "tables": {
                name: entry for name, entry in self.content.get("tables", {}).items() if name not in own
            },
            "joins": [join for join, link in joins if not own.issuperset(link.ends[::2])],
        }

    def error(self, mistake: Mistake) -> InputError:
        place = mistake.place
        line = next(self.lines[place[:end]] for end in range(len(place), -1, -1) if place[:end] in self.lines)
        return InputError(f"{self.path}, line {line}: {mistake}")

    def _tables_meant(self, tables: Sequence[Table]) -> dict[str, Table]:
        """An entry is for the table of its name, of its pattern, or of its name but for a date."""
        entries, meant = list(self.content.get("tables", {})), dict[str, Table]()
        for table in tables:
            tests = (
                [name for name in entries if table_name(name) == table.name],
                [name for name in entries if fnmatchcase(table.name, name.lower())],
                [name for name in entries if _undated(table_name(name)) == _undated(table.name) != ""],
            )
            if free := [name for names in tests for name in names if name not in meant or names is tests[0]]:
                meant[free[0]] = table
        lacking = [table.name for table in tables if table not in meant.values()]
        beside = [table_name(path.stem) for path in self.path.parent.glob("*")]
        for place, name in self._tables_named():
            is_known = name.lower() in {*map(str.lower, meant), *(table.name for table in tables)}
            # The file may also be about tables that this run doesn't use.
            is_another = "*" in name or any(_undated(table_name(name)) == _undated(file) for file in beside)
            names = (
                lacking if place[0] == "tables" else [table.name for table in tables if name not in entries]
            )
            if not (is_known or is_another) and (
                close := get_close_matches(name.lower(), names, n=1, cutoff=0.7)
            ):
                raise Mistake(place, f"There is no table {name}. Did you mean {close[0]}?")
        return meant

    def _tables_named(self) -> Iterator[tuple[Place, str]]:
        semantics = parsed(self.content)
        yield from ((("tables", name), name) for name in semantics.tables)
        for number, link in enumerate(semantics.joins):
            yield from ((("joins", number), name) for name in link.ends[::2])
        for key, metric in semantics.metrics.items():
            yield from (
                (("metrics", key, "sql"), name) for name in re.findall(r"([^\W\d]\w*)\"?\.", metric.sql)
            )

    def _value(self, node: yaml.Node, place: Place) -> Any:
        self.lines.setdefault(place, node.start_mark.line + 1)
        if len(self.lines) > MOST_VALUES or len(place) > DEEPEST:
            raise Mistake(place, "This is nested too deeply, or repeats too much.")
        if isinstance(node, yaml.SequenceNode):
            return [self._value(item, (*place, number)) for number, item in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            content = {}
            for key, value in node.value:
                self.lines[*place, name := str(key.value)] = key.start_mark.line + 1
                if name in content:
                    raise Mistake((*place, name), f"{name} stands here twice.")
                content[name] = self._value(value, (*place, name))
            return content
        is_null = node.tag.endswith(":null")
        if _holds_list(place):
            return [] if is_null else [node.value]
        if not is_null:
            return node.value
        if place == ("joins",):
            return []
        is_section = (
            len(place) < 3
            or place[2:] == ("personal",)
            or (place[2] in ("measures", "dates", *BY_COLUMN) and len(place) < 5)
        )
        return {} if is_section else None


def _holds_list(place: Place) -> bool:
    if len(place) > 2 and place[2] in BY_COLUMN:
        return len(place) == 4
    return len(place) in (3, 5) and place[-1] in LISTS


def _undated(name: str) -> str:
    words = re.split(r"[\d_]+", name)
    return " ".join(word for word in words if word not in ("", "q", *among(words, "month")))


def settled_part(
    understanding: Understanding, tables: Sequence[Table], *, is_for_later_data: bool = False
) -> Statement:
    """The semantics as a file holds them: without open questions, so that saving answers none."""
    content = understanding.semantics.model_dump(exclude_defaults=True)
    by_name = {table.name: table for table in tables}
    for trap in understanding.traps:
        *path, last = place_of(by_name[trap.table], trap.column, trap.key)
        is_left_out = trap.basis == "open" or (is_for_later_data and trap.lapses)
        section: Any = content
        for key in path if is_left_out or trap.basis == "stated" else []:
            section = section.setdefault(key, {})
        if is_left_out:
            section.pop(last, None)
        elif trap.basis == "stated":
            section.setdefault(last, _neutral((*path, last)))  # The user has turned this rule off.
    return content


def as_yaml(content: Statement, remarks: Sequence[str] = ()) -> str:
    comments = (
        textwrap.fill(" ".join(text.split()), 110, initial_indent="# ", subsequent_indent="#   ")
        for text in (_HEADING, *remarks)
    )
    body = yaml.safe_dump(content, allow_unicode=True, sort_keys=False, default_flow_style=None, width=110)
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "", "\n".join(comments)) + f"\n\n{body}"


def remarks_on(traps: Iterable[Trap]) -> list[str]:
    """Why each reading was chosen, for the top of the file."""
    return [
        f"{trap.basis.capitalize()}, in {trap.table}: {trap_in_words(trap)}"
        + "".join(f" {choice.option}" for choice in trap.choices[:1])
        for trap in traps
    ]


def edits_between(written: Statement, edited: Statement) -> Statement:
    """What a user has stated by changing a file. To delete a rule is to turn it off."""
    before, after = dict(leaves(written)), dict(leaves(edited))
    changes = {place: _neutral(place) for place in before if place not in after and place[0] != "metrics"}
    changes |= {place: value for place, value in after.items() if before.get(place) != value}
    stated = merged({}, *(statement(place, value) for place, value in changes.items()))
    for name, table in edited.get("tables", {}).items():
        order = list(table.get("measures", {}))
        if order != list(written.get("tables", {}).get(name, {}).get("measures", {})):
            stated = merged(statement(("tables", name, "measures"), {column: {} for column in order}), stated)
    return stated


def _neutral(place: Place) -> Any:
    if _holds_list(place) or place == ("joins",):
        return []
    if place[2:3] == ("personal",):
        return NOT_PERSONAL
    return {"duplicates": "keep", "compare_within": {}, "year_starts": 1}.get(str(place[-1]))
