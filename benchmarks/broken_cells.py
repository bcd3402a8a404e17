"""How many of 20 broken cells a model mends through %deepinsight_fix, each in a kernel of its own.

    python benchmarks/broken_cells.py --api-base http://127.0.0.1:8900/v1 [--model openai/NAME]

The cells are model-written. A cell is mended if the proposed cell runs in the kernel and the case's check,
which the model never sees, then passes. The first try is the model's first reply.
"""

import argparse
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from jupyter_client.manager import start_new_kernel

MODEL_TIMEOUT = 3600


@dataclass(frozen=True)
class Case:
    kind: str
    setup: str
    broken: str
    error: str
    fixed: str
    """One right fix. The tests use it to show that the check can pass."""
    check: str


def case(kind, setup, broken, error, change, check):
    assert change[0] in broken
    return Case(
        kind,
        f"import numpy as np\nimport pandas as pd\n{setup}",
        broken,
        error,
        broken.replace(*change),
        check,
    )


ORDERS = (
    "orders = pd.DataFrame({'region': ['North', 'South', 'North', 'East'], "
    "'amount': [120.0, 80.0, 300.0, 45.0], 'units': [2, 1, 6, 3]})"
)
CASES = [
    case(
        "hidden space in a column name",
        "sales = pd.DataFrame({'Store': ['A', 'B', 'A'], 'Net Sales ': [5, 7, 11], "
        "'Gross Sales': [6, 9, 13]})",
        "by_store = sales.groupby('Store')['Net Sales'].sum()",
        "KeyError",
        ("'Net Sales'", "'Net Sales '"),
        "assert by_store.to_dict() == {'A': 16, 'B': 7}",
    ),
    case(
        "money as text",
        "ledger = pd.DataFrame({'amount': ['$1,200.50', '$80.00', '$19.50', '$5.00', '$7.00', '($300.00)']})",
        "balance = ledger['amount'].astype(float).sum()",
        "ValueError",
        (".astype", ".str.replace(r'[$,)]', '', regex=True).str.replace('(', '-').astype"),
        "assert balance == 1012",
    ),
    case(
        "dates with the day first",
        "visits = pd.DataFrame({'day': ['03/02/2025', '11/02/2025', '25/02/2025', '01/03/2025'], "
        "'n': [1, 2, 4, 8]})",
        "per_month = visits.groupby(pd.to_datetime(visits['day']).dt.month)['n'].sum()",
        "ValueError",
        ("['day'])", "['day'], dayfirst=True)"),
        "assert per_month.to_dict() == {2: 7, 3: 8}",
    ),
    case(
        "`and` between masks",
        ORDERS,
        "big_north = orders[orders.region == 'North' and orders.amount > 200]",
        "ValueError",
        (
            "orders.region == 'North' and orders.amount > 200",
            "(orders.region == 'North') & (orders.amount > 200)",
        ),
        "assert list(big_north.index) == [2]",
    ),
    case(
        "merge keys of different types",
        "lines = pd.DataFrame({'customer': [7, 12, 7], 'amount': [10, 20, 40]})\n"
        "customers = pd.DataFrame({'customer': ['007', '012'], 'tier': ['gold', 'basic']})",
        "by_tier = lines.merge(customers, on='customer').groupby('tier')['amount'].sum()",
        "ValueError",
        ("(customers,", "(customers.astype({'customer': int}),"),
        "assert by_tier.to_dict() == {'basic': 20, 'gold': 50}",
    ),
    case(
        "a removed method",
        ORDERS,
        "extended = orders.append({'region': 'West', 'amount': 60.0, 'units': 1}, ignore_index=True)",
        "AttributeError",
        (
            "orders.append({'region': 'West', 'amount': 60.0, 'units': 1}",
            "pd.concat([orders, pd.DataFrame([{'region': 'West', 'amount': 60.0, 'units': 1}])]",
        ),
        "assert list(extended.index) == [0, 1, 2, 3, "
        "4] and extended.amount.sum() == 605 and len(orders) == 4",
    ),
    case(
        "an unclosed bracket",
        ORDERS,
        "price = (orders.groupby('region')['amount'].sum()\n"
        "         / orders.groupby('region')['units'].sum().round(1)",
        "SyntaxError",
        (".sum().round", ".sum()).round"),
        "assert price.to_dict() == {'East': 15, 'North': 52.5, 'South': 80}",
    ),
    case(
        "a misspelt variable",
        f"{ORDERS}\nreturned_orders = orders.iloc[[1]]",
        "return_rate = len(returnd_orders) / len(orders)",
        "NameError",
        ("returnd", "returned"),
        "assert return_rate == 0.25",
    ),
    case(
        "duplicates in a pivot",
        "sales = pd.DataFrame({'month': ['Jan', 'Jan', 'Jan', 'Feb', 'Feb'], 'shop': list('AABAB'), "
        "'revenue': [1, 2, 4, 8, 16]})",
        "# Total revenue per month and shop\n"
        "grid = sales.pivot(index='month', columns='shop', values='revenue')",
        "ValueError",
        ("pivot(", "pivot_table(aggfunc='sum', "),
        "assert grid.loc['Jan', 'A'] == 3 and grid.to_numpy().sum() == 31",
    ),
    case(
        "a time zone on one side",
        "logins = pd.DataFrame({'at': pd.to_datetime(['2025-06-30 23:30', '2025-07-01 00:30', "
        "'2025-07-01 09:00']).tz_localize('Asia/Seoul')})",
        "# Logins since 1 July, local time\nrecent = logins[logins['at'] >= pd.Timestamp('2025-07-01')]",
        "TypeError",
        ("'2025-07-01')", "'2025-07-01', tz='Asia/Seoul')"),
        "assert list(recent.index) == [1, 2]",
    ),
    case(
        "gaps in a cast to integers",
        "survey = pd.DataFrame({'age': [34.0, np.nan, 51.0]})",
        "survey['age'] = survey['age'].astype(int)",
        "IntCastingNaNError",
        ("(int)", "('Int64')"),
        "assert survey.age.dtype.kind == 'i' and survey.age.isna().tolist() == [False, True, False]",
    ),
    case(
        "a label taken for a position",
        f"{ORDERS}\nranked = orders[orders.units > 2].sort_values('amount', ascending=False)",
        "best_region = ranked['region'][0]",
        "KeyError",
        ("[0]", ".iloc[0]"),
        "assert best_region == 'North'",
    ),
    case(
        "the result of inplace",
        ORDERS,
        "by_size = orders.copy().sort_values('amount', ascending=False, inplace=True)\n"
        "top_two = by_size.head(2)",
        "AttributeError",
        (", inplace=True", ""),
        "assert top_two.amount.tolist() == [300, 120]",
    ),
    case(
        "a shadowed builtin",
        f"{ORDERS}\nsum = orders.amount.sum()",
        "shares = [amount / sum for amount in orders.amount]\ntop_share = sum(sorted(shares)[-2:])",
        "TypeError",
        ("sum(sorted", "np.sum(sorted"),
        "assert abs(top_share - 420 / 545) < 1e-9",
    ),
    case(
        "apply along the wrong axis, under %%time",
        ORDERS,
        "%%time\norders['price'] = orders.apply(lambda row: row['amount'] / row['units'])",
        "KeyError",
        ("['units'])", "['units'], axis=1)"),
        "assert orders.price.tolist() == [60, 80, 50, 15]",
    ),
    case(
        "shapes that don't broadcast",
        "counts = np.array([[1, 3, 4], [5, 5, 10]])",
        "row_shares = counts / counts.sum(axis=1)",
        "ValueError",
        ("axis=1", "axis=1, keepdims=True"),
        "assert row_shares.tolist() == [[0.125, 0.375, 0.5], [0.25, 0.25, 0.5]]",
    ),
    case(
        "text taken for a pattern",
        "jobs = pd.DataFrame({'title': ['Analyst (senior)', 'Senior analyst', 'Analyst (senior, "
        "EU)', 'Analyst to senior staff']})",
        "marked = jobs[jobs['title'].str.contains('(senior')]",
        "Invalid regular expression",
        ("'(senior'", "'(senior', regex=False"),
        "assert list(marked.index) == [0, 2]",
    ),
    case(
        "a new category",
        "plans = pd.DataFrame({'plan': pd.Categorical(['free', None, 'pro', None])})",
        "counts = plans['plan'].fillna('unknown').value_counts()",
        "TypeError",
        (".fillna", ".cat.add_categories('unknown').fillna"),
        "assert counts.to_dict() == {'unknown': 2, 'free': 1, 'pro': 1}",
    ),
    case(
        "a file in another encoding and dialect",
        "from pathlib import Path\n"
        "Path('umsatz.csv').write_bytes('Stadt;Umsatz\\nKöln;1.200,50\\nMünchen;99,50\\n'.encode('cp1252'))",
        "umsatz = pd.read_csv('umsatz.csv')\ntotal = umsatz['Umsatz'].sum()",
        "UnicodeDecodeError",
        (".csv'", ".csv', encoding='cp1252', sep=';', decimal=',', thousands='.'"),
        "assert total == 1300 and umsatz.Stadt[0] == 'Köln'",
    ),
    case(
        "two faults, one behind the other",
        "daily = pd.DataFrame({'date': ['2025-01-05', '2025-01-20', '2025-02-03'], 'sales': [1, 2, 4]})",
        "monthly = daily.set_index('date')['sales'].resample('M').sum()",
        "ValueError",
        ("'date')['sales'].resample('M')", "pd.to_datetime(daily['date']))['sales'].resample('ME')"),
        "assert monthly.tolist() == [3, 4]",
    ),
]


