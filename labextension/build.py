"""Rebuilds prebuilt/ from src/, or with --check only compares the two. Needs Node.js 20.19 or later."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
PREBUILT = HERE / "prebuilt"


def build(scratch: Path) -> Path:
    shutil.copytree(HERE / "src", scratch / "src")
    for name in ("package.json", "tsconfig.json", "rspack.config.js"):
        shutil.copy(HERE / name, scratch)
    npm = shutil.which("npm") or sys.exit("Building the extension needs Node.js and npm.")
    install = ["install", "--include=dev", "--no-package-lock", "--no-audit", "--no-fund", "--ignore-scripts"]
    for arguments in (install, ["run", "build"]):
        subprocess.run([npm, *arguments], cwd=scratch, check=True)
    return scratch / PREBUILT.name


def contents(folder: Path) -> set[tuple[str, bytes]]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return {(path.relative_to(folder).as_posix(), path.read_bytes()) for path in files}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail if prebuilt/ doesn't match src/")
    check = parser.parse_args().check
    with tempfile.TemporaryDirectory() as scratch:
        built = build(Path(scratch))
        if not check:
            shutil.rmtree(PREBUILT, ignore_errors=True)
            shutil.copytree(built, PREBUILT)
        elif differing := sorted({name for name, _ in contents(built) ^ contents(PREBUILT)}):
            sys.exit(f"prebuilt/ differs in {', '.join(differing)}. Run python labextension/build.py.")
    print("labextension/prebuilt matches its source.")


if __name__ == "__main__":
    main()
