"""The workload on deepagents, in its two ways of running a script."""

import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from deepagents import create_deep_agent
from deepagents.backends import LocalShellBackend
from langchain_openai import ChatOpenAI

from scripted_server import ScriptedServer, call
from workload import FAILING_SCRIPT, HELPERS, REQUEST, script

_KIT = """

class kit:
    def load(name, columns):
        import pandas as pd
        return pd.read_csv(f"{name}.csv", usecols=columns)

    def record(name, value, definition, **details):
        with open("all_results.txt", "a") as file:
            print(name, definition, details, value, file=file)

    def chart(name, shows, title, figure):
        figure.savefig(f"{name}.png")
"""


def _source(number: int, *, broken: bool = False) -> str:
    return script(number, broken=broken).replace("import describe_groups,", "import describe_groups, kit,")


def _replies(scripts: int, *, heredoc: bool) -> list[Any]:
    replies = [call("write_file", file_path="/coder_analysis_utils.py", content=HELPERS + _KIT)]
    for number in range(1, scripts + 1):
        name, fails = f"step_{number}.py", number == FAILING_SCRIPT
        if heredoc:
            for broken in (True, False) if fails else (False,):
                command = f"cat > {name} <<'EOF'\n{_source(number, broken=broken)}EOF\npython {name}"
                replies.append(call("execute", command=command))
            continue
        run = call("execute", command=f"python {name}")
        replies += [call("write_file", file_path=f"/{name}", content=_source(number, broken=fails)), run]
        if fails:
            replies += [
                call("edit_file", file_path=f"/{name}", old_string='["Revenue"]', new_string='["revenue"]'),
                run,
            ]
    return [*replies, "The analysis is done."]


def measure(data: Path, scripts: int, *, heredoc: bool) -> dict[str, int]:
    os.environ["LANGSMITH_TRACING"] = "false"
    with (
        tempfile.TemporaryDirectory() as folder,
        ScriptedServer(_replies(scripts, heredoc=heredoc)) as server,
    ):
        shutil.copy(data / "sales.csv", folder)
        model = ChatOpenAI(
            model="scripted",
            base_url=server.api_base,
            api_key="none",
            use_responses_api=False,
            streaming=True,
        )
        environment = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}", "HOME": folder}
        backend = LocalShellBackend(root_dir=folder, virtual_mode=True, env=environment)
        create_deep_agent(model=model, backend=backend).invoke(
            {"messages": REQUEST}, {"recursion_limit": 2000}
        )
        if len(list(Path(folder).glob("chart_*.png"))) != scripts:
            raise RuntimeError(f"deepagents did not run every script: {server.requests[-1].last}")
    sizes = [request.tokens for request in server.requests]
    return {"calls": len(sizes), "peak": max(sizes), "total": sum(sizes)}
