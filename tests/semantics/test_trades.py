"""What the usual tables of several trades mean, and their innocent relatives."""

import numpy as np
import pandas as pd
import pytest

import nbagents

ROWS = 600


@pytest.fixture
def random():
    return np.random.default_rng(0)


def measures(examine, frame, name="t"):
    return examine({name: frame})[1].semantics.of(name).measures


@pytest.mark.parametrize(
    ("name", "scale", "codes", "basis"),
    [
        ("satisfaction", range(1, 6), [9], "usual"),
        ("Q4", range(1, 8), [9], "usual"),
        ("x7", range(11), [98, 99], "usual"),
        ("Zufriedenheit", range(1, 5), [-9, -8], "usual"),
        ("x7", range(1, 6), [8, 9], "open"),
        ("age", range(18, 70), [998, 999], "usual"),
    ],
)
def test_a_code_beside_a_scale_is_missing(examine, random, name, scale, codes, basis):
    answers = np.where(random.random(ROWS) < 0.1, random.choice(codes, ROWS), random.choice(scale, ROWS))
    _, found = examine({"t": pd.DataFrame({"id": range(ROWS), name: answers})})
    assert found.semantics.of("t").measures[name].missing == codes
    assert [trap.basis for trap in found.traps] == [basis]


def test_counts_and_whole_scales_have_no_codes(examine, random):
    frame = pd.DataFrame(
        {
            "siblings": np.repeat([0, 1, 2, 3, 4, 5, 8], [400, 140, 25, 14, 10, 4, 7]),
            "quantity": random.choice([1, 2, 3, 4, 8], ROWS),
            "rating": random.integers(1, 10, ROWS),
            "Q5 nights stayed": random.choice([1, 2, 3, 4, 7], ROWS),
            "household size": random.choice([1, 2, 3, 4, 5, 9], ROWS),
            "mood": random.integers(-3, 4, ROWS),
            "guests": np.repeat([1, 2, 3, 4, 5, 6, 8], [100, 250, 60, 110, 20, 40, 20]),
        }
    )
    assert not examine({"survey": frame.assign(id=range(ROWS))})[1].traps


def test_a_call_that_never_took_place_has_no_length(examine, random):
    status = random.choice(["Answered", "Abandoned", "Cancelled by caller", "On time"], ROWS)
    frame = pd.DataFrame({"status": status, "wait": random.integers(0, 30, ROWS)})
    frame["talk"] = random.gamma(3, 2, ROWS) * np.isin(status, ["Answered", "On time"])
    frame["delay"] = random.gamma(3, 2, ROWS) * (status != "On time")
    assert {name: m.missing for name, m in measures(examine, frame).items() if m.missing} == {"talk": [0]}


def test_numbers_that_name_things_are_no_measures_and_an_index_is_one(examine, random):
    whole = {name: random.integers(101, 420, ROWS) for name in ("Room", "Gate", "Rooms", "Sales per store")}
    frame = pd.DataFrame(whole | {"Index (2020=100)": random.normal(104, 3, ROWS), "index": range(ROWS)})
    assert set(measures(examine, frame)) == {"Rooms", "Sales per store", "Index (2020=100)"}


def test_only_a_survey_s_weight_weighs_its_answers(examine, random):
    frame = pd.DataFrame({"id": range(ROWS), "rating": random.integers(1, 6, ROWS)})
    scaled = frame.assign(weight=random.gamma(4, 0.25, ROWS))
    assert measures(examine, scaled, "survey")["rating"].weight == "weight"
    assert len(examine({"survey": scaled.assign(nps=scaled.rating[::-1].array)})[1].traps) == 1
    assert not measures(examine, scaled, "parcels")["rating"].weight
    assert not measures(examine, frame.assign(weight=random.normal(75, 9, ROWS)), "survey")["rating"].weight


def test_no_weight_gets_a_weighted_mean_disputed(random, tmp_path):
    frame = pd.DataFrame({"respondent_id": range(ROWS), "score": random.integers(0, 11, ROWS)})
    frame["wt_final"] = np.linspace(0.7, 1.3, ROWS).round(2)
    run = nbagents.analyze(data={"poll": frame}, out=tmp_path)
    assert not run.findings
    assert run.values["poll_overview_average"] == pytest.approx(
        np.average(frame.score, weights=frame.wt_final)
    )


