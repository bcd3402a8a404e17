"""Refreshes a monthly review on PostgreSQL for a year, with no model. Each month's text is saved in DIR.

    PYTHONPATH=tests python benchmarks/monthly_review.py --out DIR [--write]

The review in monthly_review_run/ is model-written, and its figures are compared with SQL of our own. With
--write, the model in the NBAGENTS_* variables writes another and revises it three times.
"""

import argparse
import contextlib
import os
import shutil
import time
from pathlib import Path

import monthly_shop as shop
import nbagents
from database_servers import engine_for, postgresql, run_sql
from monthly_review_sql import compare

ANSWERED = ["order_lines.order_id.leave_out=(left out)"]
"""The stored review's semantics lack this rule, so a refresh would ask about it once."""
STORED = Path(__file__).resolve().with_name("monthly_review_run")
REQUEST = (
    "Write our monthly sales review, which we will refresh every month: revenue as billed (goods and "
    "freight) against the month before and against budget, by category and by region, the largest customers, "
    "and the trend."
)
FEEDBACK = [
    "Revenue excludes freight, as the budget does. Update the report.",
    "Drop the section on the largest customers.",
    "Add the year to date against budget, and make the summary shorter.",
]


def load(address: str, everything: dict, month: str) -> None:
    """Brings the database to what it holds when a month is reviewed."""
    run_sql(address, "TRUNCATE customers, products, orders, order_lines")
    with engine_for(address).begin() as connection:
        for name, frame in shop.as_of(everything, month).items():
            frame.to_sql(name, connection, index=False, if_exists="append", method="multi", chunksize=2000)


def write_and_revise(address: str) -> nbagents.Run:
    run = nbagents.analyze(REQUEST, [address, "budget.xlsx"])
    report("written", run)
    for number, feedback in enumerate(FEEDBACK, 1):
        run = nbagents.analyze(feedback, follow=run)
        report(f"feedback-{number}", run)
    return run


def report(name: str, run: nbagents.Run, note: str = "") -> None:
    verdict = run.verdict()
    Path(f"{name}.txt").write_text("\n\n".join([verdict.document.plain_text(), *run.changes]), "utf-8")
    usage = f"{len(verdict.state.calls)} calls, {len(verdict.withheld)} withheld"
    print(f"{name}: {verdict.badge}, {verdict.counts['verified']} verified, {usage}. {note}", flush=True)
    for finding in verdict.findings:
        print(f"  {finding.kind}: {finding}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    with postgresql() as server, contextlib.chdir(options.out):
        os.environ["XDG_CONFIG_HOME"] = str(Path("config").resolve())
        address, everything = server.create_database("shop"), shop.tables()
        run_sql(address, shop.SCHEMA)
        load(address, everything, shop.FIRST_REVIEW)
        shop.write_budget(Path("budget.xlsx"))
        run = (
            write_and_revise(address)
            if options.write
            else nbagents.Run(shutil.copytree(STORED, "insights/review"))
        )
        for month in shop.YEAR:
            load(address, everything, month)
            started = time.perf_counter()
            run = run.refresh([address, "budget.xlsx"], period="last", means=ANSWERED)
            note = f"{time.perf_counter() - started:.1f} s."
            if not options.write:
                note += " {} of {} figures equal SQL's.".format(*compare(run, address, month))
            report(month, run, note)


if __name__ == "__main__":
    main()
