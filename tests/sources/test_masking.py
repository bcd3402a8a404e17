import json
import random
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nbagents
from nbagents import api
from nbagents.records.run_state import RunState
from nbagents.semantics.descriptions import describe, describe_columns, describe_for_checks
from nbagents.semantics.personal_classes import apply_classes
from nbagents.settings import Settings
from nbagents.sources.masking.masker import Masker
from nbagents.sources.masking.run_masker import RunMasker
from nbagents.sources.masking.table_masker import TableMasker
from nbagents.verification.sharing.public_state import without_cells
from personal_tables import personal_table
from printing_ways import WAYS_TO_PRINT, traces_of


@pytest.mark.parametrize(
    "value",
    [
        "ada.king+news@mail.example.org",
        "+49 151 23456789",
        "+14155550123",
        "(415) 555-0123",
        "415-555-0123",
        "010-1234-5678",
        "4111 1111 1111 1111",
        "5500005555555559",
        "sk-" + "a1B2" * 8,
        "AKIA" + "X7" * 8,
        "DE89 3704 0044 0532 0130 00",
        "GB82WEST12345698765432",
        "0151/23456789",
        "+33 6 12 34 56 78",
        "390.533.447-05",
        "12345678Z",
        "020-04-1959",
    ],
)
def test_private_values_become_stable_tokens(value):
    masker = Masker()
    text = f"rows where x == '{value}', as in {value}."
    masked = masker.mask(text)
    token = masker.mask(value)
    assert masked == f"rows where x == '{token}', as in {token}." != text
    assert (masker.unmask(masked), masker.mask(masked)) == (text, masked)
    assert Masker().mask(f"{value} 2025-03-01 10:30").endswith("_1> 2025-03-01 10:30")


@pytest.mark.parametrize(
    "text",
    [
        "16,431,923 and 16431923.0 and -0.4111111111111111 and 1.234.567.890",
        "2025-05-01 10:30:00+09:00, 01.05.2025, 05-01-2025, 2021 2022 2023 2024",
        "1700000000000 1277719324 +1234567.89 +12 345",
        "0 120 345 6789\n1 100 200 3000",
        "y = X@beta.values + A@B.T + X@fit.params + a@b.dot(c)\n@functools.cache",
        "192.168.100.200 v1.2.3 sk_learn_pipeline_with_a_long_name",
    ],
)
def test_figures_dates_and_code_are_left_alone(text):
    assert Masker().mask(text) == text


@given(
    st.lists(st.sampled_from(["a@b.co", "415-555-0123", " ", "'", "\n", "7", "é", "."]) | st.text(max_size=3))
)
def test_unmask_undoes_mask(parts):
    masker = Masker()
    assert masker.unmask(masker.mask("".join(parts))) == "".join(parts)


def test_threads_share_the_tokens():
    masker, addresses = Masker(), [f"u{number % 50}@example.com" for number in range(400)]
    with ThreadPoolExecutor(8) as pool:
        tokens = list(pool.map(masker.mask, addresses))
    assert (len(set(tokens)), list(map(masker.unmask, tokens))) == (50, addresses)


PEOPLE = pd.DataFrame(
    {
        "contact": ["ada@example.com", "bo@example.org"],
        "phone": [4155550123, 4155550188],
        "password": ["correct horse", "it's{me}-hunter2"],
        "api_key": ["q" * 70 + "1", "z9" * 40],
        "blob": ["xK9fQ2mZ7pLw4RtY8vBn3HsD", "aB3dE5gH7jK9mN1pQ2sT4vWx"],
        "mobile": [120, 80],
        "email_opt_in": ["yes", "no"],
    }
)
PRIVATE = ["contact", "phone", "password", "api_key", "blob"]
TRACES = ["ada@", "555", "horse", "hunter2", "qqqq", "z9z9", "xK9f"]


def test_private_columns_leave_nothing_in_the_profile(snapshot):
    table = snapshot(people=PEOPLE).table
    assert [column.name for column in table.columns if column.personal] == PRIVATE
    stored = table.model_dump_json(exclude={"digest"})
    texts = [stored, describe([table]), describe_for_checks([table]), describe_columns([table], "*")]
    assert not [trace for trace in TRACES for text in texts if trace in text]


def masker_of(result):
    return TableMasker(result.tables, result.backend.snapshots)


