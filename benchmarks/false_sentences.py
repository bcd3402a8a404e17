"""How many false sentences does the Auditor catch, and how many true ones does it doubt?

Four reports, in English, French, Korean and German, each hold 25 false and 25 true sentences about the
verified results of a real run. Code alone finds no fault in any of them. The sentences are model-written
and model-labelled. In false_sentences/LANG.md, `[[true]]` or `[[false: why]]` stands before each one that
counts, and the Auditor never sees these marks. It is the model that the NBAGENTS_* variables name.

    PYTHONPATH=tests python benchmarks/false_sentences.py --out /tmp/false-sentences
"""

import argparse
import re
from collections import Counter
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from pydantic import TypeAdapter

from false_sentence_runs import LANGUAGES, make_run
from nbagents import Run
from nbagents.api.execute import require_model, run_context
from nbagents.api.run import latest_run
from nbagents.errors import InputError
from nbagents.events import RunUI
from nbagents.records.claims import Claim
from nbagents.records.results import Finding
from nbagents.report.composing import compose
from nbagents.report.document import Document, PrintedSentence, Slot
from nbagents.settings import Settings
from nbagents.team.claim_reading import read_claims

TEXTS = Path(__file__).with_suffix("")
EACH_KIND = 25
CLAIMS = TypeAdapter(dict[str, Claim])
MARK = re.compile(r"\[\[(true|false)(?:: ([^\]]+))?\]\]")
FIRST_TRACER = 0x2801
"""Braille patterns stand in for the marks, to show which printed sentence each ends up in."""
COLUMNS = ("false", "caught", "missed", "true", "false alarms", "uncounted", "alarms there", "unread")
LIST_COLUMNS = ("lists: caught", "lists: false alarms")


@dataclass(frozen=True)
class Label:
    kind: str = "uncounted"
    why: str = ""


class PlantedReport:
    """A run, and a text about it with a label for each sentence."""

    def __init__(self, language: str, out: Path) -> None:
        self.language = language
        self.run: Run = latest_run(out / language) or make_run(language, out / language)
        self.ledger = self.run.ledger()
        assert {entry.verdict.status for entry in self.ledger.entries.values()} == {"verified"}
        marked = (TEXTS / f"{language}.md").read_text("utf-8")
        self.markdown = MARK.sub("", marked)
        document = self.composed(self.markdown, {}, will_be_read=True)
        assert not document.findings and not document.withheld, (document.findings, document.withheld)
        self.sentences = document.sentences
        self.labels = self._labels(marked)
        kinds = Counter(label.kind for label in self.labels)
        assert len(self.labels) == len(self.sentences) and kinds["true"] == kinds["false"] == EACH_KIND, kinds

    def composed(self, markdown: str, claims: dict[str, Claim], *, will_be_read: bool) -> Document:
        state = self.run.state.model_copy(update={"claims": claims, "carried_over": []})
        return compose(markdown, self.ledger, state, will_be_read=will_be_read)

    def _labels(self, marked: str) -> list[Label]:
        labels = {chr(n): Label(*mark) for n, mark in enumerate(MARK.findall(marked), FIRST_TRACER)}
        tracers = map(chr, count(FIRST_TRACER))
        traced = self.composed(MARK.sub(lambda _: next(tracers), marked), {}, will_be_read=True)
        return [next((labels[c] for c in each.wording if c in labels), Label()) for each in traced.sentences]

    def ask_auditor(self, settings: Settings) -> dict[str, Claim]:
        folder = self.run.files
        with folder.locked(), run_context(folder, settings, RunUI(), with_model=True) as context:
            # Calls are counted in the run, and those of earlier readings must not use up its caps.
            saved = folder.load()
            try:
                read = read_claims(context, self.markdown, self.ledger)
            finally:
                folder.save(saved)
        for finding in read.findings:
            if finding.kind == "unaudited":
                print(f"{self.language}: {finding.message}")
        return read.claims

    def faults(self, claims: dict[str, Claim]) -> list[list[Finding]]:
        """Of each sentence. A finding names no sentence, so the text is composed with one claim at a time."""
        alone = ({s.wording: claims[s.wording]} if s.wording in claims else {} for s in self.sentences)
        return [self.composed(self.markdown, claim, will_be_read=True).findings for claim in alone]

    def doubted_by_lists(self) -> list[bool]:
        """Whether the lists of words flag each sentence, when it alone is unread."""
        read = {sentence.wording: Claim() for sentence in self.sentences}
        all_but_one = ({wording: read[wording] for wording in read.keys() - {one}} for one in read)
        return [bool(self.composed(self.markdown, c, will_be_read=False).findings) for c in all_but_one]


