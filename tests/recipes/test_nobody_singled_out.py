"""No figure of a standard report rests on one or two people."""

import random
import re

import pandas as pd
import pytest

import nbagents
from personal_tables import personal_table

DEPARTMENTS = {"Sales": 3000, "Research": 5200, "Support": 2600, "Legal": 4300}
TOP_PAY, MONTHS = 41_873, pd.date_range("2025-01-01", periods=9, freq="MS")
THEIR_LABELS = ("Boardroom", "Chief Executive", "Monaco", "2009")


def staff(seed, people=60):
    """The first has a department, title, office and start quarter of their own."""
    chance = random.Random(seed)
    departments = chance.choices(list(DEPARTMENTS), [5, 4, 3, 1], k=people)
    frame = pd.DataFrame(
        {
            "employee_id": [f"E{7000 + place}" for place in range(people)],
            "name": sorted(personal_table(0, 200).values("name"))[:people],
            "department": departments,
            "title": chance.choices(["Analyst", "Specialist", "Assistant"], k=people),
            "office": chance.choices(["Leeds", "York", "Bath"], k=people),
            "start_date": [
                pd.Timestamp("2019") + pd.Timedelta(days=chance.randrange(1800)) for _ in departments
            ],
            "salary": [DEPARTMENTS[name] + chance.randrange(900) for name in departments],
        }
    )
    frame.loc[0, "department":] = [*THEIR_LABELS[:3], pd.Timestamp("2009-11-15"), TOP_PAY]
    return frame


def payroll(seed, *, varies=True):
    chance, people = random.Random(seed), staff(seed, 40).drop(columns="start_date")
    frame = people.merge(pd.DataFrame({"month": MONTHS}), how="cross").rename(columns={"salary": "amount"})
    frame["amount"] += [chance.randrange(200) * (varies and pay != TOP_PAY) for pay in frame["amount"]]
    return frame


def recorded(outcome):
    return outcome.text + (outcome.folder.path / "all_results.txt").read_text(encoding="utf-8")


def assert_hidden(outcome, frame, measure):
    written = recorded(outcome) + outcome.state.scan.model_dump_json()
    numbers = {
        round(float(text.replace(",", ""))) for text in re.findall(r"\d+(?:,\d{3})*(?:\.\d+)?", written)
    }
    theirs = frame.loc[frame[measure] == TOP_PAY, measure]
    assert not numbers & {TOP_PAY, theirs.sum()}
    assert not [label for label in THEIR_LABELS if re.search(rf"(?<![\d.]){label}(?!\d)", written)]
    people = frame.groupby("department")["employee_id"].nunique()
    shown = [name for name in people.index if name in written]
    assert len(shown) >= 2
    assert people[shown].min() >= 3
    assert people.drop(shown).sum() >= 3, "the total would give the rest away"


@pytest.mark.parametrize("seed", range(2))
def test_the_top_earner_of_the_staff_is_in_no_figure(analyse, no_charts, seed):
    frame = staff(seed)
    outcome = analyse({"staff": frame})
    assert_hidden(outcome, frame, "salary")
    assert "The median of salary" in outcome.text
    assert not [step for step in outcome.plan.steps if "timeline" in step.recipe.decisions]
    bands = next(table for name, table in outcome.values.items() if name.endswith("spread_bands"))
    assert not bands["rows"].isin([1, 2]).any()


@pytest.mark.parametrize(("seed", "name"), [(0, "payroll"), (1, "export")])
def test_a_payroll_counts_people_and_keeps_its_months(analyse, no_charts, seed, name):
    frame = payroll(seed)
    outcome = analyse({name: frame})
    assert_hidden(outcome, frame, "amount")
    assert "trend" in [step.recipe.name for step in outcome.plan.steps]


def test_a_change_that_is_one_persons_pay_is_not_given(analyse, no_charts):
    frame = payroll(2, varies=False)
    frame = frame[(frame["amount"] != TOP_PAY) | (frame["month"] >= MONTHS[4])]
    assert_hidden(analyse({"payroll": frame}), frame, "amount")


def test_no_note_or_shared_file_quotes_the_first_rows_pay(analyse, refresh, no_charts, tmp_path):
    frame = staff(6)
    frame.assign(salary=[f"£{pay:,}" for pay in frame["salary"]]).to_csv(tmp_path / "staff.csv", index=False)
    outcome = refresh(analyse(tmp_path / "staff.csv"))
    for name in ("report.html", "run.json"):
        written = (outcome.folder.path / name).read_text(encoding="utf-8")
        assert not re.search(r"\b41,?873\b", written)


def compared_by(frame):
    return repr(list(nbagents.scan({"staff": frame})))


@pytest.mark.parametrize(
    ("column", "labels"),
    [
        ("Konfession", ("A1", "B2")),
        ("union_member", ("member", "outside")),
        ("Disability status", ("declared", "none")),
        ("診断", ("A1", "B2")),
        ("col_7", ("Catholic", "Muslim")),
    ],
)
def test_nobody_is_compared_by_a_sensitive_column_unasked(column, labels):
    frame = staff(3, 150).drop(index=0)
    frame[column] = [labels[place % 2] for place in range(len(frame))]
    frame["salary"] += 4000 * (frame[column] == labels[0])
    assert column not in compared_by(frame)
    assert column in compared_by(frame.drop(columns=["employee_id", "name"]))


def test_a_request_may_compare_by_religion(cook, no_charts):
    frame = staff(4).assign(religion=["Catholic", "Muslim"] * 30)
    assert "Muslim" in recorded(cook(frame, ("breakdown", {"by": "religion", "measure": "salary"})))


@pytest.mark.parametrize(("directors", "reverses"), [(1, False), (12, True)])
def test_a_reversal_takes_three_people(analyse, no_charts, directors, reverses):
    frame = payroll(5)
    place = frame["employee_id"].str[1:].astype(int) - 7000
    frame["shift"] = (place % 2).map({0: "early", 1: "late"})
    frame["department"] = (place // 2 % 2).map({0: "Sales", 1: "Support"})
    frame["amount"] = 3000 + place * 3 + frame.index % 7 + 300 * (frame["shift"] == "late")
    frame.loc[place < directors, ["department", "shift", "amount"]] = "Boardroom", "early", TOP_PAY
    if reverses:
        frame.loc[place.between(37, 39), ["department", "shift", "amount"]] = "Boardroom", "late", 43_000
    outcome = analyse({"payroll": frame.drop(columns=["title", "office"])})
    assert bool(outcome.state.semantics.of("payroll").measures["amount"].compare_within) == reverses


@pytest.mark.parametrize(
    ("key", "column", "labels", "is_compared"),
    [
        ("patient_id", "Condition", ("A1", "B2"), False),
        ("employee_id", "Condition", ("A1", "B2"), True),
        ("employee_id", "col_7", ("HIV", "Type 2 diabetes"), False),
        ("employee_id", "col_7", ("White", "Asian"), False),
        ("employee_id", "col_7", ("White", "Black"), True),
    ],
)
def test_a_sensitive_column_is_known_by_its_table_or_its_labels(key, column, labels, is_compared):
    frame = staff(3, 150).drop(index=0).rename(columns={"employee_id": key})
    frame[column] = [labels[place % 2] for place in range(len(frame))]
    frame["salary"] += 4000 * (frame[column] == labels[0])
    assert (column in compared_by(frame)) == is_compared
