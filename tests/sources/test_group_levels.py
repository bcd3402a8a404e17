"""Seeded pivot tables of one to three levels, with and without flags left of a label."""

import random
from itertools import groupby

import pytest

NAMES = [
    ["Americas", "Asia", "Europe", "Pacific"],
    [
        f"{start}{end}"
        for start in ("Ash", "Bel", "Cor", "Dun", "Elm")
        for end in ("by", "ford", "ton", "wick")
    ],
    [f"{start} {end}" for start in "ABCDEFGHIJKL" for end in ("Mall", "Quay", "Road", "Row", "Square")],
]
HEADERS = [["Region", "City", "Store"], ["Sparte", "Abteilung", "Team"], ["Cluster", "Hub", "Outlet"]]
FLAGS = [
    ["x"],
    ["x", "X", "xx"],
    ["Y", "N"],
    ["URGENT", "checked", "x", "Y", "?"],
    ["One-off", "Accrual", "Reclass", "Estimate", "Escalated", "Rebooked"],
    ["ask Jo", "paid twice", "no receipt", "from March"],
]


def pivot(chance, levels, is_sorted):
    """Each record's labels, the outermost first."""
    paths = [()]
    for names in levels:
        unused, longer = chance.sample(names, len(names)), []
        is_crossed = len(paths) > 1 and chance.random() < 0.3
        for path in paths:
            own = unused[:3] if is_crossed else [unused.pop() for _ in range(chance.randint(2, 4))]
            longer += [(*path, name) for name in (sorted(own) if is_sorted else own)]
        paths = longer
    return [(*path, f"Q{quarter}") for path in paths for quarter in range(1, 5)]


def written(chance, records, headers, flags=None, flag_column=(0, ""), is_full=False):
    """As a file, with each label once, and with one of the usual dividers."""
    between, depth = chance.choice(["named", "plain", "blank", "nothing"]), len(headers)
    divided = chance.choice([depth, depth, chance.randint(1, depth)])
    rows, before = [([*headers, "Quarter", "Amount"], flag_column[1])], [None] * depth
    for key, block in groupby(enumerate(records), lambda pair: pair[1][:divided]):
        total = 0
        for place, record in block:
            labels = [x * (is_full or record[: n + 1] != before[: n + 1]) for n, x in enumerate(record)]
            before, amount = record, chance.randint(100, 9000)
            total += amount
            rows.append(([*labels, amount], (flags or {}).get(place, "")))
        divider = [""] * (depth + 1) + [total * (between != "blank") or ""]
        divider[divided - 1] = {"named": f"{key[-1]} Total", "plain": "Subtotal"}.get(between, "")
        rows += [(divider, "")] * (between != "nothing")
    for cells, flag in rows if flags else ():
        cells.insert(flag_column[0], flag)
    return "".join(",".join(map(str, cells)) + "\n" for cells, _ in rows)


def flagged(seed):
    """A file, the cells of its column of flags, and the labels that its records should get."""
    chance = random.Random(seed)
    depth = chance.choice([1, 1, 2])
    records = pivot(chance, NAMES[:2], chance.random() < 0.5)
    records, headers = [record[2 - depth :] for record in records], chance.choice(HEADERS)[2 - depth : 2]
    firsts = range(4, len(records), 4)
    places = [0, *chance.sample(firsts, chance.choice([1, 1, 2, 3, len(firsts)]))]
    places += chance.sample(range(len(records)), chance.choice([0, 0, 0, 1, 5]))
    words = chance.choice(FLAGS)
    words = chance.sample(words, len(words)) + chance.choices(words, k=len(places))
    flags = dict(zip(sorted(places), words, strict=False))
    column = (chance.randrange(depth), chance.choice(["Flag", "Info", "Extra", "JB"]))
    content = written(chance, records, headers, flags, column, is_full=chance.random() < 0.15)
    return content, {column[1]: [flags.get(n) for n in range(len(records))]}, columns_of(records, headers)


def plain(seed):
    """A pivot table, and the labels that its records should get."""
    chance = random.Random(seed)
    depth, is_sorted = chance.choice([2, 3]), chance.random() < 0.5
    records = pivot(chance, NAMES[:depth], is_sorted)
    headers = chance.choice(HEADERS[:2])[:depth]
    return written(chance, records, headers), columns_of(records, headers)


def columns_of(records, headers):
    return {name: [record[n] for record in records] for n, name in enumerate(headers)}


@pytest.mark.parametrize("seed", range(30))
def test_flags_left_of_a_label_are_not_repeated(read, seed):
    content, flags, labels = flagged(seed)
    result = read(content)
    values, asked = result.values, [question.column for question in result.questions]
    assert flags.items() <= values.items()
    assert all(values[name] == cells or name in asked for name, cells in labels.items())


@pytest.mark.parametrize("seed", range(16))
def test_every_level_of_a_pivot_table_is_repeated(read, seed):
    content, labels = plain(seed)
    result = read(content)
    assert labels.items() <= result.values.items() and not result.questions


def two_levels(name, outer, inner):
    rows = [f"{outer.get(n, '')},{label},Q1,{n + 5}\n,,Q2,{n * 7}\n" for n, label in enumerate(inner.split())]
    return f"{name},Town,Quarter,Sales\n" + "".join(rows)


@pytest.mark.parametrize(
    ("name", "outer", "towns", "is_filled"),
    [
        ("Region", "West East", "Ulm Bonn Kiel Jena Gera Hof", True),
        ("Cluster", "East West", "Gera Hof Jena Bonn Kiel Ulm", True),
        ("Active", "N Y", "Ulm Bonn Kiel Ulm Bonn Kiel", True),
        ("Cluster", "West East", "Ulm Bonn Kiel Jena Gera Hof", False),
        ("Type", "URGENT checked", "Ulm Bonn Kiel Jena Gera Hof", False),
        ("Extra", "x ✓", "Gera Hof Jena Bonn Kiel Ulm", False),
    ],
)
def test_nesting_alone_is_a_question(read, name, outer, towns, is_filled):
    result = read(two_levels(name, dict(zip((0, 3), outer.split(), strict=True)), towns))
    assert (result.column("Town").missing, result.column(name).missing) == (0, 0 if is_filled else 10)
    assert [question.column for question in result.questions] == [name] * (not is_filled)


@pytest.mark.parametrize("label", ["Q{}", "2026-03-0{}"])
def test_an_amount_like_a_year_starts_no_second_table(read, label):
    first, second, third = map(label.format, "123")
    groups = [
        f"{town},{first},{amount}\n,{second},70\n,{third},415\n"
        for town, amount in (("Ulm", 310), ("Bonn", 1989), ("Kiel", 77))
    ]
    result = read("Town,When,Sales\n" + ",,\n".join(groups))
    assert (result.table.rows, result.column("Town").missing, result.questions) == (9, 0, [])


@pytest.mark.parametrize(
    ("place", "row", "asked"), [(1, ",,,-,$", []), (2, "", []), (1, ",,Q4,3,80", ["Region", "Town"])]
)
def test_a_stray_row_leaves_no_label_unrepeated_in_silence(read, place, row, asked):
    towns = ["North,Kiel", ",Jena", "South,Ulm", ",Hof"]
    rows = [f"{town if q == 1 else ','},Q{q},{q * 7},{len(town) * 31}" for town in towns for q in (1, 2, 3)]
    rows.insert(place - 1, row)
    result = read("\n".join(["Region,Town,Quarter,Units,Sales", *rows]))
    assert [question.column for question in result.questions] == asked
    assert asked or (result.column("Region").missing, result.column("Town").missing) == (0, 0)
