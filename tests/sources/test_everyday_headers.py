"""The abbreviations of real exports, identifiers under unknown headers, and notes that quote nobody."""

import random

import pandas as pd
import pytest

from nbagents.semantics.personal_classes import apply_classes
from nbagents.sources.backends import backend_for
from nbagents.sources.personal.classifying import class_of
from nbagents.sources.personal.quoted_cells import unquote_columns
from nbagents.sources.reading_notes import in_language

HEADERS = {
    "contact": "Mob|Mob. No|Cel.|Handy|Handynr.|Tlf.|Ph|Landline|Tél. fixe"
    "|Fone|Next of kin tel|휴대폰|携帯番号",
    "national_id": "UTR|St.-ID|NI No.|NI|NHS number|TIN|SIN|TFN|PAN no|Aadhaar|BSN|NIF/NIE|DNI"
    "|CPF|SV-Nr.|Steuernr.|Steuer-Nr|RV-Nr.|Passport|Passport #|N° sécu"
    "|N° SS|PIS|MRN|PPSN|Versichertennr.|여권번호|基礎年金番号|身份证号",
    "account": "Sort code|Bank a/c|A/c no|Acct #|Kto.|Kto.-Nr.|BLZ|Routing number|BSB"
    "|N° compte|Nº cuenta|Conta|계좌번호",
    "secret": "Door code|Alarm code|Key safe|Türcode|Digicode|Código de acceso|门禁码",
}


def classes(table):
    return {column.name: column.personal for column in table.columns if column.personal}


def codes(length, count=40, seed=0):
    draw = random.Random(seed + length)
    return [draw.randrange(10 ** (length - 1), 10**length) for _ in range(count)]


@pytest.mark.parametrize("kind", HEADERS)
def test_a_header_is_enough_for_any_digits_but_not_for_counts_or_answers(kind):
    digits = list(map(str, codes(10)))
    spaced = [f"{code[:4]} {code[4:]}" for code in digits]
    for header in HEADERS[kind].split("|"):
        found = {class_of(header, "integer", digits), class_of(header, "text", spaced)}
        assert (header, found) == (header, {kind})
        assert (header, class_of(header, "integer", ["0", "1", "2", "14"])) == (header, None)
        assert (header, class_of(header, "text", ["Yes", "No"])) == (header, None)


@pytest.mark.parametrize(
    ("header", "typed", "values", "kind"),
    [
        ("Birth date", "text", "02062003|20071987", "birth_date"),
        ("DoB", "integer", "2062003|20071987", "birth_date"),
        ("Geb.", "text", "140678|210580", "birth_date"),
        ("Né(e) le", "integer", "29221|31048", "birth_date"),
        ("F. Nac.", "date", "1980-04-03|1975-11-12", "birth_date"),
        ("Sort code", "text", "20-78-92|20-58-37", "account"),
        ("Sort code", "date", "2012-11-10|2014-01-20", "account"),
        ("Card no", "text", "**** 1234|**** 9876", "account"),
        ("SSN last 4", "integer", "1234|9876", "national_id"),
        ("CPF", "number", "39053344705.5|11144477735.0", "national_id"),
        ("PAN", "text", "ABCPE1234F|QWEPT9876Z", "national_id"),
        ("Licence plate", "text", "AB12 CDE|XY70 KLM", "national_id"),
        ("Kfz-Kennzeichen", "text", "B-MW 123|K-A 4711", "national_id"),
        ("Next of kin", "text", "Xolani|Ngozi", "person"),
        ("Store ref", "text", "GB43KZSJ35189991330361|GB00DQYZ51822225418942", "account"),
        ("x", "text", "07700900355|07700900042|07700900079", "contact"),
        ("Births", "integer", "35120|41877|290433", None),
        ("Birth year", "integer", "1980|1975", None),
        ("Konto", "integer", "4400|1200|8400", None),
        ("Cuenta", "integer", "43000001|57200001|70000000", None),
        ("Conta", "text", "1.01.01.001|2.01.01.001", None),
        ("Account balance", "integer", "483920175|912837465", None),
        ("Account No", "integer", "400000|606100", None),
        ("National Insurance", "integer", "3120|11877", None),
        ("Medicare", "number", "1203.55|877.1", None),
        ("Ni", "number", "0.123456|1.234567", None),
        ("Email", "integer", "12000|8431", None),
        ("Passport", "text", "British|Irish", None),
        ("Plate", "text", "P1|P2|P3", None),
    ],
)
def test_other_spellings(header, typed, values, kind):
    assert class_of(header, typed, values.split("|")) == kind


