"""Comparing two editions, on ledgers that are built directly."""

from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nbagents.records.evidence import Ledger, LedgerEntry
from nbagents.records.insights import NamedInsight, Scan
from nbagents.records.plan import RecipeCall
from nbagents.records.reporting_period import ReportingPeriod
from nbagents.records.results import Field, Finding, Verdict
from nbagents.records.revisions import Revision
from nbagents.records.semantics import Metric, Semantics, Understanding
from nbagents.records.tables import Column, DatabaseOrigin
from nbagents.report.changes.changes_section import changes_section, with_changes
from nbagents.report.changes.comparison import Comparer
from nbagents.report.composing import compose
from nbagents.report.document import PrintedTable, is_tile_row
from nbagents.report.workbook.cell_maker import lone_value
from report_samples import STEP, run_state, scalar, table

SUMMARY = "# Review\n\n## Summary\n\n"


def defined(calculation, definition, importance="medium"):
    return calculation.model_copy(update={"definition": definition, "importance": importance})


def total(value, unit="EUR", definition="Revenue. The sum of Amount.", name="total"):
    return defined(scalar(name, value, unit), definition)


def regions(**revenues):
    rows = [list(row) for row in revenues.items()]
    return defined(table("by_region", "Region", {"revenue": "EUR"}, rows), "Revenue by region.")


def month(number):
    return ReportingPeriod(
        grain="month", start=date(2025, number, 1), end=date(2025, number, 30), is_stated=True
    )


def report(text, *results, after=None, data="", statuses=None, step=STEP, findings=(), uses=None, **stated):
    """A Comparer for a report on `data`, which follows the Comparer `after`."""
    state = run_state().model_copy(update=stated)
    state.tables[0].digest = data
    state.tables[0].columns.append(Column(name="Email", type="text", personal="contact"))
    if after:
        standing = after.standing()
        state.earlier_edition = after.now.model_copy(update={"baseline": standing and standing.baseline})
    ledger = Ledger(period=state.period, uses_period=bool(state.period))
    for item in results:
        read = ["Email"] if "mail" in item.definition else ["Group"]
        verdict = Verdict(status=(statuses or {}).get(item.name, "verified"), sources={"sales": read})
        verdict.uses = {name: [] for name in (uses or {}).get(item.name, ())}
        behind = tuple(name for name in verdict.uses if name in ledger.entries)
        ledger.entries[item.name] = LedgerEntry(
            item.name, step, item, verdict, "code/01_sales.py", uses=behind
        )
    document = compose(SUMMARY + text, ledger, state)
    return Comparer(document, ledger, state, [*document.findings, *findings])


def changes(text, then, now, **options):
    earlier = report(text, *then, language=options.get("language", "en"))
    return report(text, *now, after=earlier, **{"data": "new"} | options).latest().lines()


@pytest.mark.parametrize(
    ("then", "now", "line"),
    [
        (total(13_580), total(20_480), "Revenue: €13,580 → €20,480 (+50.8%)"),
        (total(-500), total(1500), "Revenue: −€500 → €1,500 (+€2,000)"),
        (total(0), total(1500), "Revenue: €0 → €1,500 (+€1,500)"),
        (total(41.4, "%"), total(38.2, "%"), "Revenue: 41.4% → 38.2% (−3.2 percentage points)"),
        (total(1000), total(1000, "USD"), "Revenue: €1,000 → $1,000"),
        (
            total(1, definition="x = sum(a*b)"),
            total(2, definition="x = sum(a*b)"),
            "Total: €1 → €2 (+100.0%)",
        ),
        (total(None), total(70), "Revenue: – → €70"),
    ],
)
def test_a_headline_figure_is_given_then_and_now_by_its_definition(then, now, line):
    assert changes("Sales were {{total}}.", [then], [now]) == [line]


def test_the_language_and_its_number_formats_are_the_reports():
    lines = changes(
        "Umsatz: {{total}}. {{top(by_region.revenue)}}.",
        [total(13_580, definition="Umsatz."), regions(Nord=2, West=1)],
        [total(20_480, definition="Umsatz."), regions(Nord=2, West=3)],
        language="de",
    )
    assert lines == [
        "Umsatz: 13.580 € → 20.480 € (+50,8 %)",
        "Revenue by region: West liegt jetzt vorn; zuvor war es Nord.",
    ]


