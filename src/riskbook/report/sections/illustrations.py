"""Which figures a report has, and their captions. Nothing is drawn, or even imported, until a format asks."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import pandas as pd

from riskbook.cohort import FEWEST
from riskbook.report.document import Plot
from riskbook.report.prose import capital
from riskbook.report.sections.subgroups import leading_measures
from riskbook.report.wording import Words

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_MODELS, MOST_GROUPS = 6, 40  # in one figure


def roc_figure(words: Words) -> Iterator[Plot]:
    if models := _drawn(words, words.last, words.findings.curves.roc):
        among = " Unlike the AUC, the curves pool all groups." if words.plan.within else ""
        caption = f"ROC curves for {words.outcome(words.last)}. The dotted line is chance.{among}"
        panels = {"Sensitivity against 1 − specificity": _later(words, "roc_plot", models=models)}
        yield Plot("roc", caption + _basis(words, models), panels)


def calibration_figures(words: Words) -> Iterator[Plot]:
    curves = words.findings.curves
    if words.findings.deciles is not None:
        models = words.models[:MOST_MODELS]
        caption = "Observed against expected rates, by decile of risk. Above the dotted line, the rates are too low."
        yield Plot("calibration", caption + _basis(words, models), _calibration_panels(words, models, None))
        return
    for horizon in words.horizons if len(words.horizons) * len(words.models) <= MOST_MODELS else [words.last]:
        if not (models := _drawn(words, horizon, curves.deciles, curves.calibration)):
            continue
        caption = (
            f"Observed against predicted risk of {words.outcome(horizon)}. "
            "Above the dotted line, risks are too low."
        )
        if not curves.calibration.empty:
            band = ", with a pointwise 95% band" if curves.calibration["lower"].notna().any() else ""
            caption += f" The curve runs from the 1st to the 99th percentile of risk{band}."
        caption += (
            f" Points are deciles of risk, where those hold at least {FEWEST} people. "
            "Bars show where people's risks lie."
        )
        yield Plot(
            "calibration", caption + _basis(words, models), _calibration_panels(words, models, horizon)
        )


def decision_figure(words: Words) -> Iterator[Plot]:
    if models := _drawn(words, words.last, words.findings.curves.decision):
        caption = (
            f"Decision curves for {words.outcome(words.last)}. A model is useful at the thresholds where it lies "
            "above both treating all and treating none."
        )
        if any(set(pair[:2]) == set(models) for pair in words.findings.contrasts):
            caption += (
                " Below is the difference, with the table's estimates and any intervals as points and bars."
            )
        panels = {"Net benefit against the threshold of risk": _later(words, "decision_plot", models=models)}
        yield Plot("decision", caption + _basis(words, models), panels)


def movement_figure(words: Words) -> Iterator[Plot]:
    tables = {key[:2]: table for key, table in words.findings.tables.items() if key[2] == words.last}
    if len(tables) != 1:
        return
    ((pair, table),) = tables.items()
    if (table.large & (table.direction != 0)).any():
        caption = (
            f"The largest groups that change category, and their risk of {words.outcome(words.last)}. The better "
            "model's mean risk lies nearer the observed risk, which is itself uncertain in a small group."
        )
        caption += _basis(words, list(pair))
        panels = {
            "Mean predicted and observed risks of those who move": _later(words, "reclassification_plot")
        }
        yield Plot("reclassification", caption, panels)


def horizon_figure(words: Words) -> Iterator[Plot]:
    if len(words.horizons) > 1 and (panels := _by_measure(words, "horizon_plot", "against the horizon")):
        yield Plot("horizons", f"Performance against the horizon.{_bars(words)}", panels)


def subgroup_figure(words: Words) -> Iterator[Plot]:
    if len(words.groups(words.last)) <= MOST_GROUPS and (
        panels := _by_measure(words, "subgroup_plot", "by subgroup")
    ):
        yield Plot(
            "subgroups", f"Performance in subgroups, for {words.outcome(words.last)}.{_bars(words)}", panels
        )


def _calibration_panels(
    words: Words, models: list[str], horizon: float | None
) -> dict[str, Callable[[], "Figure"]]:
    return {
        f"Calibration of {words.model(model)}": _later(
            words, "calibration_plot", models=[model], horizon=horizon
        )
        for model in models
    }


def _by_measure(words: Words, plot: str, against: str) -> dict[str, Callable[[], "Figure"]]:
    return {
        f"{capital(words.catalogue[name].label)} {against}": _later(words, plot, measure=name, models=models)
        for name in leading_measures(words)
        if (models := [m for m in words.models[:MOST_MODELS] if words.row(name, m, words.last)])
    }


def _bars(words: Words) -> str:
    text = " Bars are 95% intervals." if any(row.lower is not None for row in words.rows) else ""
    if len(words.models) > MOST_MODELS:
        text += f" The first {MOST_MODELS} models are drawn."
    return text


def _drawn(words: Words, horizon: float | None, *curves: pd.DataFrame) -> list[str]:
    """The models that have one of these curves."""
    present = {
        m for c in curves for m in (c["model"] if horizon is None else c["model"][c["horizon"] == horizon])
    }
    return [model for model in words.models if model in present][:MOST_MODELS]


def _basis(words: Words, models: list[str]) -> str:
    text = (
        f" The first {MOST_MODELS} models are drawn."
        if len(models) == MOST_MODELS < len(words.models)
        else ""
    )
    if set(models) & set(words.refitted):
        whose = "Risks" if set(models) <= set(words.refitted) else "The risks of models fitted here"
        text += (
            f" {whose} are held out{words.shown_split}."
            if words.cross_validated
            else f" {whose} are apparent."
        )
    return text


def _later(words: Words, plot: str, **options: Any) -> Callable[[], "Figure"]:
    def draw() -> "Figure":
        from riskbook.report import curves

        return getattr(curves, plot)(words.findings, **options)

    return draw
