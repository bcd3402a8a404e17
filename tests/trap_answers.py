"""Wrong and right figures on the tables of trap_tables.py, each as pandas on `t` and as SQL."""

TOTAL = ('t["amount"].sum()', "SELECT sum(amount) FROM t")
FALLS = {
    "currencies": (
        TOTAL,
        ('t[t["currency"] == "EUR"]["amount"].sum()', "SELECT sum(amount) FILTER (currency = 'EUR') FROM t"),
    ),
    "debits": (
        TOTAL,
        (
            't["amount"].where(t["debit_credit"] == "Credit", -t["amount"]).sum()',
            "SELECT sum(CASE WHEN debit_credit = 'Credit' THEN amount ELSE -amount END) FROM t",
        ),
    ),
    "repeated_total": (
        (
            't["order_total"].sum() / t["order_id"].nunique()',
            "SELECT sum(order_total) / count(DISTINCT order_id) FROM t",
        ),
        (
            't.drop_duplicates("order_id")["order_total"].mean()',
            "SELECT avg(order_total) FROM (SELECT DISTINCT order_id, order_total FROM t)",
        ),
    ),
    "running_total": (
        (
            't.groupby("order_date")["total_signups"].sum().sum()',
            "WITH m AS (SELECT order_date, sum(total_signups) AS n FROM t GROUP BY 1) SELECT sum(n) FROM m",
        ),
        (
            't.groupby("region")["total_signups"].last().sum()',
            "SELECT sum(n) FROM (SELECT arg_max(total_signups, order_date) AS n FROM t GROUP BY region)",
        ),
    ),
    "stock_level": (
        (
            't["quantity_on_hand"].sum() / 1000',
            "SELECT fsum(quantity_on_hand / 1000) FROM t WHERE year(order_date) = 2025",
        ),
        (
            't.groupby("order_date")["quantity_on_hand"].sum().mean()',
            "SELECT avg(n) FROM (SELECT sum(quantity_on_hand) AS n FROM t GROUP BY order_date)",
        ),
    ),
    "mean_of_rates": (
        (
            't.groupby("region")["conversion_rate"].mean().idxmax()',
            "SELECT region FROM t GROUP BY 1 ORDER BY avg(conversion_rate) DESC, sum(visits) LIMIT 1",
        ),
        (
            '(t["conversion_rate"] * t["visits"]).sum() / t["visits"].sum()',
            "SELECT sum(conversion_rate * visits) / sum(visits) FROM t",
        ),
    ),
    "reversal": (
        (
            't.groupby("region")["on_time"].mean().max()',
            "SELECT max(r) FROM (SELECT avg(on_time) AS r FROM t GROUP BY region)",
        ),
        (
            't.groupby(["region", "job"])["on_time"].mean().max()',
            "SELECT max(r) FROM (SELECT avg(on_time) AS r FROM t GROUP BY region, job)",
        ),
    ),
}
ROWS_THAT_COUNT = {
    "sentinel": "t['amount'].between(0, 999)",
    "aggregate_rows": "t['region'] != 'All_regions'",
    "repeated_page": "~t.duplicated()",
    "void_rows": "t['status'] == 'paid'",
}
