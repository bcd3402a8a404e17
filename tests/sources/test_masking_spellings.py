"""A personal value is masked in every type of column, and a name however it is typed."""

import random
import re
from datetime import date, datetime, timedelta
from typing import get_args

import pandas as pd
import pyarrow as pa
import pytest

from nbagents.records.tables import PersonalKind
from nbagents.sources.masking.masker import Masker
from nbagents.sources.masking.token_book import TOKEN
from nbagents.sources.masking.value_index import ValueIndex


class ColumnMasker(Masker):
    def __init__(self, **columns):
        """Each column is a class and values."""
        super().__init__()
        self._indexes = [
            ValueIndex("staff", name, kind, lambda values=values: [pa.array(values)])
            for name, (kind, values) in columns.items()
        ]


def columns_of_every_type(seed):
    """Each with the other forms that a script may well give it."""
    draw = random.Random(seed)
    days = [date(2000, 1, 9), date(2005, 1, 9)]
    days += [date(1950, 1, 1) + timedelta(draw.randrange(22_000)) for _ in range(4)]
    packed = [[day.strftime(form) for day in days] for form in ("%y%m%d", "%d%m%y", "%d%m%Y", "%Y%m%d")]
    codes = [
        [str(draw.randrange(10 ** (size - 2), 10 ** (size - n % 2))).zfill(size) for n in range(6)]
        for size in (4, 11)
    ]
    for texts in (*packed, *codes):
        numbers = list(map(int, texts))
        forms = [texts, numbers, [*map(float, numbers), None]]
        yield from ((form, forms) for form in forms)
    moments = [datetime(day.year, day.month, day.day) for day in days]
    fractions = [round(draw.uniform(100, 90_000), 1 + n % 3) for n in range(6)]
    for values in (days, moments, fractions, [day.strftime("%m/%Y") for day in days]):
        yield values, [values]


@pytest.mark.parametrize("kind", get_args(PersonalKind))
def test_every_class_is_masked_in_every_type_of_column(kind):
    for values, forms in columns_of_every_type(kind):
        masker = ColumnMasker(x=(kind, values))
        for form in forms:
            column = pd.Series(form).set_axis(list("abcdefg")[: len(form)])
            for printed in (column.to_string(), column.to_csv(header=False), str(column.tolist())):
                masked = masker.mask_strictly(printed)
                assert not re.search("[1-9]", TOKEN.sub("", masked)), (values, masked)


@pytest.mark.parametrize("stored", [["050109", "750519"], [50109, 750519], [9012005, 19051975]])
def test_a_packed_birth_date_is_masked_once_it_is_parsed(stored):
    masked = ColumnMasker(x=("birth_date", stored)).mask_strictly("2005-01-09 | 19 May 1975 | 33706 | 750520")
    assert TOKEN.sub("_", masked) == "_ | _ | 33706 | 750520"


@pytest.mark.parametrize(
    ("stored", "typed", "ending"),
    [
        ("Jörg Müller-Lüdenscheidt", "Joerg Mueller-Luedenscheidt", ""),
        ("Jörg Müller-Lüdenscheidt", "Jorg Mueller-Lüdenscheidt", "s"),
        ("Jörg Müller-Lüdenscheidt", "Jörg", "s"),
        ("Jörg Müller-Lüdenscheidt", "Luedenscheidt", "’s"),
        ("Mueller, Joerg", "Jörg Müller", "s"),
        ("Jörg Strauß", "joerg strauss", ""),
        ("Jörg Strauss", "Strauß", "'"),
        ("Søren Ågård", "Soeren Aagaard", ""),
        ("Søren Ågård", "Soren Agard", "'s"),
        ("Soeren Aagaard", "Søren Ågård", ""),
        ("Łukasz Wałęsa", "Lukasz Walesa", ""),
        ("Lukasz Walesa", "Łukasz Wałęsa", "s"),
        ("Þóra Đorđević", "Thora Djordjevic", ""),
        ("Jo\u0308rg Rene\u0301", "Jörg René", "s"),
        ("Jo\u0308rg Rene\u0301", "Joerg Rene", ""),
        ("Ada Jones", "Jones", "es"),
        ("William", "William", "'s"),
    ],
)
def test_a_typed_name_gets_the_stored_person_s_token(stored, typed, ending):
    masker = ColumnMasker(name=("person", [stored, "Williams", "Ada Quispe"]))
    request = f"Wie hoch ist {typed}{ending} Gehalt?"
    masked = masker.mask_request(request)
    assert masked == f"Wie hoch ist <PERSON_1>{ending} Gehalt?\n<PERSON_1> is a value of staff.name.\n"
    assert masker.unmask("<PERSON_1>") == stored
    assert TOKEN.sub("_", masker.mask(request)) == f"Wie hoch ist _{ending} Gehalt?"


def test_rare_words_are_told_from_frequent_ones_all_through_a_long_column():
    notes = [f"kaputt geliefert, Paket {number} von Herrn Zz{number // 4}" for number in range(20_000)]
    masker = ColumnMasker(note=("free_text", [*notes, *["Okonkwo rief an"] * 9]))
    masked = masker.mask_strictly("kaputt | Zz0 | Zz4999 | Okonkwo | Zz5000")
    assert TOKEN.sub("_", masked) == "kaputt | _ | _ | _ | Zz5000"


def test_a_name_is_found_across_columns_and_other_words_keep_their_s():
    masker = ColumnMasker(
        first=("person", ["Jörg", "Robert", "Sale"]), last=("person", ["Müller-Lüdenscheidt", "Roberts"])
    )
    masked = masker.mask_request("Sales: Joerg Müller-Lüdenscheidts Gehalt, und Roberts?").split("\n")[0]
    assert masked == "Sales: <PERSON_1> <PERSON_2>s Gehalt, und <PERSON_3>?"
    assert masker.unmask(masked) == "Sales: Jörg Müller-Lüdenscheidts Gehalt, und Roberts?"
