"""Actual figures against their budget, plan, target or forecast, where there are both."""

from nbagents.discovery.recipes import movement
from nbagents.discovery.recipes.measured import Measured
from nbagents.discovery.recipes.paired_rows import SIDES
from nbagents.discovery.recipes.section import Section, Text
from nbagents.discovery.recipes.variance_figures import MOST_GROUPS, VarianceFigures
from nbagents.discovery.recipes.wording import Wording, capital


class Variance(VarianceFigures):
    is_headline: bool = False
    """It opens the summary, and gives the tiles."""

    def write(self, section: Section) -> None:
        new, old = (f'{section.name()}["{side}"].{self.measured.field}' for side in SIDES)
        plain = self.wording(Wording(section.say.language, tables=section.say.tables))
        if self.is_by_line:
            groups = section.name("_groups")
            section.holds, section.notable = f"count({groups}) > 0", [f"count({groups}) > 0"]
            overall = [section.sentence("variance.lines_too" if self.follows_net else "variance.lines")]
        else:
            section.holds, section.notable = f"abs({new}) + abs({old}) > 0", [f"{new} != {old}"]
            overall = _say_overall(section, new, old, self.measured)
        span, new_span, latest = self._say_periods(section) if self.timeline or self.across else ("", "", "")
        unpaired = self._say_unpaired(section)
        brief, overall = [*overall, new_span, *unpaired], [*overall, span, *unpaired]
        leading, opposite = self._say_groups(section, new, old) if self.by else ([], [])
        if self.is_of_period:  # The summary's points are of the whole history.
            section.opening += [*brief, *leading]
        elif self.is_headline and not self.measured.conditions:
            section.opening += brief
            section.summary.append(section.say.joined(*leading))
        else:  # Away from their line or currency, its groups would read as those of the whole table.
            (section.opening if self.is_headline else section.summary).append(
                section.say.joined(*brief, *leading)
            )
        if self.is_headline and not self.is_by_line:
            section.tile(repr(plain.slots["Actual"]), new, "")
            plan = plain("heading.net", m=plain.slots["plan"]) if self.measured.sign else plain.slots["plan"]
            section.tile(repr(capital(plan)), old, "")
            section.tile(repr(plain("variance.axis")), f"{new} - {old}", "")
        if span or self.by or not self.measured.sign:  # A bare net figure is in the summary already.
            section.paragraph(*overall, latest)
        section.chart(section.titled("variance"), suffix="_periods")
        if self.by:
            section.paragraph(*leading, *opposite)
            cut = section.sentence("variance.furthest", f"count({section.name('_groups')}) == {MOST_GROUPS}")
            heading = section.say("variance.axis")
            if conditions := self.measured.conditions:
                heading = section.say("metric.among", what=heading, who=section.say.who(conditions))
            caption = section.titled("breakdown", heading=Text(heading))
            section.chart(caption, cut, suffix="_groups")
            headers = {"label": plain.slots["by"], **{side: capital(plain.slots[side]) for side in SIDES}}
            caption = section.titled("breakdown", heading=section.phrase("title.variance"))
            options = f", variance={SIDES}"
            if not self.measured.has_true_zero:  # That option would add a percentage.
                headers["variance"], options = plain("variance.axis"), ""
            section.table("_groups", headers, section.say.joined(caption, cut), options)

    def _say_unpaired(self, section: Section) -> list[str]:
        """The sentences on figures without a counterpart: those that count, and those left out."""
        say, lone, left_out = section.sentence, list[str](), list[str]()
        for side, other in (SIDES, SIDES[::-1]):
            row = f'{section.name()}["{side}"]'
            names = {"name": Text(section.say.slots[side]), "other": Text(section.say.slots[other])}
            value: str = section.phrase("variance.rows", rows=f"{row}.rows_left_out")
            value = f"{row}.left_out" if self.measured.adds_up and not self.is_by_line else value
            left_out.append(say("variance.left_out", f"{row}.rows_left_out > 0", value=value, **names))
            if not self.counts_lone or self.is_by_line:
                continue
            lone.append(say("variance.lone", f"{row}.lone != 0", value=f"{row}.lone", **names))
            for pick, sign in (("top", ">"), ("bottom", "<")) if self.by else ():
                first = f"{pick}({section.name('_lone')}.{side}, 1)"
                value = f"{section.name('_lone')}[{first}].{side}"
                when = f"{row}.lone {sign} 0 and count({section.name('_lone')}) > 0 and {value} {sign} 0"
                lone.append(say("variance.lone_group", when, value=value, first=first))
        return [*lone, *left_out]

    def _say_periods(self, section: Section) -> tuple[str, str, str]:
        """Which periods are compared, the same unless an earlier comparison has said it, and the latest."""
        name, say = section.name("_periods"), section.sentence
        first, last = self._ends(name)
        at = (
            movement.at(section, self.timeline, last)
            if self.timeline
            else section.phrase("at.period", at=last)
        )
        between = section.phrase("at.span", start=first, end=last)

        def span(when: str = "") -> str:
            return section.say.joined(
                say("variance.span", f"count({name}) > 1{when}", at=between),
                say("variance.span", f"count({name}) == 1{when}", at=at),
            )

        own = section.ledger.entries[name].calculation.name
        told = next(entry.name for entry in section.ledger.entries.values() if entry.calculation.name == own)
        start, end = self._ends(told)
        new_span = span(f" and ({first} != {start} or {last} != {end})" if told != name else "")
        figures = {"new": f"{name}[{last}].actual", "old": f"{name}[{last}].plan"}
        latest = "" if self.is_by_line else say("variance.latest", f"count({name}) > 1", at=at, **figures)
        return span(), new_span, latest

    def _ends(self, periods: str) -> tuple[str, str]:
        order = f"{periods}.{'place' if self.across else 'period'}"
        return f"bottom({order})", f"top({order})"

    def _say_groups(self, section: Section, new: str, old: str) -> tuple[list[str], list[str]]:
        """The sentences on the group that is furthest in the direction of the whole, and in the other."""
        name, say = section.name("_groups"), section.sentence
        leading, opposite = list[str](), list[str]()
        # A cost that is written as a negative number is "below" its budget when it is overspent.
        is_signed = f"min({name}.plan) < 0"
        for way, pick, sign in (("above", "top", ">"), ("below", "bottom", "<")):
            first = f"{pick}({name}.variance, 1)"
            row, is_its_way = f"{name}[{first}]", f"{new} {sign} {old}"
            is_off = f"count({name}) > 1 and {row}.variance {sign} 0"
            figures = {"first": first, "new": f"{row}.actual", "old": f"{row}.plan"}
            forms = [(f"signed_{way}", f"{is_off} and {is_signed}", "")]
            for test, gap in _gaps(section, f"{row}.actual", f"{row}.plan", self.measured).items():
                forms.append((f"group_{way}", f"{is_off} and {test} and not ({is_signed})", gap))
            for key, when, gap in forms:
                if self.is_by_line:
                    leading.append(say(f"variance.{key}", when, gap=gap, **figures))
                    continue
                for sentences, test in ((leading, is_its_way), (opposite, f"not ({is_its_way})")):
                    sentences.append(say(f"variance.{key}", f"{when} and {test}", gap=gap, **figures))
            if self.measured.adds_up and not self.is_by_line:
                part = f"share({row}.variance, {new} - {old})"
                when = f"{is_off} and {is_its_way} and {part}"
                who = Text(section.say.who(self.measured.conditions))
                among, share = "_among" if self.measured.conditions else "", f"fmt({part}, digits=0)"
                leading.append(say(f"variance.share{among}", f"{when} <= 100", share=share, who=who))
                leading.append(say(f"variance.offset{among}", f"{when} > 100", who=who))
        return leading, opposite


def _say_overall(section: Section, new: str, old: str, measured: Measured) -> list[str]:
    """Of two negative figures, "below" could mean more or less."""
    say, are_negative = section.sentence, f"{new} < 0 and {old} < 0"
    return [
        *(
            say(
                f"variance.{way}",
                f"{new} {sign} {old} and {test} and not ({are_negative})",
                gap=gap,
                new=new,
                old=old,
            )
            for way, sign in (("above", ">"), ("below", "<"))
            for test, gap in _gaps(section, new, old, measured).items()
        ),
        say(
            "variance.negative",
            f"{new} != {old} and {are_negative}",
            gap=f"abs({new} - {old})",
            new=new,
            old=old,
        ),
        say("variance.same", f"{new} == {old}", new=new),
    ]


def _gaps(section: Section, new: str, old: str, measured: Measured) -> dict[str, str]:
    """A variance under each condition: with its percentage, unless the plan or the measure is no base."""
    amount, has_base = f"abs({new} - {old})", f"{old} > 0 and {new} >= 0"
    both = section.phrase("sentence.when", what=amount, at=f"abs(change({new}, {old}))")
    return {has_base: both if measured.has_true_zero else amount, f"not ({has_base})": amount}
