"""Figures of the ways in which a measure misleads."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from riskbook import measures
from riskbook.analyses.pitfalls.population import population, stretched
from riskbook.arrays import Floats
from riskbook.outcome import Outcome
from riskbook.report.digits import PER
from riskbook.report.style import BLACK, BLUE, GREY, NEW, OLD, VERMILION, new_figure, percent_axis
from riskbook.report.tables import format_value

NET_BENEFIT = f"Net benefit per {PER:,} people"
LEVEL = 0.05  # of every test


def noise_figure(nri: pd.Series, others: pd.DataFrame) -> Figure:
    """Each study's category-free NRI against each of its `others` results."""
    figure, axes = new_figure(1, others.shape[1], height=3.0, sharey=True)
    for ax, (label, values) in zip(axes, others.items(), strict=True):
        ax.axhline(0, color=GREY, linewidth=0.8)
        ax.axvline(0, color=GREY, linewidth=0.8)
        ax.scatter(values, nri, s=9, color=BLUE, alpha=0.45, linewidths=0)
        ax.set_xlabel(label)
        ax.locator_params(axis="x", nbins=5)
    axes[0].set_ylabel("Category-free NRI")
    return figure


def stretch_figure(stretch: float) -> Figure:
    """The population's calibration and decision curves, for the true risks and for stretched ones."""
    outcome, truth = population()
    copy = truth if stretch == 1 else stretched(truth, stretch)
    figure, (left, right) = new_figure(1, 2, height=3.3)
    risks, thresholds = np.linspace(0.001, 0.999, 200), np.linspace(0.01, 0.6, 40)
    left.plot(risks, risks, color=OLD, linewidth=3)
    left.plot(stretched(risks, stretch), risks, color=NEW)
    left.set(xlabel="Predicted risk", ylabel="True risk", xlim=(0, 1), ylim=(0, 1))
    for label, risk, colour, width in (("True risks", truth, OLD, 3), ("Stretched", copy, NEW, 1.8)):
        benefit = PER * measures.decision_curve(outcome, risk, thresholds)
        right.plot(thresholds, benefit, color=colour, linewidth=width, label=label)
    right.set(xlabel="Threshold for treatment", ylabel=NET_BENEFIT, ylim=(-0.01 * PER, 0.1 * PER))
    right.legend()
    percent_axis(left.xaxis, left.yaxis, right.xaxis)
    changes = (
        measures.nri_free(outcome, truth, copy).estimate,
        measures.idi(outcome, truth, copy).estimate,
        measures.brier(outcome, copy).estimate - measures.brier(outcome, truth).estimate,
    )
    nri, idi, brier = (format_value(change, "+.3f") for change in changes)
    figure.suptitle(f"Category-free NRI {nri},  IDI {idi},\nBrier score {brier}", fontsize=10)
    return figure


def rejection_figure(panels: Mapping[str, pd.DataFrame]) -> Figure:
    """How often each test rejects, with 95% Monte Carlo intervals. A panel's table has a row for each study."""
    figure, axes = new_figure(1, len(panels), height=2.5, sharex=True, sharey=True)
    for ax, (title, rejects) in zip(axes, panels.items(), strict=True):
        ax.barh(list(rejects), rejects.mean(), 0.6, xerr=1.96 * rejects.sem(), color=BLUE, ecolor=BLACK)
        ax.axvline(LEVEL, color=VERMILION, linestyle="--", linewidth=1.2)
        ax.set(title=title, xlabel=f"Studies with P < {LEVEL}")
        percent_axis(ax.xaxis)
    axes[0].set_xlim(left=0)
    axes[0].invert_yaxis()
    return figure


def miscalibration_figure(outcome: Outcome, risk: Floats, factor: float) -> Figure:
    """The calibration and decision curves of risks whose hazards are multiplied by `factor`, on fixed axes."""
    scaled, thresholds = 1 - (1 - risk) ** factor, np.linspace(0.01, 0.9, 90)
    figure, (left, right) = new_figure(1, 2, height=3.5, layout="none")
    figure.subplots_adjust(left=0.1, right=0.98, bottom=0.14, top=0.91, wspace=0.3)
    observed = outcome.observed_risk
    left.axline((0, 0), slope=1, color=GREY, linewidth=0.8, linestyle="--")
    right.axhline(0, color=GREY, linewidth=0.8)
    right.plot(
        thresholds, PER * (observed - thresholds) / (1 - thresholds), ":", color=GREY, label="Treat everyone"
    )
    for label, values, colour in (("As fitted", risk, OLD), ("Scaled", scaled, NEW)):
        at = np.linspace(*np.quantile(values, [0.01, 0.99]))
        left.plot(at, measures.calibration_curve(outcome, values, at), color=colour)
        right.plot(
            thresholds, PER * measures.decision_curve(outcome, values, thresholds), color=colour, label=label
        )
    title = f"O/E {observed / scaled.mean():.2f}, AUC {measures.auc(outcome, scaled).estimate:.3f}"
    left.set(title=title, xlabel="Predicted risk", ylabel="Observed risk", xlim=(0, 1), ylim=(0, 1))
    right.set(title="Decision curve", xlabel="Threshold", ylabel=NET_BENEFIT)
    right.set(xlim=(0, 0.9), ylim=(-0.4 * PER * observed, 1.05 * PER * observed))
    right.legend(loc="upper right")
    percent_axis(left.xaxis, left.yaxis, right.xaxis)
    return figure
