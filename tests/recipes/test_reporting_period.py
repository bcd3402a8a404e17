"""The standard analysis for a period, and on next month's data."""

import numpy as np
import pandas as pd
import pytest
from docx import Document

import nbagents


def sales(first, last):
    """The same rows for a day, whatever the span. North grows, and leaps in May 2025."""
    days = pd.date_range("2024-01-01", "2025-12-31").repeat(4)
    rows = pd.DataFrame({"day": days, "region": ["North", "South", "East", "West"] * (len(days) // 4)})
    rows["amount"] = np.random.default_rng(0).integers(80, 120, len(rows))
    is_north = rows["region"] == "North"
    rows["amount"] += is_north * (rows.index // 40 + 900 * (rows["day"] >= "2025-05-01"))
    return rows[rows["day"].between(first, last)].reset_index(drop=True)


def total(month):
    return sales(f"{month}-01", str(pd.Period(month).end_time.date()))["amount"].sum()


def saved_text(outcome):
    return "\n".join(p.text for p in Document(outcome.folder.document("docx")).paragraphs).replace(
        "\xa0", " "
    )


def edit(outcome, title):
    path = outcome.folder.path / "report.md"
    path.write_text(f"# {title}\n" + outcome.markdown.partition("\n")[2], encoding="utf-8")


def test_a_stated_period_is_reported_as_of_its_end(analyse, refresh, no_charts):
    april = analyse({"sales": sales("2024-01-01", "2025-06-06")}, period="2025-04")
    now, before, year_ago = map(total, ("2025-04", "2025-03", "2024-04"))
    assert april.text.startswith("# Sales: April 2025")
    assert (
        f"{now:,} in April 2025, down {1 - now / before:.1%} from {before:,} in March 2025" in april.summary
    )
    assert f"Against {year_ago:,} in April 2024, it is up {now / year_ago - 1:.1%}." in april.summary
    assert april.values["sales_overview_total"] == sales("2024-01-01", "2025-04-30")["amount"].sum()
    assert all(found.start < "2025-05" for found in april.state.scan.insights)
    assert "This report is on April 2025, although the data runs on to Jun 6, 2025." in saved_text(april)

    edit(april, "Sales in {{period}}")
    may = refresh(april, {"sales": sales("2024-01-01", "2025-06-06")})
    assert may.text.startswith("# Sales in May 2025")
    assert f"{total('2025-05'):,} in May 2025, up" in may.summary
    assert may.values["sales_overview_total"] == sales("2024-01-01", "2025-05-31")["amount"].sum()
    assert "comes from region “North”" in may.summary


def test_a_total_that_is_not_followed_over_time_is_not_given_as_the_period_s(analyse, no_charts):
    days = pd.date_range("2025-01-01", "2025-06-30")
    staff = pd.DataFrame({"employee_id": range(len(days)), "hired": days, "bonus_amount": days.day * 10})
    staff["email"] = [f"person{n}@example.com" for n in staff.employee_id]
    april = analyse({"staff": staff}, period="2025-04").summary
    assert "rows was 30 in April 2025" in april
    assert "cover the whole history, up to Apr 30, 2025. Total bonus amount" in april


def test_a_partly_covered_period_is_not_compared_and_needs_review(tmp_path, no_charts):
    data = {"sales": sales("2025-01-01", "2025-03-20")}
    run = nbagents.analyze(data=data, out=tmp_path, period="2025-03")
    assert [finding.kind for finding in run.findings] == ["period_in_doubt"]
    text = "\n".join(paragraph.text for paragraph in Document(run.folder / "report.docx").paragraphs)
    assert "The data covers only part of March 2025" in text
    assert f"{sales('2025-03-01', '2025-03-20')['amount'].sum():,}" in text
    assert "in February 2025" not in text


@pytest.mark.parametrize("is_edited", [False, True], ids=["as written", "edited"])
def test_a_report_follows_a_longer_or_shorter_span(analyse, refresh, no_charts, tmp_path, is_edited):
    def export(name, last):
        sales("2025-01-01", last).to_csv(path := tmp_path / f"sales_{name}.csv", index=False)
        return str(path)

    first = analyse(export("feb", "2025-02-28"))
    if is_edited:
        edit(first, "Sales in {{period}}")
    for name, last, month in (("apr", "2025-04-06", "March"), ("jan", "2025-01-31", "January")):
        later = refresh(first, export(name, last))
        title = later.text.partition("\n")[0]
        assert title == f"# Sales in {month} 2025" if is_edited else "feb" not in title.lower()
        assert "[?]" not in later.text
        assert f"{sales('2025-01-01', last)['amount'].sum():,}" in later.summary
        assert later.state.period.start.strftime("%B") == month


@pytest.mark.parametrize("is_edited", [False, True], ids=["as written", "edited"])
def test_a_file_that_ends_on_the_6th_changes_no_comparison(analyse, refresh, no_charts, is_edited):
    def growing(last):
        days = pd.date_range("2023-01-01", last)
        return {"sales": pd.DataFrame({"day": days, "amount": 100.0 + np.arange(len(days)) + days.day % 5})}

    whole = analyse(growing("2025-04-30"))
    if is_edited:
        edit(whole, "Sales in {{period}}")
    cut = refresh(whole, growing("2025-05-06"))
    compared = [name for name in whole.values if name.endswith(("_change", "_forecast"))]
    assert any(name.endswith("_forecast") for name in compared)
    for name in compared:
        pd.testing.assert_frame_equal(cut.values[name], whole.values[name])
    assert "One month (May 2025) looks partial" in cut.text
    assert not is_edited or "The last whole period is April 2025" in saved_text(cut)
