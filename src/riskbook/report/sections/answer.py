"""The answer in a few plain sentences. A verdict is passed only where a 95% interval supports it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from riskbook.errors import option
from riskbook.evaluation.censoring import AUTO
from riskbook.evaluation.findings import Contrast, Group
from riskbook.report import digits
from riskbook.report.document import Paragraph
from riskbook.report.prose import capital, counted, listing, percent
from riskbook.report.sections.origins import standing
from riskbook.report.wording import UNNAMED, Words

FEW = 3  # models or thresholds, whose numbers are all quoted
_NOTHING = 1e-12  # a net gain that is only rounding
_IN_A_SENTENCE = {
    "auc": "the AUC",
    "c_harrell": "Harrell's C",
    "c_uno": "Uno's C",
    "c_age": "the c within age bands",
    "oe_ratio": "observed / expected",
}
_ASPECTS = {"oe_ratio": "calibration-in-the-large", "calibration_slope": "the calibration slope"}
_MISCALIBRATION = {  # by measure, and the side of 1 on which its interval lies
    ("oe_ratio", 1): "too low on average (calibration-in-the-large)",
    ("oe_ratio", -1): "too high on average (calibration-in-the-large)",
    ("calibration_slope", 1): "not extreme enough (calibration slope above 1)",
    ("calibration_slope", -1): "too extreme (calibration slope below 1)",
}
TESTS = {"lr_chisq": "likelihood-ratio test", "wald_chisq": "robust Wald test"}


def answer(words: Words) -> list[Paragraph]:
    """Say who was studied, how the models rank them, whether the risks are right, and what they would change."""
    parts = {
        "": [*_setting(words), *standing(words), *_key(words)],
        "Discrimination.": _discrimination(words),
        "Calibration.": _calibration(words),
        "Reclassification.": _reclassification(words),
        "Decisions.": _decisions(words),
        "Subgroups.": _subgroups(words),
    }
    return [Paragraph(text, lead) for lead, part in parts.items() if (text := " ".join(map(capital, part)))]


def _setting(words: Words) -> Iterator[str]:
    everyone = words.groups(words.last)[0]
    yield _outcome(words)
    yield _counts(words, everyone)
    if everyone.clusters:
        yield f"Each row is counted as a person, and the rows form {counted(everyone.clusters, 'cluster')}."
    observed = None if everyone.observed_risk is None else digits.risk(everyone.observed_risk)
    if words.weighted:
        there = f", in which the observed risk was {observed}" if observed else ""
        yield f"Every estimate is weighted to the population that they were sampled from{there}."
    elif observed:
        allowed = ["censoring"] if everyone.censored_early else []
        if words.options.entry:
            allowed.append("delayed entry")
        allowing = f", allowing for {listing(allowed)}" if allowed else ""
        yield f"The observed risk was {observed}{allowing}."
    if everyone.unadjusted_risk is not None:
        yield from _dependent_censoring(words, everyone.unadjusted_risk)
    if words.imputed:
        yield f"Results are pooled over {words.people.imputations} imputations of missing values."


def _outcome(words: Words) -> str:
    text = f"The outcome was {words.event}"
    if words.event == UNNAMED and words.options.event != "event":
        text += f" (“{words.options.event}”)"
    if words.last is not None:
        text += f" {words.within(words.last)}"
    if words.over_person_years:
        if words.options.landmark:
            text += f", from a landmark at {words.time(words.options.landmark)}"
    elif words.people.risk_from:
        text += f", for people who reach {words.time(words.people.risk_from)} {words.free}"
    return f"{text}."


def _counts(words: Words, everyone: Group) -> str:
    text = f"Among {everyone.people:,} people"
    if everyone.person_years:
        text += f", followed for {everyone.person_years:,.0f} person-years,"
    elif words.last and everyone.people < words.people.analysed:
        text += f" who had entered by {words.time(words.last)}"
    text += f" there {'was' if everyone.cases == 1 else 'were'} {counted(everyone.cases, 'case')}"
    if everyone.competing:
        text += f" and {counted(everyone.competing, 'competing event')}"
    if left_out := words.people.given - words.people.analysed:
        text += f"; a missing value left out {counted(left_out, 'other person', 'other people')}"
    return f"{text}."


def _dependent_censoring(words: Words, unadjusted: float) -> Iterator[str]:
    what = "Drop-out" if words.people.entry_quartiles is None else "Entry or drop-out"
    cause = "depended on risk" if words.plan.censoring == AUTO else f"was modelled on {words.plan.censoring}"
    method = "Aalen–Johansen" if words.competing else "Kaplan–Meier"
    estimates = "the estimates other than Harrell's C" if words.has("c_harrell") else "the estimates"
    yield f"{what} {cause}, and {estimates} allow for that."
    yield f"The plain {method} risk, which does not, was {digits.risk(unadjusted)}."
    is_death = any(word in words.event.casefold() for word in ("death", "dead", "died", "mortality"))
    if not (words.competing or is_death) and words.groups(words.last)[0].censored_early:
        yield (
            "If many of those who dropped out had died, these are the risks of people who cannot die first: "
            f"name the deaths with {option.competing_code}."
        )


def _key(words: Words) -> Iterator[str]:
    if any(row.lower is not None for row in words.rows):
        yield "Parentheses hold 95% confidence intervals."
    elif words.cross_validated or not words.refitted:
        yield "There are no confidence intervals, so no verdict is drawn."
    if earlier := words.horizons[:-1]:
        yield f"The tables also give results {listing([words.within(h) for h in earlier if h is not None])}."


def _side(words: Words, row: Any, null: float = 0) -> int | None:
    """1 or −1 if a row's interval lies above or below `null`, 0 if it holds it, and None if it cannot tell."""
    is_apparent = any(
        not words.cross_validated if name in words.refitted else words.made_here
        for name in {row.model, row.of, row.against} & set(words.models)
    )
    if row.lower is None or row.upper is None or is_apparent:
        return None
    return (row.lower > null) - (row.upper < null)


