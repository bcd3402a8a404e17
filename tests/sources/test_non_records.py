"""Totals, summaries and balances among the records, in any language."""

import random

import pytest

SCORES = "Ad,Puan\nAli,62\nEce,91\nCan,47\nNur,78\nEfe,55\n"
DAYS = (
    "Day,Shop,Sales\n2025-03-01,Kiel,120.5\n2025-03-02,Ulm,99\n2025-03-03,Bonn,410.25\n2025-03-04,Jena,31\n"
)


def settled_both_ways(read, content):
    [question] = read(content).questions
    results = [read(content, choice) for choice in question.choices]
    assert [result.questions for result in results] == [[], []]
    return [result.table.rows for result in results]


@pytest.mark.parametrize(
    "content",
    [
        "Total sales by stall\n\n{}",
        "{}\nTotal figures are provisional.\n",
        "Grand total: see below\n{}Source: total of all tills\n",
    ],
)
def test_the_word_total_outside_the_rows(read, content):
    assert read(content.format(SCORES)).table.rows == 5
    assert read(SCORES.replace("Ad,", "Total area,")).table.rows == 5


@pytest.mark.parametrize(
    ("table", "summary"),
    [
        (SCORES, "Yhteensä,333"),
        (SCORES, "المجموع,333"),
        (SCORES, "Meðaltal,66.6\nHæst,91\nLægst,47"),
        (SCORES, "Lowest,47\nHighest,91\nPupils,5"),
        (SCORES, "Total,333\nAverage,66.6\nMin,47\nMax,91\nCount,5"),
        (SCORES, "Number of pupils,5"),
        (SCORES, "\nMin,47\nMax,91"),
        (SCORES, "Samtals,333\nMeðaltal,66.6\nStaðalfrávik,17.8"),
        (DAYS, ",Samtals,660.75"),
        (DAYS, "Per day,,165.19\nBest,,410.25"),
        (DAYS, "\nLast two days,,441.25\nOn last year,,4%"),
        (DAYS, "Total,,660.75\nMedian,,109.75"),
    ],
)
def test_a_summary_is_set_aside(read, table, summary):
    result = read(f"{table}{summary}\n")
    assert (result.values, result.questions) == (read(table).values, [])
    assert read(f"{table}{summary}\n", "totals=keep").table.rows > result.table.rows


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("Deild,Fjöldi\nA,14\nB,22\nC,31\nSamtals,67\n", [3, 4]),
        (f"{DAYS}\nTarget,,700\nLast year,,612\n", [4, 6]),
        (f"{DAYS}Total,,660.75\nTarget,,700\n", [4, 5]),
    ],
)
def test_a_summary_that_nothing_proves_is_asked_about(read, content, rows):
    content = content.replace("Target,,", ",Target,").replace("Last year,,", ",Last year,")
    assert settled_both_ways(read, content) == rows


@pytest.mark.parametrize("last", ["Max,91", "Min,47\nMax,91", "Zoe,62", "Zoe,5", "Zoe,"])
def test_a_record_that_equals_a_statistic_stays(read, last):
    result = read(f"{SCORES}{last}\n")
    assert (result.table.rows, result.questions) == (6 + last.count("\n"), [])


def test_a_fee_between_two_totals_is_a_record(read):
    result = read("Item,Qty,Amount\nRope,2,70\nTarp,4,400\nPeg,9,30\nSubtotal,,500\nVAT,,100\nTotal,,600\n")
    assert (result.values["Amount"], result.questions) == ([70, 400, 30, 100], [])


@pytest.mark.parametrize(
    "content",
    [
        "Svæði,Vara,Magn\nA,x,110\nA,y,240\nA samtals,,350\nB,x,55\nB,y,60\nB samtals,,115\nAlls,,465\n",
        "Svæði,Vara,Magn\nA,x,110\nA,y,240\n,,350\nB,x,55\nB,y,60\n,,115\n,,465\n",
        "Vara,Magn\njan,110\nfeb,240\nQ1,350\napr,55\nmaí,60\nQ2,115\n2025,465\n",
        "Vara,Magn\nx,110\ny,240\nSamtals A,350\nz,55\nw,60\nSamtals B,115\nAlls,465\n",
    ],
)
def test_subtotals_with_any_label(read, content):
    result = read(content)
    assert (result.values["Magn"], result.questions) == ([110, 240, 55, 60], [])


@pytest.mark.parametrize("last", ["", "Grand Total,615\n", "Heild,615\n"])
def test_a_compact_pivot_table(read, last):
    result = read(
        f"Labels,Kilos\nEast,351\nCod,111\nHake,240\nNorth,74\nCod,74\nWest,190\nCod,55\nSole,135\n{last}"
    )
    assert (result.values["Kilos"], result.questions) == ([111, 240, 74, 55, 135], [])
    assert result.values["group"] == ["East", "East", "North", "West", "West"]


