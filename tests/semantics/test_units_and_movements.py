"""Units of measure, stock movements and cents, with their innocent relatives. All are model-written."""

import numpy as np
import pandas as pd
import pytest


def table(by, sizes, *measures, **others):
    """Each label's rows have figures of about its size."""
    rng, labels = np.random.default_rng(0), list(sizes) * 20
    figures = {name: [round(sizes[each] * rng.uniform(0.8, 1.2), 2) for each in labels] for name in measures}
    more = {name: cells * (len(labels) // len(cells)) for name, cells in others.items()}
    return {"t": pd.DataFrame({by: labels, **figures, **more})}


@pytest.mark.parametrize(
    ("by", "sizes", "measures", "is_unit"),
    [
        ("Unit", {"pH": 7, "cP": 1200, "%": 4}, ["Result", "LSL", "USL"], True),
        ("Einheit", {"Brix": 12, "Gardner": 300}, ["Messwert"], True),
        ("Units", {"mg/dL": 90, "U/L": 80}, ["Concentration"], True),
        ("UoM", {"SACK": 10, "TUB": 10}, ["Quantity"], True),
        ("Business Unit", {"Alpha": 900, "Beta": 10}, ["Result"], False),
        ("Unit", {"Retail": 900, "Wholesale": 10}, ["Value"], False),
        ("Unit", {"Alpha": 900, "Beta": 10}, ["Revenue", "Quantity"], False),
        ("Unit", {"Maple": 5, "Oak": 6}, ["Result"], False),
        ("Unit", {"ICU": 12, "Med/Surg": 3, "L&D": 1}, ["LOS"], False),
        ("Unit", {"1A": 900, "2B": 10, "3A": 40}, ["Reading"], False),
        ("Unit", dict(zip("ABCDEFG", range(10, 700, 100), strict=True)), ["Reading"], False),
    ],
)
def test_only_a_unit_of_measure_keeps_figures_apart(examine, by, sizes, measures, is_unit):
    found = examine(table(by, sizes, *measures))[1].semantics.of("t").measures
    assert [found[name].per for name in measures] == [by if is_unit else None] * len(measures)


def test_two_tests_in_one_unit_are_kept_apart(examine):
    data = table("Test", {"Water": 4, "Assay": 99, "Flow": 1200}, "Result", Unit=["%", "%", "cP"])
    assert examine(data)[1].semantics.of("t").measures["Result"].kept_apart_by == ["Test"]


@pytest.mark.parametrize(
    ("by", "labels", "reading"),
    [
        ("Movement Type", "Receipt,Issue,Scrap", ["Issue", "Scrap"]),
        ("Type", "Goods receipt,Transfer In,Transfer-Out,Customer return", ["Transfer-Out"]),
        ("Art", "Wareneingang,Entnahme", ["Entnahme"]),
        ("Tipo", "Entrada,Salida,Venta", ["Salida", "Venta"]),
        ("구분", "구매입고,생산출고,폐기", ["생산출고", "폐기"]),
        ("Type", "In,Out,Transfer", "apart"),
        ("Type", "Réception,Sortie,Ajustement", "apart"),
        ("Type", "Receipt,Issue,Receipt reversal", "apart"),
        ("类型", "入库,出库,调拨", "apart"),
        ("Movement Type", "101,261,551", "apart"),
        ("Transaction", "Sale,Return", ["Return"]),
        ("Status", "Received,Shipped,Open", []),
        ("Department", "Receiving,Sales,Finance,Legal,Design", []),
        ("Reason", "Damage,Expired,Waste", []),
    ],
)
def test_movements_are_netted_or_kept_apart(examine, by, labels, reading):
    labels = [int(label) if label.isdigit() else label for label in labels.split(",")]
    found = examine(table(by, dict.fromkeys(labels, 50), "Quantity"))[1].semantics.of("t").measures
    assert ("apart" if found["Quantity"].per == by else found["Quantity"].negative) == reading


def test_only_issues_that_are_negative_already_are_added_up(examine):
    for issue, per in ((-30, None), (30, "Type")):
        data = table("Type", {"Receipt": 50, "Issue": issue, "Adjustment": -3}, "Quantity")
        found = examine(data)[1].semantics.of("t").measures["Quantity"]
        assert (found.per, found.sign) == (per, None)


@pytest.mark.parametrize(
    ("codes", "fraction", "unit"),
    [
        ("usd", 0, "USD cents"),
        ("usd eur", 0, "minor units"),
        ("jpy", 0, None),
        ("usd", 0.5, None),
        ("USD", 0, None),
    ],
)
def test_a_payment_processors_amounts_are_asked_about(examine, codes, fraction, unit):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"created": 1_767_262_819 + rng.integers(0, 10**7, 60)})
    rows = rows.assign(amount=rng.integers(100, 9999, 60) + fraction, fee=rng.integers(30, 300, 60))
    data = {"t": rows.assign(currency=rng.choice(codes.split(), 60))}
    found = examine(data)[1]
    assert {measure.unit for measure in found.semantics.of("t").measures.values()} == {unit}
    assert [trap.key for trap in found.traps if trap.choices] == ["unit"] * bool(unit)
    if unit:
        found = examine(data, {"tables": {"t": {"measures": {"amount": {"unit": "EUR"}}}}})[1]
        assert found.semantics.of("t").measures["fee"].unit == "EUR"
        assert not any(trap.choices for trap in found.traps)