@dataclass
class CellOutput:
    """What a cell shows in the end."""

    text: str = ""
    html: str = ""
    error: str = ""
    summary: dict = field(default_factory=dict)
    payloads: list = field(default_factory=list)
    earlier_texts: list = field(default_factory=list)

    @property
    def new_cell(self):
        return next((each["text"] for each in self.payloads if each["source"] == "set_next_input"), "")

    def take(self, message):
        content = message["content"]
        if "data" in content:
            self.earlier_texts.append(self.text)
            self.text, self.html = (content["data"].get(f"text/{kind}", "") for kind in ("plain", "html"))
            self.summary = content["metadata"].get("nbagents_help", {})
        self.text += content.get("text", "")
        self.error += "\n".join(content.get("traceback", []))


class HelpKernel:
    def __init__(self, folder, timeout=None):
        self.manager, self.client = start_new_kernel(cwd=str(folder))
        self.timeout = timeout

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.client.stop_channels()
        self.manager.shutdown_kernel(now=True)

    def run(self, code, *, silent=False, front_end=False, on_text=lambda text: None):
        output = CellOutput()

        def take(message):
            output.take(message)
            on_text(output.text)

        reply = self.client.execute_interactive(
            code, silent, output_hook=take, allow_stdin=front_end, stop_on_error=False, timeout=self.timeout
        )["content"]
        output.payloads = reply.get("payload", [])
        output.error = output.error or reply.get("ename", "")
        return output


