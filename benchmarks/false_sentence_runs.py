"""The four runs that false_sentences.py plants its sentences in: real pipeline, scripted team."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

import nbagents
from replay_team import REQUEST, ReplayTeam
from replayed_report import RevisesOnce
from scripted_server import ScriptedServer, call
from scripted_team import ScriptedTeam

EXAMPLE_DATA = Path(__file__).resolve().parents[1] / "example_notebooks" / "data"


@dataclass(frozen=True)
class Study:
    """A request, its table, and what the Coder and the Validator write for it."""

    request: str
    table: str
    frame: Callable[[], pd.DataFrame]
    title: str
    script: str
    checks: dict[str, str]


def _days(random: np.random.Generator, first_month: str, rows_by_month: list[int]) -> pd.DatetimeIndex:
    """So many days of each month in turn, with every day among them."""
    months = pd.period_range(first_month, periods=len(rows_by_month), freq="M")
    days = [
        random.permutation(np.resize(pd.date_range(month.start_time, month.end_time), rows))
        for month, rows in zip(months, rows_by_month, strict=True)
    ]
    return pd.DatetimeIndex(np.concatenate(days))


def _draw(random: np.random.Generator, rows: int, **shares: float) -> pd.Series:
    return pd.Series(random.choice(list(shares), rows, p=list(shares.values())))


def appointments() -> pd.DataFrame:
    random = np.random.default_rng(1)
    days = _days(random, "2025-01", [1510, 1420, 1730, 1640, 1560, 1690, 1240, 860, 1810])
    rows = len(days)
    centre = _draw(random, rows, Lille=0.41, Nantes=0.27, Dijon=0.2, Brest=0.12)
    field = _draw(random, rows, Cardiologie=0.2, Dermatologie=0.33, Pédiatrie=0.47)
    channel = pd.Series(np.where(random.random(rows) < 0.24 + 0.035 * days.month, "Internet", "Téléphone"))
    channel[random.random(rows) < 0.1] = "Guichet"
    wait = field.map({"Cardiologie": 31, "Dermatologie": 44, "Pédiatrie": 11}) * centre.map(
        {"Lille": 1.0, "Nantes": 0.8, "Dijon": 1.1, "Brest": 1.4}
    )
    wait[(centre == "Dijon") & (field == "Dermatologie")] = 26
    risk = centre.map({"Lille": 0.09, "Nantes": 0.06, "Dijon": 0.14, "Brest": 0.11})
    risk *= channel.map({"Internet": 0.65, "Téléphone": 1.35, "Guichet": 0.95})
    is_missed = random.random(rows) < risk
    fee = field.map({"Cardiologie": 78, "Dermatologie": 52, "Pédiatrie": 33}) + random.integers(0, 9, rows)
    columns = {"date": days, "centre": centre, "specialite": field, "canal": channel, "absent": is_missed}
    return pd.DataFrame(columns | {"delai": random.poisson(wait), "honoraires": fee * ~is_missed})


CLINICS = Study(
    "Où perdons-nous des rendez-vous, et où les patients attendent-ils trop ?",
    "rdv",
    appointments,
    "Absences et délais",
    """
rdv = kit.load("rdv")
rdv["mois"] = rdv["date"].dt.to_period("M")
rdv["manque"] = 100 * rdv["absent"].astype(int)

def bilan(cles):
    return rdv.groupby(cles, observed=True).agg(
        rendez_vous=("absent", "size"), absences=("absent", "sum"), taux_absence=("manque", "mean"),
        delai_moyen=("delai", "mean"), honoraires=("honoraires", "sum"))

UNITES = {"taux_absence": "%", "delai_moyen": "jours", "honoraires": "EUR"}
COLONNES = (" Table rdv, toutes les lignes. rendez_vous : nombre de lignes ; absences : lignes où absent est "
    "vrai ; taux_absence : 100 × absences / rendez_vous ; delai_moyen : moyenne de delai, les jours entre "
    "la réservation et le rendez-vous ; honoraires : somme de honoraires.")
