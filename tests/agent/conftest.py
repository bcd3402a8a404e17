from functools import partial

import pytest

from agent_rig import KEY, Rig
from nbagents.agent import caller
from scripted_server import ScriptedServer


@pytest.fixture(scope="session")
def default_ollama():
    with ScriptedServer([]) as server:
        yield server


@pytest.fixture(autouse=True)
def dummy_providers(monkeypatch, default_ollama):
    monkeypatch.setattr(caller, "FIRST_WAIT", 0.001)
    monkeypatch.setenv("OLLAMA_API_BASE", default_ollama.api_base)
    monkeypatch.setenv("AWS_REGION_NAME", "us-east-1")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "AKIADUMMY0000000")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", KEY)
    for name in ("OPENAI", "AZURE", "ANTHROPIC", "GEMINI", "GROQ", "OPENROUTER"):
        monkeypatch.setenv(f"{name}_API_KEY", KEY)
    for name in ("AWS_PROFILE", "AWS_SESSION_TOKEN", "AWS_BEARER_TOKEN_BEDROCK", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    yield
    assert not default_ollama.requests


@pytest.fixture
def rig(tmp_path):
    (tmp_path / "run").mkdir()
    return partial(Rig, tmp_path / "run")
