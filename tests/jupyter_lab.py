"""A real JupyterLab on loopback, and a notebook in it as a user sees it."""

import json
import os
import subprocess
import sys
import time
import urllib.request
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

ROOT = Path(__file__).resolve().parents[1]
PATIENCE = 120
"""Seconds after which a condition counts as never met."""
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
NOTEBOOK = "window.jupyterapp.shell.currentWidget"


def missing(reason):
    """CI has everything, so there a skip would hide a fault."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def until(condition, pause=time.sleep):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition was never met"
        pause(0.1)
    return value


class Server:
    def __init__(self, home, app="jupyterlab"):
        self.app = app
        self.home, self.root, self.token = home, home / "root", uuid.uuid4().hex
        self.root.mkdir()
        (home / "data" / "labextensions").mkdir(parents=True)
        (home / "data" / "labextensions" / "nbagents").symlink_to(ROOT / "labextension" / "prebuilt")
        self._write(
            "settings/@jupyterlab/apputils-extension/notification.jupyterlab-settings", fetchNews="false"
        )
        self._write("settings/@jupyterlab/docmanager-extension/plugin.jupyterlab-settings", autosave=False)

    def _write(self, name, **content):
        (self.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.home / name).write_text(json.dumps(content))

    def add_kernel(self, name, **env):
        argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        self._write(
            f"data/kernels/{name}/kernel.json", argv=argv, display_name=name, language="python", env=env
        )

    @contextmanager
    def running(self):
        folders = {
            "JUPYTER_PATH": "data",
            "JUPYTER_DATA_DIR": "data",
            "JUPYTER_CONFIG_DIR": "config",
            "JUPYTER_RUNTIME_DIR": "runtime",
            "JUPYTERLAB_SETTINGS_DIR": "settings",
            "JUPYTERLAB_WORKSPACES_DIR": "workspaces",
            "IPYTHONDIR": "ipython",
        }
        options = [
            "--no-browser",
            "--allow-root",
            "--ip=127.0.0.1",
            "--port=0",
            f"--IdentityProvider.token={self.token}",
            f"--ServerApp.root_dir={self.root}",
            "--LabApp.expose_app_in_browser=True",
            "--LabApp.news_url=None",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            "--LabApp.extension_manager=readonly",
            "--JupyterNotebookApp.expose_app_in_browser=True",
        ]
        env = os.environ | {name: str(self.home / folder) for name, folder in folders.items()}
        with (self.home / "server.log").open("w") as log:
            process = subprocess.Popen([sys.executable, "-m", self.app, *options], env=env, stderr=log)
        try:
            self.url = until(lambda: self._announced_url(process))
            yield self
        finally:
            process.terminate()
            process.wait()

    def _announced_url(self, process):
        log = (self.home / "server.log").read_text()
        assert process.poll() is None, log
        # The file is written after the announcement, and not all at once.
        with suppress(StopIteration, ValueError):
            if "is running at" in log:
                return json.loads(next(self.home.glob("runtime/jpserver-*.json")).read_text())["url"]
        return None

    def end_sessions(self):
        for session in json.loads(self._call("GET", "api/sessions")):
            self._call("DELETE", f"api/sessions/{session['id']}")

    def _call(self, method, path):
        request = urllib.request.Request(self.url + path, method=method)
        request.add_header("Authorization", f"token {self.token}")
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
            return response.read()


class Notebook:
    """Opens a new notebook whose first cell loads the extension and names the model."""

    def __init__(self, server, page, folder, name="work.ipynb"):
        self.server, self.page, self.folder = server, page, folder
        self.path = folder / name

    def open(self, *sources, model=None, kernel="python3"):
        first = "%load_ext nbagents"
        if model:
            first += f"\n%env NBAGENTS_MODEL={model.model}\n%env NBAGENTS_API_BASE={model.api_base}"
        self.write(self.path, first, *sources, kernel=kernel)
        self.reload()
        self.wait_for(f"{NOTEBOOK}.sessionContext.kernelDisplayStatus === 'idle'")
        return self

    def write(self, path, *sources, kernel="python3"):
        spec = {"name": kernel, "display_name": kernel, "language": "python"}
        cells = [nbformat.v4.new_code_cell(source) for source in sources]
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": spec}), path)

    def name(self, path=None):
        return (path or self.path).relative_to(self.server.root).as_posix()

    def wait_for(self, expression):
        self.page.wait_for_function(f"() => {expression}", polling=100)

    def until(self, condition):
        return until(condition, lambda seconds: self.page.wait_for_timeout(seconds * 1000))

    def wait_until_connected(self):
        connection = (
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.connectionStatus"
        )
        self.wait_for(f"{connection} === 'connected' && !document.getElementById('jupyterlab-splash')")

    def command(self, name, **arguments):
        """Starts what a menu item would, without waiting for it."""
        self.page.evaluate(
            "([name, args]) => void window.jupyterapp.commands.execute(name, args)", [name, arguments]
        )

    def select(self, index):
        self.page.evaluate(
            f"index => {{ {NOTEBOOK}.content.deselectAll(); {NOTEBOOK}.content.activeCellIndex = index }}",
            index,
        )

    def edit(self, index, source):
        self.page.evaluate(
            f"([index, source]) => {NOTEBOOK}.model.cells.get(index).sharedModel.setSource(source)",
            [index, source],
        )

    def start(self, index):
        self.select(index)
        self.command("notebook:run-cell")

    def run(self, index):
        """Runs a cell to its end, and returns the text of its output."""
        self.select(index)
        self.page.evaluate("() => window.jupyterapp.commands.execute('notebook:run-cell').then(() => null)")
        return self.output(index)

    def cells(self):
        return self.page.evaluate(f"() => {NOTEBOOK}.model.toJSON().cells")

    def sources(self):
        return [cell["source"] for cell in self.cells()]

    def headings(self):
        return [source.removeprefix("#### ") for source in self.sources() if source.startswith("#### ")]

    def output(self, index):
        outputs = self.cells()[index]["outputs"]
        return "\n".join(
            "".join(each.get("text") or each.get("traceback") or each["data"].get("text/plain", ""))
            for each in outputs
        )

    def button(self, label):
        return self.page.locator(".nba-card").get_by_role("button", name=label)

    def expect_status(self, status):
        expect(self.page.locator(".nba-status").last).to_have_text(status)

    def save(self):
        self.page.evaluate(f"() => {NOTEBOOK}.context.save()")

    def reload(self):
        place = f"lab/workspaces/{uuid.uuid4().hex}/tree" if self.server.app == "jupyterlab" else "notebooks"
        self.page.goto(f"{self.server.url}{place}/{self.name()}?token={self.server.token}")
        self.wait_until_connected()

    def restart(self):
        """Restarts the kernel, and runs the first cell."""
        self.page.evaluate(f"() => {NOTEBOOK}.sessionContext.restartKernel()")
        self.run(0)

    def index(self, text):
        """Of the last cell that holds the text."""
        return max(index for index, source in enumerate(self.sources()) if text in source)

    def type(self, box, text):
        """Key by key, at the end. `fill` is a single change, which hides lost keys."""
        box.press("Control+End")
        box.press_sequentially(text)

    def photograph(self, state):
        """Saves the last card in both themes, if SCREENSHOTS names a folder."""
        for theme in ("Dark", "Light") if (folder := os.environ.get("SCREENSHOTS")) else ():
            self.command("apputils:change-theme", theme=f"JupyterLab {theme}")
            self.wait_for(f"document.body.dataset.jpThemeName === 'JupyterLab {theme}'")
            self.wait_until_connected()
            self.page.locator(".nba-card").last.screenshot(path=f"{folder}/{state}-{theme.lower()}.png")
