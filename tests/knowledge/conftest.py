import pytest


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty home folder, and so an empty user folder."""
    folder = tmp_path.resolve() / "home"
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(folder / "config"))
    return folder


@pytest.fixture
def project(home):
    folder = home / "project"
    folder.mkdir()
    return folder
