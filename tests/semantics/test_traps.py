import numpy as np
import pandas as pd
import pytest

import trap_tables
from nbagents.semantics.cleaning import Cleaning
from nbagents.semantics.descriptions import describe
from nbagents.semantics.querying import CountedTables
from nbagents.semantics.readings import trap_in_words
from nbagents.semantics.statements import leaves, place_of
from trap_tables import DIALECTS, ENGLISH, TRAPS, orders, panel, plain


def in_force(backend, understanding, column, key):
    return dict(leaves(understanding.semantics.model_dump())).get(place_of(backend.tables["t"], column, key))


@pytest.mark.parametrize("trap", TRAPS)
def test_a_trap_is_found_under_any_names_order_and_language(examine, trap):
    for seed, words in enumerate(DIALECTS):
        rng = np.random.default_rng(seed)
        case = trap(words, rng)
        frame = case.frame.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
        backend, found = examine({"t": frame.reset_index(drop=True)})
        assert in_force(backend, found, case.column, case.key) == case.value, words
        [only] = found.traps
        assert only.basis in ("proven", "usual"), words
        assert len({trap_in_words(only, language) for language in ("en", "de", "ko")}) == 3


@pytest.mark.parametrize(
    "trap", ["sentinel", "repeated_total", "aggregate_rows", "running_total", "repeated_page"]
)
def test_what_the_values_prove_needs_no_telling_name(examine, trap):
    words = {
        key: f"field {letter}" for key, letter in zip(ENGLISH, "abcdefghijklmnopqrstuvwxyz", strict=False)
    }
    case = getattr(trap_tables, trap)(words, np.random.default_rng(0))
    backend, found = examine({"t": case.frame.reset_index(drop=True)})
    assert in_force(backend, found, case.column, case.key) == case.value


@pytest.mark.parametrize("trap", ["repeated_page", "reversal"])
def test_the_shortcuts_for_a_big_table_find_the_same(examine, trap):
    case = getattr(trap_tables, trap)(ENGLISH, rng := np.random.default_rng(0))
    if trap == "reversal":
        frame = pd.concat([case.frame] * 150).sort_values("job")
    else:
        lines = pd.concat([orders(ENGLISH, rng, 50_000)] * 3).assign(amount=rng.integers(1, 9999, 150_000))
        frame = pd.concat([lines, lines[:5000]])
    [found] = examine({"t": frame.reset_index(drop=True)})[1].traps
    assert found.key == case.key


def _innocents():
    rng = np.random.default_rng(5)
    sales, months = orders(ENGLISH, rng), panel(ENGLISH, rng, "amount")
    products = rng.integers(0, 25, len(sales))
    return {
        "plain orders": sales,
        "monthly sales": months,
        "a fixed price for each product": sales.assign(product_id=products, amount=products * 3 + 10),
        "tills with few products": sales.drop(columns=["order_id", "region"]).assign(amount=products % 3 + 5),
        "things that are sold": sales.assign(
            region=rng.choice(["Cancellation fee", "Noise cancelling", "Room"], 200)
        ),
        "a cheap brand": sales.assign(region=rng.choice(["Budget", "Standard", "Premium"], 200)),
        "one big order": sales.assign(quantity=np.where(sales.index, products % 5 + 1, 99)),
        "cards": sales.assign(payment_method=rng.choice(["Debit", "Credit"], len(sales))),
        "sizes": sales.assign(size=rng.choice(["S", "M", "L"], len(sales)), quantity=products),
        "price classes": sales.assign(tier=rng.choice(["$", "$$", "$$$"], len(sales))),
        "an experiment": sales.assign(arm=rng.choice(["test", "control"], len(sales))),
        "members who left": sales.assign(status=rng.choice(["active", "cancelled"], len(sales))),
        "a price of 199": sales.assign(amount=sales["amount"].clip(upper=199)),
        "refunds": sales.assign(amount=rng.integers(-120, 200, len(sales))),
        "a brand": sales.assign(region=rng.choice(["All Saints", "Gap", "Zara"], len(sales))),
        "accounts with a balance": sales.rename(columns={"amount": "balance", "order_id": "account_id"}),
        "a budget that creeps up": months.drop(columns="amount").assign(
            **{"Budget (EUR)": 50_000 + 100 * months.groupby("region").cumcount() + rng.integers(0, 50, 36)}
        ),
        "one currency": sales.assign(currency="EUR"),
        "cancellations that undo a sale": sales.assign(
            status=np.where(sales.index % 9, "paid", "cancelled"),
            amount=np.where(sales.index % 9, 1, -1) * sales["amount"],
        ),
    }


