"""What the magics that only show something show."""

from base64 import b64encode
from collections.abc import Callable, Collection, Mapping, Sequence
from io import BytesIO
from pathlib import Path

from nbagents import api
from nbagents.api.versions import version_labels
from nbagents.errors import InputError
from nbagents.knowledge.memory import Memory
from nbagents.knowledge.requests_to_remember import remembered_from
from nbagents.knowledge.skills import Skills
from nbagents.notebook.arguments import FORGET, SAVE, TO, USER, Arguments
from nbagents.notebook.kernel_runs import KernelRuns
from nbagents.notebook.markup import card, escape, muted, table
from nbagents.notebook.outlet import Bundle
from nbagents.records.usage import ModelCall, Usage

REQUEST_SHOWN = 80


def runs(arguments: Arguments, session: KernelRuns) -> Bundle:
    out = arguments.settings().out
    rows, listed = [], api.list_runs(out)
    versions = version_labels({run.folder.name: run.state for run in listed})
    has_versions = any(versions.values())
    for run in listed:
        state = run.state
        try:
            badge = run.verdict().badge
        except InputError as error:  # A damaged run doesn't hide the others.
            badge = str(error)
        request = " ".join(state.request.split()) or "(standard analysis)"
        request = request if len(request) <= REQUEST_SHOWN else request[: REQUEST_SHOWN - 1] + "…"
        version = [versions[run.folder.name]] if has_versions else []
        rows.append([run.files.shown, *version, request, badge, len(state.calls), run.usage.price])
    note = (
        "%deepinsight_resume RUN shows one, or goes on with it." if rows else f"There are no runs in {out}."
    )
    header = ["Run", *(["Version"] if has_versions else []), "Request", "Verdict", "Calls", "Cost"]
    return _listing(header, rows, [note], numeric=["Calls", "Cost"])


def usage(arguments: Arguments, session: KernelRuns) -> Bundle:
    run = session.find(arguments, arguments.settings())
    calls = run.state.calls
    if not calls:
        return _listing([], [], [f"{run.folder.name} made no model call."])
    roles = dict.fromkeys(call.role for call in calls)
    by_role = {role.capitalize(): [call for call in calls if call.role == role] for role in roles}
    rows = [_usage_row(name, its_calls) for name, its_calls in {**by_role, "Total": calls}.items()]
    header = ["Role", "Calls", "Tokens in", "Read from cache", "Cache hits", "Tokens out", "Cost"]
    plot = b64encode(_context_plot(calls)).decode()
    image = f'<img src="data:image/png;base64,{plot}" width="640" alt="Input tokens of each call, by role">'
    return _listing(header, rows, [run.folder.name], numeric=header[1:], below=image)


def semantics(arguments: Arguments, session: KernelRuns) -> Bundle:
    run = session.find(arguments, arguments.settings())
    if arguments[SAVE] or arguments[TO]:
        return _listing([], [], [f"Saved {run.save_semantics(arguments[TO])}"])
    advice = f"To change it, edit {run.files.shown}/semantics.yaml and run %deepinsight_refresh."
    return {
        "text/html": card(f"<pre>{escape(run.semantics)}</pre>", muted(advice)),
        "text/plain": run.semantics,
    }


def skills(arguments: Arguments, session: KernelRuns) -> Bundle:
    found = Skills.discover(Path.cwd())
    if arguments.text:
        return {"text/plain": found.load(arguments.text)}
    rows = [[skill.name, skill.origin, skill.description] for skill in found.skills]
    return _listing(["Skill", "From", "Used for"], rows, found.problems)


def memory(arguments: Arguments, session: KernelRuns) -> Bundle:
    kept = Memory(Path.cwd())
    notes = []
    if arguments[FORGET]:
        notes.append(f"Forgot: {kept.forget(arguments.text).text}")
    elif arguments.text or arguments[USER]:
        notes.append(f"Saved in {kept.add(arguments.text, 'user' if arguments[USER] else 'project')}")
    return _memory_listing(kept, notes)


def remembered(request: str) -> Bundle:
    """For a request that only asks to have something remembered, which needs no run."""
    kept = Memory(Path.cwd())
    return _memory_listing(
        kept, [f"Remembered in {kept.add(fact)}: {fact}" for fact in remembered_from(request)]
    )


def _memory_listing(kept: Memory, notes: list[str]) -> Bundle:
    rows = [[entry.number, entry.text, entry.scope] for entry in kept.entries()]
    if not rows:
        notes.append("Nothing is remembered. To add something: %deepinsight_memory Our year starts in April")
    if kept.files["repository"].is_file():
        notes.append(f"Runs are also told what is in {kept.files['repository']}")
    return _listing(["Number", "Memory", "Scope"], rows, [*notes, *kept.problems], numeric=["Number"])


LISTINGS: Mapping[str, Callable[[Arguments, KernelRuns], Bundle]] = {
    listing.__name__: listing for listing in (runs, usage, semantics, skills, memory)
}


def _listing(
    header: Sequence[str],
    rows: Sequence[Sequence[object]],
    notes: Sequence[str],
    numeric: Collection[str] = (),
    below: str = "",
) -> Bundle:
    lines = [" | ".join(map(str, row)) for row in (header, *rows)] if rows else []
    html = card(table(header, rows, numeric) if rows else "", below, *map(muted, notes))
    return {"text/html": html, "text/plain": "\n".join([*lines, *notes])}


def _usage_row(name: str, calls: Sequence[ModelCall]) -> list[str]:
    spent = Usage.of(calls)
    hits = spent.cache_read_tokens / (spent.input_tokens or 1)
    counts = (f"{count:,}" for count in (spent.calls, spent.input_tokens, spent.cache_read_tokens))
    return [name, *counts, f"{hits:.0%}", f"{spent.output_tokens:,}", spent.price]


def _context_plot(calls: Sequence[ModelCall]) -> bytes:
    # A bare Figure leaves the user's pyplot state alone.
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    figure = Figure(figsize=(8, 3), dpi=160, layout="constrained")
    axes = figure.subplots()
    for role in dict.fromkeys(call.role for call in calls):
        sizes = {number: call.input_tokens for number, call in enumerate(calls, 1) if call.role == role}
        axes.bar(list(sizes), list(sizes.values()), label=role.capitalize())
    axes.set(xlabel="Call", ylabel="Context, in tokens")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter("{x:,.0f}")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right upper", frameon=False)
    figure.savefig(image := BytesIO(), format="png")
    return image.getvalue()
