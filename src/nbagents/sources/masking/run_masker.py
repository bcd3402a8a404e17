"""A run's masker, which follows what the run's scripts load and record."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from pydantic import ValidationError

from nbagents.records.insights import Scan
from nbagents.records.results import Cell, CellKind, Reads, StepOutput
from nbagents.records.run_state import RunState
from nbagents.sources.masking.everyday_words import doubtful_words
from nbagents.sources.masking.masker import IsStrict
from nbagents.sources.masking.public_words import LONGEST_LABEL
from nbagents.sources.masking.sightings import PART
from nbagents.sources.masking.table_masker import TableMasker
from nbagents.sources.masking.token_book import SavedTokens
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.storage import write_atomically

_OFTEN_SHORT = ("person", "secret")
"""Whole values of the other classes are found in any text."""


class RunMasker(TableMasker):
    """What a step has recorded of a personal column is hidden in any text, however short it is."""

    def __init__(self, folder: RunFolder, state: RunState, *, is_on: bool = True) -> None:
        self._folder, self._state, self._file = folder, state, folder.data / "tokens.json"
        self._saved = SavedTokens()
        with suppress(OSError, ValidationError):
            self._saved = SavedTokens.model_validate_json(self._file.read_bytes())
        super().__init__(state.tables, folder.data, self._saved, is_on=is_on)
        self._learnt: dict[int, object] = {}
        """For each step, the records and the columns as they were when it was last read."""
        self._scan: Scan | None = None
        self._script_words: frozenset[str] = frozenset()

    @property
    def has_columns(self) -> bool:
        return self.is_on and any(column.personal for table in self._tables for column in table.columns)

    def mask_printed(self, text: str, step: int) -> str:
        """Masks a step's output, strictly for the columns that its last script loaded."""
        return self._mask(text, self._could_see(step))

    def learn_printed(self, text: str, step: int) -> None:
        """Has the values in a step's output hidden from now on, since other roles will be shown it."""
        self._learn(text, self._could_see(step))

    def save(self) -> None:
        """Keeps the tokens beside the data, so that they hold after a resume and in a follow-up."""
        with self._lock:
            if (saved := self._book.saved()) != self._saved:
                write_atomically(self._file, saved.model_dump_json())

    def _catch_up(self) -> None:
        super()._catch_up()
        self._public.authored = self._script_words | _words_in(self._state.request)
        if (scan := self._state.scan) and scan is not self._scan:
            self._scan = scan
            self._learn_findings(scan)
        if self._indexes and not self._learnt:
            self._learnt[0] = None
            # Briefs shorten these, and what is left of a value is recognised only if the value is known.
            self._learn(
                "\n".join([*self._state.earlier_requests, str(self._state.parameters)]), lambda _: False
            )
        for step in self._state.plan.steps if self._indexes else ():
            with suppress(OSError):
                status = self._folder.records(step.number).stat()
                mark = (status.st_ino, status.st_mtime_ns, status.st_size, self._indexes)
                if self._learnt.get(step.number) != mark:
                    self._learnt[step.number] = mark
                    with suppress(OSError):
                        self._script_words |= _words_in(
                            self._folder.script(step).read_text("utf-8", "replace")
                        )
                    self._public.authored |= self._script_words
                    self._learn_records(self._folder.output(step.number))

    def _learn_findings(self, scan: Scan) -> None:
        """A word of free text that a finding names is personal, unless it is known to be no name."""
        tables = self._state.tables
        texts = {(t.name, c.name) for t in tables for c in t.columns if c.personal == "free_text"}
        conditions = (condition for found in scan.insights for condition in found.where if condition.is_word)
        words = [str(c.label) for c in conditions if (c.column.table, c.column.column) in texts]
        # In a clone, a gap stands for the word.
        for word in doubtful_words((word for word in words if word[0].isalnum()), tables):
            self.hide(word, f"TEXT{PART}")

    def _could_see(self, step: int) -> IsStrict:
        reads = self._folder.output(step).reads
        # A script that loaded nothing through kit may have opened the files itself.
        return self._among(reads.loaded, reads) if reads.loaded else lambda index: True

    def _among(self, tables: Mapping[str, Sequence[str]], reads: Reads) -> IsStrict:
        """A derived table or an earlier result may hold any column that a step has picked."""
        columns = {(table, column) for table, names in tables.items() for column in names}
        derived = {column for table, column in columns if table not in self._backend.tables}
        for step in self._state.plan.steps if derived or reads.results else ():
            picked = self._folder.output(step.number).reads.tables
            columns |= {(table, column) for table, names in picked.items() for column in names}
        return lambda index: (index.table, index.column) in columns or index.column in derived

    def _learn_records(self, output: StepOutput) -> None:
        """A figure or a date is taken for personal only if the script picked such a column."""
        reads, cells = output.reads, list(dict.fromkeys(_cells(output)))
        is_picked, is_loaded = self._among(reads.tables, reads), self._among(reads.loaded, reads)
        labels = [str(cell) for kind, cell in cells if kind == "label"]
        is_wordy = any(len(label) > LONGEST_LABEL for label in labels)
        self._learn(
            " | ".join([*labels, *output.notes]),
            lambda index: is_picked(index) or (is_loaded(index) and (is_wordy or index.kind in _OFTEN_SHORT)),
        )
        self._learn(
            " | ".join(str(cell).removesuffix(".0") for kind, cell in cells if kind != "label"),
            lambda index: is_picked(index) and index.kind != "free_text",
        )


def _words_in(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"[^\W_]+", text.lower()))


def _cells(output: StepOutput) -> Iterator[tuple[CellKind, Cell]]:
    """Of the results, with the names of their columns: a pivot takes those from the data."""
    for item in output.calculations:
        if item.value is not None and item.kind != "derived":
            yield item.as_field.kind, item.value
        for place, field in enumerate(item.fields):
            yield "label", field.name
            yield from ((field.kind, row[place]) for row in item.rows if row[place] is not None)
