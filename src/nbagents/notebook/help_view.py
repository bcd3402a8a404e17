"""The card for help with a cell: the reply as it streams, then the answer, its trial and what was sent."""

import contextvars
import re
import threading
from difflib import SequenceMatcher, unified_diff

from nbagents.api.cell_help import HelpUI
from nbagents.events import Event, Notice, Streamed, Working
from nbagents.notebook.help_output import HelpOutput
from nbagents.notebook.markup import counted, escape, folded, heading, muted, tag
from nbagents.records.usage import Usage
from nbagents.team.cell_briefing import HelpRequest
from nbagents.team.cell_trial import Trial

_SECONDS_BETWEEN_DRAWS = 0.1
_LONGEST_ERROR = 600
_TITLES = {"fix": "Fix for {}", "explain": "About {}", "code": "New cell"}
_OUTCOMES = {
    "ran": ("Tried on copies", "plain", "muted"),
    "failed": ("Still fails", "bad", "problem"),
    "not tried": ("Not tried", "warn", "warning"),
}


class HelpView(HelpUI):
    """Shows only notices until it is opened."""

    def __init__(self, output: HelpOutput) -> None:
        super().__init__()
        self._output = output
        self._request: HelpRequest | None = None
        self._title = self._activity = self._written = self._notice = ""
        self._next_draw: threading.Timer | None = None
        self._drawing = threading.RLock()

    def open(self, request: HelpRequest) -> None:
        self._request = request
        self._title = _TITLES[request.kind].format(request.cell.label if request.cell else "")

    def begin(self, activity: str) -> None:
        self._activity = activity
        self._draw()

    def notify(self, event: Event) -> None:
        match event:
            case Working():
                self._written = self._notice = ""
            case Notice(text) if self._request is None:
                self._output.say(text, is_passing=True)
            case Notice(text):
                self._written, self._notice = "", text
                self._draw()
            case Streamed(text=text) if self._request:
                is_first = not self._written
                self._written, self._notice = self._written + text, ""
                if is_first:
                    self._draw()
                else:
                    self._draw_soon()

    def end_early(self, status: str) -> None:
        self._cancel_draw()
        self._output.show(
            [heading(status, "quiet", self._title), self._sent()], f"{status}. {self._sent_line()}"
        )

    def finish(self) -> None:
        self._cancel_draw()
        progress, request = self.progress, self._request
        assert request and progress.suggestion
        prose, code, trial = progress.suggestion.prose, progress.suggestion.code, progress.trial
        status, tone = ("", "") if request.kind == "explain" else ("No cell proposed", "quiet")
        parts, lines = [_prose(prose)], [self._title, prose]
        if trial:
            status, tone, style = _OUTCOMES[trial.outcome]
            told = _describe_trial(trial, progress.repairs)
            if request.cell:
                before, after = request.cell.source.splitlines(), code.splitlines()
                changes = list(unified_diff(before, after, n=2, lineterm=""))[2:]
                parts.append(_diff(changes) or muted("The cell is unchanged."))
            else:
                changes = [code]
                parts.append(
                    tag("div", "more", folded("The code", _code(code), is_open=not self._output.is_live))
                )
            parts.append(tag("div", style, escape(told)))
            lines += [*changes, told]
        parts += [tag("div", "warning", escape(warning)) for warning in progress.warnings]
        usage = Usage.of(progress.calls)
        summary = {"trial": trial and trial.outcome, "repairs": progress.repairs, **usage.model_dump()}
        text = "\n".join(filter(None, [*lines, *progress.warnings, self._sent_line(), str(usage)]))
        self._output.show([heading(status, tone, self._title), *parts, self._sent()], text, summary)

    def _draw(self) -> None:
        self._cancel_draw()
        if self._output.is_live:
            parts = [heading(self._activity, "busy", self._title), _prose(self._written), muted(self._notice)]
            self._output.show([*parts, self._sent()], f"{self._activity}…\n{self._written}")

    def _draw_soon(self) -> None:
        """A draw for each token would pass Jupyter's limit on output."""

        def draw() -> None:
            with self._drawing:
                if self._next_draw is threading.current_thread():
                    self._draw()

        with self._drawing:
            if self._next_draw is None:
                # The context tells ipykernel which cell the thread's output belongs to.
                self._next_draw = threading.Timer(
                    _SECONDS_BETWEEN_DRAWS, contextvars.copy_context().run, [draw]
                )
                self._next_draw.start()

    def _cancel_draw(self) -> None:
        with self._drawing:
            self._next_draw = None

    def _sent_line(self) -> str:
        progress = self.progress
        contents = list(progress.contents)
        if errors := progress.messages[1:]:
            contents.append(f"the {'error' if len(errors) == 1 else 'errors'} from trying it")
        return f"Sent to {progress.model}: {'; '.join(contents)}."

    def _sent(self) -> str:
        calls = self.progress.calls
        exact = folded(escape(self._sent_line()), "".join(map(_code, self.progress.messages)))
        return tag("div", "sent nba-more", exact, muted(str(Usage.of(calls))) if calls else "")


