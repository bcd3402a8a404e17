"""What the Supervisor, the Reporter and the Auditor are told of the results."""

import pytest

from nbagents.records.evidence import Ledger, LedgerEntry
from nbagents.records.plan import Step
from nbagents.records.results import Calculation, Field, Verdict
from nbagents.team.results_index import results_index

PAID = "Uses the rows of orders that were paid, without those of the last, partial month."
OPEN = "Uses the rows of orders that are open, without those of the last, partial month."


def ledger_of(*definitions, disputed=()):
    entries = {}
    for number, definition in enumerate(definitions):
        calculation = Calculation(name=f"r{number}", definition=definition, kind="number", value=1)
        verdict = Verdict(status="mismatch" if number in disputed else "verified")
        entries[calculation.name] = LedgerEntry(
            calculation.name, Step(number=1, title="t"), calculation, verdict, ""
        )
    return Ledger(entries)


@pytest.mark.parametrize("is_blind", [False, True])
def test_a_repeated_sentence_keeps_what_tells_it_from_the_others(is_blind):
    ledger = ledger_of(
        f"Sales. {PAID}", f"Debts. {OPEN}", f"Costs. {PAID}", f"Rows. {OPEN} Each counts once."
    )
    index = results_index(ledger, is_blind=is_blind)
    assert (index.count(PAID), index.count(OPEN)) == (1, 1)
    assert "Costs. Uses the rows of orders that were… (as above)." in index
    assert "Rows. Uses the rows of orders that are… (as above). Each counts once." in index
    assert PAID in results_index(ledger, names=["r2"])


def test_a_sentence_that_was_never_shown_is_not_referred_to():
    assert PAID in results_index(ledger_of(f"Sales. {PAID}", f"Costs. {PAID}", disputed=[0]))


def test_a_blind_reader_can_tell_a_column_of_numbers_from_one_of_yes_and_no():
    ledger = ledger_of("By month.")
    kinds = {"partial": "number", "is_late": "boolean"}
    calculation = ledger.entries["r0"].calculation
    calculation.kind, calculation.rows = "table", [[0, "true"]]
    calculation.fields = [Field(name=name, kind=kind) for name, kind in kinds.items()]
    assert "partial (number)|is_late (boolean)" in results_index(ledger, is_blind=True)
