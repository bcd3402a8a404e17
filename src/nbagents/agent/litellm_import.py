"""Importing litellm so that it reads no .env file, fetches nothing and prints nothing."""

import logging
import os
import threading
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from importlib import import_module
from typing import Any

from nbagents.agent.vocabulary import encoding
from nbagents.errors import Stopped

_WHILE_IMPORTING = {"LITELLM_MODE": "PRODUCTION", "LITELLM_OFFLINE_MODE": "true"}
_IMPORTING = threading.Lock()


def start_importing_litellm() -> Future[Any]:
    """Imports it on a thread, as that takes seconds in which the data can be read."""
    pool = ThreadPoolExecutor(1, "nbagents-import")
    imported = pool.submit(litellm)
    pool.shutdown(wait=False)
    return imported


def load_litellm(stop: threading.Event) -> None:
    """Waits for the import. A stop ends the wait, and the import finishes unattended."""
    imported = start_importing_litellm()
    while not wait([imported], 0.05).done:
        if stop.is_set():
            raise Stopped
    imported.result()


def litellm() -> Any:
    with _IMPORTING:
        return _import()


def litellm_internal(module: str) -> Any:
    """A module outside litellm's public API. Its version is capped for the sake of these."""
    return import_module(f"litellm.{module}")


@cache
def _import() -> Any:
    before = {name: os.environ.get(name) for name in _WHILE_IMPORTING}
    os.environ.update(_WHILE_IMPORTING)
    try:
        module: Any = import_module("litellm")
        # This would otherwise be fetched during a call, when the environment is the user's again.
        litellm_internal("anthropic_beta_headers_manager")._load_beta_headers_config()
    finally:
        for name, value in before.items():
            os.environ.pop(name, None)
            if value is not None:
                os.environ[name] = value
    # It would have tiktoken load vocabularies, which downloads any that is absent or has Windows line ends.
    litellm_internal("rust_bridge.tokenizer")._python_encoding = lambda name: encoding()
    module.disable_hf_tokenizer_download = True
    module.suppress_debug_info = True
    # Its log repeats providers' errors, keys included.
    logging.getLogger("LiteLLM").setLevel(logging.CRITICAL)
    return module
