"""Which columns are taken for personal, and what their profiles keep."""

import json

import pandas as pd
import pytest

from nbagents.semantics.descriptions import describe
from nbagents.sources.personal.classifying import class_of
from personal_tables import DEPARTMENTS, personal_table


def classes(table):
    return {column.name: column.personal for column in table.columns if column.personal}


@pytest.mark.parametrize("seed", range(16))
def test_each_class_is_found_and_leaves_no_value_in_the_profile(snapshot, tmp_path, seed):
    made = personal_table(seed)
    made.frame.to_csv(tmp_path / "export.csv", index=False)
    table = (snapshot(tmp_path / "export.csv") if seed < 8 else snapshot(export=made.frame)).table
    assert classes(table) == made.classes
    assert not made.found_in(table.model_dump_json() + describe([table]))
    assert all(c.minimum is c.maximum is c.mean is None for c in table.columns if c.personal)
    assert all(department in describe([table]) for department in DEPARTMENTS)


@pytest.mark.parametrize(
    ("header", "values", "kind"),
    [
        ("col_7", "Priya Sharma|Tomasz Nowak|Fatima Khan|Wei Zhang|Olumide Adeyemi|Sean O'Brien", "person"),
        ("x", "SMITH, JOHN|GARCIA, MARIA|MÜLLER, HANS", "person"),
        ("x", "Anna|Peter|Julia|Mohammed|Sophie", "person"),
        ("x", "김민준|이서연|박지훈|최수빈", "person"),
        ("x", "佐藤 花子|鈴木 一郎|高橋 誠|中山 翼", "person"),
        ("x", "王伟|李娜|张秀英|刘洋", "person"),
        ("user_id", "beth.anglin|david.loo|fred.luddy|howard.johnson", "person"),
        ("assigned_to", "Xolani|Ngozi", "person"),
        ("SalesRep", "JD|MK|AB", "person"),
        ("store_manager", "Okonkwo|Adeyemi", "person"),
        ("Sachbearbeiter", "Wojtyla|Öztürk", "person"),
        ("user", "jsmith42|anna17|kwong3", "person"),
        ("x", "12 Baker Street|1600 Pennsylvania Ave NW|7 Elm Rd", "address"),
        ("x", "Hauptstraße 5|Am Weg 12|Goethestr. 3a", "address"),
        ("x", "서울 강남구 테헤란로 152|부산 해운대구 센텀로 9", "address"),
        ("x", "0171 2345678|0160 98765432|0151 23456789|0176 45678901", "contact"),
        ("x", "+33 6 12 34 56 78|+4915123456789", "contact"),
        ("x", "13812345678|15987654321|18611112222|13700001111", "contact"),
        ("phone_home", "2025550143|4155550188", "contact"),
        ("x", "DE89 3704 0044 0532 0130 00|GB82WEST12345698765432", "account"),
        ("x", "12345678Z|87654321X", "national_id"),
        ("x", "390.533.447-05|111.444.777-35", "national_id"),
        ("geb_datum", "03.04.1980|12.11.1975", "birth_date"),
        ("Kommentar", "Kunde war sehr verärgert|bitte morgen zurückrufen", "free_text"),
        ("customer_id", "C0001|C0002|C0003", None),
        ("customer", "Customer 1|Customer 2|Customer 3", None),
        ("customer", "Acme Corp|Globex Inc|Initech LLC|Umbrella", None),
        ("customer", "Retail|Wholesale", None),
        ("customer_type", "Smith|Jones", None),
        ("tipo_cliente", "Mayorista|Minorista", None),
        ("product_name", "Ralph Lauren|Nike Air|Calvin Klein|Desk lamp", None),
        ("city", "Austin|Charlotte|Madison|Florence|Victoria", None),
        ("x", "Brown|White|Green|Black|Gray", None),
        ("x", "April|May|June|August", None),
        ("x", "Germany|France|Jordan|Georgia|Brazil", None),
        ("x", "서울시|강남구|김포시|안양시|성남시", None),
        ("x", "Dell Latitude|Dell Inspiron|Dell Precision|Dell Optiplex", None),
        ("assignment_group", "Network|Service Desk", None),
        ("email_opt_in", "yes|no", None),
        ("contact", "cellular|telephone|unknown", None),
        ("address_type", "home|work", None),
        ("birth_place", "Paris|Rome", None),
        ("version", "10.2.100.4|10.2.101.7", None),
        ("order_no", "0012345678|0012345679|0012345680|0012345681", None),
        ("ean", "4006381333931|4012345678901|5901234123457|9780201379624", None),
        ("title", "For Those About To Rock We Salute You|Let There Be Rock", None),
    ],
)
def test_text_is_judged_by_its_header_and_values(header, values, kind):
    assert class_of(header, "text", values.split("|")) == kind


