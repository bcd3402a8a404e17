import os
import threading
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers

from nbagents.settings import Settings
from nbagents.workspace.runner import KIT, ScriptRunner

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
# Hypothesis also draws from constants in whichever modules are loaded, which would undo the seed.
providers._get_local_constants = lambda: providers._local_constants

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session", autouse=True)
def isolated_user(tmp_path_factory):
    """No test sees the developer's settings, memory or keys, or asks a cloud for credentials."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("NBAGENTS_") or name.endswith("_API_KEY"):
                patch.delenv(name)
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        yield


@pytest.fixture(scope="module")
def runner():
    with ScriptRunner(Settings(), threading.Event(), warm_up=KIT) as opened:
        yield opened


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the third-party tables in ../shared/data are not beside this checkout")
    return SHARED_DATA
