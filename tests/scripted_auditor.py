"""A scripted Auditor for `submit_claims`. It isn't blind: it copies the references of the text."""

import json
import re
from contextlib import suppress

from nbagents.language.values import BadExpression
from nbagents.report.markdown import Atom, PipeTable, read_markdown, sentences
from nbagents.report.signs import without_signs
from nbagents.report.tiles import tile_cells
from scripted_server import Call, call


def sentences_to_read(request):
    """The words of each, by its number, without what says where it stands."""
    asked = [m["content"] for m in request.messages if m["role"] == "user"][-1]
    asked = asked if isinstance(asked, str) else asked[0]["text"]
    listed = re.split(r"^# (?:New s|S)entences\n", asked, flags=re.MULTILINE)[-1]
    place = "(?:<[^>]*> )?"
    found = re.findall(rf"^(\d+)\. {place}(.*?)(?: \(after \d+\))?$", listed, re.MULTILINE)
    return {int(number): words for number, words in found}


def submit_claims(request, texts, conditions=None):
    """Ties each value to its own reference in `texts`.

    `conditions` gives the whole condition of any sentence that holds its key; `{0}` is its first slot.
    """
    unused = [template for text in texts for template in _templates(text)]
    every, answers = list(unused), []
    for number, words in sentences_to_read(request).items():
        slots = re.findall(r"\[(v\d+): ", words)
        if own := [condition for key, condition in (conditions or {}).items() if key in words]:
            answers.append({"n": number, "condition": own[0].format(*slots)})
            continue
        ties, squeezed = [], "".join(words.split())
        for template in (*unused, *every) if slots else ():
            if match := template[0].fullmatch(squeezed):
                printed = (re.match(r"\[(v\d+):", group) for group in match.groups())
                ties = [
                    f"{slot[1]} == ({source})"
                    for slot, source in zip(printed, template[1], strict=True)
                    if slot
                ]
                unused = [other for other in unused if other is not template]
                break
        answers.append({"n": number, "condition": " and ".join(ties)})
    return call("submit_claims", sentences=answers)


def texts_in(reply, earlier):
    """The text that a reply submits, if it is one. `earlier` texts come latest first."""
    if not isinstance(reply, Call):
        return []
    if reply.name in ("route", "write_and_execute") and '"answer":' in reply.arguments:
        return [json.loads(reply.arguments)["answer"]]
    if reply.name not in ("submit_report", "edit_report"):
        return []
    arguments = json.loads(reply.arguments)
    text = arguments.get("markdown") or next(iter(earlier), "")
    edits = arguments.get("edits", [])
    for edit in edits:
        text = text.replace(edit["old"], edit["new"])
    return [text, *(edit["new"] for edit in edits)]


def _row(cells):
    return [atom for cell in cells for atom in (Atom("|"), *without_signs(cell))][1:]


def _tile_rows(reference):
    """In each language, since code words the change."""
    with suppress(BadExpression):
        return [
            _row(tile_cells([reference], code)) for code in ("en", "de", "es", "fr", "ja", "ko", "pt", "zh")
        ]
    return []


def _templates(text):
    for block in read_markdown(text)[0]:
        if isinstance(block, PipeTable):
            parts = [*map(_row, block.rows), *sentences(block.caption)]
        elif block.atoms and block.atoms[0].calls("tile"):
            parts = [*_tile_rows(block.atoms[0]), *sentences(block.atoms[1:])]
        else:
            parts = [block.atoms] if block.kind == "heading" else sentences(block.atoms)
        for part in parts:
            atoms = [a for a in without_signs(part) if not a.calls("check", "when", "chart", "table")]
            pieces = (r"(\[v\d+:.*?\]|[^\[]*?)" if a.source else re.escape(a.text.strip()) for a in atoms)
            yield re.compile("†?".join(pieces) + "†?"), [a.source for a in atoms if a.source]
