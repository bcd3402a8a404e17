"""The series that make up a level, such as each silo's stock, and which of their rows count."""

from typing import Self

from pydantic import BaseModel

from nbagents.discovery.recipes.literals import python, sql_column
from nbagents.discovery.recipes.timeline import Timeline
from nbagents.discovery.scan.joining import column_at, from_sql, members_of
from nbagents.records.insights import ColumnPath, Measure
from nbagents.semantics.querying import CountedTables

SAME_ROUND = 0.9
"""Counts belong to one round if they lie within this part of the usual time between a member's counts."""


class LevelSeries(BaseModel):
    """Each member counts with its latest value in a period. A period that lacks a member's value is short.

    A member is due from its first row until the period after its last.
    """

    members: list[ColumnPath]
    timeline: Timeline
    """The periods of a step that has none of its own. It uses the last that isn't short."""
    reach: int | None = None
    """Set if members come and go. No period is short then, and only its last so many days count."""

    @classmethod
    def of(cls, counted: CountedTables, measure: Measure, time: ColumnPath) -> Self | None:
        """None unless the semantics tell the table's rows apart by their time and something else."""
        table, dates = measure.table, column_at(counted, time)
        if not (members := members_of(counted, table)) or not dates.distinct:
            return None
        found = cls(members=members, timeline=Timeline.of(counted, table, time))
        timeline, keys = found.timeline, ", ".join(found.names)
        cells = ", ".join(f"{sql_column(path)} AS {name}" for name, path in found.columns.items())
        steps = {
            "_listed": f"""
                SELECT {cells}, {timeline.day_sql} AS day, {timeline.start_sql(timeline.day_sql)} AS period,
                    {sql_column(measure.columns[0])}::DOUBLE AS value
                {from_sql(counted, table, [])}""",
            **found.queries(),
            "_waits": f"SELECT day - lag(day) OVER (PARTITION BY {keys} ORDER BY day) AS days FROM _listed",
        }
        seen = counted.aggregate(
            f"SELECT * FROM (WITH {', '.join(f'{name} AS ({query})' for name, query in steps.items())} "
            "SELECT (SELECT count(*) FROM _short) AS short, (SELECT max(turn) FROM _turns) AS periods, "
            "(SELECT median(days) FROM _waits) AS days)"
        ).to_pylist()[0]
        if seen["short"] > max(1, (seen["periods"] or 0) / 2):
            found.reach = int(SAME_ROUND * (seen["days"] or 0))
        return found

    @property
    def columns(self) -> dict[str, ColumnPath]:
        return {f"member_{place}": path for place, path in enumerate(self.members, 1)}

    @property
    def names(self) -> list[str]:
        return list(self.columns)

    @property
    def is_steady(self) -> bool:
        return self.reach is None

    def finding_short(self, timeline: Timeline) -> list[str]:
        """From `data`, while it still has its blanks, to `short`, the periods that lack a value."""
        return [
            "",
            "# A member is due from its first row until the period after its last. A blank is not zero.",
            'listed = data[data["day"].notna()]',
            f'turn, turns = pd.factorize(listed["day"].dt.to_period({timeline.frequency}), sort=True)',
            f"member = listed.groupby({python(self.names)}, dropna=False).ngroup()",
            'listed = pd.DataFrame({"member": member, "turn": turn, "known": np.isfinite(listed["value"])})',
            'lives = listed.groupby("member")["turn"].agg(["min", "max"])',
            'lives = lives[listed.groupby("member")["known"].any()]',
            'due = [((lives["min"] <= n) & (n <= lives["max"] + 1)).sum() for n in range(len(turns))]',
            'known = listed[listed["known"]].groupby("turn")["member"].nunique()',
            "short = turns[known.reindex(range(len(turns)), fill_value=0).to_numpy() < due]",
            "",
        ]

    def queries(self) -> dict[str, str]:
        """The same in SQL, from `_listed` to `_short`."""
        keys = ", ".join(self.names)
        return {
            "_turns": f"""
                SELECT {keys}, period, dense_rank() OVER (ORDER BY period) AS turn,
                    coalesce(bool_or(isfinite(value)), false) AS is_known
                FROM _listed WHERE period IS NOT NULL GROUP BY {keys}, period""",
            "_lives": f"""
                SELECT min(turn) AS first_turn, max(turn) AS last_turn
                FROM _turns GROUP BY {keys} HAVING bool_or(is_known)""",
            "_short": """
                SELECT period
                FROM (SELECT period, turn, count(*) FILTER (is_known) AS known FROM _turns GROUP BY ALL)
                JOIN _lives ON turn BETWEEN first_turn AND last_turn + 1
                GROUP BY period, known HAVING known < count(*)""",
        }

    def latest(self, *, by_period: bool) -> list[str]:
        """pandas code that keeps the rows that count: in each period, or else in the last complete one."""
        lines = []
        if not by_period:
            lines.append(f'data["period"] = data["day"].dt.to_period({self.timeline.frequency})')
            if self.is_steady:
                lines.append('data = data[~data["period"].isin(short)]')
                lines.append('data = data[data["period"] == data["period"].max()]')
        if not self.is_steady:
            end = '.groupby("period")["day"].transform("max")' if by_period else '["day"].max()'
            lines.append(f'data = data[(data{end} - data["day"]).dt.days <= {self.reach}]')
        keys = python(["period", *self.names] if by_period else self.names)
        return [
            *lines,
            f'latest = data.groupby({keys}, dropna=False)["moment"].transform("max")',
            'data = data[data["moment"] == latest]  # a level never adds up over time',
        ]

    def latest_sql(self, *, by_period: bool) -> str:
        """The same, to follow `FROM _rows`."""
        keys = ", ".join(["period", *self.names] if by_period else self.names)
        clause = f" QUALIFY moment = max(moment) OVER (PARTITION BY {keys})"
        if not self.is_steady:
            window = "PARTITION BY period" if by_period else ""
            return f"{clause} AND max(day) OVER ({window}) - day <= {self.reach}"
        complete = "SELECT max(period) FROM _rows ANTI JOIN _short USING (period)"
        return clause if by_period else f" WHERE period = ({complete}){clause}"
