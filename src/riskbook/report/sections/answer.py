"""The answer in a few plain sentences. A verdict is passed only where a 95% interval supports it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from riskbook.evaluation.findings import Contrast
from riskbook.report import digits
from riskbook.report.document import Paragraph
from riskbook.report.prose import capital, counted, listing, percent
from riskbook.report.sections.origins import standing
from riskbook.report.wording import Words

FEW = 3  # models or thresholds, whose numbers are all quoted
TESTS = {"lr_chisq": "likelihood-ratio test", "wald_chisq": "robust Wald test"}


def answer(words: Words) -> list[Paragraph]:
    """Say who was studied, how the models rank them, whether the risks are right, and what they would change."""
    parts = {
        "": [*_setting(words), *standing(words), *_key(words)],
        "Ranking.": _ranking(words),
        "Size of the risks.": _calibration(words),
        "Categories.": _categories(words),
        "Decisions.": _decisions(words),
        "Subgroups.": _subgroups(words),
    }
    return [Paragraph(text, lead) for lead, part in parts.items() if (text := " ".join(map(capital, part)))]


def _setting(words: Words) -> Iterator[str]:
    people, everyone = words.people, words.groups(words.last)[0]
    start = f", for people who were free of it at {words.time(people.risk_from)}" * bool(people.risk_from)
    yield f"The outcome was {words.outcome(words.last)}{start}."
    followed = f", followed for {everyone.person_years:,.0f} person-years," if everyone.person_years else ""
    cases = f"{'was' if everyone.cases == 1 else 'were'} {counted(everyone.cases, 'case')}"
    rivals = f" and {counted(everyone.competing, 'competing event')}" * words.competing
    yield f"Among {people.analysed:,} people{followed * (not words.weighted)} there {cases}{rivals}."
    observed = None if everyone.observed_risk is None else digits.risk(everyone.observed_risk)
    if words.weighted:
        there = f", in which the observed risk was {observed}" * bool(observed)
        yield f"Every estimate is weighted to the population that they were sampled from{there}."
    elif observed:
        allowed = ["censoring"] * bool(everyone.censored_early) + ["delayed entry"] * bool(
            words.options.entry
        )
        yield f"The observed risk was {observed}{f', allowing for {listing(allowed)}' * bool(allowed)}."
    if left_out := people.given - people.analysed:
        yield f"Another {left_out:,} {'was' if left_out == 1 else 'were'} left out for a missing value."
    if words.imputed:
        yield f"Results are pooled over {people.imputations} imputations of missing values."


def _key(words: Words) -> Iterator[str]:
    if any(row.lower is not None for row in words.rows):
        yield "Parentheses hold 95% confidence intervals."
    if earlier := words.horizons[:-1]:
        yield f"The tables also give results {listing([words.within(h) for h in earlier if h is not None])}."


def _side(words: Words, row: Any, null: float = 0) -> int | None:
    """1 or −1 if a row's interval lies above or below `null`, 0 if it holds it, and None if it cannot tell."""
    flattered = not words.cross_validated and {row.model, row.of, row.against} & set(words.refitted)
    if row.lower is None or row.upper is None or flattered:
        return None
    return (row.lower > null) - (row.upper < null)


def _ranking(words: Words) -> Iterator[str]:
    if (name := words.ranking) is None:
        return
    rows = {model: row for model in words.models if (row := words.row(name, model, words.last))}
    label = "The AUC" if name == "auc" else words.catalogue[name].label
    among = f", among people of the same {words.title(words.plan.within)}," if words.plan.within else ""
    if len(words.models) == 1:
        (row,) = rows.values()
        yield f"{label}{among} was {digits.estimate(row)}, where guessing gives 0.5 and a perfect ranking 1."
    elif len(rows) <= FEW:
        each = [f"{digits.estimate(row)} for {words.model(model)}" for model, row in rows.items()]
        yield f"{label}{among} was {listing(each)}."
    else:
        ends = (pick(rows.values(), key=lambda row: row.estimate) for pick in (min, max))
        low, high = (f"{digits.estimate(row)} for {words.model(row.model)}" for row in ends)
        yield f"{label}{among} ran from {low} to {high}."
    differences = {
        pair: row for pair in words.findings.contrasts if (row := words.row(name, pair, words.last))
    }
    if len(words.models) > FEW:
        yield from _many_differences(words, differences)
        return
    for pair, row in differences.items():
        of, against, side = words.model(pair.of), words.model(pair.against), _side(words, row)
        gap = f"the difference was {digits.estimate(row)}"
        if side:
            yield f"{of} ranked people {'better' if side > 0 else 'worse'} than {against}: {gap}."
        elif side == 0:
            yield f"{of} did not clearly rank people better or worse than {against}: {gap}."
        else:
            yield f"From {against} to {of}, {gap}."
        for test, phrase in TESTS.items():
            if (found := words.row(test, pair, words.last)) and found.p is not None:
                yield f"The {phrase} of the terms by which they differ gave {digits.p_equals(found.p)}."


