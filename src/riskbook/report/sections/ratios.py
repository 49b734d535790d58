"""Hazard and odds ratios: of every term, and of those that one model adds to another."""

import ast
import math
from collections.abc import Iterator, Mapping
from typing import Any

from riskbook.evaluation.findings import Contrast
from riskbook.formula.parser import Formula
from riskbook.models.fitted.model import Model
from riskbook.report import digits
from riskbook.report.document import Estimate, Grid, pivot
from riskbook.report.tables import format_value
from riskbook.report.wording import Words
from riskbook.solvers.newton import INTERCEPT


def fitted(words: Words) -> dict[str, Model]:
    """The regressions that were fitted here."""
    fits = words.findings.fits
    return {name: model.shareable for name in words.refitted if isinstance(model := fits.get(name), Model)}


def added(words: Words, pair: Contrast) -> dict[str, list[str]]:
    """If one of a pair has all the other's terms, its name and the coefficients of those that it adds."""
    models = fitted(words)
    for large, small in (pair[:2], pair[1::-1]):
        if pair.nested and large in models and small in models:
            ours, theirs = (models[name].design.formula for name in (large, small))
            if ours.offsets == theirs.offsets and _terms(theirs) < _terms(ours):
                return {large: _beyond(models[large], _terms(theirs))}
    return {}


def additions(words: Words) -> dict[str, list[str]]:
    """By model, what it adds to those that it is contrasted with and to smaller additions, or else to its offset."""
    found: dict[str, list[str]] = {}
    for pair in words.pairs:
        for name, coefficients in added(words, pair).items():
            found[name] = list(dict.fromkeys(found.get(name, []) + coefficients))
    if found or words.each_term:
        said = {name: {c for own in found.values() if {*own} < {*found[name]} for c in own} for name in found}
        return {name: [c for c in own if c not in said[name]] for name, own in found.items()}
    return {name: _beyond(fit, set()) for name, fit in fitted(words).items() if fit.design.formula.offsets}


def _terms(formula: Formula) -> set[frozenset]:
    return set(map(frozenset, formula.terms))


def _beyond(model: Model, given: set[frozenset]) -> list[str]:
    """A spline's ratios mean nothing alone; nor do those of a term whose column is in another, as in an interaction."""
    design, coefficients = model.design, []
    reads = {term: {column for factor in term for column in factor.columns} for term in design.formula.terms}
    for term in design.formula.terms:
        is_shared = any(reads[term] & columns for other, columns in reads.items() if other != term)
        if not (frozenset(term) in given or is_shared or any(factor.is_spline for factor in term)):
            coefficients += [each for each in map(":".join, design.parts[term]) if each in design.names]
    return coefficients


def ratio_name(model: Model) -> str:
    cause = "cause-specific " if model.has_competing else ""
    return f"{cause}hazard ratio" if model.timed else "odds ratio"


def ratio(term: Any, decimals: int = 2) -> Estimate:
    """That of a row of a model's summary, for a step on which it can be read: never 1.000 (1.000 to 1.000)."""
    size = max(abs(term["coef"]), term["se"])
    step = 1 if 0.002 <= size <= 10 or not size > 0 else 10.0 ** -math.ceil(math.log10(size))
    values = [math.exp(min(step * term[end], 700)) for end in ("coef", "lower", "upper")]
    form = ".3f" if step * size < 0.1 or values[0] < 0.1 else f".{decimals}f"
    shown = digits.with_limits(*(format_value(x, form if 0.005 <= x < 1e4 else ".1e") for x in values))
    return shown if step == 1 else shown.followed("", f"per {step:,.10g}", per=f"{step:.10g}")


def term_label(name: str, titles: Mapping[str, str]) -> str:
    """A column, or one of its levels, goes by the column's label."""
    column, bracket, level = name.partition("[")
    plain = not bracket or level.find("]") == len(level) - 1
    if not (plain and column.strip("`") in titles):
        return name
    title = titles[column.strip("`")]
    return f"{title} [{level}" if bracket else title


def reference_levels(model: Model) -> dict[str, str]:
    """By each factor that has levels, as its coefficients name it, the level that they are measured against."""
    design = model.design
    return {f.inner: design.levels[f.text][0] for f in design.formula.factors if design.levels.get(f.text)}


def calls(model: Model, *functions: str) -> bool:
    """Whether a model's formula has one of these functions anywhere."""
    formula = model.design.formula
    nodes = (node for each in (*formula.factors, *formula.offsets) for node in ast.walk(each.tree))
    return any(is_call(node, *functions) for node in nodes)


def is_call(node: ast.AST, *functions: str) -> bool:
    return isinstance(node, ast.Call) and ast.unparse(node.func) in functions


def key(words: Words, models: list[Model]) -> Iterator[str]:
    """Say what the ratios of a table are ratios of."""
    yield "Ratios are from the fit to everyone, per unit of each term, and adjusted for any other terms."
    if any(calls(model, "log", "ln") for model in models):
        yield "A unit of log(x) is a 2.72-fold rise in x."
    for name, level in {name: level for m in models for name, level in reference_levels(m).items()}.items():
        yield f"The reference level of {words.title(name)} is “{level}”."
    for name, word in words.findings.characteristics.ones.items():
        if any(name in model.columns for model in models):
            yield f"{words.title(name)} is 1 for “{word}”, and otherwise 0."


def ratio_table(words: Words) -> Iterator[Grid]:
    """Show the regressions that were fitted here, side by side."""
    if not (models := fitted(words)):
        return
    entries = (
        ("", term_label(str(name), words.titles), {words.heading(model): ratio(term)})
        for model, fit in models.items()
        for name, term in fit.summary.iterrows()
        if name != INTERCEPT
    )
    note = [*key(words, [*models.values()]), "Parentheses hold 95% confidence intervals."]
    if any(fit.design.knots for fit in models.values()):
        note.append("The ratio of one of a spline's terms means nothing alone.")
    caption = f"{ratio_name(next(iter(models.values()))).capitalize()}s for {words.event}"
    yield from pivot(caption, "Term", entries, " ".join(note))
