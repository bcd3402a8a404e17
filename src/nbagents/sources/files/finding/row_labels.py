"""What people call rows that are no records. These only support what the figures show."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nbagents.sources.files.distinct_cells import BoolArray
from nbagents.sources.files.text_sheet import TextSheet

_WORDS = (
    "(?:grand |sub[- ]?|sous-)?total(?:s|e|es|t)?|(?:sub|eind)?totaal|(?:zwischen|gesamt|end)?summe"
    "|(?:ins)?gesamt(?:ergebnis)?|ergebnis|somme|(?:del)?summa|suma|soma|razem|ogółem|i alt|yhteensä"
    "|total (?:général|general|geral)|(?:genel |ara )?toplam|celkem|spolu|(?:mind)?összesen|ukupno|skupaj"
    "|kokku|kopā|iš viso|σύνολο|итого?|всего|разом|усього|всього|общо|jumlah|tổng(?: cộng)?|รวม(?:ทั้งหมด)?"
    '|المجموع|الإجمالي|جمع|סה["״]כ|कुल'
)
_CJK = "합 ?계|소 ?계|총 ?계|총합계?|合 ?計|小 ?計|総 ?計|總計|合 ?计|小 ?计|总 ?计"
MEANS = "average|mean|avg|durchschnitt|mittelwert|moyenne|promedio|gemiddelde|ortalama|среднее|평균|平均"
ONLY_TOTAL = rf"(?i)^[\s*]*(?:{_WORDS}|{_CJK}|{MEANS}|sum|all|overall|ensemble|계|전체|計)[\s*:.]*$"
TOTAL = (
    rf"{ONLY_TOTAL}|^(?:{_WORDS}|sum of)[\s:(].{{0,40}}$|^.{{1,40}}[\s(](?:{_WORDS})[:)]?$"
    rf"|^.{{0,20}}(?:{_CJK})"
)
STATISTIC = (
    r"(?i)^(?:count|number of \w+|anzahl|nombre|minimum|maximum|m[ií]nimo|m[aá]ximo|m[eé]dian[ae]?"
    r"|std\.? ?dev|件数|最[大小][値值]|中央値|中位数|건수|개수|최[대소댓솟]값|중앙값)[\s:.]*$"
)
BALANCE = (
    r"(?i)^[\s*]*(?:(?:opening|closing|beginning|starting|ending|previous|final) balance"
    r"|(?:balance )?(?:brought|carried) (?:forward|down)|balance (?:forward|[bc]/[fd])"
    r"|(?:anfangs|end|schluss|eröffnungs|begin|eind)(?:saldo|bestand)|saldovortrag|übertrag"
    r"|(?:alter|neuer) (?:saldo|kontostand)|(?:ancien|nouveau) solde|report à nouveau"
    r"|(?:solde|saldo) (?:ini[tcz]iale?|finale?|anterior|précédent|początkowe|końcowe)"
    r"|(?:ingående|utgående) (?:saldo|balans)|(?:входящий|исходящий) остаток"
    r"|[前次翌][月期年頁]繰越|期[首末]残高|期[初末][余餘][额額]|[전차][월기] ?이월|기[초말] ?잔액)"
    r"(?:[\s:(*].{0,30})?$"
).replace(" ", "[ \xa0]")


def is_total_label(cell: str) -> bool:
    return bool(re.search(TOTAL, cell))


def group_in_total(cell: str) -> str:
    """Such as "Berlin" in "Berlin Total". A grand total has none."""
    word = rf"(?i)^(?:{_WORDS}|sum of)[\s:(]+(?:for |of )?|[\s(]+(?:{_WORDS})[:)]?$|\s*(?:{_CJK})$"
    return "" if re.match(ONLY_TOTAL, cell) else re.sub(word, "", cell, count=1).strip(" :-–")


def labelled_rows(sheet: TextSheet, keep: BoolArray, column: int, pattern: str) -> dict[int, str]:
    """The kept rows whose cell in this column matches, each with that cell."""
    found: dict[int, str] = {}
    ordinary = pa.array([], pa.string())
    for piece in sheet.pieces:
        cells, span = sheet.distinct(piece, column), sheet.span(piece)
        # The pattern is slow to compile, and most pieces hold only the labels of the one before.
        if not pc.is_in(cells.values, ordinary).false_count:
            continue
        matches = pc.match_substring_regex(cells.values, pattern).fill_null(False)
        if matches.true_count:
            places = np.flatnonzero(np.asarray(cells.spread(matches)) & keep[span])
            labels = map(str, cells.at(places.tolist()))
            found.update(zip((places + span.start).tolist(), labels, strict=True))
        elif cells.places is not None:
            ordinary = cells.values
    return found