def _many_differences(words: Words, differences: dict[Contrast, Any]) -> Iterator[str]:
    """Every contrast holds the reference model, so speak of that one."""
    shared = [name for name in words.models if all(name in pair[:2] for pair in differences)]
    verbs = {1: "ranked people better than", -1: "ranked people worse than", 0: "did not clearly differ from"}
    others = defaultdict(list)
    for pair, row in differences.items():
        if (side := _side(words, row)) is not None:
            mine = pair.of == shared[0]
            others[side if mine else -side].append(f"“{pair.against if mine else pair.of}”")
    if others:
        clauses = [f"{verb} {listing(others[side])}" for side, verb in verbs.items() if side in others]
        yield f"{words.model(shared[0])} {'; it '.join(clauses)}."


def _calibration(words: Words) -> Iterator[str]:
    ratio = "the ratio of observed to expected " + ("cases" if words.over_person_years else "risk")
    measures = {
        "oe_ratio": (ratio, {1: "too low on average", -1: "too high on average"}),
        "calibration_slope": ("the calibration slope", {1: "too alike", -1: "too extreme"}),
    }

    def rows(model: str) -> dict[str, Any]:
        return {name: row for name in measures if (row := words.row(name, model, words.last))}

    def verdict(model: str) -> str:
        sides = {name: _side(words, row, 1) for name, row in rows(model).items()}
        if faults := [measures[name][1][side] for name, side in sides.items() if side]:
            return f"the risks were {listing(faults)}"
        return "the risks were not clearly wrong" if sides and None not in sides.values() else ""

    judged = [model for model in words.models if rows(model)]
    if len(words.models) > FEW:
        yield from _grouped(judged, verdict)
    for model in judged * (len(words.models) <= FEW):
        numbers = listing(
            [f"{measures[name][0]} was {digits.estimate(row, 2)}" for name, row in rows(model).items()]
        )
        opening = f"For {words.model(model)}, " * (len(words.models) > 1)
        yield f"{opening}{': '.join(filter(None, [verdict(model), numbers]))}."
    if judged and len(words.models) <= FEW:
        yield "The ideal value is 1."
    if set(judged) & set(words.refitted):
        yield "A model's risks are nearly always right on average in the cohort that it was fitted to."


def _grouped(models: Iterable[str], verdict: Callable[[str], str]) -> Iterator[str]:
    """One sentence for all the models that share a verdict."""
    sharing = defaultdict(list)
    for model in models:
        sharing[verdict(model)].append(f"“{model}”")
    return (f"For {listing(names)}, {text}." for text, names in sharing.items() if text)


def _categories(words: Words) -> Iterator[str]:
    pairs = words.findings.contrasts
    moved = {pair: row for pair in pairs if (row := words.row("reclassified", pair, words.last))}
    cuts = f"With risk cut at {listing([percent(cut) for cut in words.plan.cuts])}"
    if moved and len(words.models) > FEW:
        low, high = (1000 * pick(row.estimate for row in moved.values()) for pick in (min, max))
        yield f"{cuts}, from {low:.0f} to {high:.0f} people in 1,000 changed category, by the pair of models."
        return
    for pair, row in moved.items():
        between = f" between {words.model(pair.against)} and {words.model(pair.of)}" * (len(pairs) > 1)
        yield f"{cuts}, {digits.estimate(row, 0, 1000)} people in 1,000 changed category{between}."
        up, down = (words.row(name, pair, words.last) for name in ("nri_events", "nri_nonevents"))
        if up and down:
            yield (
                f"Moves up less moves down came to {digits.estimate(up, 0, 1000)} in 1,000 cases, and moves down "
                f"less moves up to {digits.estimate(down, 0, 1000)} in 1,000 controls; above 0 favours "
                f"{words.model(pair.of)}."
            )