def test_an_expression_follows_the_category_that_it_now_names():
    text = "{{top(by_region.revenue)}} has {{share(by_region[top(by_region.revenue)].revenue, total)}}."
    lines = changes(text, [total(100), regions(North=80, West=20)], [total(100), regions(North=40, West=60)])
    assert lines == [
        "“Revenue by region (West)” as a share of “Revenue”: 20% → 60% (+40.0 percentage points)",
        "Revenue by region: West now leads; it was North.",
    ]


def test_a_rise_that_became_a_fall_keeps_its_sign():
    text = 'It moved by {{abs(change(by_region["North"].revenue, by_region["West"].revenue))}}.'
    lines = changes(text, [regions(North=110, West=100, X=500)], [regions(North=90, West=100, X=500)])
    assert lines == ["Revenue by region (North against West): 10% → −10% (−20.0 percentage points)"]


def test_the_cells_of_a_table_in_the_summary_are_figures():
    lines = changes("{{table(by_region)}}", [regions(North=9, West=4)], [regions(North=9, West=5)])
    assert lines == ["Revenue by region (West): €4 → €5 (+25.0%)"]


def test_an_expression_with_no_name_is_quoted_in_its_sentence():
    text = "Hello. Of the regions, {{count(by_region.revenue > total)}} beat the target. Bye."
    lines = changes(text, [total(5), regions(N=9, W=4)], [total(5), regions(N=9, W=6)])
    assert lines == ["“Of the regions, […] beat the target”: 1 → 2 (+100.0%)"]


def test_a_period_moves_on_with_the_report_and_both_are_named():
    rows = [["2025-04", 100], ["2025-06", 150]]
    months = defined(table("months", "Month", {"revenue": "EUR"}, rows, "date"), "Revenue by month.")
    april = report("Sales were {{months[period].revenue}}.", months, period=month(4))
    june = report("Sales were {{months[period].revenue}}.", months, period=month(6), after=april).latest()
    [lead, line] = june.lines()
    assert "Apr" in june.header[1] and "Jun" in june.header[2] and june.header[1] in lead and june.is_news
    assert line == "Revenue by month: €100 → €150 (+50.0%)"


RECIPE_STEP = STEP.model_copy(update={"recipe": RecipeCall(name="overview", table="sales")})


def april_and_june(text, step):
    """Of these results, `own` reads the period, `half` builds on that, and the others read every row."""
    uses = {"own": ["sales", "reporting_period"], "half": ["own"], "total": ["sales"], "months": ["sales"]}
    rows = [["2025-04", 100], ["2025-06", 150]]
    months = defined(table("months", "Month", {"revenue": "EUR"}, rows, "date"), "By month.")
    comparer = None
    for number, own, whole in ((4, 60, 900), (6, 30, 930)):
        results = [total(own, definition="Own.", name="own"), total(own / 2, definition="Half.", name="half")]
        comparer = report(
            text, *results, total(whole), months, period=month(number), after=comparer, step=step, uses=uses
        )
    return comparer


@pytest.mark.parametrize(
    ("step", "whole"), [(RECIPE_STEP, []), (STEP, ["Revenue (not tied to the period): €900 → €930 (+3.3%)"])]
)
def test_a_figure_for_all_rows_does_not_pass_for_the_periods(step, whole):
    june = april_and_june("{{own}}, {{half}}, {{months[period].revenue}} and {{total}}.", step)
    assert june.latest().lines()[1:] == [
        "Own: €60 → €30 (−50.0%)",
        "Half: €30 → €15 (−50.0%)",
        "By month: €100 → €150 (+50.0%)",
        *whole,
    ]


def test_a_tile_for_all_rows_is_not_set_against_a_period():
    june = april_and_june("{{tile('Month', own)}}\n{{tile('Ever', total)}}", STEP)
    [tiles] = filter(is_tile_row, june.document.blocks)
    assert list(map(bool, with_changes(tiles, june.latest()).rows[2])) == [True, False]


