"""A scripted model that plays every role through a whole run on the `sales` table below.

    with ScriptedServer(ScriptedTeam()) as server:
        nbagents.analyze("Where can we grow?", {"sales": sales_frame()}, api_base=server.api_base)

A request with the word "Which" is routed as a question, "add a section" extends the report, and "something"
gets a clarifying question. A test changes one role by overriding its method, or changes the dictionaries.
"""

import re
import threading
from pathlib import Path

import pandas as pd

from scripted_auditor import submit_claims, texts_in
from scripted_server import Fault, call

TOTAL = 13_580
BY_REGION = {"North": 7_150, "South": 4_330, "West": 2_100}

ROLE_OF_TOOL = {
    "route": "coordinator",
    "suggest": "suggester",
    "submit_plan": "planner",
    "conclude": "explorer",
    "write_and_execute": "coder",
    "submit_checks": "validator",
    "decide": "decider",
    "add_steps": "supervisor",
    "submit_report": "reporter",
    "edit_report": "reporter",
    "submit_findings": "auditor",
    "submit_claims": "claim_reader",
}


def sales_frame():
    return pd.DataFrame(
        {
            "Date": pd.date_range("2025-03-01", periods=6, freq="5D"),
            "Region": ["North", "South", "North", "West", "South", "North"],
            "Amount": [1200, 2330, 3450, 2100, 2000, 2500],
            "Qty": [1, 2, 4, 2, 3, 5],
        }
    )


def role_of(request):
    return next((role for tool, role in ROLE_OF_TOOL.items() if tool in request.tools), "summariser")


def is_proof(request):
    """Whether the Reporter is being shown its text as printed."""
    return "As printed:" in request.last


def section(request, heading):
    found = re.search(rf"^# {heading}\n(.*?)(?=\n\n# |\Z)", request.text, re.MULTILINE | re.DOTALL)
    return found[1].strip() if found else ""


def names_to_check(request):
    return re.findall(r"^- (\w+) \(", section(request, "Results to check"), re.MULTILINE)


class ScriptedTeam:
    def __init__(self):
        self.steps = [
            {"name": "totals", "title": "Totals", "task": "Total the sales."},
            {"name": "regions", "title": "Regions", "task": "Compare the regions."},
            {"name": "units", "title": "Units", "task": "Count the units sold."},
        ]
        self.scripts = {
            "Totals": (
                'sales = kit.load("sales")\n'
                'total = kit.record("total", sales["Amount"].sum(), "Sum of Amount", unit="EUR")\n'
                'print("total", total)\n'
            ),
            "Regions": (
                'sales = kit.load("sales")\n'
                'revenue = sales.groupby("Region")["Amount"].sum().rename("revenue")\n'
                'kit.record("by_region", revenue, "Sum of Amount by Region", unit="EUR")\n'
                'kit.record("top_region", revenue.idxmax(), "The Region with the largest sum of Amount")\n'
                'kit.chart("regions", "by_region", "Revenue by region")\n'
                "print(revenue)\n"
            ),
            "Units": 'kit.record("units", kit.load("sales")["Qty"].sum(), "Sum of Qty", unit="units")\n',
            "Answer": (
                'units = kit.load("sales").groupby("Region")["Qty"].sum()\n'
                'kit.record("answer", units.idxmax(), "The Region with the largest sum of Qty")\n'
            ),
        }
        self.other_script = 'kit.record("orders", len(kit.load("sales")), "Number of rows", unit="orders")\n'
        """For a step that the user or a revision added."""
        self.checks = {
            "total": 'SELECT sum("Amount") FROM sales',
            "by_region": 'SELECT "Region", sum("Amount") FROM sales GROUP BY 1',
            "top_region": 'SELECT "Region" FROM by_region ORDER BY revenue DESC LIMIT 1',
            "units": 'SELECT sum("Qty") FROM sales',
            "answer": 'SELECT "Region" FROM sales GROUP BY 1 ORDER BY sum("Qty") DESC LIMIT 1',
            "orders": "SELECT count(*) FROM sales",
        }
        self.passages = {
            "total": "Sales came to {{total}}.",
            "by_region": "{{top_region}} led with {{by_region[top_region].revenue}}.\n\n"
            "{{chart(regions)}} Revenue by region.",
            "units": "We sold {{units}}.",
            "orders": "There were {{orders}}.",
        }

        self.conditions = {}
        """What the Auditor takes a sentence to claim, by some of its words. See scripted_auditor.py."""
        self.written = []

    def __call__(self, request):
        reply = getattr(self, "proofreader" if is_proof(request) else role_of(request))(request)
        self.written[:0] = texts_in(reply, self.written)
        return reply

    def coordinator(self, request):
        asked = section(request, "Request").rpartition("Now: ")[2]
        if "something" in asked and "Answered:" not in asked:
            return call("route", kind="clarify", text="What would you like to know?")
        if "Which" in asked:
            return call("route", kind="question", language="en", text="Answer")
        return call("route", kind="extend_report" if "add a section" in asked else "report", language="en")

    def suggester(self, request):
        return call("suggest", questions=["Which region sold most?", "Is it growing?", "Where can we grow?"])

    def planner(self, request):
        added = {"name": "orders", "title": "Orders", "task": "Count the orders."}
        if section(request, "Steps done"):
            return call("submit_plan", steps=[added])
        steps = [*self.steps, added] if section(request, "Feedback") else self.steps
        return call("submit_plan", title="Where to grow", language="en", steps=steps)

    def coder(self, request):
        title = section(request, "Your step").partition("\n")[0]
        return call("write_and_execute", code=self.scripts.get(title, self.other_script))

    def validator(self, request):
        return call(
            "submit_checks", checks=[{"name": n, "sql": self.checks[n]} for n in names_to_check(request)]
        )

    def decider(self, request):
        return call("decide", action="drop", guidance="The data can't support it.")

    def supervisor(self, request):
        return call("add_steps", steps=[])

    def reporter(self, request):
        if "load_skill" not in request.tools:
            return call("submit_report", markdown="It was {{answer}}.")
        index = request.text.partition("# Results\n")[2].partition("# Request\n")[0]
        found = [
            text for name, text in self.passages.items() if re.search(rf"^\W*{name}\b", index, re.MULTILINE)
        ]
        return call("submit_report", markdown="\n\n".join(["# Where to grow", "## Summary", *found]))

    def proofreader(self, request):
        return call("edit_report", edits=[])

    def auditor(self, request):
        return call("submit_findings", findings=[])

    def claim_reader(self, request):
        saved = [path.read_text("utf-8") for path in Path.cwd().rglob("report.md")]
        return submit_claims(request, [*self.written, *self.passages.values(), *saved], self.conditions)

    def summariser(self, request):
        return "The work so far, in short."


class HeldTeam(ScriptedTeam):
    """Holds back the Coder of the steps that a test names, so that the test decides what ends when."""

    def __init__(self):
        super().__init__()
        self.held = {}
        self.silent = set()

    def hold(self, title):
        return self.held.setdefault(title, threading.Event())

    def coder(self, request):
        title = section(request, "Your step").partition("\n")[0]
        if title in self.silent:
            return Fault(kind="silent", after="First I will look at the regions")
        if title in self.held:
            self.held[title].wait()
        return super().coder(request)
