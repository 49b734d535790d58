"""Figures from the result of `compare` or `validate`. They show curves and groups, never a person."""

from collections.abc import Mapping
from typing import Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from riskbook.api.result import Result
from riskbook.arrays import Floats
from riskbook.errors import InputError, Undefined
from riskbook.evaluation.characteristics import FEWEST
from riskbook.report.prose import category_labels
from riskbook.report.style import BLACK, GREY, NEW, OLD, new_figure, percent_axis

Names = Mapping[str, str] | None
COLOURS = {"old": OLD, "new": NEW}
MOST_CELLS = 12  # of the reclassification table, in its figure

_DASHES = {"old": (0, (4, 1.5)), "new": "solid"}  # so that the models differ in a grey print too
_TICK_GAP = 0.13  # of an axis: room for a label
_CROWDED = 0.15  # half of the people within this share of a linear axis


def calibration_plot(
    result: Result, *, names: Names = None, scale: Literal["auto", "linear", "sqrt"] = "auto"
) -> Figure:
    """Draw observed against predicted risk for each model, above the distribution of its risks.

    Parameters
    ----------
    result : Result
    names : mapping, optional
        What to call the `old` and the `new` model.
    scale : {"auto", "linear", "sqrt"}
        Square-root axes spread out the low risks of a rare outcome, and keep zero and the diagonal.
        By default they are used where linear axes would crowd half of the people into a corner.
    """
    if scale not in ("auto", "linear", "sqrt"):
        raise InputError(f"scale must be auto, linear or sqrt, not {scale!r}.")
    curves, titles = result.curves, _names(result, names)
    if curves.deciles.empty and curves.calibration.empty:
        raise Undefined("There is no calibration plot, because the risks take too few values.")
    ends = [curves.distribution["upper"], *(curves.deciles[axis] for axis in ("predicted", "observed"))]
    limit = min(1.0, 1.06 * np.nanmax(np.concatenate([*ends, curves.calibration["observed"]]).astype(float)))
    crowded = bool(curves.deciles["predicted"].median() < _CROWDED * limit)
    root = crowded if scale == "auto" else scale == "sqrt"

    figure, axes = new_figure(
        2, len(titles), sharex=True, sharey="row", squeeze=False, height_ratios=[6, 1], layout="constrained"
    )
    figure.set_size_inches((7.0, 4.3) if len(titles) == 2 else (5.0, 5.4))
    for (model, title), (main, below) in zip(titles.items(), axes.T, strict=True):
        draw_calibration(main, curves.calibration, curves.deciles, model, limit)
        edges, shares = _histogram(_of(curves.distribution, model), result.n)
        below.stairs(shares, edges, fill=True, color=COLOURS[model], alpha=0.6)
        below.set_xlabel("Predicted risk" + " (square-root scale)" * root)
        main.set(title=title, xlabel="", ylabel="")
        percent_axis(below.yaxis)
    axes[0, 0].set_ylabel("Observed risk" + " (square-root scale)" * root)
    axes[1, 0].set_ylabel("People")
    axes[0, 0].legend(loc="best")
    if root:
        _take_square_roots(axes[0, 0], limit)
    figure.align_ylabels()
    return figure


def roc_plot(result: Result, *, names: Names = None) -> Figure:
    """Draw each model's ROC curve by the horizon, with its AUC. `names` is as for `calibration_plot`."""
    if result.curves.roc.empty:
        raise Undefined("There is no ROC curve, because the AUC is not defined here; the notes say why.")
    figure, ax = new_figure(layout="constrained")
    figure.set_size_inches(4.6, 4.4)
    ax.plot([0, 1], [0, 1], color=GREY, linewidth=0.9, linestyle=":")
    for model, name in _names(result, names).items():
        curve, label = (
            _of(result.curves.roc, model),
            f"{name}: AUC {result.get('auc', model)['estimate']:.3f}",
        )
        _line(ax, curve["false_positive_rate"], curve["sensitivity"], model, label)
    ax.set(xlabel="1 − specificity", ylabel="Sensitivity", xlim=(0, 1), ylim=(0, 1.005), aspect="equal")
    percent_axis(ax.xaxis, ax.yaxis)
    ax.legend(loc="lower right")
    return figure


def decision_plot(result: Result, *, names: Names = None) -> Figure:
    """Draw net benefit against the threshold; for two models, their difference below, with its intervals."""
    titles, curve = _names(result, names), result.curves.decision
    # Far above the thresholds and the overall risk, the curve would only squeeze the part that matters.
    curve = curve[
        curve["threshold"] <= 2.02 * max(*result.plan.thresholds, result.participants.observed_risk)
    ]
    if len(titles) == 1:
        figure, ax = new_figure(height=3.8, layout="constrained")
        draw_decision(ax, curve, titles)
        return figure

    figure, (ax, below) = new_figure(2, height=5.0, sharex=True, height_ratios=[5, 2], layout="constrained")
    draw_decision(ax, curve, titles)
    old, new = (_of(curve, model).set_index("threshold")["net_benefit"] for model in ("old", "new"))
    chosen = _of(result.measures[result.measures["measure"] == "net_benefit"], "difference")
    gain = pd.concat([new - old, chosen.set_index("threshold")["estimate"]]).sort_index()
    below.axhline(0, color=GREY, linewidth=0.9)
    below.plot(gain.index, 100 * gain, color=BLACK, linewidth=1.1)
    below.vlines(chosen["threshold"], 100 * chosen["lower"], 100 * chosen["upper"], color=BLACK)
    below.plot(chosen["threshold"], 100 * chosen["estimate"], "o", color=BLACK, clip_on=False)
    below.set(xlabel=ax.get_xlabel(), ylabel="New − old")
    ax.set_xlabel("")
    figure.align_ylabels()
    return figure