kit.record("total_rdv", len(rdv), "Nombre de rendez-vous pris, honorés ou non. Toutes les lignes de rdv.")
kit.record("total_absences", rdv["absent"].sum(), "Nombre de rendez-vous manqués. Lignes où absent est vrai.")
kit.record("taux_global", rdv["manque"].mean(),
    "Part des rendez-vous manqués dans le réseau. 100 × lignes où absent est vrai / toutes les lignes.", "%")
kit.record("delai_median", rdv["delai"].median(),
    "Délai médian entre la réservation et le rendez-vous. Médiane de delai, toutes les lignes.", "jours")
kit.record("total_honoraires", rdv["honoraires"].sum(), "Honoraires encaissés. Somme de honoraires.", "EUR")
kit.record("par_centre", bilan("centre"), "Activité, absences et délais par centre." + COLONNES, UNITES)
kit.record("par_specialite", bilan("specialite"),
    "Activité, absences et délais par spécialité." + COLONNES, UNITES)
kit.record("par_canal", bilan("canal"),
    "Activité, absences et délais par canal de réservation." + COLONNES, UNITES)
kit.record("par_mois", bilan("mois"), "Activité, absences et délais par mois de date." + COLONNES, UNITES)
kit.record("delais", bilan(["centre", "specialite"])[["rendez_vous", "delai_moyen"]],
    "Délai moyen par centre et par spécialité. Table rdv, toutes les lignes. rendez_vous : nombre de "
    "lignes ; delai_moyen : moyenne de delai.", {"delai_moyen": "jours"})
kit.record("en_ligne", (100 * (rdv["canal"] == "Internet")).groupby(rdv["mois"]).mean().rename("part"),
    'Part des rendez-vous de chaque mois réservés en ligne. 100 × lignes où canal vaut "Internet" / lignes '
    "du mois de date.", "%")
kit.chart("absences_centres", "par_centre", "Taux d'absence par centre", y="taux_absence")
kit.chart("activite", "par_mois", "Rendez-vous par mois", kind="line", y="rendez_vous")
""",
    {
        "total_rdv": "SELECT count(*) FROM rdv",
        "total_absences": "SELECT count_if(absent) FROM rdv",
        "taux_global": "SELECT 100 * avg(absent::INT) FROM rdv",
        "delai_median": "SELECT median(delai) FROM rdv",
        "total_honoraires": "SELECT sum(honoraires) FROM rdv",
        **{
            f"par_{name}": f"SELECT {key}, count(*), count_if(absent), 100 * avg(absent::INT), avg(delai), "
            "sum(honoraires) FROM rdv GROUP BY 1"
            for name, key in [
                *((name, name) for name in ("centre", "specialite", "canal")),
                ("mois", "strftime(date, '%Y-%m')"),
            ]
        },
        "delais": "SELECT centre, specialite, count(*), avg(delai) FROM rdv GROUP BY 1, 2",
        "en_ligne": "SELECT strftime(date, '%Y-%m'), 100 * avg((canal = 'Internet')::INT) FROM rdv "
        "GROUP BY 1",
    },
)


def lots() -> pd.DataFrame:
    random = np.random.default_rng(2)
    days = _days(random, "2025-01", [410, 370, 450, 490, 540, 470, 580, 510])
    rows = len(days)
    plant = _draw(random, rows, 울산=0.44, 창원=0.28, 구미=0.18, 평택=0.1)
    shift = _draw(random, rows, 주간=0.64, 야간=0.36)
    product = _draw(random, rows, 모터=0.3, 센서=0.55, 밸브=0.15)
    made = random.poisson(product.map({"모터": 400, "센서": 620, "밸브": 900}))
    risk = plant.map({"울산": 0.012, "창원": 0.008, "구미": 0.024, "평택": 0.016})
    risk *= np.where(shift == "야간", np.where(plant == "평택", 0.75, 1.6), 1)
    risk *= product.map({"모터": 1.5, "센서": 0.7, "밸브": 1.1})
    risk *= np.array([0.8, 0.95, 0.85, 1.1, 1.45, 1.3, 1.15, 1.0])[days.month - 1]
    stopped = random.poisson(plant.map({"울산": 11, "창원": 21, "구미": 14, "평택": 27}))
    defects = random.binomial(made, risk)
    cost = defects * product.map({"모터": 9000, "센서": 2500, "밸브": 4000})
    columns = {"생산일": days, "공장": plant, "근무조": shift, "제품": product, "생산량": made}
    return pd.DataFrame(columns | {"불량수": defects, "정지시간": stopped, "폐기비용": cost})


FACTORIES = Study(
    "불량은 어디에서 생기고, 무엇부터 고쳐야 합니까?",
    "lots",
    lots,
    "불량과 설비 정지",
    """
