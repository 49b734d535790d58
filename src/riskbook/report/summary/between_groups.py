"""Whether each model's performance differs between groups; and from five, what to expect in a new one."""

from collections.abc import Iterator
from typing import Any

from riskbook.evaluation.findings import Group
from riskbook.report import digits
from riskbook.report.prose import grouped, listing
from riskbook.report.summary.performance import IN_A_SENTENCE, LEVEL
from riskbook.report.wording import Words


def paragraphs(words: Words) -> tuple[list[list[str]], list[list[str]]]:
    """One for each grouping that is pooled; and one for each that is only tested, the last with the rest."""
    pooled, others, untested = [], [], []
    quoted = [
        row for row in words.heterogeneity if row.measure in words.leading and not words.is_apparent(row)
    ]
    quoted = [row for row in quoted if row.subject in words.subjects and row.horizon == words.last]
    for by, groups in words.groupings(words.last).items():
        rows = [row for row in quoted if row.by == by]
        if any(row.i2 is not None for row in rows):
            pooled.append([*_tests(words, groups, rows), *_pooled(words, rows)])
        elif rows:
            others.append([*_tests(words, groups, rows)])
        else:
            untested += groups
    *earlier, last = others or [[]]
    return pooled, [*earlier, [*last, *_ranges(words, untested)]]


def _what(row: Any) -> str:
    return IN_A_SENTENCE[row.measure] if row.of is None else f"the gain in {IN_A_SENTENCE[row.measure]}"


def _whose(words: Words, about: Any) -> str:
    names = [about] if isinstance(about, str) else about
    return f" for {' against '.join(map(words.short, names))}" if len(words.models) > 1 else ""


def _tests(words: Words, groups: list[Group], rows: list[Any]) -> Iterator[str]:
    """Give each model's P value where any differs, so that two near 0.05 get no opposite verdicts."""
    fewest, most = (pick(row.groups for row in rows) for pick in (min, max))
    some = f"{fewest} to {most} of " if fewest < most else f"{most} of " if most < len(groups) else ""
    yield f"Cochran's Q compared {some}the {len(groups)} groups of “{words.grouping(rows[0].by)}”."
    by_measure = grouped(sorted(rows, key=lambda row: row.of is not None), _what)
    alike = {what: own for what, own in by_measure.items() if min(row.p for row in own) >= LEVEL}
    for what, own in ((what, own) for what, own in by_measure.items() if what not in alike):
        clearest = min(own, key=lambda row: row.p)
        each = listing([f"{digits.p_equals(row.p)}{_whose(words, row.subject)}" for row in own])
        share = "" if clearest.i2 is None else f", with an I² of {clearest.i2:.0%}"
        ends = _range(words, clearest.measure, clearest.subject, groups)
        whose = _whose(words, clearest.subject) if len(own) > 1 else ""
        some = ", though not for every model" if max(row.p for row in own) >= LEVEL else ""
        yield f"There was evidence that {what} differed between them{some} ({each});{whose} it ran {ends}{share}."
    if alike:
        ps = [row.p for own in alike.values() for row in own]
        whose = ", for any model tested" if len(words.featured) > 1 else ""
        least = f"{'smallest ' if len(ps) > 1 else ''}{digits.p_equals(min(ps))}"
        yield f"They did not clearly differ in {listing(alike, 'or')}{whose} ({least})."


def _pooled(words: Words, rows: list[Any]) -> Iterator[str]:
    for about, own in grouped((row for row in rows if row.i2 is not None), lambda row: row.subject).items():
        if isinstance(about, str) or len(words.pairs) == 1:
            each: list[str] = []
            for row in own:
                limits = " to ".join(digits.in_unit(row.measure, row.prediction_lower, row.prediction_upper))
                what = "prediction interval" if each else "with a 95% prediction interval for a new group of"
                each.append(f"{_what(row)} was {digits.estimate(row)}, {what} {limits}")
            yield f"Pooled over the groups{_whose(words, about)}, {'; '.join(each)}."


def _ranges(words: Words, groups: list[Group]) -> Iterator[str]:
    """Of groups that were not compared, such as bands of follow-up."""
    clauses = []
    for name in filter(None, (words.discrimination, "oe_ratio")):
        ends = {model: _range(words, name, model, groups, named=False) for model in words.featured}
        if each := [f"{text}{_whose(words, model)}" for model, text in ends.items() if text]:
            clauses.append(f"{IN_A_SENTENCE[name]} ran {listing(each)}")
    if clauses:
        bands = words.over_person_years and not any(group.by in words.plan.by for group in groups)
        yield f"Across {'age groups and periods of follow-up' if bands else 'the subgroups'}, {'; '.join(clauses)}."
        yield "Part or all of each range may be chance."


def _range(words: Words, measure: str, about: Any, groups: list[Group], named: bool = True) -> str:
    rows = [(row, group) for group in groups if (row := words.row(measure, about, words.last, group.name))]
    if len(rows) < 2:
        return ""
    ends = [pick(rows, key=lambda each: each[0].estimate) for pick in (min, max)]
    texts = digits.in_unit(measure, *(row.estimate for row, _ in ends))
    places = [f" in group “{group.level}”" if named else "" for _, group in ends]
    return f"from {texts[0]}{places[0]} to {texts[1]}{places[1]}"
