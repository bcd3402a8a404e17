"""Writes the example data: a year of orders of Fernleaf, a made-up shop for tea and teaware.

    python example_notebooks/make_data.py [FOLDER]

The same files come out every time. These effects are planted, for an analysis to find:

- The North region grows from about a tenth of orders to about a third. The others stay level.
- Marketplace orders are returned about four times as often as those from other channels.
- A discount doesn't lift the number of items in an order; it only lowers revenue.
- Cafés order about twice as many items at a time as other customers.
- Gift sets sell best in November and December.
- A few customers order far more often than the rest.

And two traps:

- The data ends on 12 January 2026, so the last month is partial and looks like a collapse.
- Some customers have no segment, so totals by segment don't add up to the whole.
"""

import csv
import json
import sys
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from random import Random

FIRST_DAY, LAST_DAY = date(2025, 1, 1), date(2026, 1, 12)
CUSTOMERS = 600
REGIONS = ("North", "East", "South", "West")
# Each category's popularity, and its products' prices.
CATALOGUE = {
    "Black tea": (28, {"Assam": 9.5, "Earl Grey": 10.5, "Darjeeling": 16.0}),
    "Green tea": (24, {"Sencha": 12.0, "Jasmine pearls": 15.5, "Matcha": 24.0}),
    "Herbal tea": (20, {"Peppermint": 7.0, "Chamomile": 7.5, "Rooibos": 8.5}),
    "Teaware": (18, {"Steel infuser": 11.0, "Stoneware mug": 18.0, "Glass teapot": 39.0}),
    "Gift sets": (8, {"Sampler box": 29.0, "Tea for two": 54.0}),
}
CHANNELS = {"Web shop": 50, "App": 28, "Marketplace": 22}
DEFINITIONS = {
    "order_id": "Number of the order",
    "order_date": "Day on which the order was placed (format: YYYY-MM-DD)",
    "customer_id": "The customer; joins orders to customers",
    "region": "Sales region to which the order was shipped",
    "channel": "Where the order was placed",
    "category": "Product category",
    "product": "Product ordered; each order holds one product",
    "quantity": "Number of items in the order",
    "unit_price": "List price of one item (unit: EUR)",
    "discount_pct": "Discount on the order (unit: %)",
    "revenue": "Order value after the discount, before any return (unit: EUR)",
    "returned": "Whether the order was sent back (1: yes, 0: no)",
    "segment": "Kind of customer; empty if unknown",
    "age_group": "Age group of the customer",
    "joined": "Day on which the customer registered (format: YYYY-MM-DD)",
}

Row = dict[str, str | int]


def make_customers(random: Random) -> list[Row]:
    return [
        {
            "customer_id": f"C{number:04}",
            "segment": random.choices(["Household", "Office", "Café", ""], [66, 18, 13, 3])[0],
            "age_group": random.choices(["18-29", "30-44", "45-59", "60+"], [22, 36, 27, 15])[0],
            "joined": str(FIRST_DAY - timedelta(days=random.randint(1, 1000))),
        }
        for number in range(1, CUSTOMERS + 1)
    ]


def make_orders(random: Random, customers: list[Row]) -> Iterator[Row]:
    homes = {region: customers[start :: len(REGIONS)] for start, region in enumerate(REGIONS)}
    loyalty = {region: [random.lognormvariate(0, 1) for _ in people] for region, people in homes.items()}
    days, order_id = (LAST_DAY - FIRST_DAY).days + 1, 10_000
    for elapsed in range(days):
        day = FIRST_DAY + timedelta(days=elapsed)
        for region in REGIONS:
            expected = 1 + 3.5 * elapsed / days if region == "North" else 3
            for _ in range(sum(random.random() < expected / 8 for _ in range(8))):
                order_id += 1
                customer = random.choices(homes[region], loyalty[region])[0]
                known: Row = {"order_id": order_id, "order_date": str(day)}
                known |= {"customer_id": customer["customer_id"], "region": region}
                yield known | make_purchase(random, day, is_cafe=customer["segment"] == "Café")


def make_purchase(random: Random, day: date, *, is_cafe: bool) -> Row:
    popularity = {name: weight for name, (weight, _) in CATALOGUE.items()}
    popularity["Gift sets"] *= 3 if day.month >= 11 else 1
    category = random.choices(list(popularity), list(popularity.values()))[0]
    product, price = random.choice(list(CATALOGUE[category][1].items()))
    channel = random.choices(list(CHANNELS), list(CHANNELS.values()))[0]
    quantity = random.choices([1, 2, 3, 4], [42, 32, 17, 9])[0] + (random.randint(1, 3) if is_cafe else 0)
    discount = random.choices([0, 10, 20], [65, 22, 13])[0]
    return {
        "channel": channel,
        "category": category,
        "product": product,
        "quantity": quantity,
        "unit_price": f"{price:.2f}",
        "discount_pct": discount,
        "revenue": f"{quantity * price * (100 - discount) / 100:.2f}",
        "returned": int(random.random() < (0.16 if channel == "Marketplace" else 0.04)),
    }


def write_table(path: Path, rows: list[Row]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def main(folder: Path) -> None:
    random = Random(2025)
    customers = make_customers(random)
    folder.mkdir(parents=True, exist_ok=True)
    write_table(folder / "customers.csv", customers)
    write_table(folder / "orders.csv", list(make_orders(random, customers)))
    definitions = [{"column_name": name, "column_desc": text} for name, text in DEFINITIONS.items()]
    (folder / "column_definitions.json").write_text(
        json.dumps(definitions, indent=2) + "\n", encoding="utf-8"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent / "data")
