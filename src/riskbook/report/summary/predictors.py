"""Whether the added predictors carry information, and how much."""

from collections.abc import Iterator

from riskbook.evaluation.findings import Contrast
from riskbook.models.fitted.model import Model
from riskbook.report import digits
from riskbook.report.prose import grouped, how_many, listing
from riskbook.report.sections import ratios
from riskbook.report.sections.terms import contrast_names
from riskbook.report.summary.performance import FEW, LEVEL, failures
from riskbook.report.wording import Words

_TESTS = {"lr_chisq": "likelihood-ratio test", "wald_chisq": "robust Wald test"}
_CLEARLY = 0.01  # the P value under which hazards are said not to be proportional


def sentences(words: Words) -> Iterator[str]:
    additions = ratios.additions(words)
    for name, coefficients in additions.items():
        if len(additions) <= FEW and 0 < len(coefficients) <= FEW:
            yield _ratios(words, name, coefficients)
    for test, phrase in _TESTS.items():
        if rows := words.rows_of(test, words.findings.contrasts):
            yield _tests(words, phrase, {pair: row.p for pair, row in rows.items()})
            if any(model.has_competing for model in ratios.fitted(words).values()):
                yield "That covers the event and the competing event together."
    if failed := failures(words, "ph_chisq", _CLEARLY):
        yield f"There was evidence against proportional hazards{failed}: some effect changes over follow-up."


def _ratios(words: Words, name: str, coefficients: list[str]) -> str:
    model = ratios.fitted(words)[name]
    where = f"in {words.model(name)}, " if len(words.models) > 1 else ""
    adjusted = "adjusted " if len(model.design.formula.terms) > 1 or model.design.formula.offsets else ""
    each = listing([_ratio(words, model, coefficient) for coefficient in coefficients])
    return f"{where}the {adjusted}{ratios.ratio_name(model)} was {each}."


def _ratio(words: Words, model: Model, name: str) -> str:
    """A coefficient's ratio, and what it compares."""
    ratio, found = ratios.ratio(model.summary.loc[name]), words.findings.characteristics
    label, (factor, _, level) = ratios.term_label(name, words.titles), name.partition("[")
    if (reference := ratios.reference_levels(model).get(factor)) and level.find("]") == len(level) - 1:
        return f"{ratio} for {words.title(factor)} “{level[:-1]}” against “{reference}”"
    if "per" in ratio.fields:
        return f"{ratio} of {label}"
    if scaled := [text for text in model.design.scales if name == f"scale({text})"]:
        return f"{ratio} per standard deviation of {words.title(scaled[0])}"
    if any(f.text == name and ratios.is_call(f.tree, "log", "ln") for f in model.design.formula.factors):
        return f"{ratio} per unit of {label}, or {2 ** model.coef[name]:.2f} for each doubling"
    if name in found.ones:
        return f"{ratio} for {label} “{found.ones[name]}”"
    is_yes_no = {trait.level for trait in found.traits if trait.column == name} == {"0", "1"}
    return f"{ratio} for {label} (1 against 0)" if is_yes_no else f"{ratio} per unit of {label}"


def _tests(words: Words, phrase: str, ps: dict[Contrast, float]) -> str:
    if len(words.models) == 2:
        return f"The {phrase} between the models gave {digits.p_equals(*ps.values())}."
    names, reference = contrast_names(words), words.short(words.reference)
    what = (
        "of adding each term to all the others" if words.each_term else f"of each model against {reference}"
    )
    sharing = grouped(sorted(ps, key=ps.__getitem__), lambda pair: digits.p_equals(ps[pair]))
    if len(sharing) > FEW:
        passed = [names[pair] for pair, p in ps.items() if p < LEVEL]
        which = f": {listing(passed)}" if 0 < len(passed) < len(ps) else ""
        count = how_many([p < LEVEL for p in ps.values()])
        return f"The {phrase} {what} gave P<{LEVEL:g} for {count}{which}."
    is_common = len(sharing) == 1 and len(ps) == len(words.findings.contrasts)
    whose = {p: "every one" if is_common else listing(names[c] for c in own) for p, own in sharing.items()}
    return f"The {phrase} {what} gave {'; '.join(f'{p} for {these}' for p, these in whose.items())}."
