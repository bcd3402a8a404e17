"""What is called usual, shared out, or said to have gone."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from docx import Document

import nbagents
from nbagents.cli import main
from nbagents.discovery.recipes import still_holds
from nbagents.discovery.scan.measures import measures_of
from nbagents.records.insights import ColumnPath, Condition, Insight, Measure
from nbagents.semantics.querying import CountedTables
from nbagents.sources.backends import backend_for


def months(north, south):
    days = pd.date_range("2024-01-01", periods=len(north), freq="MS")
    parts = (pd.DataFrame({"day": days, "region": n, "amount": a}) for n, a in (("N", north), ("S", south)))
    return pd.concat(parts, ignore_index=True).astype({"amount": float})


SWINGS = [500, 600] * 5


def test_a_change_beyond_all_earlier_ones_is_not_usual(analyse, no_charts):
    outcome = analyse({"sales": months([*SWINGS, 410], [500] * 11)}, period="2024-11")
    assert "is larger than any earlier one" in outcome.summary
    assert "are usual" not in outcome.text and "Nothing stands out" not in outcome.text

    document = Document(outcome.run.report)
    document.add_paragraph("Mine.")
    document.save(outcome.run.report)
    said = CliRunner().invoke(main, ["refresh", str(outcome.run.folder)]).output
    [copy] = (outcome.run.folder / "earlier").glob("*.docx")
    assert "had been edited" in said and str(copy) in said.replace("\n", "")


def test_a_change_of_nearly_nothing_is_usual_and_not_shared_out(analyse, no_charts):
    outcome = analyse({"sales": months([*SWINGS, 700], [500] * 10 + [401])}, period="2024-11")
    assert "are usual" in outcome.text and "comes from" not in outcome.text


@pytest.mark.parametrize("kind", ["step", "rate"])
def test_a_finding_stands_while_half_of_it_is_left(tmp_path, kind):
    days = pd.date_range("2025-01-01", "2025-08-31").repeat(2)
    sales = pd.DataFrame({"day": days, "region": np.resize(["N", "S"], len(days))})
    sales["late"] = (sales.region == "N") & (sales.index % 4 == 0)
    sales = sales[(sales.region == "S") | (sales.day < "2025-06-01") | (sales.day.dt.day <= 10)]
    folder = nbagents.api.open_run("", {"sales": sales}, nbagents.settings.Settings(out=tmp_path)).files
    state = folder.load()
    counted = CountedTables(backend_for(state.tables, folder.data), state.semantics)
    day, region, late = (ColumnPath(table="sales", column=name) for name in sales)
    where = [Condition(column=region, label="N")]
    if kind == "step":
        rows = Measure(kind="rows", name="rows", table="sales")
        when = {"time": day, "grain": "month", "start": "2025-06-01"}
        found = Insight(
            kind="step", measure=rows, statistic="count", where=where, inside=10, outside=30, **when
        )
    else:
        [rate] = [m for m in measures_of(counted) if m.kind == "rate" and m.columns == [late]]
        found = Insight(kind="subgroup", measure=rate, where=where, inside=0.5, outside=0)
    assert still_holds(counted, found)
    assert not still_holds(
        counted, found.model_copy(update={"outside": 3 * found.outside - 2 * found.inside})
    )


def orders(seed, north=1.0):
    """In the last month, North's amounts are so many times the usual."""
    random = np.random.default_rng(seed)
    day = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 366, 2400), "D")
    rows = pd.DataFrame({"day": day, "region": random.choice(["North", "South", "East", None], 2400)})
    rows["channel"] = random.choice(["Web", "Shop", "Phone"], 2400)
    lift = np.where((rows.region == "North") & (rows.day >= "2024-12-01"), north, 1)
    return {"t": rows.assign(amount=(random.lognormal(4, 0.5, 2400) * lift).round(2))}


def test_a_segment_is_named_only_while_it_stands_out_from_chance(cook, refresh, no_charts):
    driven = cook(orders(0, north=3), ("why_it_moved", {"measure": "amount", "date": "day"}))
    assert "comes from region “North”" in driven.summary and "no group stands out" not in driven.text
    report = driven.folder.path / "report.md"
    report.write_text(report.read_text(encoding="utf-8") + "\nMine.\n", encoding="utf-8")
    noise = refresh(driven, orders(3))
    changes = noise.values["why_amount_moved"]["change"]
    assert (changes / changes.sum()).max() > 0.5
    assert "By region, no group stands out" in noise.text and "comes from region" not in noise.text
