"""Opening a run folder of any released format.

An older one is upgraded in memory, so that reading it changes no file. The first transaction on it
writes the upgrade down.
"""

import json
import re
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import to_json

from nbagents.errors import InputError
from nbagents.records.plan import Step
from nbagents.records.results import Finding, Reads, Verdict
from nbagents.records.run_state import FORMAT_VERSION, Delivery, RunState
from nbagents.sources.backends import backend_for
from nbagents.sources.personal.withholding import mark_from_labels
from nbagents.verification.binding import VERDICTS, Binding, check_file
from nbagents.verification.ledger import evidence_digest, load_ledger
from nbagents.workspace.folder import RunFolder, state_files
from nbagents.workspace.helpers import helpers_used
from nbagents.workspace.scope import Scope
from nbagents.workspace.scripts import code_digest, read_script
from nbagents.workspace.storage import digest, file_digest
from nbagents.workspace.transaction import finish_swap

Json = dict[str, Any]


def open_run_folder(path: str | Path) -> RunFolder:
    """The run at `path`, which reads as the present format."""
    folder = RunFolder(Path(path).expanduser().resolve())
    finish_swap(folder)
    if not folder.state_file.is_file():
        raise InputError(f"{path} is not a run folder: it has no run.json. Runs are in insights/.")
    try:
        version = json.loads(folder.state_file.read_bytes())["format_version"]
        if version > FORMAT_VERSION:
            raise InputError(
                f"{folder.shown} has format {version}, and this nbagents reads up to {FORMAT_VERSION}. "
                "Upgrade nbagents to open it."
            )
        if version == FORMAT_VERSION:
            return folder
        sources = [folder.state_file, *folder.path.glob("*/*/*.json"), *folder.data.glob("*")]
        return _from_format_1(folder, *(file.stat().st_mtime_ns for file in sources))
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"{folder.state_file} is damaged. Restore it, or start a new run.") from None


@lru_cache(maxsize=256)
def _from_format_1(stored: RunFolder, *_changes_with_content: int) -> RunFolder:
    old = json.loads(stored.state_file.read_bytes())
    tables = [table | {"origin": _origin(table)} for table in old["tables"]]
    state = RunState.model_validate(old | {"format_version": FORMAT_VERSION, "tables": tables})
    for table, as_stored in zip(state.tables, tables, strict=True):
        mark_from_labels(table, [column["name"] for column in as_stored["columns"] if column.get("private")])
    files: dict[Path, bytes] = {}
    folder = replace(stored, upgraded=files)
    outputs = {step.number: _json(stored.records(step.number)) for step in state.plan.steps}
    for step in state.plan.steps:
        step.author = "recipe" if step.recipe else "model"
        if output := outputs[step.number]:
            files[stored.records(step.number)] = to_json(
                output | {"reads": _reads(stored, state, step, output)}
            )
            files[stored.verdicts(step.number)] = _verdicts(Scope(folder, state, step), outputs)
    state.auditor_findings = [
        _as_auditors(finding)
        for finding in _json(stored.audit_file).get("findings", [])
        if finding["kind"] == "judgement" or finding["message"].startswith("The Auditor did not read")
    ]
    if old["report_digest"]:
        state.delivery = _delivery(folder, state, outputs, old["report_digest"])
    files.update(state_files(stored, state))
    return folder


def _json(path: Path) -> Json:
    try:
        return TypeAdapter(Json).validate_json(path.read_bytes()) if path.is_file() else {}
    except ValueError:
        raise InputError(f"{path} is damaged. Restore it, or start a new run.") from None


def _origin(table: Json) -> Json:
    if spark := table["spark"]:
        name = spark["table"] or table["source"].rpartition(" on ")[0]
        return {
            "kind": "spark",
            "address": spark["address"],
            "name": name,
            "is_in_catalog": bool(spark["table"]),
        }
    file, _, sheet = table["source"].partition(", sheet ")
    if file.isidentifier() and not sheet:
        return {"kind": "variable", "name": file}
    return {"kind": "sheet" if sheet else "file", "file": file, "sheet": sheet}


