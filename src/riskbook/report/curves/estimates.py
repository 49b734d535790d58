"""One measure with its intervals, against the horizon or down a list of subgroups."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from riskbook.errors import InputError, Undefined
from riskbook.evaluation.findings import Findings
from riskbook.report.curves.choice import Choice, Models, Names, legend, wrapped
from riskbook.report.style import GREY, new_figure

_IDEAL = {"oe_ratio": 1, "calibration_slope": 1, "calibration_intercept": 0}


def horizon_plot(
    result: Findings,
    measure: str = "auc",
    *,
    names: Names = None,
    models: Models = None,
    threshold: float | None = None,
) -> Figure:
    """Draw each model's `measure` against the horizon. Net benefit and its like need a `threshold`."""
    choice = Choice(result, names, models)
    words = choice.words
    if words.last is None:
        raise Undefined("There is no plot against the horizon, because the analysis has none.")
    values = _values(choice, measure, [(horizon, "all") for horizon in words.horizons], threshold)
    times = np.array([words.scaled(horizon or 0) for horizon in words.horizons])
    figure, ax = new_figure(height=3.2, layout="constrained")
    for shift, (model, (estimate, lower, upper)) in zip(
        _shifts(len(values), 0.012), values.items(), strict=True
    ):
        colour, dashes, marker = choice.look(model)
        x = times + shift * times.max()
        ax.vlines(x, lower, upper, color=colour, linewidth=1.2)
        ax.plot(
            x,
            estimate,
            color=colour,
            linestyle=dashes,
            marker=marker,
            linewidth=1.2,
            label=choice.names[model],
        )
    if measure in _IDEAL:
        ax.axhline(_IDEAL[measure], color=GREY, linewidth=0.9, linestyle=":")
    ax.set(
        xlabel=f"Horizon, {words.unit}" if words.unit else "Horizon", ylabel=words.catalogue[measure].label
    )
    if len(times) <= 6:
        ax.set_xticks(times)
    if len(words.models) > 1:
        legend(ax)
    return figure


def subgroup_plot(
    result: Findings,
    measure: str = "auc",
    *,
    names: Names = None,
    models: Models = None,
    horizon: float | None = None,
    threshold: float | None = None,
) -> Figure:
    """Draw a forest plot of each model's `measure`, in everyone and in each subgroup."""
    choice = Choice(result, names, models, horizon)
    words = choice.words
    groups = words.groups(choice.horizon)
    values = _values(choice, measure, [(choice.horizon, group.name) for group in groups], threshold)
    labels = [wrapped(words.group(group), 24) for group in groups]
    pitch = max(0.12 + 0.09 * len(values), 0.08 + 0.15 * (1 + max(label.count("\n") for label in labels)))
    figure, ax = new_figure(height=0.9 + pitch * len(groups), layout="constrained")
    rows = np.arange(len(groups))
    shifts = _shifts(len(values), 0.6 / len(values))
    for shift, (model, (estimate, lower, upper)) in zip(shifts, values.items(), strict=True):
        colour, _, marker = choice.look(model)
        ax.hlines(rows + shift, lower, upper, color=colour, linewidth=1.2)
        ax.plot(estimate, rows + shift, marker, color=colour, label=choice.names[model])
    for at in rows[1:]:
        if groups[at].by != groups[at - 1].by:
            ax.axhline(at - 0.5, color=GREY, linewidth=0.4)
    if measure in _IDEAL:
        ax.axvline(_IDEAL[measure], color=GREY, linewidth=0.9, linestyle=":")
    ax.set_yticks(rows, labels)
    ax.set(xlabel=words.catalogue[measure].label, ylim=(len(groups) - 0.5, -0.5))
    ax.locator_params(axis="x", nbins=5)
    ax.grid(axis="x")
    if len(words.models) > 1:
        legend(ax)
    return figure


def _values(
    choice: Choice, measure: str, places: list[tuple[Any, str]], threshold: float | None
) -> dict[str, Any]:
    """By model, the estimate and its two limits at each horizon and group; NaN where there is none."""
    words = choice.words
    if measure not in words.catalogue:
        raise InputError(f"There is no measure {measure!r}. The measures are {', '.join(words.catalogue)}.")
    found = {}
    for model in choice.names:
        rows = [words.row(measure, model, horizon, group, threshold) for horizon, group in places]
        if any(rows):
            found[model] = np.array(
                [(r.estimate, r.lower, r.upper) if r else (None,) * 3 for r in rows], float
            ).T
    if not found:
        hint = (
            " Give one of the result's thresholds." if "threshold" in words.catalogue[measure].takes else ""
        )
        raise Undefined(f"No model has a value of {measure} here.{hint}")
    return found


def _shifts(models: int, step: float) -> np.ndarray:
    """Set the models a little apart, so that their intervals do not cover one another."""
    return step * (np.arange(models) - (models - 1) / 2)