@pytest.mark.parametrize(
    ("header", "values", "kind"),
    [
        ("PIN", [1234, 871], "secret"),
        ("TaxID", [123456789, 987654321], "national_id"),
        ("dob", [19800403, 19751112], "birth_date"),
        ("x", [39053344705, 11144477735, 52998224725, 16899535009], "national_id"),
        ("mobile", [120, 80], None),
        ("cif", [120_000, 34_000_000, 5_600_000], None),
        ("tokens", [1200, 80_000], None),
        ("tax", [1_200_000, 3_400_000], None),
        ("birth_weight", [3200, 2900], None),
        ("password_resets", [120, 300], None),
        ("card_spend", [1_200_000, 34_000_000], None),
        ("customer", [1001, 1002], None),
        ("pincode", [560001, 110011], None),
    ],
)
def test_whole_numbers_are_judged_too(header, values, kind):
    assert class_of(header, "integer", list(map(str, values))) == kind


def test_the_rest_of_the_table_says_what_a_name_or_a_coordinate_is_of(snapshot):
    frame = pd.DataFrame({"name": ["Zephyr", "Quill"], "latitude": [52.52001, 48.13712]})
    assert classes(snapshot(products=frame.assign(price=3)).table) == {}
    assert classes(snapshot(data=frame).table) == {}
    assert classes(snapshot(data=frame.assign(salary=3)).table) == {"name": "person", "latitude": "address"}


def test_lists_and_records_are_judged_by_their_fields(snapshot):
    names = ["Anna Schmidt", "John Smith", "Maria Garcia", "Peter Weber", "Julia Brown"]
    rows = [
        {
            "customer": {"age": 30 + number, "name": name},
            "attendees": [name, "Bo Li"],
            "x": [f"{name.split()[0]}@example.org"],
            "delivery": {"street": f"{number} Elm Street", "city": "Leeds"},
            "tags": ["red", "blue", "small"][: number % 4],
            "embedding": [0.123456 * number, 0.98765],
            "items": [{"sku": f"A{number}", "title": "Blue cotton shirt with long sleeves"}],
            "picture": bytes(range(number, number + 40)),
        }
        for number, name in enumerate(names)
    ]
    table = snapshot(log=pd.DataFrame(rows)).table
    assert classes(table) == {
        "customer": "person",
        "attendees": "person",
        "x": "contact",
        "delivery": "address",
    }
    assert not [value for value in ("Anna", "Smith", "Elm") if value in table.model_dump_json()]


def test_short_descriptions_that_recur_are_labels(snapshot):
    frame = pd.DataFrame({"description": ["Cannot connect to the VPN", "Printer is out of paper"] * 20})
    assert classes(snapshot(tickets=frame).table) == {}


def test_reading_notes_quote_no_personal_value(read):
    table = read(
        "name,Geburtsdatum\nJürgen Müller,03/04/1980\nKäthe Schäfer,05/06/1975\n".encode("cp1252")
    ).table
    said = table.model_dump_json(include={"decisions"})
    assert "ambiguous" in said
    assert not [value for value in ("1980", "1975", "rgen", "ller", "Käthe", "Schäfer") if value in said]


def test_reading_notes_quote_no_excluded_value(read):
    said = read("who,hours\nJürgen Müller,3\nKäthe Schäfer,5\n".encode("cp1252"), exclude=["who"]).said
    assert "cp1252" in said
    assert not [value for value in ("rgen", "ller", "Käthe", "Schäfer") if value in said]


def test_the_order_of_a_personal_column_is_not_told(snapshot):
    owners = pd.Categorical(["Anna Schmidt", "John Smith"], ordered=True)
    said = snapshot(log=pd.DataFrame({"owner": owners})).said
    assert not said


def test_a_column_stays_personal_in_new_data(snapshot):
    earlier = snapshot(log=pd.DataFrame({"x": ["Anna Schmidt", "John Smith"]})).tables
    assert classes(snapshot(log=pd.DataFrame({"x": ["Xolani", "Ngozi"]}), earlier=earlier).table) == {
        "x": "person"
    }


def test_no_question_of_dabench_loses_a_label(snapshot, shared_data):
    folder = shared_data / "dabench"
    questions = list(map(json.loads, (folder / "questions.jsonl").read_text(encoding="utf-8").splitlines()))
    found = {}
    for path in sorted((folder / "tables").glob("*.csv")):
        frame = pd.read_csv(path, nrows=500)
        asked = " ".join(q["question"] + q["constraints"] for q in questions if q["file_name"] == path.name)
        for name in classes(snapshot(data=frame).table):
            found.setdefault(path.stem, []).append(name)
            labels = {label for label in frame[name].dropna().astype(str) if len(label) > 2}
            assert not [label for label in labels if label in asked]
    assert found["titanic"] == ["Name"]
    assert len(found) <= 5
