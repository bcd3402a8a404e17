"""What a chart shows, before anything is drawn."""

import subprocess
import sys
from dataclasses import replace

from nbagents.records.charts import ChartRequest
from nbagents.records.results import Chart
from report_samples import composed, shop, table


def picture_of(calculation, request):
    ledger = shop(calculation)
    ledger.charts["drawn"] = Chart(
        name="drawn", path="", title="A chart", description="", shows=["drawn"], request=request
    )
    return composed("{{chart(drawn)}}", ledger).blocks[-1]


def test_a_picture_is_described_from_the_ledger_and_only_when_asked():
    totals = table("drawn", "region", {"amount": "EUR"}, [["North", 5], ["South", None], ["West", -2]])
    picture = picture_of(totals, ChartRequest())
    assert "chart" not in vars(picture)
    assert picture.chart.categories == ["North", "South", "West"]
    assert picture.chart.panels[0].series[0].values == [5, None, -2]
    assert replace(picture, description="Other words").chart == picture.chart
    assert picture_of(totals, None).chart is None


def test_describing_needs_neither_matplotlib_nor_pandas():
    code = "import sys, nbagents.charting.chart_description; print({'matplotlib', 'pandas'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