def _reads(folder: RunFolder, state: RunState, step: Step, output: Json) -> Reads:
    """Format 1 noted no columns, so those that a step's code spells stand in until it runs again."""
    script, checks = read_script(folder, step), folder.checks(step.number).glob("*.sql")
    code = "\n".join([script, *helpers_used(folder, script), *(check.read_text("utf-8") for check in checks)])
    columns = {
        table.name: [c.name for c in table.columns if re.search(rf"(?<!\w){re.escape(c.name)}(?!\w)", code)]
        for table in state.tables
    }
    spelt = [name for names in columns.values() for name in names]
    return Reads(
        tables={name: columns.get(name, spelt) for name in output["inputs"]},
        parameters=list(state.parameters),
        results=[name for name in output["inputs"] if name not in columns],
    )


def _verdicts(scope: Scope, outputs: dict[int, Json]) -> bytes:
    """Binds anew each verdict that still holds by format 1's rule. Any other stays stale."""
    folder, state, step = scope.folder, scope.state, scope.step
    backend, output, binding = backend_for(state.tables, folder.data), outputs[step.number], Binding(scope)
    earlier = {
        c["name"]: c for s in state.plan.ancestors(step) for c in outputs[s.number].get("calculations", [])
    }
    shared = digest(
        code_digest(folder, step),
        repr(state.parameters),
        *map(backend.version, backend.tables),
        *(_dump(earlier[name]) if name in earlier else "" for name in output["inputs"]),
        *map(_dump, output["assumptions"]),
    )
    verdicts = {
        name: Verdict.model_validate(
            old | {"uses": {used: [] for used in old["uses"]}, "excuse": _excuse(old)}
        )
        for name, old in _json(folder.verdicts(step.number)).items()
    }
    for item, old in zip(scope.own.calculations, output["calculations"], strict=True):
        if verdict := verdicts.get(item.name):
            check = check_file(folder, step, item.name, verdict)
            files = [file_digest(check) if check else "", file_digest(folder.derived(step.number, item.name))]
            if verdict.digest == digest(shared, _dump(old), *files):
                verdict.digest = binding.of(item, verdict)
    return VERDICTS.dump_json(verdicts, indent=1)


def _excuse(verdict: Json) -> str | None:
    """Format 1 told these apart only by its own wording. Any other reason was the Validator's."""
    if verdict["status"] != "unchecked":
        return None
    if verdict["reason"].startswith(("No working check", "Its definition is new")):
        return None
    return "priority" if verdict["reason"].startswith("Left out by --validate") else "impossible"


def _as_auditors(finding: Json) -> Finding:
    return Finding.model_validate(finding | ({} if finding["kind"] == "judgement" else {"kind": "unaudited"}))


def _delivery(folder: RunFolder, state: RunState, outputs: dict[int, Json], built_from: str) -> Delivery:
    """With no digest of its documents, so that they are read back whenever a verdict is wanted."""
    is_answer = state.mode == "question"
    delivery = Delivery(
        text_file="answer.md" if is_answer else "report.md",
        is_by_model=state.mode != "standard",
        documents={} if is_answer else {"docx": "", "html": ""},
    )
    delivery.text_digest = folder.text_digest(delivery.text_file)
    ledger = load_ledger(folder, state)
    stored = {
        (number, c["name"]): c for number, output in outputs.items() for c in output.get("calculations", [])
    }
    values = [
        f"{e.name} {_dump(stored[e.step.number, e.calculation.name])} {e.verdict.status}"
        for e in ledger.entries.values()
    ]
    pictures = filter(None, (file_digest(folder.path / chart.path) for chart in ledger.charts.values()))
    # Format 1 printed no warning for a value that merely lacked a check.
    is_current = all(finding.kind != "unchecked" for finding in ledger.findings)
    if is_current and built_from == digest(*values, repr(ledger.assumptions), *pictures):
        delivery.evidence_digest = evidence_digest(folder, ledger)
    return delivery


def _dump(record: Json) -> str:
    return to_json(record).decode()