def test_long_codes_of_people_are_identifiers_unless_keys_or_measures(snapshot):
    plain = {"Pers.-Nr.": codes(8), "salary": codes(8, seed=1), "Jahresbezug": [n * 1000 for n in codes(5)]}
    plain |= {"manager_id": codes(8, seed=2), "seen": range(1_700_000_000, 1_700_000_040)}
    frame = pd.DataFrame(plain | {"ZMR": codes(12), "Ref 2": [f"K{code}" for code in codes(7)]})
    assert classes(snapshot(export=frame).table) == {"ZMR": "national_id", "Ref 2": "national_id"}
    assert classes(snapshot(parts=frame.drop(columns="salary")).table) == {}


@pytest.mark.parametrize(
    "header", ["Office", "Home office", "Ward name", "Standort", "Sede", "Team", "Brand"]
)
@pytest.mark.parametrize(
    "labels", ["Leeds|Austin|Florence|Victoria", "Santa Clara|Virginia Water|Alice Holt"]
)
def test_a_few_places_are_no_people(snapshot, header, labels):
    places = (labels.split("|") * 10)[:24]
    frame = pd.DataFrame({header: places, "Office manager": places, "salary": 1})
    assert classes(snapshot(staff=frame).table) == {"Office manager": "person"}


def test_notes_on_people_show_spellings_and_no_cell(read):
    rows = [
        "Name;D.O.B.;Eintritt;Brutto;Bonus;Zulage",
        "Jürgen Müller;28.01.1966;07/08/2019;19.907,50;7.555;8877 oder so",
        *["Käthe Schäfer;12.03.1965;05/06/2018;3.666,00;6.444;5"] * 200,
    ]
    table = read("\n".join(rows).encode("cp1252")).table
    said = " ".join(decision.text for decision in table.decisions)
    assert "“12.345,67” is 12345.67" in said
    assert "D.O.B. is read as day/month/year." in said
    assert "Zulage has 1 cell that isn't a number (row 2)" in said
    told = table.model_dump_json(include={"decisions"}) + " ".join(
        in_language(d, "de") for d in table.decisions
    )
    assert not [
        cell for cell in ("…", "907", "666", "1966", "2019", "2018", "555", "444", "8877") if cell in told
    ]
    again = table.model_copy(deep=True)
    unquote_columns(again)
    assert again == table


def test_a_question_on_dates_is_asked_of_a_made_up_one(read):
    [asked] = read(b"surname,start\nQuill,07/08/2019\nAdeyemi,05/06/2018\n").table.decisions
    assert "“02/03/2001” may be 2001-03-02 (day/month/year) or 2001-02-03 (month/day/year)" in asked.text


def test_a_class_stated_later_takes_its_values_out_of_notes_on_rows(read):
    result = read(b"Rota of Xolani\n\ncrew,hours\nXolani,3\nNgozi,4\nXolani,5\n")
    table = result.table
    assert "Xolani" in " ".join(decision.text for decision in table.decisions)
    stated = {"tables": {table.name: {"personal": {"crew": "person"}}}}
    apply_classes(backend_for([table], result.folder), stated)
    assert "Xolani" not in table.model_dump_json(include={"decisions"})


def full_names(given, family):
    return [f"{first} {last}" for last in family.split() for first in given.split()]


def test_given_names_are_enough_beside_rare_surnames():
    given = "Amparo Eusebio Nerea Begoña Xoán"
    assert (
        class_of("Parte", "text", full_names(given, "Zubizarreta Olabarría Madariaga Etxeberria")) == "person"
    )
    goods = full_names(given, "Sofa Armchair Bookcase Wardrobe")
    assert class_of("Product", "text", goods) is None
    assert class_of("x", "text", full_names("San Santa Fort Port Saint", "Clara Louis Pedro")) is None


def test_a_column_that_shares_the_names_of_people_holds_people(snapshot):
    names = full_names("Isaure Tancrède Xolani Ngozi Anna", "Chassagne Montclair Trémoulet")
    frame = pd.DataFrame([name.upper().split() for name in names], columns=["Prénom", "Nom"])
    frame["Proche"], frame["Cuvée"] = names[::-1], full_names("Clos Domaine Château", "Chassagne Rully A B C")
    assert classes(snapshot(data=frame).table) == dict.fromkeys(["Prénom", "Nom", "Proche"], "person")
    assert classes(snapshot(data=frame[["Proche"]]).table) == {}


@pytest.mark.parametrize("header", ["Policy No", "Póliza", "Nº de póliza", "Apólice"])
def test_a_policy_number_is_personal_but_not_its_premium_or_kind(header):
    assert class_of(header, "text", [f"AS-{code}" for code in codes(5)]) == "national_id"
    assert class_of("Prima póliza", "integer", list(map(str, codes(5)))) is None
    assert class_of("Póliza", "text", ["Hogar", "Auto", "Vida", "Salud"]) is None


def test_no_note_says_that_an_address_is_not_a_number(read):
    rows = "".join(f"{number} rue du Pressoir;{number} boxes\n" for number in range(10, 30))
    decisions = read(f"Adresse;Colis\n{rows}".encode()).table.decisions
    assert [decision.column for decision in decisions if "no known unit" in decision.text] == ["Colis"]