def _decisions(words: Words) -> Iterator[str]:
    def rows(model: str) -> dict[float, tuple[Any, Any]]:
        """By threshold, the gain over treating everyone and that over treating no one."""
        names = ("benefit_over_all", "net_benefit")
        found = {
            t: [words.row(n, model, words.last, threshold=t) for n in names] for t in words.plan.thresholds
        }
        return {
            t: (over_all, over_none) for t, (over_all, over_none) in found.items() if over_all and over_none
        }

    def verdict(model: str) -> str:
        thresholds = defaultdict(list)
        for threshold, gains in rows(model).items():
            thresholds[_policy_verdict(*(_side(words, gain) for gain in gains))].append(percent(threshold))
        clauses = [f"{text} at {_thresholds(at)}" for text, at in thresholds.items() if text]
        return f"acting on the risks {'; it '.join(clauses)}" * bool(clauses)

    if len(words.models) > FEW:
        yield from _grouped(words.models, verdict)
        return
    pairs = words.findings.contrasts
    judged = [model for model in words.models if rows(model)]
    for model in [model for model in judged if any(pair.of == model for pair in pairs)] or judged:
        opening = f"For {words.model(model)}, " * (len(words.models) > 1)
        if text := verdict(model):
            yield f"{opening}{text}."
        if len(rows(model)) > FEW + 1:
            continue
        gains = {t: min(both, key=lambda row: row.estimate) for t, both in rows(model).items()}
        yield (
            f"{opening * (not text)}the net gain over the better of treating everyone and no one, in cases per "
            f"1,000 people, was {_at(gains)}."
        )
        for pair in (pair for pair in pairs if pair.of == model):
            over = {t: row for t in gains if (row := words.row("net_benefit", pair, words.last, threshold=t))}
            if over:
                yield f"Over {words.model(pair.against)} it was {_at(over)}."


def _policy_verdict(over_all: int | None, over_none: int | None) -> str:
    sides = {"treating everyone": over_all, "treating no one": over_none}
    if worse := [policy for policy, side in sides.items() if side == -1]:
        return f"did worse than {listing(worse)}"
    if None in sides.values():
        return ""
    if unclear := [policy for policy, side in sides.items() if side == 0]:
        return f"did not clearly beat {' or '.join(unclear)}"
    return "beat both treating everyone and treating no one"


def _thresholds(risks: list[str]) -> str:
    return f"a threshold of {risks[0]}" if len(risks) == 1 else f"thresholds of {listing(risks)}"


def _at(rows: dict[float, Any]) -> str:
    return listing([f"{digits.estimate(row, 1, 1000)} at {percent(t)}" for t, row in rows.items()])


def _subgroups(words: Words) -> Iterator[str]:
    groups, pairs = words.groups(words.last)[1:], words.findings.contrasts
    model = pairs[-1].of if pairs else words.models[0]
    for name, label in ((words.ranking, None), ("oe_ratio", "observed / expected")):
        rows = [(row, g) for g in groups if name and (row := words.row(name, model, words.last, g.name))]
        if name and len(rows) > 1:
            ends = (pick(rows, key=lambda pair: pair[0].estimate) for pick in (min, max))
            low, high = (
                f"{digits.estimate(row, 2 if label else 3)} in “{words.group(g)}”" for row, g in ends
            )
            opening = f"For {words.model(model)}, " * (len(words.models) > 1)
            yield f"{opening}{label or ('the AUC' if name == 'auc' else words.catalogue[name].label)} ran from {low} to {high}."
    if groups:
        yield "Groups differ by chance too, and no test compared them."