@pytest.mark.parametrize("show", [pd.DataFrame.to_csv, pd.DataFrame.to_dict, lambda frame: frame["api_key"]])
def test_secrets_are_masked_whole_or_cut_short(snapshot, show):
    result = snapshot(people=PEOPLE)
    masked = masker_of(result).mask_strictly(str(show(result.frame)))
    assert not [trace for trace in TRACES if trace in masked]


@pytest.mark.parametrize("seed", range(8))
def test_no_way_of_printing_shows_a_value(snapshot, seed):
    planted = personal_table(seed, rows=12)
    result = snapshot(people=planted.frame)
    for column in result.table.columns:
        column.personal = planted.classes.get(column.name)
    masker, frame = masker_of(result), result.frame
    for way in random.Random(seed).sample(WAYS_TO_PRINT, len(WAYS_TO_PRINT)):
        printed = str(eval(way, {"df": frame, "pd": pd, "json": json, **planted.sorts}))
        masked = masker.mask_strictly(printed)
        assert traces_of(planted, masked) == [], (way, masked)
        assert masker.mask(masked) == masked, way
    rest = frame.drop(columns=list(planted.classes))
    for printed in (rest.to_string(), rest.to_csv(), str(rest.groupby("city")["salary"].mean())):
        assert masker.mask_strictly(printed) == printed


STAFF = pd.DataFrame(
    {
        "name": [
            "Jane Doe",
            "Sean O'Brien",
            "May",
            "Li",
            "Jörg Strauß",
            "김민수",
            "Okonkwo, Chidi",
            "Will Price",
        ],
        "pin": [2025, 4821, 1234, 7310, 9042, 5566, 8017, 3398],
        "phone": [4155550123 + 1111 * n for n in range(8)],
        "born": pd.to_datetime(["1985-03-07", "2025-03-06", *(f"197{n}-11-2{n}" for n in range(6))]),
        "note": [f"the parcel was late, says {who}" for who in [*"ABCDEFG", "Zebedee"]],
        "hired": pd.date_range("2025-03-01", periods=8, freq="5D"),
        "city": ["Austin", "Doe Valley"] * 4,
    }
)
CLASSES = {"name": "person", "pin": "secret", "phone": "contact", "born": "birth_date", "note": "free_text"}


@pytest.fixture
def masker(snapshot):
    result = snapshot(staff=STAFF)
    for column in result.table.columns:
        column.personal = CLASSES.get(column.name)
    return masker_of(result)


def kinds(masked):
    return re.sub(r"_\d+>", ">", masked)


@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        ("JANE DOE, jane_doe", "<PERSON>, <PERSON>"),
        ("Doe, Jane", "<PERSON_PART>"),
        ("['Jane', 'Doe']", "['<PERSON_PART>', '<PERSON_PART>']"),
        (r"'Sean O\'Brien' 'a\nJ\u00f6rg Strau\u00df'", r"'<PERSON>' 'a\n<PERSON>'"),
        (r"b'J\xc3\xb6rg Strau\xc3\x9f' JÖRG STRAUSS", "b'<PERSON>' <PERSON>"),
        ("김민수님은 민수", "<PERSON>님은 <PERSON_PART>"),
        ("0  May  4821\n1  li  1234.0", "0  <PERSON>  <SECRET>\n1  <PERSON>  <SECRET>.0"),
        ("pin 2025", "pin <SECRET>"),
        ("4.155550e+09 4155550123.0 (415) 555-0123", "<CONTACT_PART> <CONTACT>.0 <PHONE>"),
        ("Timestamp('1985-03-07 00:00:00') 479001600000", "Timestamp('<BIRTH_DATE> 00:00:00') <BIRTH_DATE>"),
        ("07.03.1985|3/7/85|7 March 1985|Mar 07, 1985|19850307", "|".join(["<BIRTH_DATE>"] * 5)),
        (
            "date(1985, 3, 7) 1985년 3월 7일 7 de marzo de 1985",
            "date(<BIRTH_DATE>) <BIRTH_DATE> <BIRTH_DATE>",
        ),
        ("late, says Zebedee", "late, says <TEXT_PART>"),
    ],
)
def test_output_is_masked_however_a_value_is_spelt(masker, printed, expected):
    assert kinds(masker.mask_strictly(printed)) == expected


@pytest.mark.parametrize(
    "printed",
    [
        "2025  1234.5  0.4821  2025-03-11  May 2025",
        "Apr 3\nMay 4\nJun 5",
        "Doe Valley",
        "the parcel was late",
    ],
)
def test_years_months_labels_and_frequent_words_stay_even_in_output(masker, printed):
    assert masker.mask_strictly(printed) == printed


