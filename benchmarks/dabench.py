"""Scores any litellm model, working through nbagents, on DABench questions.

FOLDER holds questions.jsonl and tables/. The model comes from --model or the NBAGENTS_* variables. It is sent
the question, its constraints and its answer format, and never the answers.
"""

import argparse
import json
import random
import re
from itertools import zip_longest
from pathlib import Path
from typing import Any

import nbagents
from nbagents.api import latest_run, list_runs
from nbagents.errors import ModelError

RECORDING = "Record each @field of that format as one result of the same name, in lower case."
TWO_WAITS = ["auditor", "coordinator", "validator"]
"""The script comes with the routing, and the other two work side by side."""


def draw(questions: list[dict[str, Any]], count: int, seed: int) -> list[dict[str, Any]]:
    """In turn from each level, so that the levels are evenly drawn."""
    shuffled = random.Random(seed).sample(questions, len(questions))
    levels = [
        [q for q in shuffled if q["level"] == level] for level in sorted({q["level"] for q in questions})
    ]
    return [question for turn in zip_longest(*levels) for question in turn if question][:count]


def is_right(given: Any, expected: str) -> bool:
    """A number must round to the authors' answer; anything else must spell it."""
    if re.fullmatch(r"-?\d+(\.\d+)?", expected) and re.fullmatch(r"-?[\d.]+(e[-+]?\d+)?", str(given)):
        decimals = len(expected.partition(".")[2])
        return round(float(given), decimals) == float(expected)
    return _letters(str(given)) == _letters(expected)


def _letters(text: str) -> str:
    return re.sub(r"""[\s'"\[\]]""", "", text).lower()


def ask(question: dict[str, Any], tables: Path, out: Path, **options: Any) -> dict[str, Any]:
    request = "\n".join([question["question"], question["constraints"], question["format"], RECORDING])
    out = out / str(question["id"])
    error = ""
    try:
        run = latest_run(out) or nbagents.analyze(request, tables / question["file_name"], out=out, **options)
    except (nbagents.InputError, ModelError):
        raise
    except nbagents.NbagentsError as failure:
        run, error = list_runs(out)[0], str(failure)
    entries, values = run.ledger().entries, run.values
    fields = {re.sub(r"\W+", "_", name.lower()): expected for name, expected in question["answers"]}
    return {
        "id": question["id"],
        "level": question["level"],
        "right": all(name in values and is_right(values[name], text) for name, text in fields.items()),
        "verified": all(name in entries and entries[name].verdict.status == "verified" for name in fields),
        "given": {name: str(values.get(name)) for name in fields},
        "expected": fields,
        "error": error,
        "audit": run.summary()["audit"],
        "answer": run.summary()["answer"],
        "roles": [call.role for call in run.state.calls],
        **run.usage.model_dump(include={"calls", "input_tokens", "output_tokens"}),
    }


def summarise(results: list[dict[str, Any]]) -> dict[str, Any]:
    return {
        "questions": len(results),
        "accuracy": sum(result["right"] for result in results) / len(results),
        "share_verified": sum(result["verified"] for result in results) / len(results),
        "wrong_but_verified": [r["id"] for r in results if r["verified"] and not r["right"]],
        "in_two_waits": sum(sorted(result["roles"]) == TWO_WAITS for result in results),
        **{key: sum(result[key] for result in results) for key in ("calls", "input_tokens", "output_tokens")},
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--skip", type=int, default=0, help="Pass over the first questions of the draw.")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--model")
    parser.add_argument("--api-base")
    parser.add_argument(
        "--out", type=Path, required=True, help="For the runs. A finished one is not asked again."
    )
    given = parser.parse_args()
    lines = (given.folder / "questions.jsonl").read_text(encoding="utf-8").splitlines()
    results = []
    questions = draw([json.loads(line) for line in lines], given.skip + given.count, given.seed)
    for drawn in questions[given.skip :]:
        results.append(
            ask(drawn, given.folder / "tables", given.out, model=given.model, api_base=given.api_base)
        )
        print(json.dumps(results[-1], ensure_ascii=False), flush=True)
    print(json.dumps(summarise(results)))
