import shutil
import uuid

import pytest
from playwright.sync_api import expect, sync_playwright

from jupyter_lab import CHROMIUM_FLAGS, PATIENCE, Notebook, Server, missing
from scripted_server import ScriptedServer
from scripted_team import HeldTeam, sales_frame


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        missing("the browser tests need Chromium on the PATH")
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)


@pytest.fixture(scope="module")
def lab_server(browser, tmp_path_factory, request):
    """JupyterLab, unless a test asks for another app."""
    with Server(tmp_path_factory.mktemp("lab"), getattr(request, "param", "jupyterlab")).running() as server:
        yield server


@pytest.fixture
def lab(browser, lab_server):
    folder = lab_server.root / uuid.uuid4().hex[:8]
    folder.mkdir()
    with browser.new_context(viewport={"width": 1300, "height": 2400}) as context:
        context.set_default_timeout(PATIENCE * 1000)
        page = context.new_page()
        page.on("dialog", lambda dialog: dialog.accept())
        yield Notebook(lab_server, page, folder)
    lab_server.end_sessions()


@pytest.fixture
def team():
    return HeldTeam()


@pytest.fixture
def model(lab, team):
    sales_frame().to_csv(lab.folder / "sales.csv", index=False)
    with ScriptedServer(team) as server:
        yield server
        for gate in team.held.values():
            gate.set()
