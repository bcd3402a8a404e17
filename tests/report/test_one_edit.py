"""One edited figure in a real standard report's files is one finding, and nothing else is listed."""

import re
import zipfile
from random import Random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nbagents
from nbagents.report.document import is_tile_row
from nbagents.report.renderers import RENDERERS
from nbagents.report.verdict import frame_of

TEXT = {
    "docx": (r"word/document\.xml", r"PAGEREF.*?</w:p>|<w:t(?: [^>]*)?>([^<]*)"),
    "pptx": (r"ppt/(slides|charts|notesSlides)/\w+\.xml", r"<a:fld.*?</a:fld>|<(?:a:t|c:v)>([^<]*)"),
    "html": ("", r"<(?:head|pre|script|svg)\b.*?</(?:head|pre|script|svg)>|&#\w+;|(?<=>)([^<&]*)"),
}
"""The parts that hold text, and the text in them. What comes before the group is passed over."""


@pytest.fixture(scope="module")
def verdict(tmp_path_factory):
    random = np.random.default_rng(0)
    regions = random.choice(["North", "West", "East"], 600)
    sales = pd.DataFrame(
        {"Date": np.resize(pd.date_range("2026-01-01", "2026-09-30"), 600), "Region": regions}
    )
    sales["Amount"] = random.integers(50, 150, 600) + 50 * (regions == "North")
    run = nbagents.analyze(data={"sales": sales}, out=tmp_path_factory.mktemp("runs"))
    run.export("pptx")
    verdict = run.audit()
    assert verdict.findings == []
    assert [len(block.rows[0]) for block in verdict.document.blocks if is_tile_row(block)] == [1]
    return verdict


def parts_of(path):
    if path.suffix == ".html":
        return {"": path.read_bytes()}
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def save(parts, path):
    if path.suffix == ".html":
        path.write_bytes(parts[""])
        return
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


def figures_in(parts, kind):
    """Where each starts."""
    names, text = TEXT[kind]
    return [
        (name, found.start(1) + figure.start())
        for name in parts
        if re.fullmatch(names, name)
        for found in re.finditer(text.encode(), parts[name], re.DOTALL)
        for figure in re.finditer(rb"\d[\d.,]*", found[1] or b"")
    ]


def read_edited(verdict, kind, choose, scratch):
    parts = parts_of(verdict.folder.document(kind))
    name, at = choose(figures_in(parts, kind))
    digit = choose([digit for digit in b"123456789" if digit != parts[name][at]])
    parts[name] = parts[name][:at] + bytes([digit]) + parts[name][at + 1 :]
    save(parts, path := scratch / f"report.{kind}")
    return RENDERERS[kind].read_back(frame_of(verdict, verdict.document), verdict.folder, path)


@pytest.mark.parametrize("kind", TEXT)
@settings(max_examples=15)
@given(seed=st.integers())
def test_any_edited_figure_is_the_only_finding(verdict, tmp_path_factory, kind, seed):
    read = read_edited(verdict, kind, Random(seed).choice, tmp_path_factory.mktemp("edited"))
    assert len(read.alterations) == 1
    assert len(read.rewordings) <= 1  # What a click shows in the page is no passage.
    assert all((each.status, each.under) == ("altered", each.was_under) for each in read.rewordings)
