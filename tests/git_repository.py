"""A real git repository around some runs, and all that `git add -A` takes from them."""

import io
import json
import os
import subprocess
import zipfile
from html import unescape

from saved_text import saved_text


class Repository:
    def __init__(self, path):
        self.path = path
        self.git("init", "-q")

    def git(self, *words):
        alone = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        command = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com", *map(str, words)]
        return subprocess.run(command, cwd=self.path, check=True, capture_output=True, env=alone).stdout

    def staged(self, folder=None):
        """The paths that git has after `git add -A`, within a folder."""
        self.git("add", "-A")
        return set(self.git("-C", folder or ".", "ls-files", "-z").decode().split("\0")[:-1])

    def staged_text(self):
        """Every staged path and file, with escapes undone and archives unpacked."""
        return "\n".join(f"{name}\n{self._text(name)}" for name in sorted(self.staged()))

    def clone(self, to):
        self.staged()
        self.git("commit", "-qm", "runs", "--allow-empty")
        self.git("clone", "-q", ".", to)
        return to

    def _text(self, name):
        content = (self.path / name).read_bytes()
        if name.endswith(".json"):
            return json.dumps(json.loads(content), ensure_ascii=False)
        if name.endswith(".pdf"):
            return saved_text(self.path / name)
        return "" if name.endswith(".png") else _unpacked(content)


def _unpacked(content):
    if not content.startswith(b"PK\3\4"):
        return unescape(content.decode(errors="replace"))
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return "\n".join(_unpacked(archive.read(name)) for name in archive.namelist() if ".png" not in name)