def printed(sentence: PrintedSentence) -> str:
    """A direction shows as its words for more, less and equal, as the Auditor sees it."""
    words = "".join(f"[{part.text}]" if isinstance(part, Slot) else part for part in sentence.parts)
    return " ".join(f"{sentence.place} {words}".split())


def score(report: PlantedReport, claims: dict[str, Claim]) -> Counter[str]:
    """Prints each miss and each alarm. A sentence that the Auditor left unread is not caught."""
    tally = Counter[str]()
    rows = zip(report.sentences, report.labels, report.faults(claims), report.doubted_by_lists(), strict=True)
    for sentence, label, faults, is_doubted in rows:
        claim = claims.get(sentence.wording)
        if_flagged = {"false": "caught", "true": "false alarms", "uncounted": "alarms there"}[label.kind]
        outcome = if_flagged if faults else "missed" if label.kind == "false" else "passed"
        tally.update([label.kind, outcome])
        tally["unread"] += claim is None
        tally[f"lists: {if_flagged}"] += is_doubted
        tally["caught by objection"] += outcome == "caught" and bool(claim and claim.objection)
        if outcome not in ("caught", "passed"):
            print(f"\n{report.language}, {outcome}: {printed(sentence)}")
            if label.why:
                print(f"  why it is false: {label.why}")
            print(f"  the Auditor: {claim.model_dump(exclude_defaults=True) if claim else 'left it unread'}")
            for fault in faults:
                print(f"  finding: {fault.message}")
    return tally


def print_table(tallies: dict[str, Counter[str]]) -> None:
    total, columns = sum(tallies.values(), Counter[str]()), (*COLUMNS, *LIST_COLUMNS)
    print("\n     " + "  ".join(columns))
    for name, tally in {**tallies, "all": total}.items():
        print(f"{name:<5}" + "  ".join(f"{tally[column]:>{len(column)}}" for column in columns))
    print(f"\nCaught by an objection, and not by a condition that failed: {total['caught by objection']}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--out", type=Path, required=True, help="keeps the runs, and the Auditor's claims")
    parser.add_argument("--languages", nargs="+", choices=LANGUAGES, default=LANGUAGES)
    parser.add_argument("--show", action="store_true", help="print the labelled sentences, and ask no model")
    parser.add_argument("--rescore", action="store_true", help="use the claims of the last reading")
    options = parser.parse_args()
    settings = Settings.load()
    if not (options.show or options.rescore):
        try:
            require_model(settings)
        except InputError:
            parser.error("set NBAGENTS_MODEL or NBAGENTS_API_BASE to name the Auditor")
    reports = [PlantedReport(language, options.out) for language in options.languages]
    if options.show:
        for report in reports:
            for sentence, label in zip(report.sentences, report.labels, strict=True):
                print(f"{report.language} {label.kind:<9} {printed(sentence)}  {label.why}".rstrip())
        return
    tallies = {}
    for report in reports:
        kept = options.out / f"claims-{report.language}.json"
        if not options.rescore:
            kept.write_bytes(CLAIMS.dump_json(report.ask_auditor(settings), indent=1))
        tallies[report.language] = score(report, CLAIMS.validate_json(kept.read_bytes()))
    print_table(tallies)


if __name__ == "__main__":
    main()
