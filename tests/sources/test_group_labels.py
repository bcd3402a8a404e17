import random

import pytest

SITES = ["Berlin", "Köln", "Ulm"]
SIZES = [5, 3, 6]
ORDERS = {
    "first": ["Site", "Date", "Kind", "Amount"],
    "second": ["Date", "Site", "Kind", "Amount"],
    "last": ["Date", "Kind", "Amount", "Site"],
}
EXPECTED = [site for site, size in zip(SITES, SIZES, strict=True) for _ in range(size)]


def records(size, chance):
    return [
        {
            "Date": f"2026-01-{chance.randint(1, 28):02}",
            "Kind": chance.choice(["Travel", "IT"]),
            "Amount": chance.randint(100, 9000),
        }
        for _ in range(size)
    ]


def as_csv(rows, columns):
    lines = [columns, *([str(row.get(column, "")) for column in columns] for row in rows)]
    return "".join(",".join(line) + "\n" for line in lines)


def expenses(label="top", between="named", sites=SITES, sizes=SIZES, column="Site"):
    """`label` is where each group's label stands, and `between` what follows the group."""
    chance, rows = random.Random(3), []
    for site, size in zip(sites, sizes, strict=False):
        group = records(size, chance)
        total = sum(row["Amount"] for row in group)
        if label == "above":
            group.insert(0, {column: site})
        elif label:
            group[{"top": 0, "middle": 1, "bottom": -1}[label]][column] = site
        rows += (
            group
            + {
                "named": [{column: f"{site} Total", "Amount": total}],
                "plain": [{"Kind": "Subtotal", "Amount": total}],
                "blank": [{}],
                "nothing": [],
            }[between]
        )
    return rows


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize(
    ("label", "between"),
    [
        *(
            (label, between)
            for label in ("top", "bottom", "above")
            for between in ("named", "plain", "blank")
        ),
        ("above", "nothing"),
        ("middle", "named"),
        ("", "named"),
    ],
)
def test_a_groups_label_is_repeated_wherever_its_column_stands(read, order, label, between):
    result = read(as_csv(expenses(label, between), ORDERS[order]))
    assert (result.values["Site"], result.questions) == (EXPECTED, [])
    assert "kept as a record" not in result.said


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("label", ["top", "bottom"])
def test_with_nothing_between_the_groups_it_asks(read, order, label):
    content = as_csv(expenses(label, "nothing"), ORDERS[order])
    [question] = read(content).questions
    filled, left = (read(content, choice) for choice in question.choices)
    assert (filled.values["Site"], left.column("Site").missing) == (EXPECTED, 11)
    assert read(content, earlier=filled.tables).values["Site"] == EXPECTED


@pytest.mark.parametrize(
    ("sites", "sizes"), [(["Ulm"], [6]), (["Ulm", "Bonn", "Ulm"], [3, 4, 2]), (SITES, [2500, 1, 30])]
)
def test_groups_of_any_number_and_size(read, sites, sizes):
    result = read(as_csv(expenses(sites=sites, sizes=sizes), ORDERS["second"]))
    assert result.values["Site"] == [
        site for site, size in zip(sites, sizes, strict=True) for _ in range(size)
    ]


@pytest.mark.parametrize("columns", ["Date Land Site Kind Amount", "Site Date Kind Amount Land"])
@pytest.mark.parametrize("totalled", ["Land", "Site", "Land Site"])
def test_two_levels(read, columns, totalled):
    rows, lands = [], []
    for land, sizes in (("North", [3, 4]), ("South", [5, 2])):
        part = expenses("top", "named" if "Site" in totalled else "nothing", ["Shop", "Depot"], sizes)
        part[0]["Land"] = land
        total = sum(row["Amount"] for row in part if "Date" in row)
        rows += part + [{"Land": f"{land} Total", "Amount": total}] * ("Land" in totalled)
        lands += [land] * 7
    result = read(as_csv(rows, columns.split()))
    sites = ["Shop"] * 3 + ["Depot"] * 4 + ["Shop"] * 5 + ["Depot"] * 2
    assert (result.values["Land"], result.values["Site"], result.questions) == (lands, sites, [])


@pytest.mark.parametrize("column", ["Date", "Kind"])
@pytest.mark.parametrize("between", ["named", "blank"])
def test_headings_in_a_column_of_other_things_become_a_column(read, column, between):
    columns = list(dict.fromkeys([column, "Date", "Kind", "Amount"]))
    result = read(as_csv(expenses("above", between, column=column), columns))
    assert (result.values["group"], result.column("Date").type, result.questions) == (EXPECTED, "date", [])


def test_members_that_recur_show_the_groups(read):
    result = read("Quarter,Sales,Site\nQ1,5,Ulm\nQ2,7,\nQ3,9,\nQ1,8,Bonn\nQ2,3,\nQ3,4,\n")
    assert (result.values["Site"], result.questions) == (["Ulm"] * 3 + ["Bonn"] * 3, [])


