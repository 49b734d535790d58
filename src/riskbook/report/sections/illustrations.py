"""A report's figures and their captions. Nothing is drawn, or even imported, until a format asks."""

from collections.abc import Iterator
from functools import partial
from importlib import import_module
from typing import Any

import pandas as pd

from riskbook.cohort import FEWEST
from riskbook.report.document import Draw, Plot
from riskbook.report.wording import Words, by_horizon

MOST_MODELS = 6  # in one figure


def roc_figure(words: Words) -> Iterator[Plot]:
    if models := _drawn(words, words.last, words.findings.curves.roc):
        among = " Unlike the AUC, the curves pool all groups." if words.plan.within else ""
        caption = f"ROC curves for {words.outcome(words.last)}. The dotted line is chance.{among}"
        panels = {"Sensitivity against 1 − specificity": _later(words, "roc_plot", models=models)}
        yield Plot("roc", caption + _basis(words, models), panels)


def calibration_figure(words: Words, horizon: float | None) -> Iterator[Plot]:
    curves, deciles = words.findings.curves, words.findings.deciles
    if deciles is not None:
        models = _drawn(words, None, deciles)
        caption = f"Observed against expected rates of {words.event}, by decile of risk."
    else:
        models = _drawn(words, horizon, curves.deciles, curves.calibration)
        band = ", with a pointwise 95% band" if curves.calibration["lower"].notna().any() else ""
        caption = f"Observed against predicted risk of {words.outcome(horizon)}."
        if len(curves.calibration):
            caption += f" The curve runs from the 1st to the 99th percentile of risk{band}."
        caption += f" Points are deciles of risk, where those hold at least {FEWEST} people."
        caption += " Bars show where people's risks lie."
    draw = partial(_later, words, "calibration_plot", horizon=horizon)
    if panels := {f"Calibration of {words.model(model)}": draw(models=[model]) for model in models}:
        caption += " Above the dotted line, risks are too low."
        yield Plot("calibration", caption + _basis(words, models), panels)


def earlier_calibration(words: Words) -> Iterator[Plot]:
    if len(words.horizons) * len(words.featured) <= MOST_MODELS:
        for horizon in words.horizons[:-1]:
            yield from calibration_figure(words, horizon)


def decision_figure(words: Words) -> Iterator[Plot]:
    if models := _drawn(words, words.last, words.findings.curves.decision):
        caption = (
            f"Decision curves for {words.outcome(words.last)}. A model is useful at the thresholds where it lies "
            "above both treating all and treating none."
        )
        if any(set(pair[:2]) == set(models) for pair in words.pairs):
            caption += (
                " Below is the difference, with the table's estimates and any intervals as points and bars."
            )
        panels = {"Net benefit against the threshold of risk": _later(words, "decision_plot", models=models)}
        yield Plot("decision", caption + _basis(words, models), panels)


def horizon_figure(words: Words) -> Iterator[Plot]:
    models = words.featured[:MOST_MODELS]
    panels = {
        f"{words.label(name)} against the horizon": _later(words, "horizon_plot", measure=name, models=models)
        for name in words.leading
        if words.rows_of(name, models)
    }
    if len(words.horizons) > 1 and panels:
        yield Plot("horizons", f"Performance against the horizon.{_bars(words)}", panels)


def subgroup_figure(words: Words) -> Iterator[Plot]:
    models = words.featured[:MOST_MODELS]
    caption = f"Performance in subgroups, for {words.outcome(words.last)}.{_bars(words)}"
    if any(row.i2 is not None and row.horizon == words.last for row in words.heterogeneity):
        caption += (
            " A diamond spans the 95% confidence interval of the pooled value, and the thick bar under it the 95% "
            "prediction interval for a new group."
        )
    if words.subgroups:
        measures = [name for name in words.leading if words.rows_of(name, models)]
        yield from _forest(words, "subgroup", caption, measures, models=models)


def term_figure(words: Words) -> Iterator[Plot]:
    wanted = words.having(words.discrimination, "scaled_brier", "nri" if words.has("nri") else "nri_km")
    caption = f"What each term adds to all the others, in predicting {words.outcome(words.last)}."
    measures = [name for name in wanted if words.rows_of(name, words.findings.contrasts)]
    return _forest(words, "term", caption + _bars(words), measures)


def _forest(words: Words, of: str, caption: str, measures: list[str], **options: Any) -> Iterator[Plot]:
    draw = partial(_later, words, f"{of}_plot", **options)
    if panels := {f"Forest plot: {words.label(name)}": draw(measure=name) for name in measures}:
        yield Plot(f"{of}s", caption, panels, draw(measure=measures))


def _bars(words: Words) -> str:
    return (" Bars are 95% confidence intervals." if words.has_intervals else "") + _first(words)


def _first(words: Words) -> str:
    return f" At most {MOST_MODELS} models are drawn." if len(words.featured) > MOST_MODELS else ""


def _drawn(words: Words, horizon: float | None, *curves: pd.DataFrame) -> list[str]:
    """The models that have one of these curves."""
    present = {model for curve in curves for model in by_horizon(curve, horizon)["model"].unique()}
    return [model for model in words.featured if model in present][:MOST_MODELS]


def _basis(words: Words, models: list[str]) -> str:
    if not set(models) & set(words.refitted):
        return _first(words)
    whose = "Risks" if set(models) <= set(words.refitted) else "The risks of models fitted here"
    return f"{_first(words)} {whose} are {f'held out{words.shown_split}' if words.cross_validated else 'apparent'}."


def _later(words: Words, plot: str, **options: Any) -> Draw:
    return lambda: getattr(import_module("riskbook.report.curves"), plot)(words.findings, **options)
