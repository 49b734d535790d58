"""The figures of Part I, and words for its categories."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from riskbook.analyses.cook_ridker.crossing import category_names, moved_from
from riskbook.analyses.papers.labels import PREDICTORS
from riskbook.arrays import Bools, Floats
from riskbook.measures.discrimination import roc_curve
from riskbook.measures.goodness_of_fit import calibration_groups
from riskbook.outcome import Outcome
from riskbook.report import style
from riskbook.report.prose import category_labels
from riskbook.report.style import new_figure, percent_axis

Curves = Mapping[str, tuple[Floats, Floats]]
MOST_POINTS = 30_000  # of controls in a scatter plot; more would only darken it


def cut_labels(cuts: Sequence[float]) -> dict[str, str]:
    """Return the `labels` that `beside_published` needs for the categories of any cuts."""
    names = dict(zip(category_names(cuts), category_labels(cuts), strict=True))
    return names | {moved_from(name): f"Moved, % of {label}" for name, label in names.items()}


def incidence_figure(risk: pd.Series, followed: pd.Series, horizon: float) -> Figure:
    """Draw the Kaplan–Meier risk, its constant-hazard extrapolation, and the share still followed, by time."""
    figure, (top, bottom) = new_figure(2, height=4.6, sharex=True, height_ratios=[2.4, 1])
    at_horizon = risk[risk.index <= horizon].iloc[-1]
    years = np.linspace(0, followed.index[-1])
    top.step(risk.index, risk, where="post", color=style.BLUE, label="Kaplan–Meier")
    top.plot(
        years,
        1 - (1 - at_horizon) ** (years / horizon),
        "--",
        color=style.VERMILION,
        linewidth=1.2,
        label=f"Constant hazard, matched at year {horizon:g}",
    )
    top.set(ylabel="Risk of an event", ylim=0, xlim=0)
    top.legend(loc="upper left", frameon=True, edgecolor="none", framealpha=1)
    bottom.fill_between(followed.index, followed, step="post", color=style.LIGHT_GREY)
    bottom.set(ylabel="Still followed", xlabel="Years since entry", ylim=(0, 1.05), yticks=[0, 0.5, 1])
    for axes in (top, bottom):
        axes.axvline(horizon, color=style.GREY, linewidth=0.8, linestyle=":")
        percent_axis(axes.yaxis)
    return figure


def hazard_ratio_figure(fitted: pd.DataFrame) -> Figure:
    """Draw `hazard_ratios`: the fitted ones beside the published score's."""
    figure, axes = new_figure(height=3.6)
    y = _rows(axes, list(fitted.index))
    axes.hlines(y, fitted["lower"], fitted["upper"], color=style.REPRODUCED)
    axes.plot(fitted["ratio"], y, "o", color=style.REPRODUCED, label="Fitted here, with 95% interval")
    axes.plot(
        fitted["reynolds"],
        y + 0.25,
        "D",
        color=style.PUBLISHED,
        markerfacecolor="white",
        label="Reynolds score",
    )
    axes.axvline(1, color=style.GREY, linewidth=0.8)
    axes.set(xscale="log", xlabel="Hazard ratio (logarithmic scale)")
    low, high = axes.get_xlim()
    ticks = [tick for tick in (0.2, 0.4, 0.6, 0.8, 1, 1.5, 2, 3, 5, 10) if low <= tick <= high]
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.xaxis.set_minor_formatter(NullFormatter())
    figure.legend(loc="outside upper right", ncols=2)
    return figure


def roc_figure(outcome: Outcome, risks: Mapping[str, Floats]) -> Figure:
    """Draw the ROC curves of up to three models, whole and enlarged where specificity is high."""
    curves = {label: roc_curve(outcome, risk) for label, risk in risks.items()}
    figure, (whole, detail) = new_figure(1, 2, height=3.7)
    for axes in (whole, detail):
        _roc(axes, curves)
    reach = max(np.interp(0.2, *curve) for curve in curves.values())
    whole.set(title="The whole curve")
    whole.legend(loc="lower right")
    detail.set(title="Its lower left corner", xlim=(0, 0.2), ylim=(0, 1.05 * reach))
    detail.set_xticks([0, 0.05, 0.1, 0.15, 0.2])
    return figure


