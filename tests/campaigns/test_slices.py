"""Quick slices of the campaigns in benchmarks/."""

import sys

import pytest

import bad_luck
import faults
import run_machine

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
KINDS = [*faults.SCRIPT_FAULTS, *faults.TEXT_FAULTS, *faults.DOCX_FAULTS]


@pytest.mark.parametrize("seed", [0, 1])
def test_every_kind_of_planted_fault_is_caught(seed, tmp_path):
    kinds = KINDS[seed::2]
    assert faults.trial(seed, kinds, tmp_path) == {"no fault": "clean", **dict.fromkeys(kinds, "caught")}


def test_a_trap_that_script_and_check_both_fall_into_is_caught(tmp_path):
    assert faults.trap_trial(0, "currencies", tmp_path) == "caught"


@linux_only
@pytest.mark.parametrize(
    ("after", "case", "verdict"), [(0.6, "sound", "pass"), (2.2, "false sentence", "needs_review")]
)
def test_a_killed_run_resumes_to_the_right_values(after, case, verdict, tmp_path):
    result = bad_luck.killed_run(after, case, tmp_path)
    assert result["outcome"].startswith(f"{verdict} {{'total': 13580")
    assert (result["repeated"], result["survivors"]) == (0, 0)


@linux_only
def test_in_any_order_of_operations_a_pass_shows_fresh_values(tmp_path):
    tally = run_machine.campaign(tmp_path, sequences=4, steps=10, random_seed=1)
    assert tally["pass"] and tally["needs_review"] and tally["killed"] and tally["stopped"]


def test_a_run_finishes_while_calls_keep_failing(tmp_path):
    outcome, failed = bad_luck.flaky_run(8, 0.3, "sound", tmp_path)
    assert outcome.startswith("pass {'total': 13580") and failed


@linux_only
def test_runs_in_one_kernel_leave_nothing_behind():
    held = bad_luck.one_kernel(3)
    assert all(held["after"][key] <= held["before"][key] for key in ("threads", "processes", "open_files"))
