"""Observed against predicted risk, or over person-years against expected rates."""

from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from riskbook.arrays import Floats
from riskbook.errors import InputError, Undefined
from riskbook.evaluation.findings import Findings
from riskbook.report.curves.choice import GUIDE, Choice, Models, Names, of
from riskbook.report.style import BLACK, new_figure, percent_axis

_TICK_GAP = 0.13  # of an axis: room for a label
_CROWDED = 0.15  # half of the people within this share of a linear axis
_PER = 100_000  # person-years


def calibration_plot(
    result: Findings,
    *,
    names: Names = None,
    models: Models = None,
    horizon: float | None = None,
    scale: Literal["auto", "linear", "sqrt"] = "auto",
) -> Figure:
    """Draw observed against predicted risk for each model, above the distribution of its risks.

    Square-root axes spread out the low risks of a rare outcome, and keep zero and the diagonal. By default they
    are used where linear axes would crowd half of the people into a corner. Axes suit all the result's models,
    so that figures of different ones can be compared.
    """
    if scale not in ("auto", "linear", "sqrt"):
        raise InputError(f"scale must be auto, linear or sqrt, not {scale!r}.")
    panels = len(models or result.models)
    choice = Choice(result, names, models, horizon, width=max(20, min(36, 60 // panels)))
    if result.deciles is not None:
        return _rates_plot(choice, result.deciles)
    smooth, deciles, bands = map(choice.curve, ("calibration", "deciles", "distribution"))
    if not (titles := choice.having(smooth, deciles)):
        raise Undefined("There is no calibration plot, because there are no risks that take enough values.")
    ends = [bands["upper"], deciles["predicted"], deciles["observed"], smooth["observed"]]
    limit = min(1.0, 1.06 * np.nanmax(np.concatenate(ends).astype(float)))
    root = bool(deciles["predicted"].median() < _CROWDED * limit) if scale == "auto" else scale == "sqrt"

    shareable = deciles[deciles["people"] >= result.fewest_rows]
    scaled = " (square-root scale)" if root else ""
    figure, axes = _panels(len(titles), 2, sharey="row", height_ratios=[6, 1])
    for (model, title), (main, below) in zip(titles.items(), axes.T, strict=True):
        colour = choice.look(model).colour
        _diagonal(main, limit)
        _draw_model(main, of(smooth, model), of(shareable, model), colour)
        edges, shares = _histogram(of(bands, model), result.participants.analysed, result.fewest_rows)
        below.stairs(shares, edges, fill=True, color=colour, alpha=0.6)
        below.set_xlabel(f"Predicted risk{scaled}")
        main.set_title(title)
        percent_axis(below.yaxis)
    axes[0, 0].set_ylabel(f"Observed risk{scaled}")
    axes[1, 0].set_ylabel("People")
    axes[0, 0].legend(loc="best")
    if root:
        _take_square_roots(axes[0, 0], limit)
    figure.align_ylabels()
    return figure


def _draw_model(ax: Axes, smooth: pd.DataFrame, deciles: pd.DataFrame, colour: str) -> None:
    if not smooth.empty:
        ax.fill_between("predicted", "lower", "upper", data=smooth, color=colour, alpha=0.22, linewidth=0)
        ax.plot(smooth["predicted"], smooth["observed"], color=colour, label="Smooth curve")
    for carried, points in deciles.groupby("carried"):
        label, face = ("Follow-up ends early", "white") if carried else ("Deciles", BLACK)
        x, y = points["predicted"], points["observed"]
        ax.plot(x, y, "o", color=BLACK, markerfacecolor=face, markersize=4, clip_on=False, label=label)
    percent_axis(ax.xaxis, ax.yaxis)


def _rates_plot(choice: Choice, deciles: pd.DataFrame) -> Figure:
    titles = choice.having(deciles)
    rates = _PER * deciles[["expected", "observed"]].div(deciles["person_years"], axis=0)
    figure, axes = _panels(len(titles), 1, sharey=True)
    for (model, title), ax in zip(titles.items(), axes[0], strict=True):
        own, (colour, _, marker) = rates[deciles["model"] == model], choice.look(model)
        _diagonal(ax, 1.06 * rates.max(axis=None))
        ax.plot(own["expected"], own["observed"], marker, color=colour, clip_on=False, label="Deciles")
        ax.set(title=title, xlabel=f"Expected per {_PER:,} person-years")
    axes[0, 0].set_ylabel(f"Observed per {_PER:,} person-years")
    axes[0, 0].legend(loc="best")
    return figure


def _panels(models: int, rows: int, **options: Any) -> tuple[Figure, Any]:
    figure, axes = new_figure(rows, models, sharex=True, squeeze=False, layout="constrained", **options)
    size = (max(7.0, 2.3 * models), 3.2 + 0.55 * rows) if models > 1 else (4.6, 3.6 + 0.6 * rows)
    figure.set_size_inches(size)
    return figure, axes


def _diagonal(ax: Axes, limit: float) -> None:
    ax.plot([0, limit], [0, limit], **GUIDE, label="Perfect")
    ax.set(xlim=(0, limit), ylim=(0, limit))


def _histogram(bands: pd.DataFrame, people: int, fewest: int) -> tuple[Floats, Floats]:
    """The edges and heights of the bars. In a small cohort bands are merged, or each would mark one person."""
    starts = np.arange(0, len(bands), -(-len(bands) * 2 * fewest // people))
    edges = np.r_[bands["lower"].to_numpy()[starts], bands["upper"].max()]
    return edges, np.add.reduceat(bands["share"].to_numpy(), starts)


def _take_square_roots(ax: Axes, limit: float) -> None:
    """Put both axes on a square-root scale, with round ticks whose labels do not touch."""
    functions = (lambda x: np.sign(x) * np.sqrt(np.abs(x)), lambda x: x * np.abs(x))
    ticks, room = [0.0], 1.0  # from the top down, as shares of the axis
    for tick in np.outer(10.0 ** -np.arange(12), [1, 0.5, 0.2]).ravel():
        if _TICK_GAP <= (place := np.sqrt(tick / limit)) <= room:
            ticks.insert(1, tick)
            room = place - _TICK_GAP
    ax.set_xscale("function", functions=functions)
    ax.set_yscale("function", functions=functions)
    ax.set(xticks=ticks, yticks=ticks, xlim=(0, limit), ylim=(0, limit))
    percent_axis(ax.xaxis, ax.yaxis)
