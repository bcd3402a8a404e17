"""An edit to a script that a follow-up has taken over."""

import shutil

from nbagents.api.summaries import cautions


def edit_units(run, old, new):
    [script] = run.folder.glob("code/*_units.py")
    script.write_text(script.read_text().replace(old, new))


def unit_of(run):
    return run.ledger().entries["units"].calculation.unit


def test_a_refresh_takes_it_from_any_earlier_run_unless_the_copy_was_edited_too(stage):
    del stage.team.steps[:2]
    first = stage.analyze()
    last = stage.analyze("Now add a section", follow=stage.analyze("Which region?", follow=first))
    assert cautions(last.verdict()) == []

    edit_units(first, 'unit="units"', 'unit="boxes"')
    assert f"edited in {first.files.shown}, and this run lacks that edit" in repr(last)
    assert unit_of(last.refresh()) == "boxes" and cautions(last.verdict()) == []

    edit_units(first, "boxes", "crates")
    edit_units(last, "boxes", "bags")
    assert unit_of(last.refresh()) == "bags" and "differs here too" in repr(last)

    shutil.rmtree(first.folder)
    assert unit_of(last.refresh()) == "bags"
