"""Choosing the files of a finished run that git may have. Any file that isn't chosen is ignored."""

import json
import re
from pathlib import Path

from nbagents.records.plan import Step
from nbagents.records.run_state import Delivery, LeftOut, RunState
from nbagents.sources.backends import backend_for
from nbagents.sources.masking.run_masker import RunMasker
from nbagents.verification.binding import check_file, load_verdicts
from nbagents.verification.ledger import evidence_digest, load_ledger
from nbagents.verification.sharing.public_state import (
    drop_results,
    texts_in,
    what_a_refresh_needs,
    with_gaps,
    without_cells,
)
from nbagents.verification.sharing.screen import GAP, Screen
from nbagents.verification.sharing.telling_results import TellingResults
from nbagents.workspace.folder import LOCAL_STATE_FILE, RunFolder
from nbagents.workspace.git_rules import RULES_FILE, allow_only, allowed_in
from nbagents.workspace.scripts import body_of
from nbagents.workspace.storage import write_atomically

_GATHERED = ("all_results.txt", "calculation_metadata.json", "citations.json")
_RUN_IN_AN_OPENING = re.compile(r"""^kit\.step\(.*?([^/'"]*)['"], ?\d+\)""", re.MULTILINE)
_TEMPLATES = ("template.docx", "template.pptx", "template_text.json")


def share(folder: RunFolder) -> None:
    """Writes a finished run's run.json and .gitignore for git. The caller holds the lock, or has a draft."""
    if (state := folder.load()).status != "finished":
        return
    screening = Screening(folder, state)
    if not (screening.has_data or screening.allowed_before):
        return  # Nothing says what is personal in it.
    for step in screening.without_results:
        write_atomically(folder.reads(step.number), folder.output(step.number).reads.model_dump_json())
    public, allowed = screening.public_state(), screening.allowed()
    screening.masker.save()
    folder.save_for_git(state, public)
    allow_only(folder.path, allowed)