def calibration_figure(
    outcome: Outcome, risk: Floats, panels: Mapping[str, Sequence[float] | None]
) -> Figure:
    """Draw observed against predicted risk, with a panel for each set of cuts; None gives deciles."""
    figure, row = new_figure(1, len(panels), height=3.6)
    for axes, (title, cuts) in zip(row, panels.items(), strict=True):
        groups = calibration_groups(outcome, risk, cuts)
        p = groups.predicted
        margin = 1.96 * np.sqrt(p * (1 - p) / groups.people)
        axes.fill_between(p, (p - margin).clip(0), p + margin, color=style.LIGHT_GREY, alpha=0.6, linewidth=0)
        axes.axline((0, 0), slope=1, color=style.GREY, linewidth=0.8, linestyle="--")
        axes.plot(p, groups.observed, "o", color=style.NEW, markersize=4, clip_on=False)
        top = 1.05 * max((p + margin).max(), groups.observed.max())
        axes.set(
            title=title, xlabel="Mean predicted risk", ylabel="Observed risk", xlim=(0, top), ylim=(0, top)
        )
        percent_axis(axes.xaxis, axes.yaxis)
    return figure


def risk_scatter(old: Floats, new: Floats, case: Bools, cuts: Sequence[float], predictor: str) -> Figure:
    """Draw each woman's two risks on logarithmic axes, with the cuts: the paper's Figure 2."""
    figure, axes = new_figure(height=5.0)
    others = np.flatnonzero(~case)[:MOST_POINTS]
    axes.plot(
        old[others],
        new[others],
        ".",
        color=style.CONTROLS,
        markersize=2,
        markeredgewidth=0,
        alpha=0.7,
        label="Other women",
    )
    axes.plot(old[case], new[case], ".", color=style.CASES, markersize=4, label="Cases")
    limits = 0.8 * min(old.min(), new.min()), 1.0
    axes.plot(limits, limits, "--", color=style.BLACK, linewidth=0.9)
    for cut in cuts:
        axes.axvline(cut, color=style.GREY, linewidth=0.6)
        axes.axhline(cut, color=style.GREY, linewidth=0.6)
    axes.set(xscale="log", yscale="log", xlim=limits, ylim=limits, aspect="equal")
    axes.set(xlabel=f"Risk without {predictor}", ylabel=f"Risk with {predictor}")
    apart = [t for t in (0.001, 0.01, 1) if t >= limits[0] and np.abs(np.log(np.divide(cuts, t))).min() > 0.5]
    axes.set(xticks=[*apart, *cuts], yticks=[*apart, *cuts])
    axes.minorticks_off()
    axes.tick_params("x", labelrotation=90)  # cuts lie close together
    percent_axis(axes.xaxis, axes.yaxis)
    axes.legend(loc="upper left", markerscale=3, frameon=True, edgecolor="none", framealpha=1)
    return figure


def by_predictor_figure(panels: Mapping[str, pd.DataFrame]) -> Figure:
    """Draw a panel for each table, with a row for each predictor and a marker for each of up to four columns."""
    figure, grid = new_figure(1, len(panels), height=3.6, sharey=True, squeeze=False)
    looks = [
        (style.BLACK, "D", "white"),
        (style.BLUE, "o", None),
        (style.VERMILION, "s", None),
        (style.GREEN, "^", None),
    ]
    for axes, (label, table) in zip(grid[0], panels.items(), strict=True):
        y = _rows(axes, [PREDICTORS[name] for name in table.index])
        offsets = 0.16 * (np.arange(table.shape[1]) - (table.shape[1] - 1) / 2)
        for name, offset, (colour, marker, fill) in zip(table, offsets, looks, strict=False):
            axes.plot(table[name], y + offset, marker, color=colour, markerfacecolor=fill, label=name)
        axes.axvline(0, color=style.GREY, linewidth=0.8)
        axes.set_xlabel(label)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper right", ncols=4)
    return figure


def yates_figure(slopes: pd.DataFrame, labels: Sequence[str]) -> Figure:
    """Draw each model's mean risks of controls and of cases, in per cent, and the gap between them."""
    figure, axes = new_figure(height=2.3)
    y = _rows(axes, labels)
    controls, cases = slopes["mean_risk_controls_pct"], slopes["mean_risk_cases_pct"]
    axes.hlines(y, controls, cases, color=style.GREY, linewidth=1.2)
    axes.plot(controls, y, "o", color=style.CONTROLS, markersize=9, label="Controls")
    axes.plot(cases, y, "s", color=style.CASES, markersize=9, label="Cases")
    for at, low, high in zip(y, controls, cases, strict=True):
        axes.text((low + high) / 2, at - 0.1, f"Yates slope {high - low:.2f}", ha="center", va="bottom")
    axes.set(xlim=0, xlabel="Mean predicted risk, %")
    axes.grid(False)
    figure.legend(loc="outside upper right", ncols=2)
    return figure