def _describe_trial(trial: Trial, repairs: int) -> str:
    repaired = f" after {counted(repairs, 'repair')}" if repairs else ""
    where = (
        f"on {'a copy' if len(trial.copied) == 1 else 'copies'} of {', '.join(trial.copied)}"
        if trial.copied
        else "outside the kernel"
    )
    if trial.outcome == "ran":
        told = (
            f"Tried {where}: it ran without an error{repaired}. That doesn't show that its result is right."
        )
    elif trial.outcome == "failed":
        return f"Tried {where}: it still fails{repaired}.\n{trial.detail[:_LONGEST_ERROR]}"
    else:
        told = f"Not tried{repaired}: {trial.detail}."
    return f"{told} Read the new cell, then run it."


def _prose(text: str) -> str:
    """Text, in which only fences and backticks mean anything."""
    parts = []
    for place, piece in enumerate(re.split(r"^```.*\n?", text, flags=re.MULTILINE)):
        if place % 2:
            parts.append(_code(piece.rstrip()))
        else:
            spans = re.split(r"`([^`\n]+)`", re.sub(r"\n{3,}", "\n\n", piece.strip()))
            inline = (tag("code", "word", escape(s)) if at % 2 else escape(s) for at, s in enumerate(spans))
            parts.append(tag("div", "message", *inline))
    return "".join(parts)


def _code(text: str) -> str:
    return tag("div", "listing", escape(text))


def _diff(changes: list[str]) -> str:
    """A unified diff's lines. Where one line replaces another, the words that differ are marked."""
    rows = []
    for at, line in enumerate(changes):
        if line.startswith("@@"):
            rows.append(tag("div", "gap", "⋯") if at else "")
            continue
        kind = {"-": "removed", "+": "added"}.get(line[0], "kept")
        sign = tag("span", "sign", line[0])
        rows.append(tag("div", f"line nba-{kind}", sign, f"<span>{_marked(at, changes)}</span>"))
    return tag("div", "listing nba-diff", *rows)


def _marked(at: int, changes: list[str]) -> str:
    signs, text = "".join(line[0] for line in changes), changes[at][1:]
    swap = next(
        (found for found in re.finditer(r"(-+)(\++)", signs) if found.start() <= at < found.end()), None
    )
    if swap is None or len(swap[1]) != len(swap[2]):
        return escape(text)
    other = changes[at + (len(swap[1]) if signs[at] == "-" else -len(swap[1]))][1:]
    words, other_words = re.findall(r"\w+|\W", text), re.findall(r"\w+|\W", other)
    pieces = (
        (how, escape("".join(words[i:j])))
        for how, i, j, _, _ in SequenceMatcher(None, words, other_words).get_opcodes()
    )
    return "".join(piece if how == "equal" else tag("span", "changed", piece) for how, piece in pieces)