def _discrimination(words: Words) -> Iterator[str]:
    if (name := words.discrimination) is None:
        if any(words.catalogue[row.measure].ranks for row in words.findings.omissions):
            yield "It could not be measured; the notes say why."
        return
    rows = {model: row for model in words.models if (row := words.row(name, model, words.last))}
    span = ""
    if name == "c_harrell":
        span = " over all the follow-up of those people" if words.enter_late else " over all follow-up"
    among = f", among people of the same {words.title(words.plan.within)}," if words.plan.within else ""
    rows = dict([*rows.items()][: 1 if words.is_update else None])
    scale = ", where guessing gives 0.5 and a perfect ranking 1" if len(words.models) == 1 else ""
    yield f"{_IN_A_SENTENCE[name]}{span}{among} {_values(words, rows)}{scale}."
    if words.is_update:
        yield "An update changes the size of the risks, and not their order."
        return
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
    verbs = {1: "better than", -1: "worse than", 0: "not clearly better or worse than"}
    reference, others = words.reference, defaultdict(list)

    def other(pair: Contrast) -> str:
        return f"“{pair.against if pair.of == reference else pair.of}”"

    for pair, row in differences.items():
        if (side := _side(words, row)) is not None:
            others[side if pair.of == reference else -side].append(other(pair))
    if others:
        clauses = [f"{verb} {listing(others[side])}" for side, verb in verbs.items() if side in others]
        yield f"{words.model(reference)} ranked people {'; and '.join(clauses)}."
    for test, phrase in TESTS.items():
        rows = {pair: row for pair in words.findings.contrasts if (row := words.row(test, pair, words.last))}
        if rows:
            each = [f"{digits.p_equals(row.p)} against {other(pair)}" for pair, row in rows.items()]
            yield f"The {phrase} of the terms by which they differ gave {listing(each)}."


def _calibration(words: Words) -> Iterator[str]:
    ratio = "The ratio of observed to expected " + ("cases" if words.over_person_years else "risk")
    subjects = {"oe_ratio": ratio, "calibration_slope": "The calibration slope"}
    rows = {
        name: {m: row for m in words.models if (row := words.row(name, m, words.last))} for name in subjects
    }
    rows = {name: found for name, found in rows.items() if found}

    def verdict(model: str) -> str:
        sides = {name: _side(words, found[model], 1) for name, found in rows.items() if model in found}
        if faults := [_MISCALIBRATION[name, side] for name, side in sides.items() if side]:
            return f"the risks were {listing(faults)}"
        aspects = [_ASPECTS[name] for name, side in sides.items() if side == 0]
        return f"there was no clear error in {' or '.join(aspects)}" if aspects else ""

    yield from _grouped(words, words.models, verdict)
    for name, found in rows.items():
        yield f"{subjects[name]} {_values(words, found, 2)}."
    if rows:
        yield "The ideal value is 1 for each." if len(rows) > 1 else "The ideal value is 1."
    # Folds by centre, say, do test calibration-in-the-large.
    has_random_folds = not isinstance(words.plan.folds, str)
    if has_random_folds and any(model in found for found in rows.values() for model in words.refitted):
        yield "A model is nearly always right on average in the cohort that it was fitted to."


def _values(words: Words, rows: dict[str, Any], decimals: int = 3) -> str:
    """Each model's estimate, or the range of many."""
    if len(rows) > FEW:
        ends = (pick(rows.values(), key=lambda row: row.estimate) for pick in (min, max))
        low, high = (f"{digits.estimate(row, decimals)} for {words.model(row.model)}" for row in ends)
        return f"ran from {low} to {high}"
    if len(words.models) == 1:
        return f"was {digits.estimate(rows[words.models[0]], decimals)}"
    return "was " + listing([f"{digits.estimate(r, decimals)} for {words.model(m)}" for m, r in rows.items()])


