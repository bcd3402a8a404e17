"""Importing litellm so that it reads no .env file, fetches nothing and prints nothing."""

import logging
import os
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from importlib import import_module
from typing import Any

from nbagents.errors import Stopped

_WHILE_IMPORTING = {"LITELLM_MODE": "PRODUCTION", "LITELLM_OFFLINE_MODE": "true"}
_SET_BY_LITELLM = ("TIKTOKEN_CACHE_DIR",)
_IMPORTING = threading.Lock()


def load_litellm(stop: threading.Event) -> None:
    """Imports litellm, which takes seconds. A stop ends the wait, and the import finishes unattended."""
    pool = ThreadPoolExecutor(1, "nbagents-import")
    imported = pool.submit(litellm)
    pool.shutdown(wait=False)
    while not wait([imported], 0.05).done:
        if stop.is_set():
            raise Stopped
    pool.shutdown()
    imported.result()


def litellm() -> Any:
    with _IMPORTING:
        return _import()


@cache
def _import() -> Any:
    before = {name: os.environ.get(name) for name in (*_WHILE_IMPORTING, *_SET_BY_LITELLM)}
    os.environ.update(_WHILE_IMPORTING)
    try:
        module: Any = import_module("litellm")
        # These two would otherwise load during a call, when the environment is the user's again.
        import_module("litellm.litellm_core_utils.default_encoding")
        import_module("litellm.anthropic_beta_headers_manager")._load_beta_headers_config()
    finally:
        for name, value in before.items():
            os.environ.pop(name, None)
            if value is not None:
                os.environ[name] = value
    module.disable_hf_tokenizer_download = True
    module.suppress_debug_info = True
    # Its log repeats providers' errors, keys included.
    logging.getLogger("LiteLLM").setLevel(logging.CRITICAL)
    return module