def test_grouped_digits_are_masked_though_they_are_few_or_read_as_a_date(snapshot):
    codes = ["10.9.0.5", "20-03-11", "55-0134"]
    result = snapshot(people=pd.DataFrame({"code": codes}))
    result.table.columns[0].personal = "account"
    masked = masker_of(result).mask_strictly(" ".join([*codes, "2020-03-11"]))
    assert kinds(masked) == "<ACCOUNT> <ACCOUNT> <ACCOUNT> 2020-03-11"


def test_other_text_keeps_what_may_be_ordinary(masker):
    text = "Will sales rise in May? Price: 1234 on 2025-03-06 in Doe Valley."
    assert masker.mask(text) == text
    assert kinds(masker.mask("Li, Okonkwo, will price, Will Price, 1985-03-07, 4155550123")) == (
        "<PERSON>, <PERSON_PART>, will price, <PERSON>, <BIRTH_DATE>, <CONTACT>"
    )


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("Is sean o'brien or Sean here?", "Is <PERSON> or <PERSON> here?"),
        ("Who has 4821, of those over 5000 in 2025?", "Who has <SECRET>, of those over 5000 in 2025?"),
        ("Who was born on 7.3.1985?", "Who was born on <BIRTH_DATE>?"),
        ("Will the price rise in May?", "Will the price rise in May?"),
    ],
)
def test_a_request_is_masked_and_keeps_its_sense(masker, typed, expected):
    assert kinds(masker.mask_request(typed)).split("\n")[0] == expected


def test_a_short_value_that_a_model_has_used_is_hidden_from_then_on(masker):
    masker.unmask(masker.mask_strictly("May | 4821"))
    assert kinds(masker.mask("May paid with 4,821 in May 2025")) == "<PERSON> paid with <SECRET> in May 2025"


def test_a_request_keeps_its_sense_among_people_named_after_its_words(snapshot):
    people = {"first": ["John", "Will", "Max", "Ann"] * 2}
    people["last"] = ["Smith", "Black", "Winter", "Price", "Page", "Best", "Pina", "Young"]
    result = snapshot(people=pd.DataFrame(people))
    for column in result.table.columns:
        column.personal = "person"
    masker, plain = (
        masker_of(result),
        "On Black Friday and im Winter, pin a best price, page views of the young",
    )
    assert masker.mask_request(plain) == plain
    assert kinds(masker.mask_request("Did john smith or Will buy?")).startswith(
        "Did <PERSON> <PERSON> or <PERSON> "
    )


def test_no_prompt_is_garbled_by_people_named_after_its_words(snapshot):
    prompts = [path.read_text("utf-8") for path in Path(nbagents.__file__).parent.glob("team/prompts/*.md")]
    words = sorted({word.title() for prompt in prompts for word in re.findall("[A-Za-z]{2,}", prompt)})
    result = snapshot(people=pd.DataFrame({"surname": words}))
    result.table.columns[0].personal = "person"
    masker = masker_of(result)
    masker.unmask(masker.mask_strictly("Seed | Keep | Text"))
    assert list(map(masker.mask, prompts)) == prompts


def test_what_a_cut_leaves_of_a_known_value_is_hidden(masker):
    masker.mask("Okonkwo, Chidi")
    masked = masker.mask("led by Okonk… then Okonkwo, Ch\n[… shortened …]\nkwo, Chidi left")
    assert not re.search("Okon|Ch|kwo", masked) and masked.endswith(" left")


def test_a_token_is_safe_in_a_string_of_python_or_sql(masker):
    name, token = "Sean O'Brien", masker.mask("Sean O'Brien")
    for code in ("'{}'", '"{}"', "f'''{}'''", "# don't\n'{}'"):
        assert eval(masker.unmask(code.format(token))) == name
    query = masker.unmask(f"-- the buyer's name\nSELECT '{token}'")
    assert duckdb.sql(query).fetchall() == [(name,)]
    assert masker.mask(query) == f"-- the buyer's name\nSELECT '{token}'"
    prose = "The team's best is '{}', with {{{{t['{}'].x}}}}."
    assert masker.unmask(prose.format(token, token)) == prose.format(name, "Sean O\\'Brien")


@pytest.mark.parametrize("typed", ["chidi okonkwo", "Chidi Okonkwo", "Okonkwo", "OKONKWO CHIDI"])
def test_a_person_in_a_request_gets_the_stored_value_s_token(masker, typed):
    token = masker.mask("Okonkwo, Chidi")
    assert masker.mask_request(f"What did {typed} buy?").split("\n")[:2] == [
        f"What did {token} buy?",
        f"{token} is a value of staff.name.",
    ]


