"""A wheel builds without a word when the files that aren't Python are missing."""

import json
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

ROOT = Path(__file__).resolve().parents[2]


def test_the_wheel_holds_the_extension_the_prompts_and_the_skills(tmp_path):
    # Through the source distribution, which is what an install from one gets.
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", "-o", tmp_path, ROOT], check=True)
    [path] = tmp_path.glob("*.whl")
    extension = "-".join(path.name.split("-")[:2]) + ".data/data/share/jupyter/labextensions/nbagents"
    places = {
        "labextension/prebuilt": extension,
        "skills": "nbagents/skills",
        "src/nbagents/team/prompts": "nbagents/team/prompts",
        "src/nbagents/notebook": "nbagents/notebook",
    }
    with ZipFile(path) as wheel:
        for source, place in places.items():
            files = [file for file in (ROOT / source).rglob("*.*") if file.suffix != ".pyc"]
            assert files
            for file in files:
                assert (
                    wheel.read(f"{place}/{file.relative_to(ROOT / source).as_posix()}") == file.read_bytes()
                )
        entry = json.loads(wheel.read(f"{extension}/package.json"))["jupyterlab"]["_build"]["load"]
        assert f"{extension}/{entry}" in wheel.namelist()
