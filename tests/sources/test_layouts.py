"""Headers that are none, labels written once, neighbouring tables, and what is written around a table."""

import pytest


@pytest.mark.parametrize(
    "content",
    [
        "Vorgemerkt;Bäcker;-3,10\n2025-01-14;Lohn;975,00\n2025-01-13;Strom;-57,50\n2025-01-12;Bus;-2,50\n",
        "2025-01-15,Baker,tbc\n2025-01-14,Wages,975\n2025-01-13,Power,57\n2025-01-12,Bus,2\n",
        "Open,Baker,36,900\n2025-01-14,Wages,975,3\n2025-01-13,Power,57,7\n2025-01-12,Bus,2,1\n",
        "Ada,Kiel,yes\nBo,Ulm,no\nCy,Kiel,yes\nDi,Ulm,no\n",
    ],
)
def test_a_first_record_is_not_taken_for_the_header(read, content):
    result = read(content)
    assert (result.table.rows, result.questions[0].choices) == (4, ["header=none", "header=1"])
    assert read(content, "header=1").table.rows == 3


@pytest.mark.parametrize("names", ["Shop,Sales,0.5,1.5", "Shop,Mean,25%,75%", "Shop,Sales,Costs,2024"])
def test_figures_may_name_columns(read, names):
    result = read(f"{names}\nKiel,3.5,9,2\nUlm,4,7,5\nBonn,8,1,3\n")
    assert (list(result.values), result.questions) == (names.split(","), [])


@pytest.mark.parametrize(
    "wording",
    [
        "Start Date,How was it?,Again?\n"
        '"{""ImportId"":""start""}","{""ImportId"":""QID1""}","{""ImportId"":""QID2""}"',
        "Beginn,Wie hat es Ihnen gefallen,Würden Sie wiederkommen",
        "開始日,満足度を教えてください,また利用しますか？",
    ],
)
def test_a_surveys_questions_describe_its_columns(read, wording):
    answers = "".join(f"R_{n},{'ab'[n % 2]},{['yes', 'no'][n % 3 > 0]}\n" for n in range(8))
    content = f"StartDate,Q1,Q2\n{wording}\n{answers}"
    result = read(content)
    assert (result.table.rows, result.questions) == (8, [])
    assert result.column("Q1").description == wording.split(",")[1]
    assert read(content, "keep=2").table.rows == 9


def test_a_first_record_that_is_a_question_stays(read):
    assert read("Question,Answer,Topic\nWhy?,Because,a\nSay how,So,b\nSay when,Now,a\n").table.rows == 3


@pytest.mark.parametrize(
    ("content", "filled"),
    [
        ("地域,商品,数\n東,a,1\n,b,2\n西,a,3\n,b,5\n", {"地域": "東東西西"}),
        ("No,Y,Item,N\n1,P,a,1\n2,,b,2\n3,Q,a,3\n4,,b,5\n", {"Y": "PPQQ"}),
        ("Y,Item,N\nP,,\n,a,1\n,b,2\nQ,,\n,a,3\n,b,5\n", {"Y": "PPQQ"}),
        ("A,B,C,N\nP,x,a,1\n,,b,2\n,y,a,3\nQ,x,a,4\n,,b,9\n", {"A": "PPPQQ", "B": "xxyxx"}),
        ("A,B,N\nP,a,10\n,b,25\nP Ergebnis,,35\nQ,c,30\n,d,50\nQ Ergebnis,,80\n", {"A": "PPQQ"}),
    ],
)
def test_a_label_written_once_is_repeated(read, content, filled):
    result = read(content)
    assert ({name: "".join(result.values[name]) for name in filled}, result.questions) == (filled, [])
    assert None in read(content, "fill=none").values[next(iter(filled))]


def test_a_year_written_once(read):
    result = read("Year,Quarter,Sales\n2024,Q1,5\n,Q2,7\n,Q3,9\n2025,Q1,8\n,Q2,3\n")
    assert (result.values["Year"], result.questions) == ([2024, 2024, 2024, 2025, 2025], [])


def test_labels_that_may_be_written_once_are_asked_about(read):
    content = "Day,Guest,Paid\n2025-03-01,Ada,5\n,Bo,7\n2025-03-02,Cy,4\n,Di,9\n"
    [question] = read(content).questions
    filled, left = (read(content, choice) for choice in question.choices)
    assert (filled.column("Day").missing, left.column("Day").missing) == (0, 2)
    assert (question.column, filled.questions, left.questions) == ("Day", [], [])
    again = read(content, earlier=filled.tables)
    assert (again.column("Day").missing, again.questions) == (0, [])


@pytest.mark.parametrize(
    "content",
    [
        "Coupon,Item,N\nX,a,1\n,b,2\nX,a,3\n,b,5\n",
        "Coupon,Item,N\n,a,1\nX,b,2\nY,a,3\n,b,5\n",
        "Item,Note,N\na,late,1\nb,,2\na,lost,3\nb,,5\n",
    ],
)
def test_cells_that_are_only_empty_stay_so(read, content):
    result = read(content)
    assert (sum(column.missing for column in result.table.columns), result.questions) == (2, [])