def reclassification_plot(result: Result, *, names: Names = None) -> Figure:
    """Draw, for the largest groups that change category, each model's mean risk beside the observed risk."""
    table = result.table
    if table is None:
        raise Undefined("There is no reclassification with one model.")
    moved = np.argwhere(table.large & (table.direction != 0)).tolist()
    if not moved:
        raise Undefined("No group that changes category is large enough to draw.")
    cells = sorted(sorted(moved, key=lambda cell: -table.persons[tuple(cell)])[:MOST_CELLS])
    at, rows, labels = tuple(np.transpose(cells)), np.arange(len(cells)), category_labels(table.cuts)

    figure, ax = new_figure(height=1.3 + 0.36 * len(cells), layout="constrained")
    ax.hlines(rows, table.mean_old[at], table.mean_new[at], color=GREY, linewidth=1)
    for (model, name), mean, marker in zip(
        _names(result, names).items(), (table.mean_old, table.mean_new), "so", strict=True
    ):
        ax.plot(mean[at], rows, marker, color=COLOURS[model], markersize=7, label=name)
    ax.plot(table.observed[at], rows, "x", color=BLACK, markersize=7, label="Observed", clip_on=False)
    ax.set_yticks(rows, [f"{labels[i]} → {labels[j]}  (n = {table.persons[i, j]:,.0f})" for i, j in cells])
    ax.set(xlabel="Risk", xlim=(0, None), ylim=(len(cells) - 0.5, -0.5))
    ax.grid(axis="x")
    percent_axis(ax.xaxis)
    figure.legend(loc="outside upper right", ncols=3)
    return figure


def draw_calibration(
    ax: Axes, smooth: pd.DataFrame, deciles: pd.DataFrame, model: str = "new", limit: float = 1.0
) -> None:
    """Draw one model from `Curves.calibration` and `Curves.deciles`, on axes from 0 to `limit`."""
    smooth, deciles, colour = _of(smooth, model), _of(deciles, model), COLOURS[model]
    ax.plot([0, limit], [0, limit], color=GREY, linewidth=0.9, linestyle=":", label="Perfect")
    if not smooth.empty:
        ax.fill_between("predicted", "lower", "upper", data=smooth, color=colour, alpha=0.22, linewidth=0)
        ax.plot(smooth["predicted"], smooth["observed"], color=colour, label="Smooth curve")
    for carried, points in deciles[deciles["people"] >= FEWEST].groupby("carried"):
        label, face = ("Follow-up ends early", "white") if carried else ("Deciles", BLACK)
        x, y = points["predicted"], points["observed"]
        ax.plot(x, y, "o", color=BLACK, markerfacecolor=face, markersize=4, clip_on=False, label=label)
    ax.set(xlabel="Predicted risk", ylabel="Observed risk", xlim=(0, limit), ylim=(0, limit))
    percent_axis(ax.xaxis, ax.yaxis)


def draw_decision(ax: Axes, decision: pd.DataFrame, names: Mapping[str, str]) -> None:
    """Draw the models in `names` from `Curves.decision`, with treating everyone and treating no one."""
    for model, name in names.items():
        curve = _of(decision, model)
        _line(ax, curve["threshold"], 100 * curve["net_benefit"], model, name)
    everyone, top = _of(decision, "treat all"), max(100 * decision["net_benefit"].max(), 0.01)
    ax.plot(
        everyone["threshold"], 100 * everyone["net_benefit"], color=GREY, linewidth=1.1, label="Treat all"
    )
    ax.axhline(0, color=BLACK, linewidth=1.1, linestyle=":", label="Treat none")
    ax.set(xlabel="Risk threshold", ylabel="Net benefit per 100 people")
    ax.set(xlim=(0, 1.02 * everyone["threshold"].max()), ylim=(-0.2 * top, 1.08 * top))
    percent_axis(ax.xaxis)
    ax.legend(loc="upper right")


def _names(result: Result, given: Names) -> dict[str, str]:
    names = {"old": "Old model", "new": "New model"} if len(result.models) == 2 else {"new": "Model"}
    return {model: (given or {}).get(model, name).replace("$", r"\$") for model, name in names.items()}


def _of(frame: pd.DataFrame, model: str) -> pd.DataFrame:
    return frame[frame["model"] == model]


def _line(ax: Axes, x: pd.Series, y: pd.Series, model: str, label: str) -> None:
    ax.plot(x, y, color=COLOURS[model], linestyle=_DASHES[model], label=label)


def _histogram(bands: pd.DataFrame, people: int) -> tuple[Floats, Floats]:
    """The edges and heights of the bars. In a small cohort bands are merged, or each would mark one person."""
    starts = np.arange(0, len(bands), -(-len(bands) * 2 * FEWEST // people))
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