def marker_figure(gains: pd.DataFrame, ratio: float, outcome: Outcome, risks: Mapping[str, Floats]) -> Figure:
    """Draw ROC curves with and without a marker of strength `ratio`, and its place among all the `gains`."""
    figure, (left, right) = new_figure(1, 2, height=3.5, layout="none")
    figure.subplots_adjust(left=0.1, right=0.98, bottom=0.14, top=0.97, wspace=0.3)  # the same in every frame
    _roc(left, {label: roc_curve(outcome, risk) for label, risk in risks.items()})
    left.legend(loc="lower right")
    looks = {
        "nri": ("NRI", style.VERMILION, "s"),
        "c_harrell": ("Gain in c", style.BLUE, "o"),
        "idi": ("IDI", style.GREEN, "^"),
    }
    right.axvline(ratio, color=style.LIGHT_GREY, linewidth=1)
    for name, (label, colour, marker) in looks.items():
        value = gains.loc[ratio, name]
        right.plot(gains.index, gains[name], color=colour, linewidth=1.2)
        right.plot(ratio, value, marker, color=colour, markersize=7, label=f"{label}: {value:z.3f}")
    right.set(xlabel="Odds ratio per SD of the marker", ylabel="Improvement")
    right.legend(loc="upper left", frameon=True, edgecolor="none", framealpha=1)
    return figure


def cut_figure(parts: pd.DataFrame, cuts: Sequence[float]) -> Figure:
    """Draw the two-category NRI and its parts, in per cent, against the cut; mark the clinical `cuts`."""
    figure, axes = new_figure(height=3.8)
    axes.axhline(0, color=style.GREY, linewidth=0.8)
    for cut in cuts:
        axes.axvline(cut, color=style.GREY, linewidth=0.8, linestyle=":")
    axes.plot(parts["ri_cases_pct"], color=style.CASES, linewidth=1.1, label="Cases")
    axes.plot(parts["ri_controls_pct"], "--", color=style.BLUE, linewidth=1.3, label="Controls")
    axes.plot(parts["nri_pct"], color=style.BLACK, linewidth=2, label="NRI, their sum")
    axes.set(xscale="log", xlabel="The cut (logarithmic scale)", ylabel="Net improvement, %")
    axes.set(xticks=[0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.4], xlim=parts.index[[0, -1]])
    axes.minorticks_off()
    percent_axis(axes.xaxis)
    figure.legend(loc="outside upper right", ncols=3)
    return figure


def interval_figure(centres: pd.Series, se: float, truth: float) -> Figure:
    """Draw a 95% interval about each of several values of a gain in c, and the gain in new people."""
    figure, axes = new_figure(height=2.4)
    y = _rows(axes, list(centres.index))
    axes.axvline(0, color=style.GREY, linewidth=0.8)
    axes.axvline(truth, color=style.VERMILION, linestyle="--", label="In new women")
    axes.errorbar(centres, y, xerr=1.96 * se, fmt="o", color=style.BLUE, label="In the study")
    axes.set_xlabel("Gain in c")
    figure.legend(loc="outside upper right", ncols=2)
    return figure


def _rows(axes: Axes, labels: Sequence[str]) -> np.ndarray:
    y = np.arange(len(labels))
    axes.set_yticks(y, labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="y")
    return y


def _roc(axes: Axes, curves: Curves) -> None:
    looks = [(style.NEW, "-"), (style.OLD, "--"), (style.GREEN, ":")]
    axes.plot([0, 1], [0, 1], color=style.LIGHT_GREY, linewidth=1)
    for (label, curve), (colour, dashes) in zip(curves.items(), looks, strict=False):
        axes.plot(*curve, dashes, color=colour, linewidth=1.5, label=label)
    axes.set(xlim=(0, 1), ylim=(0, 1.01), xlabel="1 − specificity", ylabel="Sensitivity")
    percent_axis(axes.xaxis, axes.yaxis)