def shapes(result):
    return [(table.rows, [column.name for column in table.columns]) for table in result.tables]


@pytest.mark.parametrize(
    ("content", "right"),
    [
        ("Plan,,,,\n\nA,B,,C,D\nx,1,,p,7\ny,2,,q,9\nz,5,,,\n", (2, ["C", "D"])),
        ("A,B,,,,\nx,1,,,C,D\ny,2,,,p,7\nz,5,,,q,9\n", (2, ["C", "D"])),
        ("A,B,,C,D\nx,1,,2024,7\ny,2,,2025,9\nz,5,,,\n", (2, ["C", "D"])),
        ("Nord,,,Süd,\nA,B,,A,B\nx,1,,p,7\ny,2,,q,9\nz,5,,r,4\n", (3, ["A", "B"])),
        ("A,B,,C,D\nx,1,,p,7\ny,2,,q,9\nz,5,,r,1\nTotal,8,,s,4\n,,,t,6\n", (5, ["C", "D"])),
    ],
)
def test_tables_side_by_side(read, content, right):
    result = read(content)
    assert (shapes(result), result.questions) == ([(3, ["A", "B"]), right], [])


def test_an_empty_column_within_one_table(read):
    result = read("Shop,2024,,2025,2026\nKiel,1,,2,3\nUlm,4,,,\nBonn,7,,8,1\n")
    assert (shapes(result), result.questions) == ([(3, ["Shop", "2024", "2025", "2026"])], [])
    content = "A,B,,C,D\nx,1,,p,7\ny,2,,q,9\n"
    [question] = read(content).questions
    apart, together = (read(content, choice) for choice in question.choices)
    assert (len(apart.tables), len(together.tables), apart.questions + together.questions) == (2, 1, [])


def test_a_run_that_read_neighbours_as_one_table_still_does(read):
    content = "A,B,,C,D\nx,1,,p,7\ny,2,,q,9\nz,5,,,\n"
    earlier = read(content, "tables=together").tables
    earlier[0].reading = []
    assert shapes(read(content, earlier=earlier)) == [(3, ["A", "B", "C", "D"])]


@pytest.mark.parametrize(
    ("first", "second"),
    [("Summe,6\n", "Kanal,Aufträge\n"), ("", "Stall,Orders\n"), ("", "\n経路,件数\n")],
)
def test_narrow_tables_one_below_another(read, first, second):
    result = read(f"Stall,Sales\na,1\nb,5\n{first}\n{second}p,4\nq,9\nr,2\ns,8\n")
    assert ([table.rows for table in result.tables], result.questions) == ([2, 4], [])


def test_words_below_figures_are_another_table(read):
    result = read("Item,Price\na,12\nb,30\n\nName,Town\nAda,Kiel\nBo,Ulm\nCy,Bonn\n")
    assert shapes(result) == [(2, ["Item", "Price"]), (3, ["Name", "Town"])]


def test_notes_that_touch_the_table(read):
    result = read(
        "Item,Cost,,Sum,1270\nRent,900,,VAT,0.2\nFood,310,,,\nBus,60,,,\nThe budget excludes freight,,,,\n"
    )
    assert (shapes(result), result.questions) == ([(3, ["Item", "Cost"])], [])
    assert result.table.remarks[:2] == [
        "Note below the table: “The budget excludes freight”.",
        "Note beside the table: “Sum 1270”.",
    ]


def test_a_row_of_words_that_may_be_a_record_is_asked_about(read):
    content = "Stall,Sales\na,1\nb,5\n\nChannel,Orders\np,4\nq,9\n"
    choices = read(content).questions[0].choices
    apart, together = (read(content, choice) for choice in choices)
    assert (len(apart.tables), apart.questions, together.table.rows) == (2, [], 5)


def test_titles_and_notes_are_kept(read):
    result = read(
        "Budget 2025,,,\nItem,Cost,,\nRent,900,,in euros\nFood,310,,\nBus,60,,\n\n"
        "* Excludes freight. Ask ann@example.com,,,\n"
    )
    assert result.table.remarks == [
        "Title above the table: “Budget 2025”.",
        "Note below the table: “* Excludes freight. Ask …”.",
        "Note beside the table: “in euros”.",
    ]
    assert (list(result.values), "Excludes freight" in result.said) == (["Item", "Cost"], True)


def test_remarks_are_bounded_and_a_footnote_survives_a_long_preamble(read):
    preamble = "".join(f"Line {n} {'word ' * 200}\n" for n in range(30))
    rows = "".join(f"s{n},{n * n},a\n" for n in range(40))
    remarks = read(f"{preamble}\nShop,Sales,Kind\n{rows}\nNote: net of tax\n").table.remarks
    assert (len(remarks), max(map(len, remarks)) < 340, "net of tax" in remarks[-1]) == (12, True, True)
