"""Where fonts are, and one matplotlib font cache for all scripts, which they can only read."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from nbagents.workspace.storage import digest

CACHE_VARIABLE = "MPLCONFIGDIR"


def font_folders() -> list[Path]:
    system = ["/usr/share/fonts", "/usr/local/share/fonts", "/Library/Fonts", "/System/Library/Fonts"]
    own = [".fonts", ".local/share/fonts", "Library/Fonts", "AppData/Local/Microsoft/Windows/Fonts"]
    folders = [*map(Path, system), *(Path.home() / folder for folder in own), Path(sys.prefix, "fonts")]
    for variable, name in [("WINDIR", "Fonts"), ("XDG_DATA_HOME", "fonts")]:
        if os.environ.get(variable):
            folders.append(Path(os.environ[variable], name))
    return folders


def font_cache_path(parent: Path, matplotlib_version: str) -> Path:
    """The cache's folder, named after the fonts present, as matplotlib never notices a new one."""
    present = (
        f"{folder}/{name}"
        for top in font_folders()
        for folder, _, names in os.walk(top)
        for name in names
        if not name.startswith(".")
    )
    return parent / f"fonts-{digest(matplotlib_version, *sorted(present))}"


def ensure_font_cache() -> None:
    """Builds the cache if it is missing: aside at first, so that no script finds half of one."""
    cache = Path(os.environ[CACHE_VARIABLE])
    if any(cache.glob("fontlist*")):
        return
    # Another process may get there first; and with no cache, scripts are only slower.
    with suppress(OSError):
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as building:
            command = [sys.executable, "-P", "-c", "import matplotlib.font_manager"]
            subprocess.run(command, env=os.environ | {CACHE_VARIABLE: building}, capture_output=True)
            for built in Path(building).glob("fontlist*.json"):
                built.replace(cache / built.name)


def fonts_elsewhere() -> list[str]:
    """The cached fonts outside the usual folders: linked ones, and those that fontconfig names."""
    usual = tuple(f"{folder.resolve()}{os.sep}" for folder in font_folders())
    files: set[str] = set()
    for cache in Path(os.environ[CACHE_VARIABLE]).glob("fontlist*.json"):
        with suppress(OSError, ValueError):
            files.update(font["fname"] for font in json.loads(cache.read_bytes())["ttflist"])
    resolved = (os.path.realpath(file) for file in files if Path(file).is_absolute())
    return [file for file in resolved if not file.startswith(usual)]
