"""Estimates with their intervals: down a list of subgroups or of terms, or against the horizon."""

import textwrap
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from riskbook.errors import Undefined, printable
from riskbook.evaluation.findings import Findings
from riskbook.evaluation.scores import EVERYONE
from riskbook.report import digits
from riskbook.report.curves.choice import GUIDE, Choice, Models, Names, legend, wrapped
from riskbook.report.sections.terms import contrast_names
from riskbook.report.style import new_figure

_IDEAL = {"oe_ratio": 1, "calibration_slope": 1, "calibration_intercept": 0}
_TALLEST = 7.8  # inches of rows, which leaves a page room for the axis, the legend and a caption
_LABEL, _HEADING = 26, 52  # characters on a line
_SMALLEST_FONT = 5  # points


class Line(NamedTuple):
    """A forest plot's label, with its `rows` by measure and model. A `heading` has none."""

    label: str
    rows: Mapping[tuple[str, str], Any] = {}
    kind: str = "estimate"  # or heading, pooled or prediction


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
    words.check([measure])
    lines = [Line("", _rows(choice, [measure], horizon, threshold, EVERYONE)) for horizon in words.times]
    drawn = _drawn(choice, [measure], lines)
    times = np.array([words.scaled(horizon) for horizon in words.times])
    figure, ax = new_figure(height=3.2, layout="constrained")
    for shift, model in zip(_shifts(len(drawn), 0.012 * times.max()), drawn, strict=True):
        look, (estimate, lower, upper) = choice.look(model), _values(lines, measure, model)
        ax.vlines(times + shift, lower, upper, color=look.colour, linewidth=1.2)
        ax.plot(times + shift, estimate, marker=look.marker, lw=1.2, label=choice.names[model], **look.line)
    if measure in _IDEAL:
        ax.axhline(_IDEAL[measure], **GUIDE)
    ax.set(xlabel=f"Horizon, {words.unit}" if words.unit else "Horizon", ylabel=words.label(measure))
    if len(times) <= 6:
        ax.set_xticks(times)
    if len(words.models) > 1:
        legend(ax)
    return figure


def subgroup_plot(
    result: Findings,
    measure: str | Sequence[str] = "auc",
    *,
    names: Names = None,
    models: Models = None,
    horizon: float | None = None,
    threshold: float | None = None,
) -> Figure:
    """Draw a forest plot of each model's `measure`, or of several side by side, in everyone and in each subgroup.

    From five groups, a diamond shows the pooled value, and a bar the prediction interval for a new group.
    """
    choice = Choice(result, names, models, horizon)
    words, measures = choice.words, _measures(choice, measure)
    rows = partial(_rows, choice, measures, choice.horizon, threshold)
    lines = [Line("Everyone", rows(EVERYONE))]
    for by, groups in words.groupings(choice.horizon).items():
        headings = textwrap.wrap(words.grouping(by), _HEADING, max_lines=2, placeholder=" …")
        lines += [Line(text, kind="heading") for text in headings]
        lines += [Line(group.level or "", rows(group.name)) for group in groups]
        own = (row for row in words.heterogeneity if (row.by, row.horizon) == (by, choice.horizon))
        if pooled := {(r.measure, r.model): r for r in own if r.i2 is not None and r.measure in measures}:
            lines += [Line("Pooled", pooled, "pooled"), Line("Prediction interval", pooled, "prediction")]
    return _forest(choice, lines, {name: (words.label(name), _IDEAL.get(name)) for name in measures})


def term_plot(
    result: Findings,
    measure: str | Sequence[str] = "auc",
    *,
    horizon: float | None = None,
    threshold: float | None = None,
) -> Figure:
    """Draw a forest plot of what each term adds to a `measure`, or to several, from a comparison by `each_term`."""
    choice = Choice(result, None, list(result.models)[:1], horizon)
    words = choice.words
    if not words.each_term:
        raise Undefined(
            "There is no plot of terms, because the comparison did not leave out each of several."
        )
    measures = _measures(choice, measure)
    lines = [
        Line(term, {(m, pair.of): words.row(m, pair, choice.horizon, threshold=threshold) for m in measures})
        for pair, term in contrast_names(words).items()
    ]
    axes = {m: (("" if words.catalogue[m].pair else "Change in ") + words.label(m), 0) for m in measures}
    return _forest(choice, lines, axes)


