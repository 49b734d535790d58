"""The figures of Part II."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FormatStrFormatter, NullLocator
from scipy import special

from riskbook.analyses.rosner.exhibits import COHORT_NAMES, TERM_NAMES, c_by_group
from riskbook.arrays import Floats
from riskbook.evaluation.findings import Findings
from riskbook.report.style import (
    BLACK,
    BLUE,
    GREEN,
    GREY,
    LIGHT_GREY,
    ORANGE,
    PURPLE,
    SKY,
    VERMILION,
    new_figure,
    percent_axis,
)

RATE = "Cases per 100,000 person-years"


def life_lines(women: pd.DataFrame) -> Figure:
    """Draw each NHS woman's life along an axis of age."""
    figure, ax = new_figure(height=3.6)
    marks = {
        "Birth": ("o", GREEN),
        "Menopause": ("D", PURPLE),
        "Breast cancer": ("X", VERMILION),
        "Death": ("|", BLACK),
    }
    bars = {"Menarche to entry": (LIGHT_GREY, 3), "Followed": (BLUE, 3), "Hormones after entry": (ORANGE, 10)}
    births = women.filter(regex=r"^birth\d+$").to_numpy()
    for row, her in enumerate(women.to_dict("records")):
        entry, end = her["age"], her["age"] + her["time"]
        spans = ((her["menarche"], entry), (entry, end), (entry, entry + her["future_years"]))
        for span, (colour, width) in zip(spans, bars.values(), strict=True):
            ax.plot(span, [row, row], color=colour, lw=width, solid_capstyle="butt", zorder=1 / width)
        exits = [[end] * (her["exit"] == reason) for reason in ("breast cancer", "death")]
        for ages, (marker, colour) in zip(
            [births[row], [her["menopause"]], *exits], marks.values(), strict=True
        ):
            ax.plot(ages, [row] * len(ages), **_mark(marker, colour))
    ax.set(
        xlabel="Age",
        ylabel="Woman",
        yticks=range(len(women)),
        yticklabels=women["id"],
        ylim=(len(women) - 0.4, -0.6),
    )
    keys = [Line2D([], [], color=colour, lw=width, solid_capstyle="butt") for colour, width in bars.values()]
    keys += [Line2D([], [], **_mark(*mark)) for mark in marks.values()]
    figure.legend(keys, [*bars, *marks], loc="outside upper center", ncols=4)
    return figure


def rates_by_age(tables: Mapping[str, pd.DataFrame]) -> Figure:
    """Draw each cohort's incidence by band of age, with exact Poisson intervals."""
    figure, ax = new_figure(height=3.6)
    for shift, (cohort, table), marker in zip((-0.07, 0.07), tables.items(), "os", strict=True):
        interval = 1e5 * _poisson_interval(table["cases"].to_numpy()) / table["person_years"].to_numpy()
        x, rate = np.arange(len(table)), table["rate"].to_numpy()
        ax.errorbar(
            x + shift, rate, np.abs(interval - rate), marker=marker, elinewidth=1, label=COHORT_NAMES[cohort]
        )
        ax.set_xticks(x, table.index.str.replace("-", "–"))
    ax.set(xlabel="Attained age", ylabel=RATE, ylim=(0, None))
    ax.legend(loc="lower right")
    return figure


def contrasting_curves(panels: Mapping[str, Mapping[str, pd.Series]]) -> Figure:
    """Draw four panels of incidence curves. The first curve of each is the reference."""
    figure, axes = new_figure(2, 2, height=5.6, sharex=True, sharey=True)
    for ax, (title, curves) in zip(axes.flat, panels.items(), strict=True):
        for (label, curve), colour, dashes in zip(
            curves.items(), (GREY, BLUE, VERMILION), (":", "-", "--"), strict=False
        ):
            ax.plot(curve, color=colour, ls=dashes, label=label)
        ax.set_title(title)
        ax.legend(loc="upper left")
    axes[0, 0].set_ylim(0, 1.15 * axes[0, 0].get_ylim()[1])
    figure.supxlabel("Age", fontsize=10)
    figure.supylabel(RATE, fontsize=10)
    return figure


def curve_against_reference(
    curve: pd.Series, reference: pd.Series, menopause: float, top: float, title: str
) -> Figure:
    """Draw one frame of a slider: a life history's incidence beside the reference woman's."""
    figure, ax = new_figure(height=3.1, layout="none")
    figure.subplots_adjust(left=0.1, right=0.98, bottom=0.15, top=0.9)  # fixed, so that frames line up
    ax.axvline(menopause, color=LIGHT_GREY, lw=1)
    ax.plot(reference, color=GREY, ls=":", label="Reference woman")
    ax.plot(curve, color=BLUE, label=f"Menopause at {menopause:g}")
    ax.set(xlabel="Age", ylabel="Cases per 100,000 years", ylim=(0, top), title=title)
    ax.legend(loc="upper left")
    return figure


def recovery(errors: pd.Series) -> Figure:
    """Draw each coefficient's distance from the truth, in standard errors."""
    figure, ax = new_figure(height=5.6)
    ax.axvspan(-1.96, 1.96, color=SKY, alpha=0.18, lw=0)
    ax.axvline(0, color=GREY, lw=1)
    labels = errors.rename(index=TERM_NAMES).index
    ax.hlines(labels, 0, errors, color=BLUE, lw=1)
    ax.plot(errors.to_numpy(), labels, "o", color=BLUE)
    limit = max(3.5, errors.abs().max() + 0.3)
    ax.set(xlabel="(Estimate − truth) / standard error", xlim=(-limit, limit), ylim=(len(errors) - 0.4, -0.6))
    return figure


