"""The notes on how data was read. The `snapshot` fixture also tries each one in every language."""

import re

import pandas as pd
import pytest

from nbagents.language.phrases import phrases_for
from nbagents.records.tables import Decision
from nbagents.sources.reading_notes import excerpt, in_language, listed, note, rows_named


def told(result, language):
    decisions = [decision for table in result.tables for decision in table.decisions]
    return " ".join(in_language(decision, language) for decision in decisions).replace("\xa0", " ")


@pytest.mark.parametrize("language", ["de", "es", "fr", "ja", "ko", "pt", "zh"])
def test_every_language_has_the_same_keys_and_slots(language):
    def slots(code):
        return {key: set(re.findall("{.*?}", text)) for key, text in phrases_for(code, "reading").items()}

    assert slots(language) == slots("en")


@pytest.mark.parametrize("folder", ["untidy", "typed"])
def test_notes_on_real_files_are_told_in_french(shared_data, snapshot, folder):
    results = [snapshot(path) for path in (shared_data / folder).iterdir() if path.name != "manifest.json"]
    assert any("colonne" in told(result, "fr") for result in results)


@pytest.mark.parametrize(
    ("rows", "language", "expected"),
    [
        ([2], "en", "row 3"),
        ([2, 3, 4], "en", "rows 3-5"),
        ([0, 2, 4], "en", "rows 1, 3 and 5"),
        (range(0, 14, 2), "en", "rows 1, 3, 5, 7 and 3 more"),
        ([1233], "fr", "la ligne 1234"),
        ([2, 3, 4, 7], "fr_CA", "les lignes 3-5 et 8"),
        (range(0, 10, 2), "fr", "les lignes 1, 3, 5, 7 et 1 autre."),
        (range(0, 14, 2), "fr", "les lignes 1, 3, 5, 7 et 3 autres."),
        ([2, 3, 4, 7], "ja", "3-5、8行目"),
        ([2], "nl", "row 3"),
    ],
)
def test_rows(rows, language, expected):
    assert expected in in_language(note("skipped", rows=rows_named(rows)), language)


def test_lists_counts_and_figures_follow_the_language(read):
    decision = note("excluded", columns=listed(map(str, range(1236)), 2))
    assert decision.text == "Excluded as asked: 0, 1 and 1,234 more."
    assert in_language(decision, "pt-BR") == "Colunas excluídas, conforme solicitado: 0, 1 e mais 1.234."
    result = read("Ort;Betrag\nKöln;1.234,5\nBonn;2,5\n")
    assert "“1.234,5” is 1234.5." in result.said
    assert "Trennzeichen: Semikolon." in told(result, "de")
    assert "„1.234,5“ ist 1234,5." in told(result, "de")


def test_cell_text_is_masked_and_is_never_a_format():
    decision = note(
        "set_aside", rows=rows_named([0]), cell=excerpt(r"{rows} {0.__class__} \1 ann@example.com")
    )
    assert r"« {rows} {0.__class__} \1 … »" in in_language(decision, "fr").replace("\xa0", " ")
    assert "example.com" not in decision.model_dump_json()


def test_an_error_stays_out_of_other_languages(snapshot, tmp_path):
    (tmp_path / "a.csv").write_text("a,b\n1,2\n")
    (tmp_path / "b.json").write_text("[{")
    result = snapshot(tmp_path)
    assert "not valid JSON" in told(result, "en")
    assert told(result, "fr").endswith("comme un tableau : b.json.")
    for name in "cdefghi":
        (tmp_path / f"{name}.json").write_text("[{")
    assert told(snapshot(tmp_path), "fr").endswith("3 autres fichiers ont été ignorés.")


def test_a_repeated_note_is_given_once_for_each_unit(read):
    result = read("a,b,c,d,e\n€1,€2,€3,€4,£5\n€6,€7,€8,€9,£10\n")
    assert [decision.text for decision in result.table.decisions] == [
        "a is read as numbers in EUR: “€1” is 1. Likewise b, c and d.",
        "e is read as numbers in GBP: “£5” is 5.",
    ]
    assert "Il en va de même pour b, c et d." in told(result, "fr")


@pytest.mark.parametrize(
    ("content", "english", "french"),
    [
        ('a,b\n"1,2",0.5\n"3,4",1.5\n', "may separate a list", "éléments d'une liste"),
        ("a;b\nx;1,5\ny;2.5\n", "both decimal points and decimal commas", "à la fois"),
        ("a,b\nx,13/01/2025\ny,01/14/2025\n", "as in “13/01/2025” and “01/14/2025”", "« 13/01/2025 » et"),
        ("a,b\nx,01/02/2025\ny,03/04/2025\n", "(day/month/year) or 2025-01-02", "(jour/mois/année) ou"),
        ("a,b\nx,45%\ny,0.5\nz,0.2\n", "mixes % and bare numbers", "% et des nombres sans unité"),
    ],
)
def test_questions(read, content, english, french):
    result = read(content)
    assert english in result.said
    assert french in told(result, "fr")


def test_notes_on_a_data_frame(snapshot):
    size = pd.Categorical(["S", "L"], ["S", "L"], ordered=True)
    frame = pd.DataFrame({"x": [1, float("inf")], "size": size, "wait": pd.to_timedelta([1, 2], "s")})
    assert re.search(r"infinies \(1\).*\(S < L\).*secondes", told(snapshot(frame=frame), "fr"))


@pytest.mark.parametrize(
    "phrases",
    [
        [],
        [{}],
        [{"phrase": "from_a_later_version"}],
        [{"phrase": "from_a_later_version", "count": 2}],
        [{"phrase": "no_header"}, {"phrase": "skipped"}],
        [{"phrase": ["skipped"]}],
        [{"phrase": 7, "count": 1}],
        [{"phrase": "skipped", "rows": None}],
        [{"phrase": "skipped", "rows": {"a": 1}}],
        [{"phrase": "files_passed_over", "count": "many"}],
        [{"phrase": "files_passed_over", "count": [1]}],
        [{"phrase": "files_passed_over", "count": float("inf")}],
        [{"phrase": "files_passed_over", "count": float("nan")}],
    ],
)
def test_a_stored_decision_whose_phrases_do_not_fit_keeps_its_text(phrases):
    assert in_language(Decision(text="As stored.", phrases=phrases), "fr") == "As stored."