@pytest.mark.parametrize("name", _innocents())
def test_an_innocent_table_raises_nothing(examine, name):
    traps = examine({"t": _innocents()[name]})[1].traps
    # The big order is pointed out, and nothing is done to it.
    assert [trap.kind for trap in traps] == (["extreme_rows"] if name == "one big order" else [])


def _relatives():
    totals, void, rates = (
        plain(t) for t in (trap_tables.aggregate_rows, trap_tables.void_rows, trap_tables.reversal)
    )
    codes = {"All_regions": 0, "Alder": 1, "Birch": 2, "Cedar": 3}
    money, stock = plain(trap_tables.currencies), plain(trap_tables.stock_level)
    late = plain(trap_tables.placeholder_dates)
    late.loc[[3, 70], "order_date"] = pd.Timestamp("2205-03-04")
    steady = np.resize([1000, 2000, 3000], len(stock)) + stock["quantity_on_hand"] % 30
    sums = totals.pivot(index="order_date", columns="region", values="amount").drop(columns="All_regions")
    lines = sums.assign(Both=sums["Alder"] + sums["Birch"]).stack().rename("amount").reset_index()
    return [
        (stock.assign(id=stock.index + 1), "quantity_on_hand", "add", "last"),
        (stock.assign(id=stock.index + 1), "", "one_row_is", ["order_date", "region"]),
        (
            void.drop(columns="status").assign(is_cancelled=np.where(void.index % 9, None, "Yes")),
            "is_cancelled",
            "leave_out",
            ["Yes"],
        ),
        (lines, "amount", "per", "region"),
        (void.replace({"paid": "Actual", "cancelled": "Budget"}), "amount", "per", "status"),
        (void.replace({"paid": "Revenue", "cancelled": "Gross profit"}), "amount", "per", "status"),
        (void.rename(columns={"amount": "Nettobetrag"}), "Nettobetrag", "add", "sum"),
        (void.rename(columns={"amount": "balance_due"}), "balance_due", "add", "sum"),
        (stock.astype({"order_date": str}), "", "time", "order_date"),
        (totals.replace({"All_regions": None}), "region", "leave_out", ["(blank)"]),
        (totals.assign(region=totals["region"].map(codes)), "region", "leave_out", [0]),
        (
            void.replace({"cancelled": "Cancelled by customer"}),
            "status",
            "leave_out",
            ["Cancelled by customer"],
        ),
        (
            void.replace({"cancelled": "Canceled", "paid": "Not_Canceled"}),
            "status",
            "leave_out",
            ["Canceled"],
        ),
        (
            money.rename(columns={"currency": "k"}).replace(
                {"EUR": "Euro", "JPY": "Yen", "USD": "US Dollar"}
            ),
            "amount",
            "per",
            "k",
        ),
        (late, "order_date", "missing", ["2205-03-04"]),
        (
            stock.assign(order_date=stock.index // 3).rename(columns={"order_date": "week"}),
            "quantity_on_hand",
            "add",
            "mean",
        ),
        (stock.drop(columns="quantity_on_hand").assign(x3=steady), "x3", "add", "last"),
        (rates.replace({"on_time": {1: "Yes", 0: "No"}}), "on_time", "compare_within", {"region": "job"}),
    ]


@pytest.mark.parametrize(("frame", "column", "key", "value"), _relatives())
def test_a_trap_s_relatives(examine, frame, column, key, value):
    assert in_force(*examine({"t": frame}), column, key) == value


def test_a_series_that_stops_early_is_named(examine):
    stock = plain(trap_tables.stock_level)
    short = stock[(stock["region"] != "Birch") | (stock["order_date"] < "2025-10-01")]
    plans = short.rename(columns={"quantity_on_hand": "spend"}).replace(
        {"Alder": "Budget", "Birch": "Actual", "Cedar": "Forecast"}
    )
    for frame, label in ((short, "Birch"), (plans, "Actual")):
        [trap] = examine({"t": frame})[1].traps
        assert f"No rows for “{label}” come after 2025-09-01" in trap_in_words(trap)
    assert "No rows" not in trap_in_words(examine({"t": stock})[1].traps[0])


def test_a_world_row_goes_with_its_continents(examine):
    countries = {"France": 31, "Spain": 17, "Japan": 44, "India": 58}
    rows = {"World": 150, "Europe": 48, "Asia": 102, **countries}
    frame = pd.DataFrame(
        [(y, k, v * y) for y in (2020, 2021) for k, v in rows.items()], columns=["year", "entity", "cases"]
    )
    [trap] = (found := examine({"t": frame})[1]).traps
    assert (trap.basis, found.semantics.of("t").leave_out) == (
        "proven",
        {"entity": ["Asia", "Europe", "World"]},
    )


@pytest.mark.parametrize("newest_first", [False, True])
def test_a_statement_s_balance_is_never_summed(examine, newest_first):
    frame = plain(trap_tables.debits).drop(columns=["order_id", "region"])
    frame["left"] = 5000 + frame["amount"].where(frame["debit_credit"] == "Credit", -frame["amount"]).cumsum()
    measures = examine({"t": frame[::-1] if newest_first else frame})[1].semantics.of("t").measures
    assert [(name, m.add, m.negative) for name, m in measures.items()] == [
        ("amount", "sum", ["Debit"]),
        ("left", "mean", []),
    ]


@pytest.mark.parametrize(
    "periods",
    [
        ["2021", "2022"],
        ["Jan", "Feb", "Mar"],
        ["2024-01", "2024-02"],
        ["Q1 24", "Q2 24", "Q3 24"],
        ["1月", "2月", "3月"],
    ],
)
def test_periods_across_columns(examine, periods):
    frame = pd.DataFrame(
        {"area": ["a", "b", "c"], **{p: [5 + n, 9, 3] for n, p in enumerate(periods)}, "margin": 0.5}
    )
    meaning = examine({"t": frame})[1].semantics.of("t")
    assert (meaning.periods, next(iter(meaning.measures))) == (periods, periods[-1])


def test_currencies_written_in_the_cells_are_totalled_apart(examine, tmp_path):
    (tmp_path / "t.csv").write_text("Item,Bid,Qty\na,€12,1\nb,$15,4\nc,€7,2\nd,£3,7\n", encoding="utf-8")
    measures = examine(tmp_path / "t.csv")[1].semantics.of("t").measures
    assert {name: measure.per for name, measure in measures.items()} == {"Qty": None, "Bid": "Bid currency"}


def test_a_footnote_reaches_the_model(examine, tmp_path):
    (tmp_path / "t.csv").write_text("Region,Budget\nNorth,10\nSouth,20\nWest,35\n\nNote: excludes freight\n")
    assert "excludes freight" in describe(list(examine(tmp_path / "t.csv")[0].tables.values()))


def test_a_column_of_zeros_is_no_measure(examine):
    found = examine({"t": orders(ENGLISH, np.random.default_rng(0)).assign(revenue=0)})[1]
    assert (list(found.semantics.of("t").measures), found.traps[0].column) == (["amount"], "revenue")


def test_a_lookup_table_that_was_exported_twice_is_still_joined(examine):
    sales = orders(ENGLISH, np.random.default_rng(0)).assign(customer_id=lambda t: t.index % 40 + 100)
    customers = pd.DataFrame({"customer_id": range(100, 140), "segment": ["x", "y"] * 20})
    twice = examine({"sales": sales, "customers": pd.concat([customers, customers[:9]], ignore_index=True)})[
        1
    ]
    assert [link.to for link in twice.semantics.joins] == ["customers.customer_id"]
    moved = pd.concat([customers, customers[:9].assign(segment="z")], ignore_index=True)
    conflicting = examine({"sales": sales, "customers": moved})[1]
    assert conflicting.semantics.joins == []
    assert "would multiply rows" in trap_in_words(conflicting.traps[0])


@pytest.mark.parametrize("seed", range(4))
def test_pandas_and_sql_count_the_same_rows(examine, seed):
    rng = np.random.default_rng(seed)
    frame = plain(trap_tables.early_ends).assign(
        status=rng.choice(["ok", " Void", "VOID", "it's", None], 200), flag=rng.choice([True, False], 200)
    )
    frame.loc[rng.integers(0, 200, 9), "opened"] = pd.Timestamp("2099-12-31")
    frame = pd.concat([frame, frame.sample(30, random_state=seed)], ignore_index=True)
    rules = {
        "leave_out": {"status": ["void", "it's", "(blank)"][: 2 + seed % 2], "flag": [True] * (seed % 2)},
        "measures": {"amount": {"missing": [11, 12, 50]}},
        "dates": {"opened": {"missing": ["2099-12-31"]}, "closed": {"not_before": "opened"}},
    }
    backend, found = examine(
        {"t": frame.set_index("order_id") if seed > 1 else frame}, {"tables": {"t": rules}}
    )
    cleaning = Cleaning.of(backend.tables["t"], backend.tables, found.semantics)
    assert cleaning.drops_duplicates and cleaning.not_before and len(cleaning.missing) == 2
    ours = cleaning.frame(backend.loader(), None, backend.dialect).reset_index()
    theirs = (
        CountedTables(backend, found.semantics).aggregate("SELECT * FROM t ORDER BY order_id").to_pandas()
    )
    assert list(ours["order_id"]) == list(theirs["order_id"])
    assert ours[theirs.columns].isna().equals(theirs.isna())
    assert 0 < len(ours) < 120