def _forest(choice: Choice, lines: list[Line], axes: Mapping[str, tuple[str, float | None]]) -> Figure:
    """`axes` has each measure's label and its null value. Many lines are set closer, so that they fit a page."""
    drawn = _drawn(choice, list(axes), lines)
    labels = ["" if line.kind == "heading" else wrapped(line.label, _LABEL) for line in lines]
    pitch = max(0.12 + 0.09 * len(drawn), 0.06 + 0.15 * (1 + max(label.count("\n") for label in labels)))
    if pitch * len(lines) > _TALLEST:
        pitch = _TALLEST / len(lines)
        labels = ["" if line.kind == "heading" else wrapped(_elided(line.label), _LABEL) for line in lines]
    points = min(9, 60 * pitch)
    figure, panels = new_figure(1, len(axes), height=0.7 + pitch * len(lines), sharey=True, squeeze=False)
    figure.set_layout_engine("constrained", wspace=0.06)
    for ax, (measure, (label, null)) in zip(panels[0], axes.items(), strict=True):
        _draw_models(ax, choice, lines, measure, drawn, min(5, 45 * pitch / len(drawn) ** 0.5))
        if null is not None:
            ax.axvline(null, **GUIDE)
        ax.set(xlabel=wrapped(label, 66 // len(axes)), ylim=(len(lines) - 0.4, -0.6))
        ax.locator_params(axis="x", nbins=5 if len(axes) == 1 else 3)
        ax.tick_params(axis="y", length=0, labelsize=points)
        ax.spines["left"].set_visible(False)
        ax.grid(axis="x")
    is_legible = points >= _SMALLEST_FONT
    ticks = {at: label for at, label in enumerate(labels) if label and is_legible}
    panels[0, 0].set_yticks(list(ticks), list(ticks.values()))
    for at, line in enumerate(lines):
        if line.kind == "heading" and is_legible:
            place = {"xycoords": ("figure fraction", "data"), "annotation_clip": False, "in_layout": False}
            text = wrapped(line.label, 2 * _HEADING)
            panels[0, -1].annotate(text, (0.01, at), va="center", weight="bold", size=points, **place)
    if len(drawn) > 1:
        legend(panels[0, 0])
    return figure


def _draw_models(
    ax: Axes, choice: Choice, lines: list[Line], measure: str, models: list[str], size: float
) -> None:
    kinds = np.array([line.kind for line in lines])
    plain, diamond = kinds == "estimate", 0.4 / len(models) * np.array([0, 1, 0, -1])
    for shift, model in zip(_shifts(len(models), 0.7 / len(models)), models, strict=True):
        colour, _, marker = choice.look(model)
        y, (estimate, lower, upper) = np.arange(len(lines)) + shift, _values(lines, measure, model)
        ax.hlines(y[plain], lower[plain], upper[plain], color=colour, linewidth=size / 4)
        ax.plot(estimate[plain], y[plain], marker, color=colour, markersize=size, label=choice.names[model])
        for at in np.flatnonzero((kinds == "pooled") & ~np.isnan(estimate)):
            corners = [lower[at], estimate[at], upper[at], estimate[at]]
            ax.fill(corners, y[at] + diamond, color=colour, linewidth=0.5)
            row = lines[at].rows[measure, model]
            ax.hlines(y[at + 1], row.prediction_lower, row.prediction_upper, color=colour, lw=0.7 * size)


def _measures(choice: Choice, measure: str | Sequence[str]) -> Sequence[str]:
    measures = [measure] if isinstance(measure, str) else measure
    choice.words.check(measures)
    return measures


def _rows(
    choice: Choice, measures: Sequence[str], horizon: float | None, at: float | None, group: str
) -> dict:
    return {key: choice.words.row(*key, horizon, group, at) for key in product(measures, choice.names)}


def _drawn(choice: Choice, measures: Sequence[str], lines: list[Line]) -> list[str]:
    """The models that have a value of any of the measures, each of which must have some."""
    found = {key for line in lines for key, row in line.rows.items() if row}
    for measure in measures:
        if not any((measure, model) in found for model in choice.names):
            takes = choice.words.catalogue[measure].takes
            hint = " Give one of the result's thresholds." if "threshold" in takes else ""
            raise Undefined(f"No model has a value of {measure} here.{hint}")
    return [model for model in choice.names if any((measure, model) in found for measure in measures)]


def _values(lines: list[Line], measure: str, model: str) -> np.ndarray:
    """Each line's estimate, lower limit and upper limit, in the measure's unit; NaN where there is none."""
    rows = (line.rows.get((measure, model)) for line in lines)
    values = np.array([(row.estimate, row.lower, row.upper) if row else (None,) * 3 for row in rows], float)
    return digits.unit(measure)[0] * values.T


def _elided(label: str) -> str:
    """On one line. Long names often differ at their ends."""
    half = (_LABEL - 1) // 2
    return label if len(printable(label)) <= _LABEL else f"{label[:half]}…{label[-half:]}"


def _shifts(models: int, step: float) -> np.ndarray:
    """Set the models a little apart, so that their intervals do not cover one another."""
    return step * (np.arange(models) - (models - 1) / 2)