def _grouped(words: Words, models: Iterable[str], verdict: Callable[[str], str]) -> Iterator[str]:
    """One sentence for all the models that share a verdict."""
    sharing = defaultdict(list)
    for model in models:
        sharing[verdict(model)].append(model)
    for text, names in sharing.items():
        if text:
            yield _about(words, names, text)


def _about(words: Words, models: list[str], clause: str) -> str:
    """A sentence that names its models, unless the report has only one."""
    return f"For {words.several(models)}, {clause}." if len(words.models) > 1 else f"{clause}."


def _reclassification(words: Words) -> Iterator[str]:
    pairs = words.findings.contrasts
    moved = {pair: row for pair in pairs if (row := words.row("reclassified", pair, words.last))}
    cuts = f"With risk cut at {listing([percent(cut) for cut in words.plan.cuts])}"
    if moved and len(words.models) > FEW:
        low, high = (1000 * pick(row.estimate for row in moved.values()) for pick in (min, max))
        yield f"{cuts}, from {low:.0f} to {high:.0f} people in 1,000 changed category, by the pair of models."
        return
    for pair, row in moved.items():
        between = f" between {words.model(pair.against)} and {words.model(pair.of)}" if len(pairs) > 1 else ""
        yield f"{cuts}, {digits.estimate(row, 0, 1000)} people in 1,000 changed category{between}."
        up, down = (words.row(name, pair, words.last) for name in ("nri_events", "nri_nonevents"))
        if up and down:
            yield (
                f"Moves up less moves down came to {digits.estimate(up, 0, 1000)} in 1,000 cases, and moves down "
                f"less moves up to {digits.estimate(down, 0, 1000)} in 1,000 controls; above 0 favours "
                f"{words.model(pair.of)}."
            )


def _decisions(words: Words) -> Iterator[str]:
    def rows(model: str) -> dict[float, list[Any]]:
        """By threshold, the gain over treating everyone and that over treating no one."""
        names = ("benefit_over_all", "net_benefit")
        found = {
            t: [words.row(n, model, words.last, threshold=t) for n in names] for t in words.plan.thresholds
        }
        return {threshold: gains for threshold, gains in found.items() if all(gains)}

    def verdict(model: str) -> str:
        thresholds = defaultdict(list)
        for threshold, gains in rows(model).items():
            thresholds[_against_policies(words, gains)].append(percent(threshold))
        clauses = [f"{text} at {_thresholds(at)}" for text, at in thresholds.items() if text]
        return f"acting on the risks {'; it '.join(clauses)}" if clauses else ""

    pairs = words.findings.contrasts
    evaluated = [model for model in words.models if rows(model)]
    yield from _grouped(words, evaluated, verdict)
    if len(words.models) > FEW:
        return
    for model in [model for model in evaluated if any(pair.of == model for pair in pairs)] or evaluated:
        gains = {t: min(both, key=lambda row: row.estimate) for t, both in rows(model).items()}
        gains = {threshold: gain for threshold, gain in gains.items() if abs(gain.estimate) > _NOTHING}
        if not 0 < len(gains) <= FEW + 1:
            continue
        whose = f" of {words.model(model)}" if len(words.models) > 1 else ""
        yield (
            f"In cases found per 1,000 people, the net gain{whose} over the better of treating everyone and no one "
            f"was {_at(gains)}."
        )
        for pair in (pair for pair in pairs if pair.of == model):
            over = {t: row for t in gains if (row := words.row("net_benefit", pair, words.last, threshold=t))}
            if over:
                yield f"Over {words.model(pair.against)} it was {_at(over)}."


def _against_policies(words: Words, gains: list[Any]) -> str:
    policies = dict(zip(("treating everyone", "treating no one"), gains, strict=True))
    sides = {policy: _side(words, gain) for policy, gain in policies.items()}
    if worse := [policy for policy, side in sides.items() if side == -1]:
        return f"did worse than {listing(worse)}"
    if same := [policy for policy, gain in policies.items() if abs(gain.estimate) <= _NOTHING]:
        return f"came to the same as {same[0]}"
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
    groups = words.groups(words.last)[1:]
    candidates = [pair.of for pair in words.findings.contrasts] or words.models
    model = max(reversed(candidates), key=lambda name: bool(words.row("oe_ratio", name, words.last)))
    ranges = []
    for name in filter(None, (words.discrimination, "oe_ratio")):
        rows = [(row, group) for group in groups if (row := words.row(name, model, words.last, group.name))]
        if len(rows) > 1:
            ends = (pick(rows, key=lambda pair: pair[0].estimate) for pick in (min, max))
            decimals = 2 if name == "oe_ratio" else 3
            low, high = (f"{digits.estimate(row, decimals)} in “{words.group(group)}”" for row, group in ends)
            ranges.append(f"{_IN_A_SENTENCE[name]} ran from {low} to {high}")
    if ranges:
        yield _about(words, [model], ", and ".join(ranges))
        yield "Groups differ by chance too, and no test compared them."
