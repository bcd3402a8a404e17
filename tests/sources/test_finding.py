import pytest

from nbagents.errors import InputError

HEADER = "Shop,Day,Units,Sales\n"
BODY = "Kiel,2025-03-01,3,120.5\nBonn,2025-03-02,4,99\nUlm,2025-03-03,8,410.25\n"
CLEAN = {
    "Shop": ["Kiel", "Bonn", "Ulm"],
    "Day": ["2025-03-01", "2025-03-02", "2025-03-03"],
    "Units": [3, 4, 8],
    "Sales": [120.5, 99, 410.25],
}


@pytest.mark.parametrize(
    "content",
    [
        f"Sales by shop\n\n{HEADER}{BODY}",
        f"Sales by shop,,,\nMarch 2025,,,\n{HEADER}{BODY}",
        f"Report,Sales\nExported,2025-04-01\nRows,3\n\n{HEADER}{BODY}",
        f"Report:,Sales\nRows:,3\n{HEADER}{BODY}",
        f"Where,,Figures,\n{HEADER}{BODY}",
        f"{HEADER},,pcs,EUR\n{BODY}",
        f"{HEADER},,,-\n{BODY}",
        f"{HEADER}----,----,----,----\n{BODY}",
        f"{HEADER}\n{BODY}\n,,,\n",
        f"{HEADER}{BODY}\nSource: the tills\nProvisional\n",
        f"{HEADER}{BODY}* Before refunds\n",
        f"{HEADER}{BODY}Exported:,2025-04-01\n",
        f"```csv\n{HEADER}{BODY}```\n",
        f"sep=;\n{HEADER}{BODY}".replace(",", ";"),
        f"{HEADER}{BODY}".replace("\n", "\r\r\n"),
        f"{HEADER}{BODY}".replace("\n", ",\n"),
        "," + f"{HEADER}{BODY}".replace("\n", "\n,"),
        f" Shop ,Day,Units ,Sales\n{BODY}",
        HEADER + BODY.replace("Bonn", f"{HEADER}Bonn"),
        HEADER + BODY.replace("Bonn", f"\n{HEADER}Bonn"),
        f"{HEADER}{BODY}Total,,15,629.75\n",
        f"{HEADER}{BODY},Total,,630\nAverage,,5,209.92\n",
        f"{HEADER}{BODY}\n,,15,629.75\n\nSource: the tills\n",
        f"{HEADER}합계,,15,629.75\n{BODY}",
        HEADER + BODY.replace("Ulm", "North total,,7,219.5\nUlm") + "South total,,8,410.25\nTotal,,15,629.75",
    ],
)
def test_the_same_table_is_found(read, content):
    result = read(content)
    assert (result.values, result.questions) == (CLEAN, [])


def test_what_is_set_aside_is_said_and_can_be_kept(read):
    content = f"Sales by shop\n{HEADER}{BODY}Total,,15,629.75\n\nSource: the tills\n"
    said = read(content).said
    assert "names are in row 2" in said
    assert "rows 1 and 8" in said
    assert "row 6 (“Total”)" in said
    assert read(content, "totals=keep").table.rows == 4
    assert read(content, "keep=6,8", "skip=3-4").values["Shop"] == ["Ulm", "Total", "Source: the tills"]


def test_a_row_of_units_gives_the_units(read):
    assert [column.unit for column in read(f"{HEADER},,pcs,(€)\n{BODY}").table.columns] == [
        "",
        "",
        "pcs",
        "EUR",
    ]


@pytest.mark.parametrize(
    ("content", "names"),
    [
        (
            "Shop,2024,,2025,\n,H1,H2,H1,H2\nKiel,1,2,3,5\n",
            ["Shop", "2024 H1", "2024 H2", "2025 H1", "2025 H2"],
        ),
        ("Shop,2024,2025\nKiel,10,12\nBonn,30,7\n", ["Shop", "2024", "2025"]),
        ("Shop,2025-01-31,2025-02-28\nKiel,10,12\nBonn,30,7\n", ["Shop", "2025-01-31", "2025-02-28"]),
        ("0,1,2\n7,3,9\n4,4,1\n", ["0", "1", "2"]),
        ("id,1,5,9,20\n7,3,9,1,1\n4,4,1,2,8\n", ["id", "1", "5", "9", "20"]),
        (",a,A,a_2\n0,1,2,3\n1,5,6,9\n", ["column_1", "a", "A_3", "a_2"]),
        (",value\n0,5\n1,6\n", ["column_1", "value"]),
        ("Names\n\nFirst,Last\nAda,King\n", ["First", "Last"]),
        ("Exported,2025-04-01\nBy,Ada\n\nShop,Sales\nKiel,5\nBonn,7\nUlm,9\n", ["Shop", "Sales"]),
    ],
)
def test_column_names(read, content, names):
    result = read(content)
    assert (list(result.values), result.questions) == (names, [])


