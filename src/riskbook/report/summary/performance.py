"""How the models rank people, whether their risks are right, and what they would change."""

from collections.abc import Callable, Iterator
from typing import Any

from riskbook.evaluation.scores import EVERYONE
from riskbook.report import digits
from riskbook.report.prose import grouped, listing, percent, percents
from riskbook.report.sections.terms import contrast_names
from riskbook.report.wording import Words

FEW = 4  # differences or thresholds, whose numbers are all quoted
LEVEL = 0.05  # of a test
IN_A_SENTENCE = {
    "auc": "the AUC",
    "c_harrell": "Harrell's C",
    "c_uno": "Uno's C",
    "c_age": "the c within age bands",
    "oe_ratio": "observed / expected",
    "calibration_slope": "the calibration slope",
}
_NOTHING = 1e-12  # a net gain that is only rounding
_ASPECTS = {"oe_ratio": "calibration-in-the-large", "calibration_slope": "the calibration slope"}
_RATIOS = IN_A_SENTENCE | {"calibration_slope": "the slope"}
_MISCALIBRATION = {  # by measure, and the side of 1 on which its interval lies
    ("oe_ratio", 1): "too low on average",
    ("oe_ratio", -1): "too high on average",
    ("calibration_slope", 1): "not extreme enough (calibration slope above 1)",
    ("calibration_slope", -1): "too extreme (calibration slope below 1)",
}
_CALIBRATION_TESTS = {
    "hl": "By decile of risk, the Hosmer–Lemeshow test",
    "rc": "By pair of risk categories, the reclassification calibration test",
}


def _side(words: Words, row: Any, null: float = 0) -> int | None:
    """1 or −1 if a row's interval lies above or below `null`, 0 if it holds it, and None if it cannot tell."""
    if row.lower is None or row.upper is None or words.is_apparent(row):
        return None
    return (row.lower > null) - (row.upper < null)


def values(rows: dict[str, Any], most: int = 2) -> str:
    """Some estimates, by the words for what each is of; or their range, if there are more than `most`."""
    each = {name: f"{digits.estimate(row)} for {name}".removesuffix(" for ") for name, row in rows.items()}
    if len(rows) <= most:
        return f"was {listing(each.values())}"
    low, *_, high = sorted(rows, key=lambda name: rows[name].estimate)
    return f"ran from {each[low]} to {each[high]}"


def _of_models(words: Words, measure: str) -> dict[str, Any]:
    rows = words.rows_of(measure, words.featured)
    return {words.short(model) if len(words.featured) > 1 else "": row for model, row in rows.items()}


def _of_pairs(words: Words, measure: str) -> dict[str, Any]:
    """Differences, by the term or the model that each is about."""
    names = contrast_names(words)
    return {names[pair]: row for pair, row in words.rows_of(measure, names).items()}


def _ranked(words: Words) -> list[str]:
    """The models that have a measure of discrimination, from the highest down."""
    rows = words.rows_of(words.discrimination or "", words.featured)
    return sorted(rows, key=lambda model: -rows[model].estimate)


def discrimination(words: Words) -> Iterator[str]:
    if (name := words.discrimination) is None:
        lost = (row for row in words.findings.omissions if words.catalogue[row.measure].ranks)
        if reasons := [row.reason for row in lost if row.group == EVERYONE]:
            yield f"It could not be measured, because {reasons[0]}."
        return
    what = IN_A_SENTENCE[name]
    if name == "c_harrell":
        what += " over all the follow-up of those people" if words.enter_late else " over all follow-up"
    if words.plan.within:
        what += f" among people of the same {words.title(words.plan.within)}"
    rows, differences = _of_models(words, name), _of_pairs(words, name)
    if words.is_update:
        yield f"{what} {values(dict([*rows.items()][:1]))}."
        yield "An update changes the size of the risks, and not their order."
    elif len(words.featured) == 1:
        whose = "in the whole cohort, " if words.heterogeneity else ""
        whose += f"for {words.model(words.reference)}, " if words.each_term else ""
        yield f"{whose}{what} {values(rows)}, where guessing gives 0.5 and a perfect ranking 1."
        if differences:
            yield f"What one term added to it {values(differences)}."
            if 1 not in (sides := {_side(words, row) for row in differences.values()}) and None not in sides:
                yield "None clearly raised it, though a term can improve the fit and leave the ranking much the same."
    elif len(words.featured) == 2:
        yield f"{what} {values(rows)}."
        yield from (_difference(words, row) for row in differences.values())
    else:
        order = [f"{m} ({digits.estimate(rows[m]).parts[0]})" for m in map(words.short, _ranked(words))]
        yield f"By {what}, from the highest down, the models were {listing(order)}."
        if differences:
            reference = words.short(words.reference)
            yield f"The difference from {reference} {values(differences, FEW)}."
            if {_side(words, row) for row in differences.values()} == {1}:
                yield f"So each ranked people better than {reference}."
            yield "No other pair was compared, and the order of close models may be chance."


def _difference(words: Words, row: Any) -> str:
    of, against, side = words.model(row.of), words.model(row.against), _side(words, row)
    gap = f"the difference was {digits.estimate(row)}"
    if side is None:
        return f"From {against} to {of}, {gap}."
    verb = {
        1: "ranked people better",
        -1: "ranked people worse",
        0: "did not clearly rank people better or worse",
    }
    return f"{of} {verb[side]} than {against}: {gap}."


