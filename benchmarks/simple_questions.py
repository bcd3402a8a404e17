"""Ten simple questions on the example data, for a small model: each should end verified, or say it didn't.

The model comes from the NBAGENTS_* variables.
"""

import argparse
import json
import math
import time
from collections import Counter
from pathlib import Path
from typing import Any

import pandas as pd

import nbagents
from nbagents.api import list_runs

ORDERS = Path(__file__).resolve().parents[1] / "example_notebooks" / "data" / "orders.csv"


def questions() -> dict[str, Any]:
    orders = pd.read_csv(ORDERS)
    return {
        "What is the total revenue?": orders["revenue"].sum(),
        "How many orders are there?": len(orders),
        "What is the average quantity?": orders["quantity"].mean(),
        "What is the highest unit_price?": orders["unit_price"].max(),
        "How many different products are there?": orders["product"].nunique(),
        "Which region has the highest total revenue?": orders.groupby("region")["revenue"].sum().idxmax(),
        "How many orders were returned?": orders["returned"].sum(),
        "What is the total revenue in the North region?": orders.query("region == 'North'")["revenue"].sum(),
        "Which channel has the most orders?": orders["channel"].mode()[0],
        "What is the median revenue?": orders["revenue"].median(),
    }


def ask(question: str, expected: Any, out: Path) -> dict[str, Any]:
    started = time.monotonic()
    try:
        run = nbagents.analyze(question, ORDERS, mode="question", out=out)
        said = run.text()
    except nbagents.NbagentsError as error:
        run, said = list_runs(out)[0], str(error)
    entries = run.ledger().entries.values()
    verified = [entry.calculation.value for entry in entries if entry.verdict.status == "verified"]
    outcome = "wrong but verified" if verified else "no verified answer"
    if any(_same(value, expected) for value in verified):
        outcome = "right and verified"
    seconds = round(time.monotonic() - started)
    return {
        "question": question,
        "outcome": outcome,
        "said": said,
        "calls": run.usage.calls,
        "seconds": seconds,
    }


def _same(given: Any, expected: Any) -> bool:
    if isinstance(given, int | float) and not isinstance(expected, str):
        return math.isclose(given, expected)
    return bool(given == expected)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True, help="For the runs.")
    out, outcomes = parser.parse_args().out, Counter[str]()
    for question, expected in questions().items():
        print(json.dumps(result := ask(question, expected, out)), flush=True)
        outcomes[result["outcome"]] += 1
    print(json.dumps(outcomes))