class Screening:
    """One look through a run, which changes no file."""

    def __init__(self, folder: RunFolder, state: RunState) -> None:
        self._folder, self._state = folder, state
        self._cells_left_out = without_cells(state)
        self.masker = RunMasker(folder, state)
        self.screen = Screen(self.masker, state)
        backend = backend_for(state.tables, folder.data)
        self.has_data = all(map(backend.version, backend.tables))
        self.allowed_before = allowed_in(folder.final_path)
        self._results = TellingResults(folder, state)
        self._work = {path: self._is_clean(path) for path in self._work_files()}
        self.without_results = [step for step in state.plan.steps if self._tells(step)]
        self._has_clean_results = not (
            self.without_results or self._results.in_edition(state.earlier_edition)
        )
        self._is_all_clean = (
            not self.screen.holds_any(texts_in(self._cells_left_out))
            and self._has_clean_results
            and all(self._work.values())
            # The documents of format 1 quote cells in their reading notes.
            and bool(state.understanding or not any(c.personal for t in state.tables for c in t.columns))
        )

    def allowed(self) -> set[str]:
        folder = self._folder
        if self._names_somebody(folder.name):
            return set()
        paths = [folder.state_file, *(path for path, is_clean in self._work.items() if is_clean)]
        for step in self._state.plan.steps:
            if step not in self.without_results:
                paths += self._result_files(step)
            elif not self.screen.holds_any(texts_in(folder.output(step.number).reads)):
                paths.append(folder.reads(step.number))
        names = {RULES_FILE, *_TEMPLATES, *map(folder.relative, paths)}
        names = names if self.has_data else names & self.allowed_before
        if self._is_all_clean and self._state.delivery:
            names |= self._documents(self._state.delivery)
        return names

    def public_state(self) -> RunState:
        folder, state, public = self._folder, self._state, self._cells_left_out
        if not self._has_clean_results:
            drop_results(public)
        if self.screen.holds_any(texts_in(public.earlier_edition)):
            public.earlier_edition = None
        if public.follows and self._names_somebody(public.follows):
            public.follows, public.parent_folder = GAP, ""
        if public.revision and self._names_somebody(
            f"{public.revision.original} {public.revision.opened_as}"
        ):
            public.revision.original = public.revision.opened_as = GAP
        public = with_gaps(public, self.screen)
        work = [self._pattern(path) for path, is_clean in self._work.items() if not is_clean]
        needed = [
            *texts_in(list(what_a_refresh_needs(state))),
            json.dumps(state.parameters, ensure_ascii=False),
        ]
        if self.screen.holds_any(needed):
            work.append(LOCAL_STATE_FILE)
            public.parameters = {}
        results = [
            folder.relative(folder.records(s.number)) for s in self.without_results if s.state == "done"
        ]
        before = state.left_out or LeftOut()
        public.left_out = LeftOut(
            work=sorted({*before.work, *work}), results=sorted({*before.results, *results})
        )
        return public

    def _work_files(self) -> list[Path]:
        """What a refresh takes from the run."""
        folder, delivery = self._folder, self._state.delivery
        paths = [folder.semantics, folder.helpers, *([folder.path / delivery.text_file] if delivery else [])]
        for step in self._state.plan.steps:
            verdicts = load_verdicts(folder, step)
            paths += [folder.script(step), folder.verdicts(step.number)]
            paths += filter(None, (check_file(folder, step, *each) for each in verdicts.items()))
            paths += [folder.code / name for name in folder.output(step.number).reads.files]
        return [path for path in dict.fromkeys(paths) if path.is_file()]

    def _is_clean(self, path: Path) -> bool:
        """A file that the user keeps in code/ is data, unless it is a module."""
        name = self._folder.relative(path)
        if ".." in path.parts or (path.is_relative_to(self._folder.code) and path.suffix != ".py"):
            return False
        text = self._folder.read(path).decode(errors="replace")
        if path.suffix == ".json":
            step = next(s for s in self._state.plan.steps if self._folder.verdicts(s.number) == path)
            verdicts = load_verdicts(self._folder, step)
            # A dispute lists the keys of the rows that differ.
            has_keys = any(v.differing or v.status == "stale" for v in verdicts.values())
            return not self.screen.holds_any(texts_in(verdicts)) and not (has_keys and self._tells(step))
        is_misnamed = any(map(self._names_somebody, _RUN_IN_AN_OPENING.findall(text)))
        return not (self.screen.holds_any([name, body_of(text)]) or is_misnamed)

    def _tells(self, step: Step) -> bool:
        """Whether its results hold rows or personal values, or are missing because they did."""
        output = self._folder.output(step.number)
        return (
            self.screen.holds_any([*texts_in(output), *self._results.numbers_to_screen(output)])
            or self._results.in_step(step)
            or (self._folder.reads(step.number).exists() and not self._folder.records(step.number).exists())
        )

    def _result_files(self, step: Step) -> list[Path]:
        charts = self._folder.output(step.number).charts
        files = [self._folder.records(step.number), *(self._folder.path / chart.path for chart in charts)]
        return [path for path in files if path.is_file()]

    def _documents(self, delivery: Delivery) -> set[str]:
        """They can't be searched, so they are judged by the results that they were built from."""
        folder = self._folder
        own = [folder.document(suffix) for suffix in delivery.documents]
        exports = [folder.export(delivery, each) for each in delivery.exports if not each.problem]
        names = {*_GATHERED, *map(folder.relative, [*own, *exports, folder.audit_file, folder.edition])}
        is_current = (
            self.has_data
            and delivery.text_digest == folder.text_digest(delivery.text_file)
            and delivery.evidence_digest == evidence_digest(folder, load_ledger(folder, self._state))
        )
        return names if is_current or folder.audit_file.name in self.allowed_before else set()

    def _names_somebody(self, folder_name: str) -> bool:
        """An earlier release named a run after its request, whatever that held."""
        state = self._state
        requests = [state.request, state.report_request, *state.earlier_requests]
        hidden = set().union(*(_words(text) - _words(self.screen.cleaned(text)) for text in requests))
        return bool(hidden & _words(re.sub(r"\d{4}-\d\d(-\d\d)?", "", folder_name)))

    def _pattern(self, path: Path) -> str:
        name = self._folder.relative(path)
        if self.screen.cleaned(name) == name:
            return name
        start = re.match(r"(?:checks/\d+/|code/(?:\d+_)?)?", name)
        return f"{start[0] if start else ''}*{path.suffix}"


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.lower()))


def pass_on_values(earlier: RunFolder, draft: RunFolder, state: RunState) -> None:
    """An old run's scripts may name somebody whom only its own data knows. Any other run has noted those."""
    if earlier.upgraded:
        masker = RunMasker(draft, state)
        for value in Screening(earlier, earlier.load()).screen.found:
            masker.hide(value)
        masker.save()
