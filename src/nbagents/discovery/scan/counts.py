"""Groups with far more rows than their peers. Merely unequal sizes are plain description."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
from scipy.special import xlogy

from nbagents.discovery.scan.candidates import Candidate, excess
from nbagents.discovery.scan.groupings import Grouping
from nbagents.discovery.scan.scores import Floats, Mask, Tails, standardised
from nbagents.discovery.scan.searched_rows import FEW_LABELS, SearchedRows
from nbagents.discovery.scan.significance import Explained, Tally, as_z
from nbagents.discovery.scan.subgroups import PAIRED_DIMENSIONS
from nbagents.records.insights import Condition, Insight, Measure

FEWEST_LABELS = 4
OVER_MEDIAN = 2.6
OVER_SECOND = 1.4
"""The ratio that the largest label must exceed beyond chance."""
OVER_SPREAD = 3
"""Its lead over the second must be this many times the spread among its peers, in logarithms."""
LIFT = 2
MOST_PAIRS = 2
FEWEST_ROWS = 10


class RowCounts:
    """The searches of one table's counts."""

    def __init__(self, rows: SearchedRows, measure: Measure, weight: float, tally: Tally) -> None:
        self.rows, self.measure, self.weight, self.tally = rows, measure, weight, tally

    def crowded(self, groupings: Sequence[Grouping]) -> list[Candidate]:
        """Single labels and pairs. A label is dropped if only its pair makes it large."""
        few = [grouping for grouping in groupings if len(grouping) <= FEW_LABELS][:PAIRED_DIMENSIONS]
        pairs: list[Candidate] = []
        cells = [found for a, b in combinations(few, 2) if (found := self._cell(a, b))]
        for cell in sorted(cells, key=lambda found: -found.z):
            # Two labels may go together only because each goes with a third.
            taken = [c for pair in pairs for c in pair.insight.where if c not in cell.insight.where]
            first, second, *given = (self.rows.meeting([c]) for c in [*cell.insight.where, *taken])
            cell.z = min(cell.z, self._association(first, second, given))
            pairs += [cell] if len(pairs) < MOST_PAIRS and self.tally.passes("count", cell.z) else []
        singles = []
        for grouping in groupings:
            if found := self._label(grouping):
                label = found.insight.where[0]
                partners = [
                    c for x in pairs if label in x.insight.where for c in x.insight.where if c != label
                ]
                apart = (grouping.among(~self.rows.meeting([partner])) for partner in partners)
                if all(rest.sizes[grouping.sizes.argmax()] > 2 * np.median(rest.sizes) for rest in apart):
                    singles.append(found)
        for pair in pairs:
            # "Hardware, mostly in Australia" reads from the label that is already known.
            if any(single.insight.where[0] == pair.insight.where[1] for single in singles):
                pair.insight = self._within(pair.insight.where[::-1], pair.z).insight
            if known := [x for x in singles if x.insight.where[0] in pair.insight.where]:
                pair.importance = min(pair.importance, 0.99 * known[0].importance)
        return singles + pairs

    def _label(self, grouping: Grouping) -> Candidate | None:
        order = np.argsort(-grouping.sizes, kind="stable")[: np.count_nonzero(grouping.sizes)]
        if len(order) < FEWEST_LABELS:
            return None
        self.tally.add("count", 1)
        top, *peers = grouping.sizes[order].astype(float)
        low, usual = peers[-1 if len(peers) < 5 else 3 * len(peers) // 4], float(np.median(peers))
        # The largest of many equal peers is ahead of the rest by chance alone.
        chance = np.sqrt(2 * np.log(len(peers)) * (1 / peers[0] + 1 / max(low, 4)))
        spread = np.log(peers[0] / low) - chance
        if top < OVER_MEDIAN * usual or np.log(top / peers[0]) < max(np.log(1.8), OVER_SPREAD * spread):
            return None
        inside = grouping.codes == order[0]
        lead = inside - OVER_SECOND * (grouping.codes == order[1])
        nested = [
            g for g in [*self.rows.groupings, *self.rows.keys] if g.is_entity and len(g) > len(grouping)
        ]
        sums = [np.bincount(g.clusters, lead - lead.mean()) for g in nested]
        z = float(lead.sum() / np.sqrt(max(x @ x for x in [lead, *sums])))
        return self._counted([grouping.condition(order[0])], inside, usual, z, is_entity=grouping.is_entity)

    def _cell(self, first: Grouping, second: Grouping) -> Candidate | None:
        """The one pair of labels that is far commoner than two otherwise unrelated columns would make it."""
        rows = first.crossed(second)
        if min(rows.shape) < 2 or max(rows.shape) < 3 or not rows.any():
            return None
        across, down, everyone = rows.sum(axis=1, keepdims=True), rows.sum(axis=0), rows.sum()
        self.tally.add("count", np.sum(rows >= FEWEST_ROWS))
        corners = np.array([rows, across - rows, down - rows, everyone - across - down + rows])
        margins = sum(xlogy(m, m) + xlogy(everyone - m, everyone - m) for m in (across, down))
        gains = 2 * (xlogy(corners, corners).sum(axis=0) - margins + xlogy(everyone, everyone))
        odds = (corners[0] + 0.5) * (corners[3] + 0.5) / ((corners[1] + 0.5) * (corners[2] + 0.5))
        # With an empty corner, one label is simply a part of the other.
        gains *= (rows >= FEWEST_ROWS) & (odds >= LIFT) & (corners[1:].min(axis=0) > 0.02 * rows)
        one, other = np.unravel_index(gains.argmax(), rows.shape)
        whole = 2 * np.sum(xlogy(rows, rows * everyone / np.maximum(across * down, 1)))
        if gains[one, other] < max(16, 0.6 * (whole - (rows.shape[0] - 1) * (rows.shape[1] - 1))):
            return None
        where = [first.condition(int(one)), second.condition(int(other))]
        found = self._within(where, self._association(first.codes == one, second.codes == other))
        return found if self.tally.passes("count", found.z) else None

    def telling_words(self, groupings: Sequence[Grouping], known: Sequence[Condition]) -> Iterator[Candidate]:
        """A word that is common in one group and rare outside it. `known` groups already stand out."""
        labels = {
            word for g in groupings for label in g.labels[:FEW_LABELS] for word in str(label).lower().split()
        }
        for text in self.rows.texts:
            rows = text.totals()
            is_new = np.array(
                [not {word, f"{word}s", word.removesuffix("s")} & labels for word in text.words], bool
            )
            for grouping in (g for g in groupings if len(g) <= FEW_LABELS and text.words):
                cells = grouping.codes[text.rows] * len(rows) + text.codes
                counts = np.bincount(cells, minlength=(len(grouping) + 1) * len(rows))
                inside = counts.reshape(-1, len(rows))[:-1]
                sizes = grouping.sizes[:, None]
                here = inside / np.maximum(sizes, 1)
                there = (rows - inside) / np.maximum(len(self.rows) - sizes, 1)
                self.tally.add("word", np.sum(inside >= FEWEST_ROWS))
                lead = (here - there) * ((inside >= FEWEST_ROWS) & (here > 0.1) & (here > 2.5 * there))
                telling = np.flatnonzero(lead.max(axis=1) > 0)
                for code in telling.tolist():
                    # Where each group has words of its own, they only describe the groups.
                    is_alone = len(telling) == 1 or (len(telling) == 2 and len(grouping) > 5)
                    if (is_alone or grouping.condition(code) in known) and (lead[code] * is_new).any():
                        word = int((lead[code] * is_new).argmax())
                        z = self._association(grouping.codes == code, text.holds(word))
                        found = self._within([grouping.condition(code), text.condition(word)], z)
                        found.family, found.insight.kind = "word", "word"
                        yield found

    def _association(self, first: Mask, second: Mask, given: Sequence[Mask] = ()) -> float:
        scores, effect = standardised(second.astype(float)), first.astype(float)
        z = Explained(scores).z(effect, self.rows.clusterings, [other.astype(float) for other in given])
        return max(z, 0) * Tails(scores).caution(effect.sum(), effect @ scores, len(effect), 0)

    def _within(self, where: list[Condition], z: float) -> Candidate:
        first, second = (self.rows.meeting([condition]) for condition in where)
        found = self._counted(where, first & second, float(first.sum() * second[~first].mean()), z)
        found.importance *= 0.7
        return found

    def _counted(
        self, where: list[Condition], inside: Mask, usual: float, z: float, *, is_entity: bool = False
    ) -> Candidate:
        rows = int(inside.sum())
        insight = Insight(
            kind="entity" if is_entity else "subgroup",
            measure=self.measure,
            statistic="count",
            where=where,
            inside=rows,
            outside=len(inside) - rows,
            usual=usual,
            rows=rows,
            size=rows - usual,
        )
        return Candidate(
            insight, "count", z, self.weight * insight.size / len(inside), self.rows.places[inside]
        )


def busier_entities(rows: SearchedRows, measure: Measure, weight: float, tally: Tally) -> Iterator[Candidate]:
    """Groups whose entities have far more or far fewer rows each, as one department's managers may."""
    entity = next((g for g in [*rows.groupings, *rows.keys] if g.path == measure.columns[0]), None)
    if entity is None or np.count_nonzero(entity.sizes) < 12:
        return
    present = entity.sizes > 0
    sizes: Floats = entity.sizes[present].astype(float)
    logs = np.log(sizes)
    for grouping in rows.groupings:
        if len(grouping) > min(FEW_LABELS, len(sizes) / 3) or entity.settles(grouping) < 0.98:
            continue
        homes = entity.homes(grouping)
        best = []
        for code in range(len(grouping)):
            inside = homes[:-1][present] == code
            count, others = int(inside.sum()), int((~inside).sum())
            if count < 2 or others < max(count / 2, 8):
                continue
            tally.add("per entity", 1)
            own_variance = logs[inside].var(ddof=1) if count >= 5 else 0
            variance = max(logs[~inside].var(ddof=1), own_variance, 0.5 / np.median(sizes))
            t = (logs[inside].mean() - logs[~inside].mean()) / np.sqrt(variance * (1 / count + 1 / others))
            here, there = float(sizes[inside].mean()), float(sizes[~inside].mean())
            if (here - there) * t > 0 and max(here, there) >= 1.5 * min(here, there):
                among = (grouping.codes == code) & (entity.codes < len(entity))
                insight = Insight(kind="subgroup", measure=measure, where=[grouping.condition(code)])
                insight.inside, insight.outside, insight.rows = here, there, int(among.sum())
                insight.size = excess(here, there, count, others)
                # The mean of a few entities is no nearer the normal curve than one is.
                z = as_z(t, min(others - 1, 10 * count))
                best.append(
                    Candidate(insight, "per entity", z, weight * insight.size / len(rows), rows.places[among])
                )
        yield from sorted(best, key=lambda found: -found.z)[:1]
