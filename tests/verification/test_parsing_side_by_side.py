"""Steps are checked side by side, and the first of them has sqlglot load its dialect."""

import subprocess
import sys

PROGRAM = """
import threading, time
from sqlglot.dialects.dialect import Dialect
from nbagents.verification.query_rules import parsed_statements

class SlowRegistry(dict):
    def __setitem__(self, name, dialect):
        super().__setitem__(name, dialect)
        registered.set()
        time.sleep(0.2)

registered = threading.Event()
type(Dialect)._classes = SlowRegistry(Dialect._classes)
threading.Thread(target=parsed_statements, args=("SELECT 1", "duckdb")).start()
assert registered.wait(30)
parsed_statements("SELECT 9 // 2", "duckdb")
"""


def test_a_check_parses_while_another_thread_loads_the_dialect():
    ended = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, check=False)
    assert ended.returncode == 0, ended.stderr