@dataclass
class Tally:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    notes: list = field(default_factory=list)


def mend(kernel, case, options, tally):
    """Breaks the cell, asks for a fix, runs it and says how it went."""
    if error := kernel.run(case.setup).error or not kernel.run(case.broken).error:
        raise RuntimeError(f"The case '{case.kind}' doesn't fail as it should: {error}")
    answer = kernel.run(f"%deepinsight_fix {options}")
    for name in ("calls", "input_tokens", "output_tokens"):
        setattr(tally, name, getattr(tally, name) + answer.summary.get(name, 0))
    if not answer.new_cell or kernel.run(answer.new_cell).error or kernel.run(case.check).error:
        tally.notes.append(f"--- {case.kind}\n{answer.error or answer.text}")
        return "not mended"
    return "after repair" if answer.summary["repairs"] else "first try"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--api-base", required=True)
    parser.add_argument("--model")
    parser.add_argument("--only", type=int, nargs="+", help="the numbers of the cases to run")
    arguments = parser.parse_args()
    options = f"--api-base {arguments.api_base} --model-timeout {MODEL_TIMEOUT}"
    options += f" --model {arguments.model}" if arguments.model else ""
    tally, outcomes = Tally(), Counter()
    for number in arguments.only or range(1, len(CASES) + 1):
        with tempfile.TemporaryDirectory() as folder, HelpKernel(Path(folder)) as kernel:
            kernel.run("%load_ext nbagents")
            outcome = mend(kernel, CASES[number - 1], options, tally)
        outcomes[outcome] += 1
        print(f"{number:2} {outcome:13} {CASES[number - 1].kind}", flush=True)
    print(*tally.notes, sep="\n")
    print(
        f"Of {outcomes.total()}: {outcomes['first try']} mended at the first try, "
        f"{outcomes['after repair']} after repair, {outcomes['not mended']} not mended. "
        f"{tally.calls} calls, {tally.input_tokens:,} tokens in, {tally.output_tokens:,} out."
    )


if __name__ == "__main__":
    main()