@pytest.mark.parametrize("between", ["plain", "blank", "nothing"])
@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("Comment", {0: "Late", 5: "Lost", 8: "Checked"}),
        ("Bemerkung", {0: "Storno", 5: "Eilig", 8: "Geprüft"}),
        ("Info", {0: "paid late", 2: "see mail", 9: "no receipt"}),
        ("Info", {1: "Late", 6: "Lost", 10: "Checked"}),
        ("Info", {0: "Ask Jo about the receipt for this", 3: "This one was paid twice by mistake"}),
        ("Freight", {0: "12", 5: "15", 8: "40"}),
        ("Urgent", {0: "x", 5: "x", 8: "x"}),
    ],
)
def test_remarks_and_amounts_are_not_repeated(read, between, name, cells):
    rows = expenses("", between)
    for place, row in enumerate(row for row in rows if "Date" in row):
        row[name] = cells.get(place, "")
    result = read(as_csv(rows, ["Date", name, "Kind", "Amount"]))
    assert (result.column(name).missing, result.questions) == (14 - len(cells), [])


def test_beside_a_full_label_it_asks(read):
    rows = expenses("top", "plain", column="Checked by", sites=["Ada", "Bo", "Cy"])
    for row, site in zip((row for row in rows if "Date" in row), EXPECTED, strict=True):
        row["Site"] = site
    result = read(as_csv(rows, [*ORDERS["first"], "Checked by"]))
    assert ([q.column for q in result.questions], result.column("Checked by").missing) == (["Checked by"], 11)


DEPARTMENTS = ["Sales", "Marketing", "IT", "Operations", "Finance"]
LINES = ["Salaries", "Travel", "Software", "Consulting", "Rent", "Training"]
FLAGS = ["One-off", "Accrual", "Reclass", "Disputed", "Estimate"]
BUDGET = ["Department", "Line", "Flag", "Amount"]
EACH_DEPARTMENT = [department for department in DEPARTMENTS for _ in LINES]


def budget(flags, between="named", unlabelled=None):
    """`flags` are keyed by the number of their record."""
    chance, rows = random.Random(5), []
    for number, department in enumerate(DEPARTMENTS):
        group = [
            {"Line": line, "Flag": flags.get(place, ""), "Amount": chance.randint(100, 900)}
            for place, line in enumerate(LINES, number * len(LINES))
        ]
        group[0]["Department"] = "" if department == unlabelled else department
        total = sum(row["Amount"] for row in group)
        dividers = {
            "named": [{"Department": f"{department} total", "Amount": total}],
            "plain": [{"Line": "Subtotal", "Amount": total}],
            "blank": [{}],
        }
        rows += group + dividers.get(between, [])
    return rows


@pytest.mark.parametrize("between", ["named", "plain", "blank", "nothing"])
@pytest.mark.parametrize(
    "flags",
    [
        {0: "One-off", 6: "One-off", 12: "Accrual", 24: "Reclass"},
        {0: "One-off", 6: "One-off", 12: "Accrual"},
        {0: "One-off", 12: "Accrual"},
        dict(zip(range(0, 30, 6), FLAGS, strict=True)),
    ],
)
def test_flags_on_the_first_rows_of_groups_are_not_repeated(read, between, flags):
    result = read(as_csv(budget(flags, between), BUDGET))
    assert result.values["Flag"] == [flags.get(place) for place in range(30)]
    assert result.values["Department"] == EACH_DEPARTMENT
    assert len(flags) < 5 or [question.column for question in result.questions] == ["Flag"]


@pytest.mark.parametrize("seed", range(40))
def test_random_flags_beside_group_labels_are_never_repeated_silently(read, seed):
    chance = random.Random(seed)
    end = chance.choice([0, 0, 5])
    places = chance.sample(range(end, 30, 6), chance.randint(1, 5))
    places += chance.sample(range(30), chance.choice([0, 0, 1, 2, 6]))
    flags = {place: chance.choice(FLAGS) for place in places}
    columns = ["Department", "Line", "Amount"]
    columns.insert(chance.randint(1, 3), "Flag")
    result = read(as_csv(budget(flags, chance.choice(["named", "plain", "blank", "nothing"])), columns))
    assert result.values["Flag"] == [flags.get(place) for place in range(30)]
    asked = [question.column for question in result.questions]
    assert result.values["Department"] == EACH_DEPARTMENT or "Department" in asked


@pytest.mark.parametrize("between", ["named", "plain", "blank"])
def test_a_group_without_a_label_does_not_get_its_neighbours(read, between):
    content = as_csv(budget({}, between, "Operations"), ["Department", "Line", "Amount"])
    result = read(content)
    [question] = result.questions
    assert result.values["Department"][18:24] == [None] * 6
    if between == "named":
        expected = [None if name == "Operations" else name for name in EACH_DEPARTMENT]
        assert read(content, question.choices[0]).values["Department"] == expected


@pytest.mark.parametrize("between", ["named", "plain", "blank", "nothing"])
def test_an_outer_level_on_the_left_crosses_the_inner_dividers(read, between):
    content = as_csv(budget({0: "Front", 12: "Back"}, between), ["Flag", "Department", "Line", "Amount"])
    result = read(content.replace("Flag", "Office"))
    assert (result.values["Office"], result.questions) == (["Front"] * 12 + ["Back"] * 18, [])
    assert result.values["Department"] == EACH_DEPARTMENT
