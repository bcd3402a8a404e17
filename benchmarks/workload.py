"""The fixed workload: a helper module and N scripts of about 75 lines, on Moon Market, from a scripted model.

Each script groups by one column, prints a table of 8 rows, records 4 values and draws a chart. The third
fails once with a KeyError. Both tools get the same scripts, apart from the module that `kit` names.
"""

import re
from typing import Any

from scripted_server import call
from scripted_team import ScriptedTeam, names_to_check, section

REQUEST = "Analyse sales and marketing, find growth opportunities and write a report"
COLUMNS = ["Category", "Product", "ship-city", "promotion-ids", "Size", "Date"]
FAILING_SCRIPT = 3

HELPERS = '''\
def share_of_total(values):
    """Each value as a percentage of their sum."""
    return 100 * values / values.sum()


def describe_groups(frame, column):
    """Revenue, orders and units for each value of a column, largest revenue first."""
    groups = frame.groupby(column).agg(
        revenue=("Amount", "sum"), orders=("Amount", "size"), units=("Qty", "sum")
    )
    return groups.sort_index().sort_values("revenue", ascending=False, kind="stable")
'''

_SCRIPT = '''\
"""Sales by COLUMN: which groups carry the revenue, and how concentrated it is."""

import matplotlib.pyplot as plt
import pandas as pd
from coder_analysis_utils import describe_groups, share_of_total

GROUP = "COLUMN"
SHOWN = 8

# Load only what this step needs, and keep the rows that belong to a group.
sales = kit.load("sales", columns=[GROUP, "Amount", "Qty"])
rows_read = len(sales)
sales = sales.dropna(subset=[GROUP]).copy()
sales[GROUP] = sales[GROUP].astype(str)
if sales.empty:
    raise ValueError(f"No row has a value for {GROUP}, so there is nothing to compare")

# One row per group, with the measures that a manager asks about first.
groups = describe_groups(sales, GROUP)
groups["share"] = share_of_total(groups["revenue"])
groups["average_order"] = groups["MEASURE"] / groups["orders"]
groups["units_per_order"] = groups["units"] / groups["orders"]  # Qty counts items, whatever their size
groups["price_per_unit"] = groups["revenue"] / groups["units"].where(groups["units"] > 0, other=float("nan"))
groups["cumulative_share"] = groups["share"].cumsum()
groups["order_share"] = share_of_total(groups["orders"])
groups["revenue_index"] = 100 * groups["share"] / groups["order_share"]
leaders = groups.head(SHOWN)
assert abs(groups["share"].sum() - 100) < 1e-6, f"The shares by {GROUP} add up to {groups['share'].sum():.4f}"
assert groups["orders"].sum() == len(sales), f"Grouping by {GROUP} lost some of the {len(sales):,} rows"

# A readable table of the leading groups.
table = pd.DataFrame(
    {
        "revenue": leaders["revenue"].map("{:,.0f}".format),
        "orders": leaders["orders"].map("{:,}".format),
        "share": leaders["share"].map("{:.1f}%".format),
        "average order": leaders["average_order"].map("{:,.0f}".format),
        "units per order": leaders["units_per_order"].map("{:.2f}".format),
    }
)
print(f"Sales by {GROUP}: {len(sales):,} of {rows_read:,} rows, in {len(groups)} groups; Amount is in KRW")
print(table.to_string())

# The figures that the report may cite.
kit.record(
    "leaders_NUMBER",
    leaders["revenue"],
    "Sum of Amount by COLUMN as text, without missing values: the 8 largest, ties by name",
    unit="KRW",
    importance="high",
)
kit.record("groups_NUMBER", len(groups), "Number of distinct values of COLUMN, not counting missing ones")
kit.record(
    "top_share_NUMBER",
    groups["share"].iloc[0],
    "The largest sum of Amount by COLUMN, as a share of Amount over the rows that have a COLUMN",
    unit="%",
)
kit.record(
    "average_NUMBER",
    sales["Amount"].mean(),
    "Mean of Amount over the rows that have a COLUMN",
    unit="KRW",
)

# Horizontal bars, because some of the labels are long.
figure, axes = plt.subplots(figsize=(7.5, 3.6))
ordered = leaders.sort_values("revenue")
bars = axes.barh(ordered.index, ordered["revenue"])
axes.bar_label(bars, labels=[f"{value:,.0f}" for value in ordered["revenue"]], padding=3)
axes.set_xlabel("Revenue (KRW)")
axes.set_ylabel(GROUP.replace("-", " ").capitalize(), labelpad=8)
axes.set_xlim(0, ordered["revenue"].max() * 1.18)
axes.xaxis.set_major_formatter(plt.FuncFormatter(lambda value, _: f"{value / 1000:,.0f}k"))
axes.spines[["top", "right"]].set_visible(False)
axes.grid(axis="x", linewidth=0.5, alpha=0.4)
axes.tick_params(axis="y", length=0, labelsize=9)
kit.chart("chart_NUMBER", "leaders_NUMBER", "Revenue of the leading groups by COLUMN", figure=figure)
'''

_ROWS = 'FROM sales WHERE "COLUMN" IS NOT NULL'
_CHECKS = {
    "leaders": f'SELECT "COLUMN"::VARCHAR, sum("Amount") {_ROWS} GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 8',
    "groups": 'SELECT count(DISTINCT "COLUMN") FROM sales',
    "top_share": f'SELECT 100 * max(s) / sum(s) FROM (SELECT sum("Amount") AS s {_ROWS} GROUP BY "COLUMN")',
    "average": f'SELECT avg("Amount") {_ROWS}',
}
_PASSAGE = """\
## By COLUMN

{{top(leaders_NUMBER.revenue)}} leads with {{max(leaders_NUMBER.revenue)}}, or {{top_share_NUMBER}} of \
the revenue in {{groups_NUMBER}} groups. The average order is {{average_NUMBER}}.

{{chart(chart_NUMBER)}} Revenue of the leading groups by COLUMN.
"""


def fill(template: str, number: int) -> str:
    return template.replace("COLUMN", COLUMNS[(number - 1) % len(COLUMNS)]).replace("NUMBER", str(number))


def script(number: int, *, broken: bool = False) -> str:
    return fill(_SCRIPT, number).replace("MEASURE", "Revenue" if broken else "revenue")


class WorkloadTeam(ScriptedTeam):
    """Plans a step per script. All wait for the first, which writes the helper module."""

    def __init__(self, scripts: int) -> None:
        super().__init__()
        self.numbers = range(1, scripts + 1)
        task = "Group the orders by COLUMN. Record the leading groups, their share and the average order."
        self.steps = [
            {"title": fill("Part NUMBER: COLUMN", n), "task": fill(task, n), "depends_on": [1] * (n > 1)}
            for n in self.numbers
        ]

    def coder(self, request: Any) -> Any:
        number = int(re.findall(r"\d+", section(request, "Your step"))[0])
        code = script(number, broken=number == FAILING_SCRIPT and not request.turn)
        return call("write_and_execute", code=code, **({"helpers": HELPERS} if number == 1 else {}))

    def validator(self, request: Any) -> Any:
        parts = [name.rpartition("_") for name in names_to_check(request)]
        checks = [{"name": f"{kind}_{n}", "sql": fill(_CHECKS[kind], int(n))} for kind, _, n in parts]
        return call("submit_checks", checks=checks)

    def reporter(self, request: Any) -> Any:
        opening = "# Where to grow\n\n## Summary\n\nThe average order is {{average_1}}.\n"
        return call(
            "submit_report", markdown="\n".join([opening, *(fill(_PASSAGE, n) for n in self.numbers)])
        )