@pytest.mark.parametrize(("step", "limit"), [(STEP, 0), (RECIPE_STEP, 0), (RECIPE_STEP, 99)])
def test_a_statistic_that_only_a_condition_uses_is_not_listed(step, limit):
    text = f"Hello.\n\n## More\n\nIt was {{{{total}}}}. It is uneven{{{{when(spread > {limit})}}}}."
    then, now = ([total(n), total(n + 5, definition="Unevenness.", name="spread")] for n in (1, 2))
    edited = report(text, *now, after=report(text, *then, step=step), step=step)
    assert edited.latest().lines() == ["Revenue: €1 → €2 (+100.0%)"]


def test_a_definition_names_both_periods():
    april = report("{{total}}", total(1, definition="Revenue in {period}."), period=month(4))
    june = report("{{total}}", total(2, definition="Revenue in {period}."), period=month(6), after=april)
    assert june.latest().figures[0].name == "Revenue in the period"


def test_leaders_and_categories_of_a_table_by_period_are_those_of_the_reported_one():
    rows = [["2025-04", "North", 9], ["2025-04", "East", 1], ["2025-06", "North", 2], ["2025-06", "West", 5]]
    grid = regions()
    grid.fields.insert(0, Field(name="Month", kind="date", is_key=True))
    grid.rows, text = rows, "{{top(by_region[period].revenue)}} leads."
    june = report(text, grid, period=month(6), after=report(text, grid, period=month(4)))
    assert june.latest().notes == [
        "Revenue by region: West now leads; it was North.",
        "Revenue by region: now lists West.",
        "Revenue by region: no longer lists East.",
    ]


def test_ties_and_categories_that_came_or_went():
    text = "Sales were {{total}}.\n\n## More\n\n{{table(by_region)}}"
    then, now = [total(1), regions(North=9, East=1)], [total(2), regions(North=9, West=9)]
    assert changes(text, then, now)[1:] == [
        "Revenue by region: North and West now share the lead; it was North.",
        "Revenue by region: now lists West.",
        "Revenue by region: no longer lists East.",
    ]
    assert "Revenue by region: North now leads; North and West shared it before." in changes(text, now, then)


def test_a_figure_of_tied_leaders_is_the_first_ones():
    text = "{{by_region[top(by_region.revenue)].revenue}}"
    lines = changes(text, [regions(West=9, North=3)], [regions(West=6, North=6)])
    assert lines[0] == "Revenue by region (North): €3 → €6 (+100.0%)"


def test_a_high_result_is_a_headline_and_an_edit_lists_whatever_it_moved():
    def results(scale):
        high = defined(scalar("orders", 10 * scale), "Orders.", "high")
        return [total(7 * scale), high, defined(scalar("aside", 3 * scale), "An aside.")]

    names = [line.partition(":")[0] for line in changes("Sales were {{total}}.", results(1), results(2))]
    assert names == ["Revenue", "Orders"]
    assert "An aside: 3 → 6 (+100.0%)" in changes("Sales were {{total}}.", results(1), results(2), data="")


@pytest.mark.parametrize("status", ["mismatch", "stale"])
def test_a_disputed_value_is_never_printed(status):
    text, disputed = "Sales were {{total}}.", {"total": status}
    lines = changes(text, [total(111)], [total(777)], statuses=disputed)
    assert lines[0] == "Now in dispute, and not printed: “Revenue”." and "777" not in str(lines)
    assert lines[1].startswith("Now withheld: Sales were […].")

    earlier = report(text, total(777), statuses=disputed)
    lines = report(text, total(111), after=earlier).latest().lines()
    assert "→ €111" in lines[0] and "777" not in str(lines) + earlier.now.model_dump_json()


def test_an_unchecked_value_is_marked():
    lines = changes("Sales were {{total}}.", [total(1)], [total(2)], statuses={"total": "unchecked"})
    assert lines == ["Revenue: €1 → €2† (+100.0%)"]