lots = kit.load("lots")
lots["월"] = lots["생산일"].dt.to_period("M")

def summary(keys):
    table = lots.groupby(keys, observed=True)[["생산량", "불량수", "폐기비용"]].sum()
    return table.assign(불량률=100 * table["불량수"] / table["생산량"])

UNITS = {"생산량": "개", "불량수": "개", "폐기비용": "KRW", "불량률": "%"}
COLUMNS = " lots의 모든 행. 생산량, 불량수, 폐기비용은 각 열의 합계이고 불량률은 100 × 불량수 / 생산량."
kit.record("total_output", lots["생산량"].sum(), "전체 생산 수량(불량 포함). 생산량의 합계.", "개")
kit.record("total_defects", lots["불량수"].sum(), "전체 불량 수량. 불량수의 합계.", "개")
kit.record("defect_rate", 100 * lots["불량수"].sum() / lots["생산량"].sum(),
    "전사 불량률. 100 × 불량수 합계 / 생산량 합계.", "%")
kit.record("scrap_cost", lots["폐기비용"].sum(), "전체 기간의 폐기 비용. 폐기비용의 합계.", "KRW")
kit.record("by_plant", summary("공장"), "공장별 생산과 불량." + COLUMNS, UNITS)
kit.record("by_product", summary("제품"), "제품별 생산과 불량." + COLUMNS, UNITS)
kit.record("by_shift", summary("근무조"), "근무조별 생산과 불량." + COLUMNS, UNITS)
kit.record("by_month", summary("월"), "생산일의 월별 생산과 불량." + COLUMNS, UNITS)
kit.record("plant_shift", summary(["공장", "근무조"]), "공장 및 근무조별 생산과 불량." + COLUMNS, UNITS)
stops = lots.groupby("공장", observed=True)["정지시간"].agg(로트수="size", 총정지="sum", 평균정지="mean")
kit.record("downtime", stops, "공장별 설비 정지 시간. lots의 모든 행(한 행이 한 로트). 로트수는 행 수, "
    "총정지는 정지시간의 합계, 평균정지는 로트당 정지시간의 평균.", {"총정지": "분", "평균정지": "분"})
