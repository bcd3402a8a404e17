"""A scripted team that writes a report on orders whose revenue includes freight, and then takes feedback."""

import pandas as pd

from scripted_server import call
from scripted_team import HeldTeam, section

FREIGHT = "Revenue excludes freight. Update the report."
TESTS = "Leave out the trial orders."
DROP = "Drop the section on carriers."
LARGE = "A large order is one of 5 pieces or more."
WORDING = "Make it friendlier."
REVENUE = {
    "name": "Revenue",
    "means": "Quantity times list price, without freight, of the orders that are no gift",
    "sql": "sum(orders.qty * products.price) FILTER (WHERE orders.kind <> 'gift')",
    "was": "sum(orders.qty * products.price + orders.freight)",
    "unit": "EUR",
}
REPLIES = {
    FREIGHT: {"metrics": [REVENUE]},
    TESTS: {"semantics": ["orders.kind.leave_out=trial"]},
    DROP: {"drop": [3]},
    LARGE: {"thresholds": [{"name": "large", "value": 5}]},
    WORDING: {},
}
WITH_FREIGHT = 'lines["qty"] * lines["price"] + lines["freight"]'
WITHOUT = '(lines["qty"] * lines["price"]).where(lines["kind"] != "gift", 0)'
MONTHLY = "SELECT strftime(day, '%Y-%m'), {} FROM orders JOIN products USING (product_id) GROUP BY 1"


def tables(first_qty=2):
    orders = pd.DataFrame(
        {
            "day": pd.to_datetime(["2025-03-01", "2025-03-15", "2025-03-31", "2025-04-01", "2025-04-30"] * 2),
            "product_id": ["a", "b", "a", "b", "a", "b", "b", "a", "a", "b"],
            "kind": ["shop"] * 6 + ["gift", "trial", "shop", "trial"],
            "qty": [first_qty, 1, 4, 6, 3, 5, 2, 1, 7, 2],
            "freight": [11, 12, 13, 14, 15, 16, 17, 18, 19, 25],
        }
    )
    return {"orders": orders, "products": pd.DataFrame({"product_id": ["a", "b"], "price": [100, 250]})}


def by_month(data, revenue, leave_out=""):
    """The right figures, with `revenue` as a function of the joined rows."""
    lines = data["orders"].merge(data["products"]).query("kind != @leave_out")
    return revenue(lines).groupby(lines["day"].dt.month).sum().tolist()


def gross(lines):
    return lines.qty * lines.price + lines.freight


def net(lines):
    return lines.qty * lines.price * (lines.kind != "gift")


class RevisingTeam(HeldTeam):
    def __init__(self):
        super().__init__()
        self.replies = dict(REPLIES)
        self.steps = [
            {"name": "months", "title": "Months", "task": "Compare the months."},
            {"name": "growth", "title": "Growth", "task": "Give the change.", "depends_on": [1]},
            {"name": "carriers", "title": "Carriers", "task": "Total the freight."},
            {"name": "pieces", "title": "Pieces", "task": "Count the large orders."},
        ]
        self.scripts = {
            "Months": 'lines = kit.load("orders").merge(kit.load("products"))\n'
            f"revenue = ({WITH_FREIGHT})\n"
            'month = lines["day"].dt.strftime("%Y-%m").rename("month")\n'
            'kit.record("compare", revenue.groupby(month).sum().rename("revenue"), "Revenue by month",'
            ' unit="EUR", importance="high")\n'
            'kit.chart("months", "compare", "Revenue by month")\n',
            "Growth": 'first, last = kit.value("compare")["revenue"]\n'
            'kit.record("change", last - first, "The last revenue in compare less the first", unit="EUR",'
            ' importance="high")\n',
            "Carriers": "from coder_analysis_utils import paid\n"
            'kit.record("total", paid(kit.load("orders")), "Sum of freight", unit="EUR")\n',
            "Pieces": 'large = kit.assume("large", 3, "Pieces in a large order")\n'
            'count = (kit.load("orders")["qty"] >= large).sum()\n'
            'kit.record("total", count, "Orders whose qty is at least large", unit="orders")\n',
            "Answer": 'kit.record("answer", len(kit.load("orders")), "Number of orders")\n',
        }
        self.edits = {
            "Months": [{"old": WITH_FREIGHT, "new": WITHOUT}],
            "Pieces": [{"old": '"large", 3', "new": '"large", 5'}],
        }
        self.checks = {
            "change": "SELECT arg_max(revenue, month) - arg_min(revenue, month) FROM compare",
            "answer": "SELECT count(*) FROM orders",
        }
        self.passages = {
            "change": "The change was {{change}}.",
            "compare": "## Months\n\n{{table(compare)}} Revenue.\n\n{{chart(months)}} Revenue by month.",
            "total =.*freight": "## Carriers\n\nFreight came to {{total}}.",
            "total_4": "## Pieces\n\nWe had {{total_4}} of that size.",
        }

    def feedback(self, request):
        return section(request, "Request").rpartition("Now: ")[2].partition("\n")[0]

    def coordinator(self, request):
        if self.feedback(request) in self.replies:
            return call("route", kind="extend_report", language="en")
        return super().coordinator(request)

    def planner(self, request):
        if section(request, "Steps done"):
            return call("submit_plan", title="Feedback", **self.replies[self.feedback(request)])
        return super().planner(request)

    def coder(self, request):
        title = section(request, "Your step").partition("\n")[0]
        if title in self.held:
            self.held[title].wait()
        if "is to be revised" in request.text:
            return call("edit_and_execute", edits=self.edits.get(title, []))
        helpers = 'def paid(orders):\n    return orders["freight"].sum()' if title == "Carriers" else ""
        return call("write_and_execute", code=self.scripts[title], helpers=helpers)

    def validator(self, request):
        """It follows the metric once it is told of one, although the definition's words are the same."""
        is_told = "FILTER" in request.text
        revenue = (
            "sum(qty * price) FILTER (WHERE kind <> 'gift')" if is_told else "sum(qty * price + freight)"
        )
        checks = self.checks | {"compare": self.checks.get("compare") or MONTHLY.format(revenue)}
        checks["total"] = (
            "SELECT sum(freight) FROM orders"
            if "Sum of freight" in request.text
            else "SELECT count(*) FROM orders WHERE qty >= (SELECT value FROM large)"
        )
        wanted = section(request, "Results to check")
        return call(
            "submit_checks", checks=[{"name": n, "sql": q} for n, q in checks.items() if f"- {n} (" in wanted]
        )