def test_private_values_stay_out():
    def buyers(who):
        return defined(table("buyers", "Email", {"revenue": "EUR"}, [[who, 5]]), "Revenue by e-mail.", "high")

    earlier = report("{{top(buyers.revenue)}} bought.", buyers("ann-the-secret"))
    later = report("{{top(buyers.revenue)}} bought.", buyers("bob-the-secret"), after=earlier, data="new")
    assert later.latest().lines() == ["Also changed: “Revenue by e-mail”."]
    assert "secret" not in earlier.now.model_dump_json()


def test_on_new_data_only_the_same_definition_is_compared_whatever_its_name():
    step = STEP.model_copy(update={"recipe": RecipeCall(name="overview", table="sales")})
    earlier = report("{{total}} {{b}}", total(1), total(5, definition="Costs.", name="b"), step=step)
    now = [total(2, definition="Profit."), total(10, definition="Costs.", name="c")]
    later = report("{{total}} {{c}}", *now, after=earlier, data="new", step=step)
    assert later.latest().lines() == ["Costs: €5 → €10 (+100.0%)"]


def meaning(words):
    metrics = {"revenue": Metric(means=words, sql=f"sum('{words}')")}
    return Understanding(semantics=Semantics(metrics=metrics))


def test_a_changed_metric_is_explained_before_its_figures():
    text = "Sales were {{total}}."
    earlier = report(text, total(100), understanding=meaning("With freight"))
    later = report(
        text, total(90, definition="Net revenue."), after=earlier, understanding=meaning("Without")
    )
    assert later.latest().lines() == [
        "Revenue now means “Without”. It meant “With freight”.",
        "Net revenue: €100 → €90 (−10.0%)",
    ]


def test_findings_that_came_or_went_and_sentences_to_look_at():
    def scan(*names):
        return Scan(named=[NamedInsight(identity=n, headline=n, has_step=n == "Shown") for n in names])

    doubts = [
        Finding(kind=kind, message="", quote=kind) for kind in ("carried_over", "false_claim", "altered")
    ]
    earlier = report("{{total}}", total(1), scan=scan("Old", "Same"))
    later = report("{{total}}", total(1), after=earlier, scan=scan("Same", "New", "Shown"), findings=doubts)
    assert later.latest().lines() == [
        "New finding, which the text doesn't cover: New.",
        "New finding: Shown.",
        "No longer found: Old.",
        "Needs a look (this claim does not hold): “false_claim”",
        "Needs a look (written for earlier data): “carried_over”",
    ]


def test_work_in_place_keeps_the_comparison_with_last_month_up_to_date():
    text = "Sales were {{total}}."
    june = report(text, total(150), after=report(text, total(100), data="may"), data="june")
    mended = report("We sold {{total}}.", total(150), after=june, data="june")
    assert mended.latest().lines() == [] and mended.standing().lines() == june.latest().lines()

    corrected = report(text, total(120), after=mended, data="june")
    assert corrected.latest().lines() == ["Revenue: €150 → €120 (−20.0%)"]
    assert corrected.standing().lines() == ["Revenue: €100 → €120 (+20.0%)"]
    july = report(text, total(60), after=corrected, data="july")
    assert july.standing().lines() == ["Revenue: €120 → €60 (−50.0%)"]


def test_a_revision_shows_its_own_change_unless_it_moves_no_figure_of_a_later_month():
    text = 'Sales were {{total}}, against {{target("goal", %d, "EUR", "The goal")}}.'
    june = report(text % 90, total(150), after=report(text % 90, total(100), data="may"), data="june")
    shorter = report(text % 90, total(150), after=june, data="june", revision=Revision(number=2))
    assert shorter.standing().lines() == ["Revenue: €100 → €150 (+50.0%)"]

    net = total(120, definition="Net revenue.")
    third = report(text % 99, net, after=shorter, data="june", revision=Revision(number=3)).standing()
    assert (third.lead, third.is_news) == ("Compared with version 2.", True)
    assert third.lines() == [
        "“Revenue” is now “Net revenue”.",
        "The goal: €90 → €99 (+10.0%)",
        "Net revenue: €150 → €120 (−20.0%)",
    ]


