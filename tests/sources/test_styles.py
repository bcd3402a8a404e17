"""Tables written in many styles come back as they were."""

import csv
import io
from datetime import date
from decimal import Decimal
from unittest.mock import patch

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from nbagents.errors import InputError

NAMES = ["Supplier", "Posted", "Code", "Units", "Amount"]
records = st.lists(
    st.tuples(
        st.sampled_from(["Müller; Söhne", "Acme, Inc.", 'The "Best"', "TOTAL OFFICE", "Two\nlines", "NA"]),
        st.dates(date(1990, 1, 1), date(2040, 1, 1)),
        st.integers(0, 999).map("{:04}".format),
        st.none() | st.integers(1, 50_000),
        st.integers(-(10**9), 10**9).map(lambda cents: Decimal(cents) / 100),
    ),
    min_size=3,
    max_size=12,
)
styles = st.fixed_dictionaries(
    {
        "separator": st.sampled_from(",;\t|"),
        "marks": st.sampled_from([("", "."), (",", "."), (".", ","), ("\u202f", ","), ("'", "."), ("", ",")]),
        "money": st.sampled_from(["{}", "€{}", "{} €", "EUR {}"]),
        "negative": st.sampled_from(["-{}", "({})"]),
        "dates": st.sampled_from(["%Y-%m-%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%b-%y", "%B %d, %Y"]),
        "missing": st.sampled_from(["", "n/a", "-", "NULL"]),
        "above": st.sampled_from([[], [["Ledger"], []], [["Ledger", "", "", "", ""]], [["Rows:", "9"], []]]),
        "total": st.sampled_from([None, "Total", "Summe", "合計"]),
        "below": st.sampled_from([[], [[], ["Amounts include tax."]], [[""] * 5]]),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        "line_end": st.sampled_from(["\n", "\r\n"]),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    }
)


def written(rows, style):
    def number(value, places):
        return f"{abs(value):,.{places}f}".translate(dict(zip(b",.", style["marks"], strict=True)))

    def money(value):
        return (style["negative"] if value < 0 else "{}").format(style["money"].format(number(value, 2)))

    lines = [*style["above"], NAMES]
    for name, day, code, units, amount in rows:
        count = style["missing"] if units is None else number(units, 0)
        lines.append([name, day.strftime(style["dates"]), code, count, money(amount)])
    if style["total"]:
        units, amount = sum(row[3] or 0 for row in rows), sum(row[4] for row in rows)
        lines.append([style["total"], "", "", number(units, 0), money(amount)])
    file = io.StringIO()
    writer = csv.writer(
        file, delimiter=style["separator"], quoting=style["quoting"], lineterminator=style["line_end"]
    )
    writer.writerows([*lines, *style["below"]])
    return file.getvalue().encode(style["encoding"])


@settings(max_examples=60, phases=[Phase.generate])
@given(records, styles)
def test_a_table_comes_back_or_its_dates_are_asked_about(read, rows, style):
    rows.append(("Last", date(2025, 3, 4), "0001", 7, Decimal("0.07")))
    result = read(written(rows, style))
    if "/" in style["dates"] and all(row[1].day <= 12 for row in rows):
        assert [question.column for question in result.questions] == ["Posted"]
        result = read(written(rows, style), "Posted=dmy" if style["dates"][1] == "d" else "Posted=mdy")
    expected = [(name, str(day), code, units, float(amount)) for name, day, code, units, amount in rows]
    assert (list(result.values), result.questions) == (NAMES, [])
    assert list(zip(*result.values.values(), strict=True)) == expected


cells = st.sampled_from(
    [
        "",
        " ",
        "a",
        "Total",
        "1",
        "012",
        "1.234",
        "1,5",
        "(3)",
        "5%",
        "$1",
        "1e999",
        "2024",
        "n/a",
        "true",
        '"',
    ]
) | st.sampled_from(["2025-03-04", "3/4/25", "31/31/31", "2025-03-04 25:00", "Note: x", "kg", "٣", "45658"])


@settings(max_examples=60, phases=[Phase.generate])
@given(st.lists(st.lists(cells, max_size=4), max_size=7), st.sampled_from(",;\t"))
def test_any_file_gives_a_table_or_a_message(read, rows, separator):
    try:
        result = read("\n".join(map(separator.join, rows)))
    except InputError as error:
        assert "table.csv" in str(error)
    else:
        assert 0 < sum(table.rows for table in result.tables) <= len(rows)


@settings(max_examples=60, phases=[Phase.generate])
@given(
    st.builds(written, records, styles)
    | st.lists(st.lists(cells, min_size=2, max_size=3).map(";".join), max_size=9).map("\n".join)
)
def test_working_on_distinct_values_as_for_long_files_changes_nothing(read, content):
    def outcome():
        try:
            return [table.model_dump(exclude={"origin"}) for table in read(content).tables]
        except InputError as error:
            return str(error)

    plain = outcome()
    with patch("nbagents.sources.files.distinct_cells._recur", lambda _: True):
        assert outcome() == plain
