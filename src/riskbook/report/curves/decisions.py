"""What happens when risk is cut at a threshold: ROC curves, decision curves, and those who change category."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from riskbook.errors import InputError, Undefined
from riskbook.evaluation.findings import Contrast, Findings
from riskbook.report.curves.choice import GUIDE, Choice, Models, Names, legend, of
from riskbook.report.digits import PER
from riskbook.report.prose import category_labels
from riskbook.report.style import BLACK, GREY, new_figure, percent_axis

MOST_CELLS = 12  # of the reclassification table, in its figure


def roc_plot(
    result: Findings, *, names: Names = None, models: Models = None, horizon: float | None = None
) -> Figure:
    """Draw each model's ROC curve by the horizon, with its AUC."""
    choice = Choice(result, names, models, horizon)
    curves = choice.curve("roc")
    if not (titles := choice.having(curves)):
        raise Undefined("There is no ROC curve, because the AUC is not defined here; the notes say why.")
    figure, ax = new_figure(layout="constrained")
    figure.set_size_inches(4.6, 4.2)
    ax.plot([0, 1], [0, 1], **GUIDE)
    for model, name in titles.items():
        curve, area = of(curves, model), choice.words.row("auc", model, choice.horizon)
        label = f"{name}: AUC {area.estimate:.3f}" if area and not result.plan.within else name
        ax.plot(curve["false_positive_rate"], curve["sensitivity"], label=label, **choice.look(model).line)
    ax.set(xlabel="1 − specificity", ylabel="Sensitivity", xlim=(0, 1), ylim=(0, 1.005))
    percent_axis(ax.xaxis, ax.yaxis)
    legend(ax, "lower right")
    return figure


def decision_plot(
    result: Findings, *, names: Names = None, models: Models = None, horizon: float | None = None
) -> Figure:
    """Draw net benefit against the threshold; for a pair of models, their difference below, with its intervals."""
    choice = Choice(result, names, models, horizon)
    curve, words = choice.curve("decision"), choice.words
    if not (titles := choice.having(curve)):
        raise Undefined("There is no decision curve, because net benefit is not defined here.")
    # Far above the thresholds and the overall risk, the curve would only squeeze the part that matters.
    observed = words.groups(choice.horizon)[0].observed_risk or 0
    curve = curve[curve["threshold"] <= 2.02 * max([*result.plan.thresholds, observed])]
    pair = next((pair for pair in result.contrasts if set(pair[:2]) == set(titles)), None)
    layout: dict[str, Any] = {"rows": 2, "height": 4.8, "height_ratios": [5, 2]} if pair else {"height": 3.8}
    figure, _ = new_figure(sharex=True, layout="constrained", **layout)
    _draw_benefit(figure.axes[0], choice, curve)
    if pair:
        _draw_gain(figure.axes[1], choice, curve, pair)
    figure.axes[-1].set_xlabel("Risk threshold")
    figure.align_ylabels()
    return figure


def _draw_benefit(ax: Axes, choice: Choice, curve: pd.DataFrame) -> None:
    """Draw the models, with treating everyone and treating no one."""
    for model, name in choice.having(curve).items():
        ax.plot(_benefit(curve, model), label=name, **choice.look(model).line)
    everyone, top = _benefit(curve, "treat all"), max(PER * curve["net_benefit"].max(), 0.1)
    ax.plot(everyone, color=GREY, linewidth=1.1, label="Treat all")
    ax.axhline(0, color=BLACK, linewidth=1.1, linestyle=":", label="Treat none")
    ax.set_ylabel(f"Net benefit per {PER:,} people")
    ax.set(xlim=(0, 1.02 * everyone.index.max()), ylim=(-0.2 * top, 1.08 * top))
    percent_axis(ax.xaxis)
    legend(ax, "upper right")


def reclassification_plot(
    result: Findings, *, names: Names = None, models: Models = None, horizon: float | None = None
) -> Figure:
    """Draw, for the largest groups that change category, each model's mean risk beside the observed risk."""
    choice = Choice(result, names, models, horizon)
    keys = [key for key in result.tables if key[2] == choice.horizon and set(key[:2]) <= set(choice.names)]
    if not keys:
        raise Undefined("There is no reclassification with one model, or with no cuts.")
    if len(keys) > 1:
        raise InputError(f"Choose one pair of models, such as models={list(keys[0][:2])}.")
    (new, old, _), table = keys[0], result.tables[keys[0]]
    moved = np.argwhere(table.large & (table.direction != 0)).tolist()
    if not moved:
        raise Undefined("No group that changes category is large enough to draw.")
    cells = sorted(sorted(moved, key=lambda cell: -table.persons[tuple(cell)])[:MOST_CELLS])
    at, rows, labels = tuple(np.transpose(cells)), np.arange(len(cells)), category_labels(table.cuts)

    figure, ax = new_figure(height=1.3 + 0.4 * len(cells), layout="constrained")
    ax.hlines(rows, table.mean_old[at], table.mean_new[at], color=GREY, linewidth=1)
    for model, mean in ((old, table.mean_old), (new, table.mean_new)):
        colour, _, marker = choice.look(model)
        ax.plot(mean[at], rows, marker, color=colour, markersize=7, label=choice.names[model])
    ax.plot(table.observed[at], rows, "x", color=BLACK, markersize=7, label="Observed", clip_on=False)
    ax.set_yticks(rows, [f"{labels[i]} → {labels[j]}\nn = {table.persons[i, j]:,.0f}" for i, j in cells])
    ax.set(xlabel="Risk", xlim=(0, None), ylim=(len(cells) - 0.5, -0.5))
    ax.grid(axis="x")
    percent_axis(ax.xaxis)
    legend(ax)
    return figure


def _draw_gain(ax: Axes, choice: Choice, curve: pd.DataFrame, pair: Contrast) -> None:
    ax.axhline(0, color=GREY, linewidth=0.9)
    ax.plot(_benefit(curve, pair.of) - _benefit(curve, pair.against), color=BLACK, linewidth=1.1)
    for threshold in choice.words.plan.thresholds:
        if row := choice.words.row("net_benefit", pair, choice.horizon, threshold=threshold):
            ax.plot(threshold, PER * row.estimate, "o", color=BLACK, clip_on=False)
            if row.lower is not None:
                ax.vlines(threshold, PER * row.lower, PER * row.upper, color=BLACK)
    ax.set_ylabel("New − old" if pair[:2] == ("new", "old") else "Difference")


def _benefit(curve: pd.DataFrame, model: str) -> pd.Series:
    return PER * of(curve, model).set_index("threshold")["net_benefit"]
