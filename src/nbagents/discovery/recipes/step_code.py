"""A step's script and checks, as a recipe puts them together."""

import inspect
import re
from collections.abc import Mapping, Sequence

from nbagents.discovery.recipes.literals import python, python_paragraph, sql
from nbagents.discovery.recipes.step_rows import StepRows
from nbagents.discovery.recipes.wording import Wording, label_text
from nbagents.language.phrases import phrases_for
from nbagents.records.tables import Table


class StepCode:
    def __init__(self, stem: str, say: Wording, tables: Sequence[Table]) -> None:
        self.stem, self.say, self.tables = stem, say, tables
        self.checks: dict[str, str] = {}
        """A DuckDB query for each calculation. It may read those before it by name."""
        self._lines: list[str] = []
        self._meaning = ""

    @property
    def script(self) -> str:
        """Without the opening lines that name the run and the step."""
        body = "\n".join(self._lines).rstrip()
        imports = ["import numpy as np"] if "np." in body else []
        return "\n".join([*imports, "import pandas as pd", "", body, ""])

    def table(self, name: str) -> Table:
        return next(table for table in self.tables if table.name == name)

    def add(self, *lines: str) -> None:
        self._lines += lines

    def block(self, code: str) -> None:
        """Adds an indented text, which holds none from the data."""
        self.add(inspect.cleandoc(code))

    def load(self, rows: StepRows) -> None:
        """Prepares `data`. Later definitions then say what its figure means."""
        self.add(*rows.script())
        self._meaning = self.say.meaning(rows.measured)
        # A report may quote a label that has digits only if a result holds it.
        labels = [label_text(condition.label) for condition in rows.conditions]
        if labels := list(dict.fromkeys(label for label in labels if any(map(str.isnumeric, label)))):
            self.record(
                "_scope",
                f'pd.DataFrame({{"label": {python(labels)}, "rows": len(data)}})',
                self.say("define.scope"),
                f"{rows.query('SELECT label, n FROM (SELECT count(*) AS n FROM _data)')},"
                f" (SELECT unnest({sql(labels)}) AS label)",
                is_key=False,
            )

    def define(self, key: str, *details: str, **slots: object) -> str:
        """A plain sentence, then the measure's meaning, then what a check needs to know."""
        more = (self.say(f"detail.{detail}", **slots) for detail in details if detail)
        return self.say.joined(self.say(f"define.{key}", **slots), self._meaning, *more)

    def record(
        self,
        suffix: str,
        value: str,
        definition: str,
        check: str,
        unit: str | Mapping[str, str] = "",
        *,
        is_key: bool = True,
    ) -> None:
        """`value` is pandas code, and `check` the query that gives it again."""
        self.checks[self.stem + suffix] = check
        arguments = [python(self.stem + suffix), value, python_paragraph(definition)]
        if isinstance(unit, Mapping):
            units = [f"{python(name)}: {python(text)}" for name, text in unit.items() if text]
            arguments += [f"unit={{{', '.join(units)}}}"] if units else []
        elif unit:
            arguments.append(f"unit={python(unit)}")
        self._call("kit.record", [*arguments, *(['importance="high"'] if is_key else [])])

    def chart(
        self, suffix: str, title: str, labels: Mapping[str, str], *, unless_empty: str = "", **options: str
    ) -> None:
        """`options` are code, and so is `unless_empty`, a column that may have nothing to draw."""
        names = sorted((c.name for table in self.tables for c in table.columns), key=len, reverse=True)
        if re.search(r"[\d{]", re.sub("|".join(map(re.escape, names)), "", title)):
            title = phrases_for(self.say.language, "charts")["kind.other"]  # kit would take it for a number.
        named = ", ".join(f"{python(column)}: {python(text)}" for column, text in labels.items())
        arguments = [*[python(self.stem + suffix)] * 2, python(title), f"labels={{{named}}}"]
        if unless_empty:
            self.add(f"if {unless_empty}.notna().any():")
        arguments += [f"{option}={code}" for option, code in options.items()]
        self._call("kit.chart", arguments, "    " if unless_empty else "")

    def _call(self, function: str, arguments: list[str], indent: str = "") -> None:
        lines = [f"{function}(", *(f"    {argument}," for argument in arguments), ")"]
        self.add(*(indent + line for line in lines))
