"""Made-up tables that mislead, under any of several sets of names, and the reading that each calls for."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

_WORDS = """
id  order_id  InvoiceNo  Bestellnummer  numéro_commande  id_pedido  주문번호  注文番号
date  order_date  BookedOn  Datum  jour  fecha  날짜  日付
group  region  Branch  Gebiet  zone  zona  지역  地域
amount  amount  NetSales  Betrag  montant  importe  금액  金額
total  order_total  InvoiceValueSum Gesamtbetrag  total_commande  total_pedido  주문합계  注文合計
line  line_no  Pos  Zeile  ligne  línea  행  行
currency  currency  Ccy  Währung  devise  moneda  통화  通貨
status  status  State  Zustand  statut  estado  상태  状態
paid  paid  Completed  bezahlt  payé  pagado  결제완료  支払済み
void  cancelled  VOID  storniert  annulée  anulado  취소  キャンセル
all  All_regions  Company  Gesamt  Ensemble  Todas  전체  全国
flow  new_signups  Joined  Zugang  nouveaux  nuevos  신규  新規
running  total_signups  SoFar  Stand  cumul  acumulado  누적  累計
stock  quantity_on_hand  Inventory  Lagerbestand  stock  existencias  재고  在庫
base  visits  Sent  Besuche  visites  visitas  방문  訪問
rate  conversion_rate  OpenPct  Quote  taux  tasa  전환율  転換率
side  debit_credit  DrCr  Soll_Haben  sens  sentido  입출금  入出金
out  Debit  DR  Soll  Débit  Egreso  출금  出金
in  Credit  CR  Haben  Crédit  Ingreso  입금  入金
unit  unit  UOM  Einheit  unité  unidad  단위  単位
quantity  quantity  Qty  Menge  quantité  cantidad  수량  数量
start  opened  StartedAt  Beginn  début  inicio  시작  開始
end  closed  FinishedAt  Ende  fin  cierre  종료  終了
flag  on_time  Punctual  pünktlich  ponctuel  puntual  정시  定時
kind  job  WorkType  Art  genre  tipo  종류  種類
"""
_ROWS = [line.split() for line in _WORDS.strip().splitlines()]
DIALECTS = [{row[0]: row[place] for row in _ROWS} for place in range(1, len(_ROWS[0]))]
ENGLISH = DIALECTS[0]
PLACES = ["Alder", "Birch", "Cedar"]


@dataclass
class Trapped:
    frame: pd.DataFrame
    column: str
    key: str
    value: object


def orders(w, rng, rows=200):
    return pd.DataFrame(
        {
            w["id"]: [f"K{number:05}" for number in range(rows)],
            w["date"]: pd.Timestamp("2025-01-01") + pd.to_timedelta(np.sort(rng.integers(0, 360, rows)), "D"),
            w["group"]: rng.choice(PLACES, rows),
            w["amount"]: rng.integers(10, 200, rows),
        }
    )


def panel(w, rng, column):
    index = pd.MultiIndex.from_product([pd.date_range("2025-01-01", periods=12, freq="MS"), PLACES])
    frame = index.to_frame(index=False, name=[w["date"], w["group"]])
    return frame.assign(**{column: rng.integers(300, 900, len(frame))})


def currencies(w, rng):
    frame = orders(w, rng)
    frame[w["currency"]] = rng.choice(["EUR", "JPY", "USD"], len(frame))
    return Trapped(frame, w["amount"], "per", w["currency"])


def units(w, rng):
    frame = orders(w, rng).rename(columns={w["amount"]: w["quantity"]})
    frame[w["unit"]] = rng.choice(["kg", "g", "pcs"], len(frame))
    return Trapped(frame, w["quantity"], "per", w["unit"])


def debits(w, rng):
    frame = orders(w, rng)
    frame[w["side"]] = rng.choice([w["out"], w["in"]], len(frame))
    return Trapped(frame, w["amount"], "negative", [w["out"]])


def sentinel(w, rng):
    frame, mark = orders(w, rng), int(rng.choice([-999, -9999, -99, 99999]))
    frame.loc[::17, w["amount"]] = mark
    return Trapped(frame, w["amount"], "missing", [mark])


def repeated_total(w, rng):
    frame = orders(w, rng, 80).rename(columns={w["amount"]: w["total"]})
    frame = frame.loc[frame.index.repeat(rng.integers(1, 5, len(frame)))]
    frame[w["line"]] = frame.groupby(level=0).cumcount() + 1
    return Trapped(frame, w["total"], "key", w["id"])


def aggregate_rows(w, rng):
    frame = panel(w, rng, w["amount"])
    totals = frame.groupby(w["date"], as_index=False)[w["amount"]].sum().assign(**{w["group"]: w["all"]})
    return Trapped(pd.concat([frame, totals]), w["group"], "leave_out", [w["all"]])


def running_total(w, rng):
    frame = panel(w, rng, w["flow"])
    frame[w["running"]] = frame.groupby(w["group"])[w["flow"]].cumsum()
    return Trapped(frame, w["running"], "add", "last")


def stock_level(w, rng):
    return Trapped(panel(w, rng, w["stock"]), w["stock"], "add", "last")


def repeated_page(w, rng):
    frame = orders(w, rng)
    return Trapped(pd.concat([frame, frame[50:90]]), "", "duplicates", "drop")


def void_rows(w, rng):
    frame = orders(w, rng)
    frame[w["status"]] = rng.choice([w["paid"], w["void"]], len(frame), p=[0.75, 0.25])
    return Trapped(frame, w["status"], "leave_out", [w["void"]])


def mean_of_rates(w, rng):
    frame = panel(w, rng, w["base"])
    frame[w["base"]] *= np.resize([1, 30], len(frame))
    frame[w["rate"]] = np.where(frame[w["base"]] > 1000, 1.5, 40) + rng.random(len(frame)).round(1)
    return Trapped(frame, w["rate"], "weight", w["base"])


def reversal(w, rng):
    cells = [
        ("A", "hard", 300, 0.7),
        ("A", "easy", 60, 0.97),
        ("B", "hard", 60, 0.55),
        ("B", "easy", 300, 0.9),
    ]
    rows = [(crew, job, int(n < share * size)) for crew, job, size, share in cells for n in range(size)]
    frame = pd.DataFrame(rows, columns=[w["group"], w["kind"], w["flag"]])
    return Trapped(frame, w["flag"], "compare_within", {w["group"]: w["kind"]})


def placeholder_dates(w, rng):
    frame, day = orders(w, rng), str(rng.choice(["1900-01-01", "1970-01-01", "2099-12-31"]))
    frame.loc[[3, 70], w["date"]] = pd.Timestamp(day)
    return Trapped(frame, w["date"], "missing", [day])


def early_ends(w, rng):
    frame = orders(w, rng).rename(columns={w["date"]: w["start"]})
    frame[w["end"]] = frame[w["start"]] + pd.to_timedelta(np.where(frame.index % 20, 4, -30), "D")
    return Trapped(frame, w["end"], "not_before", w["start"])


TRAPS = [
    *(currencies, units, debits, sentinel, repeated_total, aggregate_rows, running_total, stock_level),
    *(repeated_page, void_rows, mean_of_rates, reversal, placeholder_dates, early_ends),
]


def plain(trap):
    """One trap's table, in English and always the same."""
    return trap(ENGLISH, np.random.default_rng(1)).frame.reset_index(drop=True)
