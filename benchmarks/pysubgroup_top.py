"""pysubgroup's three best subgroups, for planted_effects.py, which runs this in pysubgroup's own Python.

Reads a JSON list of [CSV path, target column, label columns], and prints each table's subgroups as JSON.
"""

import json
import sys

import pandas as pd
import pysubgroup as ps


def best_three(path: str, target: str, labels: list[str]) -> list[dict[str, str]]:
    """Of the most unusual in either direction, one or two columns deep, with the usual square-root weight."""
    frame = pd.read_csv(path).astype(dict.fromkeys(labels, object))
    selectors = [ps.EqualitySelector(name, label) for name in labels for label in frame[name].unique()]
    found = []
    for sign in (1, -1):
        data = frame.assign(**{target: sign * frame[target].astype(float)})
        task = ps.SubgroupDiscoveryTask(
            data, ps.NumericTarget(target), selectors, ps.StandardQFNumeric(0.5), result_set_size=3, depth=2
        )
        found += ps.SimpleDFS().execute(task).to_descriptions()
    found.sort(key=lambda pair: -pair[0])
    return [{s.attribute_name: s.attribute_value for s in group.selectors} for _, group in found[:3]]


if __name__ == "__main__":
    print(json.dumps([best_three(*job) for job in json.load(sys.stdin)]))