@pytest.mark.parametrize("seed", range(6))
def test_subtotals_of_rounded_figures(read, seed):
    chance, lines, whole = random.Random(seed), ["Region,Town,Staff"], []
    for region in "ABCDE":
        figures = [chance.uniform(2, 15) for _ in range(chance.randint(2, 6))]
        lines += [f"{region},t{n},{figure:.{seed % 2}f}" for n, figure in enumerate(figures)]
        lines.append(f"{region} total,,{sum(figures):.{seed % 2}f}")
        whole += figures
    result = read("\n".join([*lines, f"Total,,{sum(whole):.{seed % 2}f}"]))
    assert (result.table.rows, result.questions) == (len(whole), [])


@pytest.mark.parametrize(
    "content",
    [
        "Tag;Text;Betrag\n2025-04-01;Alter Kontostand;100,50\n2025-04-02;Lohn;900,00\n"
        "2025-04-03;Miete;-400,25\n2025-04-30;Neuer Kontostand;600,25\n",
        "Gün,Açıklama,Borç,Alacak\n2025-04-01,Açılış bakiyesi,,100.5\n2025-04-02,Maaş,,900\n"
        "2025-04-03,Kira,400.25,\n2025-04-30,Kapanış bakiyesi,,600.25\n",
        "日付,摘要,金額,残高\n2025-04-01,前月繰越,,100\n2025-04-02,給与,900,1000\n2025-04-03,家賃,-400,600\n",
        "Dagur,Texti,Upphæð,Staða\n2025-04-01,Í upphafi,,100\n2025-04-02,Laun,900,1000\n"
        "2025-04-03,Leiga,-400,600\n2025-04-30,Að lokum,,600\n",
        "Day,Text,Amount\n2025-04-30,Closing balance,600\n2025-04-03,Rent,-400\n2025-04-02,Wages,900\n"
        "2025-04-01,Opening balance,100\n",
        "Day,Text,Amount\n2025-04-01,Opening balance,100\n2025-04-02,Wages,900\n2025-04-03,Rent,-400\n"
        ",Closing balance,600\n",
        "Account,Text,Amount\nA,Opening balance,10\nA,Wages,900\nA,Closing balance,910\n"
        "B,Opening balance,500\nB,Rent,-400\nB,Closing balance,100\n",
    ],
)
def test_balances_are_set_aside(read, content):
    result = read(content)
    assert (result.table.rows, result.questions) == (2, [])
    assert "opening or closing" in result.said


def test_a_balance_that_nothing_bears_out_is_asked_about(read):
    content = "Day,Text,Amount\n2025-04-01,Balance b/f,100\n2025-04-02,Wages,900\n2025-04-03,Rent,-400\n"
    assert settled_both_ways(read, content) == [2, 3]


@pytest.mark.parametrize(
    "content",
    [
        "Country,Sessions\nNorra,40\nHolm,3\n,43,Heildartala\n",
        "Country,Sessions\n,43,Gesamtsumme\nNorra,40\nHolm,3\n",
        "Country,Sessions,\n,43,Grand total\nNorra,40,\nHolm,3,\n",
    ],
)
def test_a_label_past_the_last_column(read, content):
    result = read(content)
    assert (result.values, result.questions) == ({"Country": ["Norra", "Holm"], "Sessions": [40, 3]}, [])
    assert settled_both_ways(read, content.replace("43", "50")) == [2, 3]


def test_random_records_are_never_set_aside(read):
    chance = random.Random(1)
    for _ in range(40):
        top, rows = chance.choice([3, 10, 100, 5000]), chance.randint(4, 25)
        lines = [f"n{chance.random()},{chance.choice('ab')},{chance.randint(0, top)}" for _ in range(rows)]
        assert read("\n".join(["Name,Kind,Count", *lines])).table.rows == rows, lines


def test_a_total_in_a_dated_file_of_several_pieces(read, monkeypatch):
    monkeypatch.setattr("nbagents.sources.files.formats.delimited.PIECE_ROWS", 10)
    monkeypatch.setattr("nbagents.sources.files.size_limits.MAX_ROW_BYTES", 300)
    rows = "".join(f"2025-03-{day:02},Kiel,{day * 7}\n" for day in range(1, 31))
    assert read(f"Day,Shop,Sales\n{rows},Total,3255\n").table.rows == 30


@pytest.mark.parametrize("room", [0, 600])
def test_pieces_that_memory_has_no_room_for_are_read_the_same(read, monkeypatch, room):
    monkeypatch.setattr("nbagents.sources.files.formats.delimited.PIECE_ROWS", 10)
    monkeypatch.setattr("nbagents.sources.files.size_limits.MAX_ROW_BYTES", 300)
    rows = "".join(f"2025-03-{day:02},{'Kiel' * (day % 5 == 1)},{day * 7}\n" for day in range(1, 31))
    held = read(text := f"Day,Shop,Sales\n{rows},Total,3255\n")
    monkeypatch.setattr("nbagents.sources.files.grid._BYTES_IN_MEMORY", room)
    spilt = read(text)
    assert (spilt.values, spilt.table.digest) == (held.values, held.table.digest)
