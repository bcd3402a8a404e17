"""Which run each cell made, and so which run a cell means when it names none."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, Self

from nbagents import api
from nbagents.api.lineage import relative_path
from nbagents.api.summaries import notebook_folder
from nbagents.api.versions import VERSIONS
from nbagents.errors import InputError
from nbagents.notebook.kernel import Execution

Json = dict[str, Any]


def run_id(run: api.Run) -> str:
    """A folder's name alone can come back after the folder is deleted. A revision keeps its first id."""
    state = run.state
    return f"{state.version.opened_as if state.version else run.folder.name}@{state.created:%H%M%S}"


@dataclass(frozen=True)
class RunLink:
    """A run as a notebook records it."""

    id: str
    folder: Path

    @classmethod
    def to(cls, run: api.Run) -> Self:
        return cls(run_id(run), run.folder)

    @classmethod
    def read(cls, stored: Json, out: Path) -> Self:
        """The stamp of a generated cell has no folder, so that run is looked for in `out`."""
        by_name = out / stored["id"].rpartition("@")[0]
        return cls(stored["id"], notebook_folder() / stored["folder"] if "folder" in stored else by_name)

    def stored(self) -> Json:
        return {"id": self.id, "folder": relative_path(self.folder, notebook_folder())}

    def open(self) -> api.Run | None:
        """None if the run is gone."""
        # A follow-up's folder is renamed if it turns out to be a revision.
        for folder in chain([self.folder], self.folder.parent.glob(VERSIONS)):
            if (folder / "run.json").is_file() and run_id(run := api.Run(folder)) == self.id:
                return run
        return None


@dataclass
class CellRun:
    """What one magic in a cell made or showed."""

    run: RunLink | None
    """None if the data could not be read, and until a refresh on new data has ended."""
    parent: RunLink | None = None
    execution: str = ""

    @classmethod
    def read(cls, stored: Json, out: Path) -> Self:
        run, parent = (stored.get(name) and RunLink.read(stored[name], out) for name in ("run", "parent"))
        return cls(run or None, parent or None)

    def open(self) -> api.Run | None:
        return self.run.open() if self.run else None

    def stored(self) -> Json:
        return {"run": self.run and self.run.stored(), "parent": self.parent and self.parent.stored()}


@dataclass(frozen=True)
class Place:
    """Where a magic stands."""

    execution: Execution
    cell: str
    """The cell's id or, if the front end sends none, the magic's own line."""
    out: Path
    earlier: list[CellRun]
    """What the cell made when it was last run."""
    position: int
    """How many runs the cell has made so far this time."""

    @property
    def own(self) -> CellRun:
        """What this magic made last time."""
        return self.earlier[self.position] if self.position < len(self.earlier) else CellRun(None)


class CellRuns:
    """The kernel's record. It wins over the notebook's, which Run All sends before any cell has run."""

    def __init__(self) -> None:
        self._made: dict[str, list[CellRun]] = {}
        """By cell, with the cell that ran last at the end."""
        self._asked_after: dict[str, list[str]] = {}
        self._earlier: tuple[str, str, list[CellRun]] = ("", "", [])

    def place(self, execution: Execution, line: str, out: Path) -> Place:
        cell = execution.cell or line
        if self._earlier[:2] != (execution.id, cell):
            # A copy of a cell has its metadata, but not its id.
            stored = execution.stamp.get("runs", []) if execution.stamp.get("asking") == cell else []
            self._earlier = execution.id, cell, self._made.get(cell) or [CellRun.read(s, out) for s in stored]
        return Place(execution, cell, out, self._earlier[2], len(self.made_now(cell, execution)))

    def note(self, place: Place, run: api.Run | None, parent: api.Run | None) -> CellRun:
        made = CellRun(
            RunLink.to(run) if run else None, RunLink.to(parent) if parent else None, place.execution.id
        )
        so_far = self.made_now(place.cell, place.execution)
        self._made.pop(place.cell, None)
        if not place.own.parent:
            self._asked_after[place.cell] = list(reversed(self._made))
        self._made[place.cell] = [*so_far, made]
        return made

    def made_now(self, cell: str, execution: Execution) -> list[CellRun]:
        return [made for made in self._made.get(cell, []) if made.execution == execution.id]

    @property
    def has_runs(self) -> bool:
        return any(each.run for made in self._made.values() for each in made)

    def has_replaced(self, cell: str, run: str) -> bool:
        """Whether the cell has been run in this kernel, and no longer has the run of this id."""
        links = (link for made in self._made.get(cell, []) for link in (made.run, made.parent))
        return cell in self._made and all(link.id != run for link in links if link)

    def above(self, place: Place, *, is_follow_up: bool = False) -> Iterator[api.Run]:
        """The runs that a magic may mean, nearest first. Raises at one that should be there and isn't."""
        is_in_notebook = place.execution.above is not None
        for link in self._links_above(place, is_follow_up):
            if run := link.open():
                yield run
            elif is_in_notebook:
                raise InputError(
                    f"The run above, {link.folder.name}, is no longer in {link.folder.parent}. "
                    "Run its cell again first."
                )
        # The cell may have been reworded into a follow-up of its own run, or the one above it deleted.
        last_resort = place.own.parent or (place.own.run if is_follow_up else None)
        if last_resort and (run := last_resort.open()):
            yield run

    def _links_above(self, place: Place, is_follow_up: bool) -> Iterator[RunLink]:
        yield from _links(self.made_now(place.cell, place.execution))
        if place.execution.above is not None:
            for sent in place.execution.above:
                made = self._made.get(sent["id"]) or [CellRun.read(s, place.out) for s in sent["runs"]]
                if sent["names_data"] and not (made and made[-1].run):
                    raise InputError("The cell above that names its data has no run yet. Run it first.")
                yield from _links(made)
            return
        cells = list(reversed(self._made))
        if is_follow_up and place.execution.cell and place.own.parent:
            # Asked again, it stays with the cells that it first came after.
            cells = self._asked_after.get(place.cell, [])
        elif place.own.parent and place.own.run != place.own.parent and cells[:1] == [place.cell]:
            # The last run is this very magic's, which is not built on itself.
            cells.pop(0)
        for cell in cells:
            yield from _links(self._made[cell])


def _links(made: list[CellRun]) -> Iterator[RunLink]:
    return (each.run for each in reversed(made) if each.run)
