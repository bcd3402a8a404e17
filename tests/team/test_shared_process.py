"""A standard report's scripts share a process, and stay standalone."""

import nbagents
from invoices import write_invoices
from nbagents.workspace.scripts import run_script


def test_a_standard_report_s_scripts_give_the_same_files_alone(tmp_path, runner, monkeypatch):
    data, alone = write_invoices(tmp_path / "invoices.csv", 3_000), []
    monkeypatch.setattr("nbagents.team.run_context.run_script", lambda *given: alone.append(given))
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
