"""Tokens, calls and time on the fixed workload, beside deepagents, and with each technique switched off.

Tokens are counted by the loopback server, from the requests that it receives.
"""

import argparse
import json
import statistics
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest.mock import patch

import nbagents
import rival
import warm_runner
from nbagents.agent import count_tokens
from nbagents.knowledge.skills import Skills
from scripted_server import ScriptedServer, call
from scripted_team import role_of
from workload import COLUMNS, FAILING_SCRIPT, HELPERS, REQUEST, WorkloadTeam, script

HERE = Path(__file__).parent
MODEL_DELAY = 2.0


@dataclass
class Measured:
    requests: list[Any]
    seconds: float

    def sizes(self, *roles: str) -> list[int]:
        return [request.tokens for request in self.requests if not roles or role_of(request) in roles]


def run(data: Path, team: WorkloadTeam, *, delay: float = 0, **options: Any) -> Measured:
    def reply(request: Any) -> Any:
        time.sleep(delay)
        return team(request)

    with tempfile.TemporaryDirectory() as out, ScriptedServer(reply) as server:
        started = time.perf_counter()
        finished = nbagents.analyze(REQUEST, data, api_base=server.api_base, out=out, **options)
        seconds, summary = time.perf_counter() - started, finished.summary()
    if summary["audit"] != "pass" or summary["unchecked"]:
        raise RuntimeError(f"The run did not pass: {summary}")
    return Measured(server.requests, seconds)


class OneConversation(WorkloadTeam):
    """No isolation: a single step writes every script, and keeps the first as its result."""

    def __init__(self, scripts: int) -> None:
        super().__init__(1)
        order = [*range(2, FAILING_SCRIPT + 1), *range(FAILING_SCRIPT, scripts + 1), 1]
        self.turns = [(number, turn == FAILING_SCRIPT - 2) for turn, number in enumerate(order)]

    def coder(self, request: Any) -> Any:
        number, broken = self.turns.pop(0)
        helpers = {"helpers": HELPERS} if number == 2 else {}
        return call("write_and_execute", code=script(number, broken=broken), final=number == 1, **helpers)


class LongOutput(WorkloadTeam):
    def coder(self, request: Any) -> Any:
        if request.turn:
            return super().coder(request)
        return call("write_and_execute", code='print(kit.load("sales").head(300).to_csv())', final=False)


class Recipes(WorkloadTeam):
    def __init__(self) -> None:
        super().__init__(len(COLUMNS))
        for step, column in zip(self.steps, COLUMNS, strict=True):
            name, parameter = ("trend", "date") if column == "Date" else ("breakdown", "by")
            step["recipe"] = {
                "name": name,
                "table": "sales",
                "columns": {parameter: column, "measure": "Amount"},
            }

    def reporter(self, request: Any) -> Any:
        text = "# Where to grow\n\n## Summary\n\nThere are {{count(amount_by_category)}} categories."
        return call("submit_report", markdown=text)


def cacheable_share(measured: Measured) -> float:
    """The share of input tokens in prefixes, tools and whole messages, that were sent before."""
    seen, repeated = set(), 0
    for request in measured.requests:
        prefixes = [
            type(request)({**request.body, "messages": request.messages[:end]})
            for end in range(1, len(request.messages) + 1)
        ]
        repeated += max((prefix.tokens for prefix in prefixes if json.dumps(prefix.body) in seen), default=0)
        seen.update(json.dumps(prefix.body) for prefix in prefixes)
    return repeated / sum(measured.sizes())


def switched_off(data: Path, six: Measured, skill_bodies: str) -> dict[str, Any]:
    with patch("nbagents.team.roles.coder.MOST_TURNS", 100):
        unisolated = run(data, OneConversation(30), context_limit=1_000_000, context_window=1_000_000)
        summarised = run(data, OneConversation(30), context_limit=20_000)
    with patch.object(Skills, "catalogue", lambda _: skill_bodies):
        eager = run(data, WorkloadTeam(6))
    return {
        "coder_total_30_without_isolation": sum(unisolated.sizes("coder")),
        "coder_peak_30_without_isolation": max(unisolated.sizes("coder")),
        "coder_total_30_summarised_at_20k": sum(summarised.sizes("coder", "summariser")),
        "coder_peak_30_summarised_at_20k": max(summarised.sizes("coder", "summariser")),
        "long_output_peak": max(run(data, LongOutput(1)).sizes("coder")),
        "long_output_peak_without_offloading": max(
            run(
                data, LongOutput(1), tool_result_limit=20_000, context_limit=200_000, context_window=200_000
            ).sizes("coder")
        ),
        "run_tokens_with_whole_skills": sum(eager.sizes()),
        "run_tokens_with_recipes": sum(run(data, Recipes()).sizes()),
        "cacheable_share": round(cacheable_share(six), 3),
    }


def measure(data: Path) -> dict[str, Any]:
    ours = {scripts: run(data, WorkloadTeam(scripts)) for scripts in (6, 30)}
    results: dict[str, Any] = {
        "script_lines": script(1).count("\n"),
        "script_tokens": count_tokens(script(1)),
        "run_tokens": sum(ours[6].sizes()),
        "run_calls": len(ours[6].requests),
        "run_tokens_30": sum(ours[30].sizes()),
        "role_peak_30": max(ours[30].sizes()),
    }
    for scripts, measured in ours.items():
        theirs = {way: rival.measure(data, scripts, heredoc=way == "heredoc") for way in ("write", "heredoc")}
        coder = measured.sizes("coder")
        results |= {
            f"coder_total_{scripts}": sum(coder),
            f"coder_peak_{scripts}": max(coder),
            f"deepagents_{scripts}": theirs,
            f"stage_ratio_{scripts}": round(sum(coder) / min(way["total"] for way in theirs.values()), 3),
        }

    skills = Skills.discover(HERE)
    bodies = "\n".join(skills.load(skill.name) for skill in skills.skills)
    results["catalogue_tokens"], results["skill_tokens"] = (
        count_tokens(skills.catalogue()),
        count_tokens(bodies),
    )
    results["catalogue_saving"] = round(1 - results["catalogue_tokens"] / results["skill_tokens"], 4)

    for name, options in {"parallel_seconds": {}, "serial_seconds": {"parallel": 1}}.items():
        times = [run(data, WorkloadTeam(6), delay=MODEL_DELAY, **options).seconds for _ in range(3)]
        results[name] = round(statistics.median(times), 1)
    results["parallel_ratio"] = round(results["parallel_seconds"] / results["serial_seconds"], 3)
    return results | warm_runner.measure() | switched_off(data, ours[6], bodies)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=HERE.parents[1] / "shared" / "data" / "moon_market")
    folder = parser.parse_args().data
    if not (folder / "sales.csv").is_file():
        parser.error(f"{folder} has no sales.csv. Point --data at Deep Insight's Moon Market sample.")
    text = json.dumps(measure(folder.resolve()), indent=1)
    (HERE / "results.json").write_text(text + "\n")
    print(text)