def masker_for(snapshot, kind, values):
    """For one column, of the class that the user gave it."""
    result = snapshot(people=pd.DataFrame({"x": values}))
    result.column("x").personal = kind
    return masker_of(result)


@pytest.mark.parametrize(
    ("stored", "typed"),
    [("Jörg Strauß", "Jörg"), ("Jörg Strauß", "jorg strauss"), ("Jörg Strauss", "Jörg Strauß")],
)
def test_a_name_comes_back_as_it_is_stored_with_or_without_a_sharp_s(snapshot, stored, typed):
    masker = masker_for(snapshot, "person", [stored, "Anna Weber"])
    asked = masker.mask_request(f"Sales of {typed}?")
    assert masker.unmask(asked) == f"Sales of {stored}?\n{stored} is a value of people.x.\n"


@pytest.mark.parametrize(
    "texts", [["Okonkwo: hello. " * 6], [f"Okonkwo, Hauptstraße {number}" for number in range(4)]]
)
def test_a_word_of_free_text_is_frequent_by_the_texts_that_hold_it(snapshot, texts):
    masker = masker_for(snapshot, "free_text", [*texts, *(f"kaputt {number}" for number in range(5))])
    assert kinds(masker.mask_strictly("Okonkwo | kaputt")) == "<TEXT_PART> | kaputt"


@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        ("maria  9\nparcel  9\nschneider  9", "<TEXT_PART>  9\nparcel  9\n<TEXT_PART>  9"),
        ("[('Maria', 9), ('JÜRGEN', 9)]", "[('<TEXT_PART>', 9), ('<TEXT_PART>', 9)]"),
        ("田中 | 민준", "<TEXT_PART> | <TEXT_PART>"),
        ("will | rose | brown | Sydney | Oliver", "will | rose | brown | Sydney | Oliver"),
    ],
)
def test_a_name_stays_masked_however_many_free_texts_repeat_it(snapshot, printed, expected):
    note = "Maria Schneider will send Jürgen a brown parcel and a rose in Sydney, 田中 민준"
    result = snapshot(visits=pd.DataFrame({"note": [f"{note} {n}" for n in range(9)], "shop": "Sydney"}))
    result.column("note").personal = "free_text"
    result.column("shop").personal, result.column("shop").labels = None, ["Sydney"]
    assert kinds(masker_of(result).mask_strictly(printed)) == expected


def test_a_name_that_many_addresses_share_stays_masked(snapshot):
    masker = masker_for(snapshot, "contact", [f"maria.{letter * 4}@postbox.example" for letter in "abcdef"])
    assert kinds(masker.mask_strictly("maria | postbox")) == "<CONTACT_PART> | postbox"


@pytest.mark.parametrize(
    "values", [[850512, 910103], ["12/05", "03/01"], ["12 maja 1985", "3 stycznia 1991"], [1985, 1991]]
)
def test_a_birth_date_in_an_unusual_form_is_masked_as_it_is_stored(snapshot, values):
    masked = masker_for(snapshot, "birth_date", values).mask_strictly(f"{values[0]} | 17 | {values[1]}")
    assert re.sub(r"<BIRTH_DATE_\d>", "born", masked) == "born | 17 | born"


def test_a_name_is_masked_among_other_escaped_bytes(snapshot):
    masked = masker_for(snapshot, "person", ["김민준", "이서연"]).mask_strictly(str("김민준님".encode()))
    assert masked == r"b'<PERSON_1>\xeb\x8b\x98'"


@pytest.mark.parametrize(
    "values",
    [
        [["Okonkwo", "Adeyemi"], [], None],
        [{"name": "Okonkwo", "friends": ["Adeyemi"]}, {"name": None, "friends": None}],
        [b"Okonkwo", b"Adeyemi", b"\xff"],
    ],
)
def test_values_inside_lists_records_and_bytes_are_masked(snapshot, values):
    masked = masker_for(snapshot, "person", values).mask_strictly(str(values))
    assert not re.search("Okonkwo|Adeyemi", masked)


