"""A standard report's scripts share a process, stay standalone, and can fail one by one."""

import time

import pytest

import nbagents
from invoices import write_invoices
from nbagents.cli.terminal import Terminal
from nbagents.team import recipe_steps
from nbagents.workspace.scripts import run_script
from scripted_team import sales_frame


def test_a_standard_report_s_scripts_give_the_same_files_alone(tmp_path, runner, monkeypatch):
    data, alone = write_invoices(tmp_path / "invoices.csv", 3_000), []
    monkeypatch.setattr("nbagents.team.run_context.run_script", lambda *given: alone.append(given))
    save = recipe_steps.save_script
    # The process may be confined before the first script exists.
    monkeypatch.setattr(recipe_steps, "save_script", lambda *given: time.sleep(0.3) or save(*given))
    run = nbagents.analyze(data=data, out=tmp_path)
    assert run.verdict().badge == "Audit passed"
    assert not alone

    def files_of(step):
        return {
            path: path.read_bytes() for each in run.files.step_folders(step.number) for path in each.glob("*")
        }

    for step in run.state.plan.steps:
        shared = files_of(step)
        assert run_script(runner, run.files, step, []).ok
        assert files_of(step) == shared


@pytest.mark.parametrize("is_mended_by_hand", [False, True])
def test_a_refresh_runs_a_step_that_failed_the_first_time(tmp_path, monkeypatch, capsys, is_mended_by_hand):
    save, fault = recipe_steps.save_script, "raise MemoryError"
    with monkeypatch.context() as patch:
        patch.setattr(
            recipe_steps,
            "save_script",
            lambda folder, step, code: save(folder, step, code + fault * (step.number == 2)),
        )
        run = nbagents.analyze(data=sales_frame(), out=tmp_path)
    assert [step.number for step in run.state.plan.steps if step.state != "done"] == [2]
    assert "A refresh tries it again" in str(run.verdict())
    script = run.files.script(run.state.plan.step(2))
    if is_mended_by_hand:
        script.write_text(script.read_text().replace(fault, "# Mended."))
    assert run.refresh(ui=Terminal()).verdict().badge == "Audit passed"
    shown = capsys.readouterr().err
    assert "✓ 2." in shown and "✗" not in shown
    assert ("# Mended." in script.read_text()) == is_mended_by_hand