def use_over_time(panels: Mapping[str, pd.DataFrame]) -> Figure:
    """Draw the share of women on hormones by year. A panel's first column is the observed share."""
    figure, axes = new_figure(1, len(panels), height=3.4, sharey=True)
    for ax, (title, shares) in zip(axes, panels.items(), strict=True):
        styles: tuple[dict, ...] = (
            {"color": BLACK, "ls": "", "marker": "o", "zorder": 3},
            {"color": BLUE},
            {"color": VERMILION, "ls": "--"},
        )
        for (label, share), style in zip(shares.items(), styles, strict=True):
            ax.plot(share, label=label, **style)
        ax.set(title=title, xlabel="Years since baseline", xticks=shares.index[::2])
    axes[0].set(ylabel="On hormones", ylim=(-0.02, 1))
    percent_axis(axes[0].yaxis)
    axes[-1].legend()
    return figure


def chain_trace(trace: Floats, kept: Sequence[int], references: Mapping[str, float]) -> Figure:
    """Draw a coefficient after each iteration, with those that are kept and two reference levels."""
    figure, ax = new_figure(height=3.4)
    for (label, level), colour, dashes in zip(
        references.items(), (BLACK, VERMILION), ("--", ":"), strict=True
    ):
        ax.axhline(level, color=colour, ls=dashes, lw=1.3, label=label)
    ax.plot(trace, color=BLUE, lw=1.3)
    ax.plot(kept, trace[kept], "o", color=BLUE, ms=7, label="Imputed with the outcome")
    ax.set(xlabel="Iteration", ylabel="Coefficient of current use")
    figure.legend(loc="outside upper center", ncols=3)
    return figure


def c_by_subgroup(results: Mapping[str, Findings]) -> Figure:
    """Draw two models' c-statistics with 95% intervals, in a panel for each cohort."""
    figure, axes = new_figure(len(results), 1, height=5, sharex=True)
    for ax, (cohort, result) in zip(axes, results.items(), strict=True):
        c = c_by_group(result)
        rows = np.arange(len(c))
        for model, shift, colour, marker in zip(
            result.models, (0.15, -0.15), (ORANGE, BLUE), "so", strict=True
        ):
            estimate = c["estimate", model]
            errors = [(c[end, model] - estimate).abs() for end in ("lower", "upper")]
            ax.errorbar(estimate, rows + shift, xerr=errors, fmt=marker, color=colour, label=model)
        ax.axvline(0.5, color=GREY, lw=1, ls=":")
        ax.set(title=COHORT_NAMES[cohort], yticks=rows, yticklabels=c.index, ylim=(len(c) - 0.5, -0.5))
    axes[-1].set_xlabel("c within age bands")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure


def score_densities(score: Floats, case: Floats) -> Figure:
    """Draw how a relative risk is distributed over the years with and without a diagnosis."""
    figure, ax = new_figure(height=3.2)
    edges = np.linspace(np.quantile(score, 0.0005), np.quantile(score, 0.9995), 26)
    for value, label, colour, filled in ((0, "No diagnosis", SKY, True), (1, "Diagnosis", VERMILION, False)):
        shares = np.histogram(score[case == value], edges)[0] / (case == value).sum()
        ax.stairs(shares, np.exp(edges), color=colour, fill=filled, lw=0 if filled else 1.8, label=label)
    ax.set(
        xscale="log",
        xlabel="Predicted rate, relative to the typical rate at her age",
        ylabel="Share of years",
    )
    ax.set_xticks([tick for tick in (0.25, 0.5, 0.7, 1, 1.5, 2, 3, 4) if edges[0] < np.log(tick) < edges[-1]])
    ax.xaxis.set_major_formatter(FormatStrFormatter("%g"))
    ax.xaxis.set_minor_locator(NullLocator())
    percent_axis(ax.yaxis)
    ax.legend()
    return figure


def decile_calibration(panels: Mapping[str, pd.DataFrame]) -> Figure:
    """Draw observed against expected rates by decile, with Poisson intervals, in a panel for each table."""
    figure, axes = new_figure(1, len(panels), height=3.7, sharex=True, sharey=True)
    top = 1.05 * max(_draw_deciles(ax, table) for ax, table in zip(axes, panels.values(), strict=True))
    for ax, title in zip(axes, panels, strict=True):
        ax.set(
            title=title,
            xlabel="Expected cases per 100,000 years",
            xlim=(0, top),
            ylim=(0, top),
            aspect="equal",
        )
    axes[0].set_ylabel("Observed cases per 100,000 years")
    return figure


def _draw_deciles(ax: Axes, table: pd.DataFrame) -> float:
    """Return the highest rate drawn."""
    scale = 1e5 / table["person_years"].to_numpy()
    observed, expected = (scale * table[name].to_numpy() for name in ("observed", "expected"))
    interval = scale * _poisson_interval(table["observed"].to_numpy())
    ax.axline((0, 0), slope=1, color=GREY, lw=1, ls="--")
    ax.errorbar(expected, observed, np.abs(interval - observed), fmt="o", color=BLUE, ms=4, elinewidth=1)
    return max(interval.max(), expected.max())


def _poisson_interval(count: Floats) -> Floats:
    return np.array([np.nan_to_num(special.gammaincinv(count, 0.025)), special.gammaincinv(count + 1, 0.975)])


def _mark(marker: str, colour: str) -> dict:
    size, edge = {"X": (9, 0), "|": (11, 2)}.get(marker, (5, 1))
    return {"ls": "", "marker": marker, "color": colour, "ms": size, "mew": edge}