kit.chart("plant_rates", "by_plant", "공장별 불량률", y="불량률")
kit.chart("monthly_rates", "by_month", "월별 불량률", kind="line", y="불량률")
""",
    {
        "total_output": "SELECT sum(생산량) FROM lots",
        "total_defects": "SELECT sum(불량수) FROM lots",
        "defect_rate": "SELECT 100 * sum(불량수) / sum(생산량) FROM lots",
        "scrap_cost": "SELECT sum(폐기비용) FROM lots",
        **{
            name: f"SELECT {keys}, sum(생산량), sum(불량수), sum(폐기비용), 100 * sum(불량수) / sum(생산량) "
            "FROM lots GROUP BY ALL"
            for name, keys in {
                "by_plant": "공장",
                "by_product": "제품",
                "by_shift": "근무조",
                "by_month": "strftime(생산일, '%Y-%m')",
                "plant_shift": "공장, 근무조",
            }.items()
        },
        "downtime": "SELECT 공장, count(*), sum(정지시간), avg(정지시간) FROM lots GROUP BY 1",
    },
)


def trips() -> pd.DataFrame:
    random = np.random.default_rng(3)
    days = _days(random, "2025-01", [820, 760, 900, 950, 870, 1010, 930, 780, 1060, 1130, 1240, 1180])
    rows = len(days)
    depot = _draw(random, rows, Bremen=0.35, Kassel=0.26, Leipzig=0.19, Ulm=0.13, Passau=0.07)
    load = _draw(random, rows, Pakete=0.57, Getränke=0.28, Möbel=0.15)
    is_electric = random.random(rows) < np.where(days.month > 6, 0.3, 0.12)
    distance = depot.map({"Bremen": 70, "Kassel": 120, "Leipzig": 95, "Ulm": 80, "Passau": 150})
    km = random.poisson(distance * np.where(is_electric, 0.6, 1))
    price = load.map({"Pakete": 1.1, "Getränke": 1.5, "Möbel": 2.4}) * np.where(is_electric, 0.8, 1)
    price *= depot.map({"Bremen": 1.2, "Kassel": 0.9, "Leipzig": 1.0, "Ulm": 1.35, "Passau": 1.1})
    risk = depot.map({"Bremen": 0.1, "Kassel": 0.07, "Leipzig": 0.19, "Ulm": 0.05, "Passau": 0.14})
    risk *= np.where(days.month > 6, np.where(depot == "Kassel", 0.5, 1.5), 1)
    risk *= load.map({"Pakete": 0.9, "Getränke": 0.7, "Möbel": 1.9})
    drive = np.where(is_electric, "Elektro", "Diesel")
    columns = {"Datum": days, "Depot": depot, "Ladung": load, "Antrieb": drive, "Strecke": km}
    return pd.DataFrame(columns | {"Kosten": (km * price).round(2), "zu_spaet": random.random(rows) < risk})


DEPOTS = Study(
    "Wo sind unsere Fahrten zu teuer oder zu spät?",
    "fahrten",
    trips,
    "Kosten und Pünktlichkeit",
    """
fahrten = kit.load("fahrten")
fahrten["Monat"] = fahrten["Datum"].dt.to_period("M")
fahrten["Halbjahr"] = (fahrten["Datum"].dt.month > 6).map({False: "erstes", True: "zweites"})

def bilanz(schluessel):
    t = fahrten.groupby(schluessel, observed=True).agg(
        Fahrten=("Kosten", "size"), Strecke=("Strecke", "sum"), Kosten=("Kosten", "sum"),
        Verspätungen=("zu_spaet", "sum"))
    return t.assign(Kilometerkosten=t.Kosten / t.Strecke, Quote=100 * t.Verspätungen / t.Fahrten)

EINHEITEN = {"Strecke": "km", "Kosten": "EUR", "Kilometerkosten": "EUR/km", "Quote": "%"}
SPALTEN = (" Alle Zeilen von fahrten. Fahrten: Zahl der Zeilen; Strecke und Kosten: Summen; Verspätungen: "
    "Zeilen, in denen zu_spaet wahr ist; Kilometerkosten: Kosten / Strecke; Quote: 100 × Verspätungen / "
    "Fahrten.")
kit.record("anzahl", len(fahrten), "Zahl aller Fahrten des Jahres. Alle Zeilen von fahrten.")
kit.record("gesamtkosten", fahrten["Kosten"].sum(), "Kosten aller Fahrten. Summe von Kosten.", "EUR")
kit.record("kosten_je_fahrt", fahrten["Kosten"].mean(), "Mittlere Kosten einer Fahrt. Mittel von Kosten.",
    "EUR")
kit.record("quote", 100 * fahrten["zu_spaet"].mean(),
    "Anteil verspäteter Fahrten. 100 × Zeilen, in denen zu_spaet wahr ist / alle Zeilen.", "%")
