"""The program that a `Probe` runs: it answers each line of JSON with another.

The Jupyter server's Python runs it too, and may be older and have no nbagents.
"""

import json
import os
import sys
import traceback
import warnings
from importlib import import_module
from pathlib import Path
from typing import Any


def load(module: str) -> None:
    if module == "litellm":  # A plain import goes to the network.
        from nbagents.agent.litellm_import import litellm

        litellm()
    else:
        import_module(module)


def fonts(samples: dict[str, str]) -> dict[str, Any]:
    """For each language, the fonts that charts and PDFs would use, and the characters that none has."""
    from nbagents.kit.fonts import families_for

    found = {language: families_for(text, language) for language, text in samples.items()}
    return {language: [families, sorted(missing)] for language, (families, missing) in found.items()}


def jupyter(extensions: list[str]) -> dict[str, Any]:
    """What JupyterLab would load, by its own functions."""
    from jupyter_client.kernelspec import KernelSpecManager
    from jupyter_core.paths import jupyter_path
    from jupyterlab.commands import get_app_dir
    from jupyterlab_server.config import get_federated_extensions, get_page_config

    folders = jupyter_path("labextensions")
    installed = get_federated_extensions(folders)
    disabled = get_page_config(folders, str(Path(get_app_dir(), "settings")))["disabledExtensions"]
    default = KernelSpecManager().get_all_specs().get("python3")
    return {
        "prefix": sys.prefix,
        "version": import_module("jupyterlab").__version__,
        "folders": {name: found["ext_path"] for name, found in installed.items()},
        "disabled": [name for name in disabled if name.partition(":")[0] in extensions],
        "kernel": default["spec"]["argv"][0] if default else "",
    }


def main() -> None:
    warnings.simplefilter("ignore")
    # What a library prints must not be taken for an answer.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    for line in sys.stdin:
        job, argument = json.loads(line)
        try:
            answer = {"value": globals()[job](argument)}
        except BaseException as error:  # Some libraries exit when they lack another.
            said = " ".join(traceback.format_exception_only(type(error), error)[-1].split())
            answer = {"error": said, "lacks_module": isinstance(error, ModuleNotFoundError)}
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    main()