def test_a_first_name_that_is_also_a_title_or_a_city_is_masked(snapshot):
    people = pd.DataFrame(
        {
            "first_name": ["Frank", "Florence", "Helena", "Luis"],
            "last_name": ["Ralston", "Kovacs", "Holy", "Rojas"],
            "city": ["Florence", "Leeds"] * 2,
        }
    )
    albums = pd.DataFrame({"album": ["Frank", *(f"Volume {n}" for n in range(200))]})
    masker = masker_of(snapshot({"people": people, "albums": albums}))
    for mask in (masker.mask, masker.mask_strictly):
        assert not re.search("Frank|Florence", mask("Frank Ralston|Florence Kovacs"))
    assert "Frank" not in masker.mask_strictly(str(people["first_name"]))
    assert masker.mask("Frank sold well in Florence") == "Frank sold well in Florence"


def test_a_personal_column_may_be_empty(snapshot):
    assert masker_for(snapshot, "contact", [None, None]).mask_strictly("Nobody") == "Nobody"


NOTES = [
    "Has HIV.\nWife does not know.\nTook an overdose last week, now in prison.",
    "Tested positive... for HIV last spring and has not told his wife yet, or anybody.",
    "Rosalind reports chest pain for 30 days. Started sertraline; her daughter will drive.",
    "Not at home.  Has no work,  and is in debt | see the letter from the court of May.",
    "Asked for a call",
    "Asked for a call about the test that she took last week, and is afraid of it.",
]


@pytest.mark.parametrize("width", [30, 41, 50, 64])
def test_a_text_that_is_cut_short_is_one_token(snapshot, width):
    notes = [f"{note} {number}" if len(note) > 20 else note for number in range(5) for note in NOTES]
    result = snapshot(visits=pd.DataFrame({"who": "Rosalind Doe", "note": notes, "site": "Leeds"}))
    result.column("who").personal, result.column("note").personal = "person", "free_text"
    with pd.option_context(
        "display.max_colwidth", width, "display.expand_frame_repr", False, "display.max_columns", None
    ):
        printed = str(result.frame.head(6))
    masked = kinds(masker_of(result).mask_strictly(printed))
    cells = ["<TEXT_PART>..."] * 4 + ["<TEXT>", "<TEXT_PART>..."]
    assert [line.split()[1:] for line in masked.splitlines()[1:]] == [
        ["<PERSON>", cell, "Leeds"] for cell in cells
    ]


@pytest.mark.parametrize(
    ("stored", "typed"),
    [
        ("O'BRIEN, Siobhan", "siobhan obrien"),
        ("Siobhan O’Brien", "OBrien"),
        ("WHITFIELD-JONES, Fatima", "fatima whitfieldjones"),
        ("WHITFIELD-JONES, Fatima", "fatima whitfield jones"),
        ("D'Arcy-Müller, Jo-Ann", "joann darcymueller"),
    ],
)
def test_a_name_matches_without_its_apostrophe_or_hyphen(snapshot, stored, typed):
    masker = masker_for(snapshot, "person", [stored, "UNDERHILL, Siobhan"])
    assert masker.mask_request(f"Fees of {typed}?").startswith(f"Fees of {masker.mask(stored)}?")


@pytest.mark.parametrize(
    ("note", "words"),
    [
        ("Broken Printer546, says Ottoline at Grimsdyke", {"broken", "printer546", "says"}),
        ("Drucker ist ohne Papier", {"ohne", "papier"}),
        ("dunmore wants refund", {"wants", "refund"}),
    ],
)
def test_frequent_words_hold_no_name_and_git_gets_none(snapshot, note, words):
    result = snapshot(visits=pd.DataFrame({"note": [f"{note} {number}" for number in range(9)]}))
    apply_classes(result.backend, {"tables": {"visits": {"personal": {"note": "free_text"}}}})
    tables = list(result.backend.tables.values())
    assert set(tables[0].columns[0].words) == words
    assert not without_cells(RunState.model_construct(tables=tables)).tables[0].columns[0].words


def test_a_request_s_everyday_word_stays_though_a_few_notes_use_it(tmp_path):
    notes = [f"The parcel number {n} was left at the front door of the house" for n in range(40)]
    notes[:2] = [
        f"Sent the {words} to the front door of the house" for words in ("expenses", "divorce okonkwo")
    ]
    folder = api.open_run(
        "", {"claims": pd.DataFrame({"note": notes, "amount": range(40)})}, Settings(out=tmp_path)
    ).files
    state = folder.load()
    assert state.tables[0].columns[0].personal == "free_text"
    state.request = "Which Expenses does okonkwo claim?"
    masked = RunMasker(folder, state).mask_strictly("expenses | divorce | okonkwo")
    assert kinds(masked) == "expenses | <TEXT_PART> | <TEXT_PART>"
