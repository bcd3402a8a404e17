"""The confined program behind a `ScriptSeries`: it runs the scripts that are posted to it, in their order.

A script that fails ends the program.
"""

import json
import os
import sys
import time
from contextlib import redirect_stderr, redirect_stdout
from itertools import count
from pathlib import Path

POLL_SECONDS = 0.002


def request_file(mailbox: Path, number: int) -> Path:
    """It holds a script, its folder and the file for what it prints, or else nothing, to end the program."""
    return mailbox / f"{number}.request"


def main(mailbox: Path) -> None:
    for number in count():
        while not (request := request_file(mailbox, number)).exists():
            time.sleep(POLL_SECONDS)
        if not (paths := json.loads(request.read_bytes())):
            return
        script, folder, output = map(Path, paths)
        os.chdir(folder)
        output.unlink(missing_ok=True)  # Another run may share the file.
        variables = {"__name__": "__main__", "__file__": str(script)}
        with output.open("x", encoding="utf-8") as file, redirect_stdout(file), redirect_stderr(file):
            exec(compile(script.read_bytes(), script, "exec"), variables)
        variables.clear()  # Its functions would keep its tables in memory.
        request.unlink()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