def test_without_a_header_no_row_is_lost(read):
    result = read(BODY)
    assert (list(result.values.values()), len(result.questions)) == (list(CLEAN.values()), 1)
    assert not read(BODY, "header=none").questions
    assert next(iter(read(BODY, "header=1").values)) == "Kiel"


@pytest.mark.parametrize(
    "content",
    [
        f"{HEADER}{BODY}Zoe,,,\n",
        f"{HEADER}Zoe,,,\n{BODY}",
        f"{HEADER}Zoe,n/a,n/a,n/a\n{BODY}",
        f"{HEADER}{BODY}Ulm,2025-03-03,8,410.25\n",
        f"{HEADER}{BODY}TOTAL,2025-03-04,1,55\n",
        f"{HEADER}{BODY}Total Fitness,2025-03-04,90,5000\n",
        f"{HEADER}Kiel,2025-03-01,3,120.5\nTOTAL,2025-03-01,3,120.5\nUlm,2025-03-03,8,410.25\nBonn,2025-03-04,1,9\n",
        "Comment,Stars\nIt was all very good.,5\nToo slow,2\nFine,3\nI would not go there again.,\n",
        "Name,Town,Kids\nAda,Kiel,1\nBo,Ulm,2\nCy,Bonn,0\nDi,,3\n",
        "Shop,Units,Sales\nKiel,2010,2005\nUlm,3,40\n\nBonn,2000,2000\nJena,70,8\n",
        "Name\nAda\nBo\nCy\nNote: D\n",
    ],
)
def test_records_that_resemble_something_else_stay(read, content):
    result = read(content)
    assert (result.table.rows, result.questions) == (4, [])


def test_many_records_named_total_stay_though_some_add_up(read):
    rows = [f"{'Total' if n % 4 == 3 else 'Shell'},2025-03-01,{n * n % 7 % 3 + 1}" for n in range(400)]
    result = read("\n".join(["Supplier,Day,Fills", *rows]))
    assert (result.table.rows, result.questions) == (400, [])


def test_a_large_record_named_total_needs_no_question_when_the_grand_total_counts_it(read):
    result = read(f"{HEADER}TOTAL OFFICE,2025-02-28,90,7000\n{BODY}Total,,105,7629.75\n")
    assert (result.values["Shop"], result.questions) == (["TOTAL OFFICE", *CLEAN["Shop"]], [])


def test_totals_within_each_year(read):
    rows = "2023,Total,30\n2023,Men,14\n2023,Women,16\n2024,Total,41\n2024,Men,20\n2024,Women,21\n"
    assert read(f"Year,Sex,People\n{rows}").values["People"] == [14, 16, 20, 21]


def test_a_total_is_confirmed_within_rounding_by_the_columns_that_add_up(read):
    result = read("Item,Price,Share\nA,2.5,33.3%\nB,4,33.3%\nC,9,33.3%\nTotal,5.1,100%\n")
    assert (result.table.rows, result.questions) == (3, [])


@pytest.mark.parametrize("last", ["Total,,20,700", "World,2025-03-04,15,629.75", ",,20,700"])
def test_a_doubtful_total_is_kept_and_asked_about(read, last):
    content = f"{HEADER}{BODY}{last}\n"
    result = read(content)
    [question] = result.questions
    assert (result.table.rows, "row 5" in question.text) == (4, True)
    dropped, kept = (read(content, choice) for choice in question.choices)
    assert (dropped.values, dropped.questions) == (CLEAN, [])
    assert (kept.table.rows, kept.questions) == (4, [])


def test_totals_across_many_pieces(read):
    rows = "".join(f"a,2025-03-01,2,{n % 100}.5\n" for n in range(300_000))
    result = read(
        f"{HEADER}{rows}Subtotal,,600000,15000000\n{rows}Total,,1200000,30000000\nSource: the tills"
    )
    assert (result.table.rows, result.column("Units").maximum, result.questions) == (600_000, 2, [])


def test_tables_one_below_another(read):
    result = read(f"{HEADER}{BODY}\nStaff\nName,Age,Hours\nAda,36,40\nBo,51,20\n")
    assert [(table.name, table.rows, len(table.columns)) for table in result.tables] == [
        ("table_table", 3, 4),
        ("table_table_2", 2, 3),
    ]


def test_a_row_with_too_many_fields_is_refused(read):
    content = f"{HEADER}{BODY}Köln,2025-03-04,1,1,200\n"
    with pytest.raises(InputError, match=r"Row 5 .* more fields .* --read skip=5"):
        read(content)
    assert read(content, "skip=5").values == CLEAN


def test_a_file_that_was_cut_short_is_pointed_out(read):
    assert "may have been cut short" in read(f"{HEADER}{BODY}Köln,2025-03-04").said
