"""Pictures of Part I's ideas, as opposed to its results."""

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from riskbook.arrays import Floats, Ints
from riskbook.measures.table import ReclassificationTable
from riskbook.outcome import Outcome
from riskbook.report import style
from riskbook.report.prose import category_labels
from riskbook.report.style import new_figure, percent_axis

# Eight made-up women: years followed, and whether follow-up ended in the event.
TIME = np.array([1.5, 3, 4, 5.5, 7, 9, 10, 11])
EVENT = np.array([1, 0, 1, 0, 1, 1, 0, 0])
HORIZON = 8
MOST_SHOWN = 200  # cases, and controls, in the picture of pairs


def follow_up_figure(weighted: bool = False) -> Figure:
    """Draw eight made-up women's follow-up against a horizon; if `weighted`, as thick as their censoring weights."""
    outcome = Outcome(TIME, EVENT, horizon=HORIZON)
    figure, axes = new_figure(height=3.2)
    starts = np.r_[0, TIME[outcome.censored_early]]
    # When a woman leaves, those still followed share her weight.
    staying = (starts[1:, None] < TIME).sum(axis=1)
    weights = np.r_[1, np.cumprod(1 + 1 / staying)]
    labels = []
    for row, (time, event) in enumerate(zip(TIME, EVENT, strict=True)):
        kind, colour = "Censored early", style.GREY
        if not outcome.censored_early[row]:
            kind, colour = ("Case", style.CASES) if outcome.case[row] else ("Control", style.BLUE)
        for start, weight in zip(starts[starts < time], weights, strict=False):
            axes.hlines(row, start, time, colour, linewidth=7 * weight - 5 if weighted else 2)
        fill = style.BLACK if event else "white"
        axes.plot(time, row, "X" if event else "o", color=style.BLACK, markerfacecolor=fill, markersize=8)
        labels.append(f"{kind}: {outcome.censoring_weight[row]:.2f}" if weighted else kind)
    axes.axvline(HORIZON, color=style.GREY, linestyle=":")
    axes.text(HORIZON + 0.15, 0, "Horizon", va="center", color=style.GREY)
    axes.set(xlabel="Years since entry", xlim=(0, 11.5), ylim=(len(TIME) - 0.4, -0.6))
    axes.set_yticks(range(len(TIME)), labels)
    axes.tick_params(axis="y", length=0)
    return figure


def pairs_figure(outcome: Outcome, old: Floats, new: Floats) -> Figure:
    """Draw a square for each pair of a case and a control, by which of two models ranks the pair rightly."""

    def spread(group: np.ndarray) -> np.ndarray:
        rows = np.flatnonzero(group)[np.argsort(old[group])]
        return rows[np.linspace(0, len(rows) - 1, min(len(rows), MOST_SHOWN)).astype(int)]

    cases, controls = spread(outcome.case), spread(outcome.control)
    before, after = (risk[cases, None] > risk[controls] for risk in (old, new))
    kind = before + 2 * after
    looks = {
        "Wrong in both": style.GREY,
        "Spoilt": style.VERMILION,
        "Mended": style.BLUE,
        "Right in both": style.LIGHT_GREY,
    }
    figure, axes = new_figure(height=3.8)
    colours = ListedColormap(list(looks.values()))
    axes.imshow(kind, colours, vmin=0, vmax=3, origin="lower", interpolation="nearest", extent=(0, 1, 0, 1))
    axes.set(xlabel="Controls, by the reduced model's risk", ylabel="Cases, likewise", aspect="auto")
    axes.set_xticks([0, 1], ["low", "high"])
    axes.set_yticks([0, 1], ["low", "high"])
    keys = [Patch(color=colour, label=label) for label, colour in looks.items()]
    axes.legend(handles=keys[::-1], loc="upper left", frameon=True, edgecolor="none")
    return figure


def mixture_figure(outcome: Outcome, old: Floats, new: Floats) -> Figure:
    """Draw the old model's calibration in everyone, and apart for those whom the new model raises and lowers."""
    group = np.digitize(old, np.quantile(old, [0.5, 0.75, 0.9, 0.97]))
    raised = new / old > np.median(new / old)
    looks = {
        "Missing predictor worse": (raised, style.VERMILION, "^--"),
        "Everyone": (np.ones(len(old), bool), style.BLACK, "o-"),
        "Missing predictor better": (~raised, style.BLUE, "v--"),
    }
    figure, axes = new_figure(height=3.6)
    axes.axline((0, 0), slope=1, color=style.LIGHT_GREY, linewidth=4)
    for label, (who, colour, line) in looks.items():
        observed = outcome.observed_risks(np.where(who, group, 5), 6).risk
        present = np.unique(group[who])
        predicted = [old[who & (group == k)].mean() for k in present]
        axes.plot(predicted, observed[present], line, color=colour, linewidth=1.2, label=label)
    axes.set(xlabel="Risk from the reduced model", ylabel="Observed risk", xlim=0, ylim=0)
    percent_axis(axes.xaxis, axes.yaxis)
    axes.legend(loc="upper left")
    return figure


def resampling_figure(counts: Ints, name: str) -> Figure:
    """Draw how often each woman (a column of `counts`) enters the fit in each resample or fold (a row)."""
    figure, axes = new_figure(height=0.9 + 0.36 * len(counts))
    colours = ListedColormap([style.ORANGE, style.SKY])
    axes.pcolormesh(counts > 0, cmap=colours, vmin=0, vmax=1, edgecolors="white", linewidth=2)
    for (row, column), count in np.ndenumerate(counts):
        axes.text(column + 0.5, row + 0.5, str(count), ha="center", va="center")
    rows, women = counts.shape
    axes.set_yticks(np.arange(rows) + 0.5, [f"{name} {k + 1}" for k in range(rows)])
    axes.set_xticks(np.arange(women) + 0.5, [chr(ord("A") + k) for k in range(women)])
    axes.set(xlabel="Woman", ylim=(rows, 0))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return figure


def movers_figure(table: ReclassificationTable) -> Figure:
    """Draw each large cell of movers: the two models' mean risks, and the risk observed."""
    movers = np.nonzero(table.large & (table.direction != 0))
    names, y = category_labels(table.cuts), np.arange(len(movers[0]))
    figure, axes = new_figure(height=1.4 + 0.4 * len(y))
    old, new = table.mean_old[movers], table.mean_new[movers]
    axes.hlines(y, old, new, style.LIGHT_GREY, linewidth=3)
    axes.plot(old, y, "s", color=style.OLD, label="Reduced")
    axes.plot(new, y, "o", color=style.NEW, label="Full")
    axes.plot(
        table.observed[movers], y, "x", color=style.BLACK, markersize=8, label="Observed", clip_on=False
    )
    axes.set_yticks(y, [f"{names[i]} → {names[j]}" for i, j in zip(*movers, strict=True)])
    axes.set(xlabel="Risk", xlim=0, ylim=(len(y) - 0.4, -0.6))
    percent_axis(axes.xaxis)
    figure.legend(loc="outside upper right", ncols=3)
    return figure