TABLES = st.dictionaries(st.sampled_from(["North", "revenue", "{x}", 'a"b']), st.integers(-3, 3), min_size=1)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(TABLES, TABLES, st.sampled_from(["en", "de", "es", "fr", "ja", "ko", "pt", "zh"]))
def test_nothing_is_said_to_have_changed_exactly_when_nothing_has(then, now, language):
    text = "{{by_region[top(by_region.revenue)].revenue}}\n\n{{table(by_region)}}"
    lines = changes(text, [regions(**then)], [regions(**now)], language=language)
    figures = [line for line in lines if "[…]" not in line and "[?]" not in line]
    assert bool(figures) == (then != now) and "by_region" not in str(figures)


def test_the_period_before_is_not_told_a_month_late():
    def edition(number, now, before, **options):
        past = defined(regions(**before), "Revenue by region in {period.previous}.", "high")
        rows = [[name, before[name], now[name]] for name in before]
        both = defined(table("both", "Region", {"was": "EUR", "now": "EUR"}, rows), "Both months.", "high")
        return report("Text.", past, both, period=month(number), **options)

    march, april = {"North": 9, "West": 1, "South": 0}, {"North": 2, "West": 7, "South": 1}
    earlier = edition(4, april, march)
    lines = edition(5, {"North": 1, "West": 8, "South": 1}, april, after=earlier, data="new").latest().lines()
    assert not [line for line in lines if "leads" in line or "Revenue by region" in line]


def test_the_titles_figure_and_an_edited_query_are_told():
    def edition(value, query, after=None):
        tables = run_state().tables
        tables[0].origin = DatabaseOrigin(database="shop", name="sales", query=query)
        made = report("{{total}}", total(value), tables=tables, data=query, after=after)
        document = compose("# Revenue is {{total}}\n\nText.", made.ledger, made.state)
        return Comparer(document, made.ledger, made.state, [])

    comparison = edition(200, "SELECT 2", edition(100, "SELECT 1")).latest()
    assert comparison.lines() == [
        "The saved query sales has been edited since.",
        "Revenue: €100 → €200 (+100.0%)",
    ]
    assert "other data" not in comparison.lead


def test_a_workbook_can_store_the_figures_as_numbers():
    earlier = report("{{total}}.", total(1000))
    section = changes_section(report("{{total}}.", total(1500), after=earlier, data="new").latest(), [])
    (row,) = next(block for block in section if isinstance(block, PrintedTable)).rows[1:]
    assert [lone_value(cell).value.cell for cell in row[1:]] == [1000, 1500, 50]


def told(comparer):
    return [[each.lead, *each.lines()] for each in comparer.for_a_summary()]


def test_a_summary_tells_only_the_latest_of_several_edits():
    text, since = "Sales were {{total}}.", "Compared with this report as it stood before the refresh."
    extra = defined(scalar("orders", 10), "Orders.", "high")
    broken = report(text, total(100), after=report(text, total(100), extra))
    mended = report(text, total(100), extra, after=broken)
    assert told(mended) == [[since, "Newly computed: “Orders”."]]

    reworded = report("We sold {{total}}.", total(90), after=report(text, total(90), after=broken))
    assert told(reworded) == [[since]]
    assert reworded.standing().lead == "Compared with this report as it stood before an earlier refresh."


EDITIONS = st.tuples(
    st.sampled_from(["may", "june"]),
    st.integers(1, 2),
    st.sampled_from(["verified", "mismatch"]),
    st.booleans(),
)


@given(st.lists(EDITIONS, min_size=2, max_size=5))
def test_a_summary_says_nothing_twice_and_leaves_out_no_news(editions):
    last = None
    for data, value, status, has_orders in editions:
        results = [total(value), *[defined(scalar("orders", 10), "Orders.", "high")] * has_orders]
        last = report("Sales were {{total}}.", *results, after=last, data=data, statuses={"total": status})
    lines = [line for block in told(last) for line in block]
    assert len(lines) == len(set(lines)) and set(last.latest().lines()) <= set(lines)
    assert not last.standing().is_news or set(last.standing().lines()) <= set(lines)