def calibration(words: Words) -> Iterator[str]:
    rows = {name: found for name in _ASPECTS if (found := words.rows_of(name, words.featured))}
    sides = {
        model: {name: _side(words, found[model], 1) for name, found in rows.items() if model in found}
        for model in words.featured
    }
    faults = {
        model: [_MISCALIBRATION[name, side] for name, side in own.items() if side]
        for model, own in sides.items()
    }

    def verdict(model: str) -> str:
        """Among many, a model is not cleared beside one that is faulted: the two may hardly differ."""
        if faults[model]:
            return f"the risks were {listing(faults[model])}"
        aspects = [_ASPECTS[name] for name, side in sides[model].items() if side == 0]
        is_cleared = aspects and (len(faults) <= 2 or not any(faults.values()))
        return f"there was no clear error in {' or '.join(aspects)}" if is_cleared else ""

    if each := [f"{_RATIOS[name]} {values(_of_models(words, name))}" for name in rows]:
        first, *rest = [*_verdicts(words, words.featured, verdict), f"{'; '.join(each)}. The ideal is 1."]
        yield from [f"In the whole cohort, {first}" if words.heterogeneity else first, *rest]
    # Folds by centre, say, do test calibration-in-the-large.
    has_random_folds = not isinstance(words.plan.folds, str)
    if has_random_folds and any(model in found for found in rows.values() for model in words.refitted):
        yield "A model is bound to be about right on average in the cohort that it was fitted to."
    for test, phrase in _CALIBRATION_TESTS.items():
        if failed := failures(words, test, LEVEL):
            yield f"{phrase} found misfit{failed}."


def failures(words: Words, test: str, level: float) -> str:
    """The end of a sentence that names the models that fail a test; nothing if none does."""
    rows = grouped((r for r in words.overall if r.measure == test and r.p is not None), lambda row: row.model)
    least = {model: min(row.p for row in rows[model]) for model in words.featured if model in rows}
    # A reference model is tested in each of its tables, so the level is shared among them.
    if not (failed := {model: p for model, p in least.items() if p < level / len(rows[model])}):
        return ""
    whose = f" for {words.several([*failed])}" if len(words.models) > 1 else ""
    each = listing(dict.fromkeys(map(digits.p_equals, failed.values())))
    return f"{whose} ({each})" if len(failed) <= 2 else f"{whose} (each P<{level:g})"


def _verdicts(words: Words, models: list[str], verdict: Callable[[str], str]) -> Iterator[str]:
    """One sentence for all the models that share a verdict. It names them, unless the report has only one."""
    for text, names in grouped(models, verdict).items():
        if text:
            yield f"for {words.several(names)}, {text}." if len(words.models) > 1 else f"{text}."


def reclassification(words: Words) -> Iterator[str]:
    if not (moved := _of_pairs(words, "reclassified")):
        return
    cuts = f"With risk cut at {percents(words.plan.cuts)}"
    if len(words.models) > 2:
        reference = words.short(words.reference)
        why = "when one term was added" if words.each_term else f"from that under {reference}"
        yield f"{cuts}, the percentage who changed category {why} {values(moved)}."
        return
    yield f"{cuts}, {digits.estimate(*moved.values())} per cent of people changed category."
    up, down = (words.row(name, words.pairs[0], words.last) for name in ("nri_events", "nri_nonevents"))
    if up and down:
        yield (
            f"The NRI was {digits.estimate(up)} in cases and {digits.estimate(down)} in controls; above 0 favours "
            f"{words.model(up.of)}."
        )


def decisions(words: Words) -> Iterator[str]:
    """Speak of the new model, or of the highest of many; of the others only if they agree with it, or do harm."""
    gains = {model: found for model in words.featured if (found := _gains(words, model))}

    def verdict(model: str, only_harm: bool = False) -> str:
        own = gains[model]
        told = [t for t, both in own.items() if not only_harm or any(_side(words, row) == -1 for row in both)]
        thresholds = grouped(told, lambda threshold: _against_policies(words, own[threshold]))
        clauses = [f"{text} at {_thresholds(at)}" for text, at in thresholds.items() if text]
        return f"acting on the risks {'; it '.join(clauses)}" if clauses else ""

    preferred = [pair.of for pair in words.pairs] if len(words.pairs) == 1 else _ranked(words)
    if not (lead := next((model for model in [*preferred, *gains] if model in gains), "")):
        return
    all_agree = len(set(map(verdict, gains))) == 1
    yield from _verdicts(words, [*gains], lambda model: verdict(model, not all_agree and model != lead))

    pair = next((pair for pair in words.pairs if pair.of == lead), None)
    over = {t: words.row("net_benefit", pair, words.last, threshold=t) for t in gains[lead] if pair}
    over = {threshold: row for threshold, row in over.items() if row}
    rival = words.model(pair.against) if pair and over else "the better of treating everyone and no one"
    over = over or {t: min(both, key=lambda row: row.estimate) for t, both in gains[lead].items()}
    each = [f"{digits.estimate(r)} at {percent(t)}" for t, r in over.items() if abs(r.estimate) > _NOTHING]
    if 0 < len(each) <= FEW:
        whose = f" of {words.model(lead)}" if len(words.models) > 1 else ""
        unit = f"cases found per {digits.PER:,} people, net of false alarms"
        yield f"In {unit}, the gain{whose} over {rival} was {listing(each)}."
    if len(gains) > 2 and not all_agree:
        yield "The table has the other models."


def _gains(words: Words, model: str) -> dict[float, list[Any]]:
    """By threshold, the gain over treating everyone and that over treating no one."""
    names = ("benefit_over_all", "net_benefit")
    found = {t: [words.row(n, model, words.last, threshold=t) for n in names] for t in words.plan.thresholds}
    return {threshold: both for threshold, both in found.items() if all(both)}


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


def _thresholds(risks: list[float]) -> str:
    return f"{'a threshold' if len(risks) == 1 else 'thresholds'} of {percents(risks)}"
