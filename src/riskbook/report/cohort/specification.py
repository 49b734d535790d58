"""Write a model out in full, so that a reader can compute a risk, without singling anyone out."""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from riskbook.api.result import Result
from riskbook.arrays import Floats
from riskbook.evaluation.characteristics import FEWEST
from riskbook.models.equations import CoxEquation, Hazard
from riskbook.models.fitted import Model
from riskbook.report.cohort import summary
from riskbook.report.tables import format_value, show
from riskbook.report.text import Shown, Text, listing, paragraphs, together

MOST_STRATA = 20  # whose baselines are listed
_MODEL_FILE = "the model file that “riskbook fit” writes"


def specification(result: Result, models: Mapping[str, Model], rare: Mapping[str, set[str]]) -> Text:
    """Show each model's coefficients, baseline, reference levels and knots.

    `rare` is as in `Characteristics`; those levels lose their names in a model that was fitted here.
    """
    if not models:
        return paragraphs(
            "The risks came from the data, so the equation behind them is not known here. "
            "Cite it or give it in full, say how the risks were computed, and describe the people's predictors."
        )
    parts: list[Shown] = []
    for name, model in models.items():
        title = f"{name.capitalize()} model" if len(models) == 2 else "Model"
        shown = _anonymous(model, rare) if result.apparent else model
        parts += [_coefficients(shown, title), *_baseline(shown, title, result.horizon)]
        if shown.design.levels != model.design.levels or shown.strata_levels != model.strata_levels:
            parts.append(
                paragraphs(f"Levels with fewer than {FEWEST} people are named only in {_MODEL_FILE}.")
            )
    return together([*parts, paragraphs(" ".join(_recipe(models["new"], list(models.values()))))])


def _anonymous(model: Model, rare: Mapping[str, set[str]]) -> Model:
    def renamed(levels: list[str], column: str | None) -> list[str]:
        hidden = rare.get(column or "", set())
        return [f"rare level {i}" if level in hidden else level for i, level in enumerate(levels, start=1)]

    design = model.design
    columns = {f.label: f.node.id for f in design.formula.factors if isinstance(f.node, ast.Name)}
    design = replace(design, levels={k: renamed(v, columns.get(k)) for k, v in design.levels.items()})
    terms = pd.Index([*model.coef.index[: model.kind == "logistic"], *design.names])
    coef, se, df = (series.set_axis(terms) for series in (model.coef, model.se, model.df))
    labels = {name: coded for name, coded in model.labels.items() if not rare.get(name)}
    strata = renamed(model.strata_levels, model.strata)
    return replace(model, design=design, coef=coef, se=se, df=df, strata_levels=strata, labels=labels)


def _coefficients(model: Model, title: str) -> Text:
    table, causes = summary.coefficients(model).table, _causes(model)
    if causes:
        table["Centre"] = [format_value(value, ".6g") for value in causes[0][0].centre]
    if len(causes) == 2:
        rival = np.mean([hazard.coef for hazard in causes[1]], axis=0)
        table["Coefficient, competing event"] = [format_value(value, ".4g") for value in rival]
    note = [f"Fitted to {model.n:,} people with {model.events:,} events.", *_coding(model)]
    return Text(summary.section_html(summary.Section(f"{title}: {model.formula}", table, " ".join(note))))


def _coding(model: Model) -> Iterator[str]:
    design = model.design
    for factor in design.formula.factors:
        if factor.label in design.levels:
            yield f"The reference level of {factor.inner} is {design.levels[factor.label][0]}."
        elif coded := model.labels.get(factor.label):
            yield f"{factor.label} is coded {listing([f'{code} for {label}' for code, label in coded.items()])}."
        elif factor.label in design.knots:
            knots = [format_value(knot, ".6g") for knot in design.knots[factor.label]]
            if factor.kind == "ns":  # each of its outer knots is one person's value
                knots = ["the lowest value", *knots[1:-1], f"the highest (both are in {_MODEL_FILE})"]
            yield f"The knots of {factor.label} are at {listing(knots)}."
    if design.knots:
        yield "Splines have the basis of R's rms::rcs; the ratio of one of their terms means nothing alone."


def _baseline(model: Model, title: str, horizon: float | None) -> Iterator[Shown]:
    causes = _causes(model)
    if not causes or horizon is None:
        return
    if len(model.strata_levels) > MOST_STRATA:
        yield paragraphs(f"The baselines of the {len(model.strata_levels):,} strata are in {_MODEL_FILE}.")
        return
    times, rows = horizon * np.arange(1, 6) / 5, {}
    for cause, hazards in zip(("Event", "Competing event"), causes, strict=False):
        cumulative = _cumulative(hazards, causes[0][0].centre, times)
        for stratum, values in zip(model.strata_levels or [""], cumulative, strict=True):
            label = [cause] * model.has_competing + [f"{model.strata}: {stratum}"] * bool(stratum)
            rows[", ".join(label) or "Everyone"] = values
    table = pd.DataFrame(rows, index=[f"{time:g}" for time in times]).T.rename_axis("By time")
    if model.has_competing:
        yield show(table, f"{title}: baseline cumulative hazards, at the centre", ".4g")
    else:
        yield show(np.exp(-table), f"{title}: baseline survival S₀, at the centre", ".6f")


def _causes(model: Model) -> list[list[Hazard]]:
    """Each cause's hazard in each imputation; none for a logistic model."""
    pairs = [(e.event, e.competing) for e in model.equations if isinstance(e, CoxEquation)]
    return [list(hazards) for hazards in zip(*pairs, strict=True) if hazards[0] is not None]


def _cumulative(hazards: list[Hazard], centre: Floats, times: Floats) -> Floats:
    """Cumulative hazard at `centre` by stratum and time: the geometric mean over the imputations."""
    each = [
        [
            np.add.reduceat(h.jumps_by(time), h.bounds[:-1]) * np.exp((centre - h.centre) @ h.coef)
            for time in times
        ]
        for h in hazards
    ]
    with np.errstate(divide="ignore"):
        return np.exp(np.log(each).mean(axis=0)).T


def _recipe(model: Model, models: list[Model]) -> Iterator[str]:
    if model.kind == "logistic":
        yield "To compute a risk, let L be the intercept plus the sum of coefficient × term. Risk is 1 / (1 + exp(−L))."
    else:
        yield "To compute a risk, let L be the sum of coefficient × (term − centre)."
        if model.has_competing:
            yield (
                "Each cause's hazard is its baseline times exp(L), with its own coefficients. Cumulative incidence "
                f"needs both baselines at every time; they are in {_MODEL_FILE}."
            )
        else:
            yield "Risk by time t is 1 − S₀(t)^exp(L). The baseline is that of a person at the centre, not at zero."
    if any(re.search(r"\blog\(", each.formula) for each in models):
        yield "Here log is the natural logarithm."
    if any(len(each.equations) > 1 for each in models):
        yield f"These values are pooled over imputations; each imputation's own equation is in {_MODEL_FILE}."