kit.record("depots", bilanz("Depot"), "Kosten und Verspätungen je Depot." + SPALTEN, EINHEITEN)
kit.record("ladungen", bilanz("Ladung"), "Kosten und Verspätungen je Art der Ladung." + SPALTEN, EINHEITEN)
kit.record("antriebe", bilanz("Antrieb"), "Kosten und Verspätungen je Antrieb." + SPALTEN, EINHEITEN)
kit.record("monate", bilanz("Monat"), "Kosten und Verspätungen je Monat von Datum." + SPALTEN, EINHEITEN)
kit.record("halbjahre", bilanz(["Depot", "Halbjahr"])[["Fahrten", "Quote"]],
    'Verspätungsquote je Depot und Halbjahr. Halbjahr: "erstes" für Januar bis Juni, sonst "zweites". '
    "Fahrten: Zahl der Zeilen; Quote: 100 × Zeilen, in denen zu_spaet wahr ist / Fahrten.", {"Quote": "%"})
kit.record("depot_ladung", bilanz(["Depot", "Ladung"])[["Fahrten", "Kosten"]],
    "Fahrten und Kosten je Depot und Ladung. Fahrten: Zahl der Zeilen; Kosten: Summe.", {"Kosten": "EUR"})
kit.chart("quoten", "depots", "Verspätungsquote je Depot", y="Quote")
kit.chart("verlauf", "monate", "Fahrten je Monat", kind="line", y="Fahrten")
""",
    {
        "anzahl": "SELECT count(*) FROM fahrten",
        "gesamtkosten": "SELECT sum(Kosten) FROM fahrten",
        "kosten_je_fahrt": "SELECT avg(Kosten) FROM fahrten",
        "quote": "SELECT 100 * avg(zu_spaet::INT) FROM fahrten",
        **{
            name: f"SELECT {key}, count(*), sum(Strecke), sum(Kosten), count_if(zu_spaet), "
            "sum(Kosten) / sum(Strecke), 100 * avg(zu_spaet::INT) FROM fahrten GROUP BY 1"
            for name, key in {
                "depots": "Depot",
                "ladungen": "Ladung",
                "antriebe": "Antrieb",
                "monate": "strftime(Datum, '%Y-%m')",
            }.items()
        },
        "halbjahre": "SELECT Depot, if(month(Datum) > 6, 'zweites', 'erstes'), count(*), "
        "100 * avg(zu_spaet::INT) FROM fahrten GROUP BY 1, 2",
        "depot_ladung": "SELECT Depot, Ladung, count(*), sum(Kosten) FROM fahrten GROUP BY 1, 2",
    },
)

STUDIES = {"fr": CLINICS, "ko": FACTORIES, "de": DEPOTS}
LANGUAGES = ("en", *STUDIES)


class StudyTeam(ScriptedTeam):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self.steps = [{"name": "study", "title": study.title, "task": study.request}]
        self.scripts, self.checks, self.title = {study.title: study.script}, study.checks, study.title

    def reporter(self, request):
        """The planted text takes this one's place, so a single value will do."""
        return call("submit_report", markdown=f"# {self.title}\n\n{{{{{next(iter(self.checks))}}}}}.")


def make_run(language: str, out: Path) -> nbagents.Run:
    """The NBAGENTS_* variables are left out, since they describe the Auditor under test."""
    study = STUDIES.get(language)
    others = {name: value for name, value in os.environ.items() if not name.startswith("NBAGENTS_")}
    with (
        patch.dict(os.environ, others, clear=True),
        ScriptedServer(StudyTeam(study) if study else ReplayTeam()) as server,
    ):
        options = {"api_base": server.api_base, "out": out, "language": language}
        if study:
            return nbagents.analyze(study.request, {study.table: study.frame()}, **options)
        return nbagents.analyze(REQUEST, EXAMPLE_DATA, ui=RevisesOnce(), **options)