def test_a_campaign_s_rates_get_their_own_bases_and_no_margin(examine, random):
    spent = random.lognormal(5, 1, ROWS)
    frame = pd.DataFrame({"Amount spent": spent, "Impressions": random.integers(900, 9000, ROWS)})
    frame["Conversions"], frame["Purchase value"] = random.integers(1, 30, ROWS), random.gamma(9, 50, ROWS)
    frame["ROAS"], frame["Cost per conversion"] = frame["Purchase value"] / spent, spent / frame.Conversions
    frame["Clicks"] = (frame.Impressions * random.uniform(0.01, 0.02, ROWS)).astype(int)
    found = measures(examine, frame)
    assert (found["Conversions"].add, next(iter(found))) == ("sum", "Amount spent")
    assert (found["ROAS"].weight, found["Cost per conversion"].weight) == ("Amount spent", "Conversions")
    assert not [each for each in nbagents.scan(frame) if "margin" in each["text"] or "Clicks" in each["text"]]


def test_marks_are_compared_as_shares_of_what_they_are_out_of(examine, random):
    tests = pd.DataFrame(
        {"test": ["Quiz", "Essay", "Exam"], "Out of": [20, 50, 100], "usual": [0.8, 0.6, 0.5]}
    )
    tests["date"] = pd.date_range("2025-09-01", periods=3, freq="MS")
    frame = pd.DataFrame({"pupil_id": [f"P{n}" for n in range(100)]}).merge(tests, how="cross")
    frame["Mark"] = random.binomial(frame["Out of"], frame.pop("usual"))
    assert not examine({"t": frame})[1].traps
    texts = [each["text"] for each in nbagents.scan(frame)]
    assert "Percentage scored" in texts[0] and not any("Average Mark" in text for text in texts)
    assert not any("lower for test “Quiz”" in text for text in texts)


def test_scrap_is_a_share_of_what_was_made_unless_the_table_is_about_money(examine, random):
    made = random.integers(900, 5000, ROWS)
    frame = pd.DataFrame({"Produced Qty": made, "Scrap Qty": random.binomial(made, 0.02)})
    [(name, metric)] = examine({"t": frame})[1].semantics.metrics.items()
    assert (name, metric.sql) == ("scrap rate", '100 * sum(t."Scrap Qty") / sum(t."Produced Qty")')
    assert not examine({"t": frame.assign(Revenue=made * 3)})[1].semantics.metrics
    assert not examine({"t": frame.rename(columns={"Produced Qty": "Good parts produced"})})[
        1
    ].semantics.metrics


def test_a_loan_s_balance_is_totalled_and_has_no_trend(examine, random):
    frame = pd.DataFrame({"Loan ID": [f"L{n}" for n in range(ROWS)]})
    frame["Opened"] = pd.date_range("2022-01-01", periods=ROWS, freq="2D")
    frame["Balance"] = np.linspace(1000, 9000, ROWS) * random.lognormal(0, 0.2, ROWS)
    assert measures(examine, frame)["Balance"].add == "sum"
    assert not list(nbagents.scan(frame))
    assert measures(examine, frame.rename(columns={"Loan ID": "Loan payment ID"}))["Balance"].add != "sum"


