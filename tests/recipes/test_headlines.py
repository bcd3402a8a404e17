"""What the standard analysis opens with, and what its charts point at."""

import numpy as np
import pandas as pd
import pytest

from nbagents.records.tables import Column, Table
from nbagents.report.document import Picture, PrintedTable, text_of
from nbagents.semantics.column_roles import measures


@pytest.mark.parametrize(
    "names",
    [
        ("freight", "amount"),
        ("shipping_cost", "total"),
        ("tax_amount", "amount_incl_tax"),
        ("total_fees", "sales"),
        ("Versandkosten", "Betrag"),
        ("montant_tva", "montant"),
        ("costo_envio", "importe"),
        ("valor_frete_total", "receita"),
        ("배송비용", "매출"),
        ("運賃金額", "税込金額"),
        ("运费金额", "销售额"),
        ("rating", "fee"),
    ],
)
def test_a_side_charge_leads_only_where_there_is_no_other_amount(names):
    columns = [Column(name=name, type="number", minimum=1.5, maximum=90.5, distinct=50) for name in names]
    assert measures(Table.model_construct(name="t", rows=99, columns=columns))[0].name == names[1]


def test_a_period_opens_with_tiles_and_its_change_is_a_waterfall(analyse):
    days = pd.date_range("2025-01-01", "2025-04-30").repeat(3)
    sales = pd.DataFrame({"day": days, "region": ["North", "South", "West"] * 120, "freight": 2.5})
    sales["amount"] = np.where((days.month == 4) & (sales["region"] == "South"), 40.0, 100.0)
    blocks = analyse({"t": sales}, period="2025-04").document.blocks

    tiles = next(block for block in blocks if isinstance(block, PrintedTable))
    assert tiles.is_tiles
    assert [text_of(cell) for cell in tiles.rows[1]] == ["7,200", "9,300"]
    assert "22.6%" in text_of(tiles.rows[2][0])

    charts = [block.chart for block in blocks if isinstance(block, Picture)]
    waterfall = next(chart for chart in charts if chart.kind == "waterfall")
    steps = dict(zip(waterfall.categories, waterfall.panels[0].series[0].values, strict=True))
    assert steps == pytest.approx(
        {"Earlier": 9300, "North": -100, "West": -100, "South": -1900, "Recent": 7200}
    )
    assert [waterfall.categories[place] for place in waterfall.highlighted] == ["South"]
