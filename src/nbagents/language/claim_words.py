"""What a sentence claims in words, and how much of that its references compute."""

import ast
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from importlib.resources import files

from nbagents.language.expression_syntax import called, nodes_of
from nbagents.language.numerals import mentions
from nbagents.language.phrases import EAST_ASIAN, locale_of
from nbagents.records.evidence import Ledger
from nbagents.records.tables import Table

RANKINGS = ("high", "low", "rank", "place")
OPPOSITES = {"high": "low", "low": "high", "up": "down", "down": "up"}
_EXTREMES = {"top": "high", "max": "high", "bottom": "low", "min": "low"}
_EXTREME_IN_NAME = re.compile(r"(^|_)(max|min|peak|top|highest|lowest|largest|smallest|best|worst)(_|$)")


@dataclass(frozen=True)
class ClaimWord:
    kind: str
    words: str


def find_claims(sentence: str, language: str, tables: Sequence[Table] = ()) -> list[ClaimWord]:
    """The words that make a claim. A label or column of the `tables` makes none where it is a name."""
    claims = _claims_in(sentence, language)
    return _claims_in(_without_names(sentence, tables), language) if claims and tables else claims


def _claims_in(sentence: str, language: str) -> list[ClaimWord]:
    patterns = _patterns(locale_of(language).language)
    for kind, pattern in patterns:
        if kind == "aside":
            sentence = pattern.sub("_", sentence)
    return [ClaimWord(kind, match[0]) for kind, pattern in patterns for match in pattern.finditer(sentence)]


def _without_names(text: str, tables: Sequence[Table]) -> str:
    """With a label Improved, "patients marked as improved" is a name, and "sales improved" still a claim."""
    forms, folded = _word_lists()["names"], text.casefold()
    for column in (column for table in tables for column in table.columns):
        own_column = re.escape(column.name).replace("_", "[_ ]")
        for name in (column.name, *column.labels):
            if name.strip() and name.casefold() in folded:
                word = rf"(?<!\w){re.escape(name)}(?!\w)"
                uses = [form.replace("{column}", own_column).replace("{}", word) for form in forms["around"]]
                if not name.islower():
                    uses += [form.replace("{}", f"(?-i:{word})") for form in forms["capitalised"]]
                text = re.sub("|".join(uses), partial(_blanked, word), text, flags=re.IGNORECASE)
    return text


def _blanked(word: str, use: re.Match[str]) -> str:
    return re.sub(word, "_", use[0], flags=re.IGNORECASE)


def states_a_finding(text: str, language: str, tables: Sequence[Table] = ()) -> bool:
    """Whether a text gives a figure, an extreme or a direction."""
    has_figure = re.search(r"\d\s?%|\d[.,]\d", text)
    return bool(has_figure) or any(claim.kind in OPPOSITES for claim in find_claims(text, language, tables))


def computed_rankings(expression: ast.expr, ledger: Ledger) -> set[str]:
    """The kinds of ranking that an expression backs: top(column) backs "highest", but not "lowest"."""
    kinds: set[str] = set()
    for node in nodes_of(expression):
        if isinstance(node, ast.Call) and (function := called(node)) in _EXTREMES:
            places = [ast.unparse(n) for n in [*node.args[1:], *(option.value for option in node.keywords)]]
            is_first = function in ("max", "min") or places in ([], ["1"])
            kinds |= set(RANKINGS) - {OPPOSITES[_EXTREMES[function]]} if is_first else {"place"}
        elif isinstance(node, ast.Name) and (entry := ledger.entries.get(node.id)):
            result = entry.calculation
            is_label = (result.fields[-1].kind if result.collection else result.kind) in ("label", "date")
            is_extreme = result.kind == "number" and _EXTREME_IN_NAME.search(node.id)
            kinds.update(RANKINGS if is_label or is_extreme else ())
    return kinds


def misattribution(sentence: str, expressions: list[ast.expr], ledger: Ledger) -> str:
    """A message if a sentence names one key but prints another's value, and otherwise nothing."""
    looked_up = []
    for node in (node for expression in expressions for node in nodes_of(expression)):
        match node:
            case ast.Subscript(ast.Name(table), ast.Constant(str() as key)) if table in ledger.entries:
                looked_up.append((table, key))
    used = {key.casefold() for _, key in looked_up}
    for table, key in dict.fromkeys(looked_up):
        keys = [str(row[0]) for row in ledger.entries[table].calculation.rows]
        # Keys such as "all", "median" or "A" are everyday words too.
        others = [
            k for k in keys if k.casefold() not in used and len(k) > 1 and not (k.isalpha() and k.islower())
        ]
        named = next((k for k in others if mentions(sentence, k) and not _is_excepted(sentence, k)), None)
        if named and key in keys and not mentions(sentence.casefold(), key.casefold()):
            return f'The sentence names {named} but prints {table}["{key}"]. Use that key, or name both.'
    return ""


def _is_excepted(sentence: str, label: str) -> bool:
    """Whether it names a label only to leave it out, as in "outside Hardware"."""
    forms = (form.replace("{}", re.escape(label)) for form in _word_lists()["exceptions"]["around"])
    return not mentions(re.sub("|".join(forms), "", sentence, flags=re.IGNORECASE), label)


@cache
def _word_lists() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads(files(__package__).joinpath("claim_words.toml").read_text("utf-8"))


@cache
def _patterns(language: str) -> tuple[tuple[str, re.Pattern[str]], ...]:
    """English too, since a report in any language may fall back on it."""
    patterns = []
    for code in dict.fromkeys([language, "en"]):
        edge = "" if code in EAST_ASIAN else r"\b"  # their words run together
        for kind, options in _word_lists().get(code, {}).items():
            patterns.append((kind, re.compile(f"{edge}(?:{'|'.join(options)}){edge}", re.IGNORECASE)))
    return tuple(patterns)