def test_recurring_revenue_leads_and_its_leavers_are_no_gap(examine, random):
    months = pd.date_range("2025-01-01", periods=12, freq="MS")
    rows = [(month, f"A{n}", n % 9, 20 + n) for n in range(60) for month in months[: min(12, 3 + n // 4)]]
    _, found = examine({"t": pd.DataFrame(rows, columns=["month", "account_id", "seats", "mrr"])})
    assert list(found.semantics.of("t").measures) == ["mrr", "seats"]
    assert [len(trap.evidence) for trap in found.traps] == [1]


def test_an_order_s_value_and_the_hours_worked_add_up(examine, random):
    names = [
        "Order value",
        "Net Value",
        "Hours",
        "Billable hours",
        "House value",
        "Resolution hours",
        "Value",
    ]
    found = measures(examine, pd.DataFrame({name: random.gamma(3, 9, ROWS) for name in names}))
    assert {name for name, measure in found.items() if measure.add == "sum"} == set(names[:4])


def test_what_is_bought_is_no_revenue(examine, random):
    frame = pd.DataFrame(
        {"Vendor": random.choice(["Apex", "Delta"], ROWS), "Qty": random.integers(1, 9, ROWS)}
    )
    frame["Price"] = random.gamma(3, 9, ROWS) * np.where(frame.Vendor == "Apex", 2, 1)
    assert list(examine({"t": frame})[1].semantics.metrics) == ["value"]
    assert list(examine({"sales": frame})[1].semantics.metrics) == ["revenue"]
    for table in (frame, frame.assign(**{"Net Value": frame.Qty * frame.Price})):
        texts = [each["text"].lower() for each in nbagents.scan(table)]
        assert texts and not any("revenue" in text or "qty" in text for text in texts)


def test_a_fund_s_value_is_a_level(examine, random):
    days = pd.DataFrame({"As Of Date": pd.date_range("2026-01-31", periods=12, freq="ME")})
    frame = days.merge(pd.DataFrame({"Security": list("ABCDEF")}), how="cross")
    frame["Price"], frame["Market Value"] = random.gamma(9, 9, 72), random.gamma(9, 9e4, 72)
    assert [(name, m.add) for name, m in measures(examine, frame).items()] == [
        ("Market Value", "last"),
        ("Price", None),
    ]


def test_a_pipeline_s_extracts_are_levels_and_sales_are_not(examine, random):
    days = pd.date_range("2026-01-31", periods=12, freq="ME")
    rows = [(day, f"OP{n}", 500 + 7 * n) for n in range(90) for day in days[n % 10 : n % 10 + 3]]
    frame = pd.DataFrame(rows, columns=["Extract date", "Opportunity", "Deal value"])
    assert measures(examine, frame)["Deal value"].add == "last"
    sales = frame.assign(**{"Sales value": random.gamma(3, 90, len(frame))})
    assert measures(examine, sales)["Sales value"].add == "sum"


def test_a_bank_account_called_payroll_is_no_cost(examine, random):
    months = pd.DataFrame({"Month": pd.date_range("2026-01-01", periods=12, freq="MS")})
    frame = months.merge(pd.DataFrame({"Account": ["Main", "Payroll", "Reserve"]}), how="cross")
    assert not examine({"t": frame.assign(Payments=random.gamma(9, 900, 36))})[1].traps


@pytest.mark.parametrize(
    "bands",
    [["Current", "1-30", "31-60", "61-90", "90+"], ["Current", "< 1 Month", "1 Month", "2 Months", "Older"]],
)
def test_aged_debts_have_no_course_in_time(examine, random, bands):
    age, due = random.integers(0, 150, ROWS), random.gamma(3, 400, ROWS).round(2)
    frame = pd.DataFrame({"Invoice No": [f"I{n}" for n in range(ROWS)], "Total Due": due})
    frame["Invoice Date"] = pd.Timestamp("2026-12-31") - pd.to_timedelta(age, "D")
    for place, band in enumerate(bands):
        frame[band] = due * (age // 30 == place)
    assert measures(examine, frame)[bands[2]].add == "sum"
    assert not [
        each for each in nbagents.scan(frame) if each["kind"] != "relation" or "Total" not in each["text"]
    ]


def test_what_follows_by_definition_is_no_finding(random):
    claims, marks = random.poisson(0.4, ROWS), random.uniform(20, 100, ROWS)
    frame = pd.DataFrame(
        {"Incidents": claims, "Damage": claims * random.gamma(2, 500, ROWS), "Result": marks}
    )
    assert not list(nbagents.scan(frame.assign(Grade=6 - np.digitize(marks, [30, 50, 65, 80, 92]))))


def test_a_larger_list_s_larger_counts_are_no_finding(random):
    frame = pd.DataFrame({"Audience": random.choice(["All", "VIP", "Lapsed"], 200)})
    frame["Sent"] = random.poisson(frame.Audience.map({"All": 50_000, "VIP": 1500, "Lapsed": 9000}))
    frame["Unsubscribes"] = random.binomial(frame.Sent, 0.002)
    assert not [each for each in nbagents.scan(frame) if "Unsubscribes" in each["text"]]
