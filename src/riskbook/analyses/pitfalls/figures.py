"""Figures for the simulations in which measures mislead. Error bars are 95% Monte Carlo intervals."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from riskbook.analyses.pitfalls.monte_carlo import interval
from riskbook.analyses.pitfalls.simulations import LEVEL, changes, population, stretched
from riskbook.measures.utility import net_benefit
from riskbook.report.style import BLACK, BLUE, GREY, NEW, OLD, VERMILION, new_figure, percent_axis
from riskbook.report.tables import format_value

TESTS = {
    "lr_chisq": "Likelihood ratio",
    "auc": "Change in AUC",
    "nri_free": "Category-free NRI",
    "idi": "IDI",
}


def noise_figure(studies: pd.DataFrame) -> Figure:
    """Each study's category-free NRI against its change in AUC, and against the change in the real slope."""
    figure, axes = new_figure(1, 2, height=3.2, sharey=True)
    labels = {"auc": "Change in AUC", "steeper": "Change in the real marker's coefficient"}
    for ax, (name, label) in zip(axes, labels.items(), strict=True):
        ax.axhline(0, color=GREY, linewidth=0.8)
        ax.axvline(0, color=GREY, linewidth=0.8)
        ax.scatter(studies[name], studies["nri_free"], s=9, color=BLUE, alpha=0.45, linewidths=0)
        ax.set_xlabel(label)
        ax.locator_params(axis="x", nbins=5)
    axes[0].set(ylabel="Category-free NRI", title="The two measures disagree")
    axes[1].set_title("NRI follows the overfitting")
    return figure


def stretch_figure(stretch: float) -> Figure:
    """The population's calibration and decision curves, for the true risks and for stretched ones."""
    outcome, truth = population()
    copy = stretched(truth, stretch)
    figure, (left, right) = new_figure(1, 2, height=3.3)
    risks, thresholds = np.linspace(0.001, 0.999, 200), np.linspace(0.01, 0.6, 40)
    left.plot(risks, risks, color=OLD, linewidth=3)
    left.plot(stretched(risks, stretch), risks, color=NEW)
    left.set(xlabel="Predicted risk", ylabel="True risk", xlim=(0, 1), ylim=(0, 1))
    for label, risk, colour, width in (("True risks", truth, OLD, 3), ("Stretched", copy, NEW, 1.8)):
        benefit = [100 * net_benefit(outcome, risk, threshold).estimate for threshold in thresholds]
        right.plot(thresholds, benefit, color=colour, linewidth=width, label=label)
    right.set(xlabel="Threshold for treatment", ylabel="Net benefit per 100 people", ylim=(-1, 10))
    right.legend()
    percent_axis(left.xaxis, left.yaxis, right.xaxis)
    found = changes(outcome, truth, truth if stretch == 1 else copy)
    nri, idi, brier = (format_value(found[name], "+.3f") for name in ("nri_free", "idi", "brier"))
    figure.suptitle(f"Category-free NRI {nri},  IDI {idi},\nBrier score {brier}", fontsize=10)
    return figure


def category_figure(studies: pd.DataFrame) -> Figure:
    """The mean NRI by number of categories, below the category-free NRI."""
    figure, ax = new_figure(height=3.0)
    by_number = studies.drop(columns="free")
    ax.axhline(studies["free"].mean(), color=GREY, linestyle="--", linewidth=1)
    ax.annotate(
        "Category-free NRI", (2, studies["free"].mean()), (0, 4), textcoords="offset points", color=GREY
    )
    _means(ax, by_number, color=BLUE)
    ax.set(xscale="log", xlabel="Number of categories", ylabel="NRI", ylim=(0, 1.15 * studies["free"].mean()))
    ax.set_xticks(list(by_number), map(str, by_number))
    ax.minorticks_off()
    return figure


def censoring_figure(studies: pd.DataFrame) -> Figure:
    """Each method's relative error against the loss to follow-up."""
    figure, axes = new_figure(1, 3, height=3.0)
    methods = (("paper", "Dropped", VERMILION, "s"), ("weighted", "Weighted", BLUE, "o"))
    for ax, (name, title) in zip(axes, {"risk": "Risk", "idi": "IDI", "nri": "NRI"}.items(), strict=True):
        ax.axhline(0, color=GREY, linewidth=0.8)
        for method, label, colour, marker in methods:
            _means(ax, studies[name][method], color=colour, marker=marker, label=label)
        ax.set(title=title, xlabel="Chance of leaving early")
        percent_axis(ax.xaxis, ax.yaxis)
    axes[2].sharey(axes[1])
    axes[0].set_ylabel("Mean relative error")
    axes[0].legend()
    return figure


def rejection_figure(panels: Mapping[str, pd.DataFrame]) -> Figure:
    """How often each test rejects: a panel for each title and its table of P values."""
    figure, axes = new_figure(1, len(panels), height=2.5, sharex=True, sharey=True)
    for ax, (title, p_values) in zip(axes, panels.items(), strict=True):
        rejects = p_values[list(TESTS)] < LEVEL
        ax.barh(list(TESTS.values()), rejects.mean(), 0.6, xerr=_errors(rejects), color=BLUE, ecolor=BLACK)
        ax.axvline(LEVEL, color=VERMILION, linestyle="--", linewidth=1.2)
        ax.set(title=title, xlabel=f"Studies with P < {LEVEL}")
        percent_axis(ax.xaxis)
    axes[0].invert_yaxis()
    return figure


def _means(ax: Axes, studies: pd.DataFrame, marker: str = "o", **style: str) -> None:
    ax.errorbar(list(studies), studies.mean(), _errors(studies), marker=marker, markersize=4, **style)  # type: ignore[arg-type]


def _errors(studies: pd.DataFrame) -> np.ndarray:
    limits = np.array([interval(studies[name]) for name in studies]).T
    return np.abs(limits - studies.mean().to_numpy())
