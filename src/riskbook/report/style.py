"""One look for every figure. Colours are Okabe and Ito's, which stay distinct with colour blindness."""

from typing import Any

import matplotlib as mpl
from cycler import cycler
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

BLUE = "#0072B2"
VERMILION = "#D55E00"
GREEN = "#009E73"
ORANGE = "#E69F00"
PURPLE = "#CC79A7"
SKY = "#56B4E9"
BLACK = "#222222"
GREY = "#6B6B6B"
LIGHT_GREY = "#D9D9D9"
PALETTE = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, BLACK, GREY)

# What a colour means throughout the book.
OLD, NEW = ORANGE, BLUE
CASES, CONTROLS = VERMILION, SKY
PUBLISHED, REPRODUCED = BLACK, BLUE

WIDTH = 7.0  # inches: at the page's 700 px, 10-point labels are about the size of the text

# Figures keep a white ground, so they read in a dark theme too.
STYLE: dict[Any, Any] = {
    "figure.figsize": (WIDTH, 4.0),
    "figure.dpi": 160,
    "figure.facecolor": "white",
    "figure.constrained_layout.use": True,
    "font.size": 10,
    "text.color": BLACK,
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.facecolor": "white",
    "axes.edgecolor": GREY,
    "axes.labelcolor": BLACK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.axisbelow": True,
    "grid.color": "#EBEBEB",
    "lines.linewidth": 1.8,
    "lines.markersize": 5,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": BLACK,
    "ytick.labelcolor": BLACK,
    "xtick.labelsize": 9,
    "ytick.labelsize": 9,
}


def use_style() -> None:
    """Apply the book's style to matplotlib."""
    mpl.rcParams.update(STYLE)


def new_figure(rows: int = 1, columns: int = 1, *, height: float = 4.0, **options: Any) -> tuple[Figure, Any]:
    """Return a page-wide figure and its axes, as `pyplot.subplots` does.

    pyplot does not keep the figure, so a notebook shows it once, where it is a cell's last expression.
    """
    import matplotlib.pyplot as plt

    figure, axes = plt.subplots(rows, columns, figsize=(WIDTH, height), **options)
    plt.close(figure)
    return figure, axes


def percent_axis(*axes: Axis) -> None:
    """Label axes that hold fractions in per cent."""
    for axis in axes:
        axis.set_major_formatter(FuncFormatter(lambda x, _: f"{round(100 * x, 8):g}%".replace("-", "−")))
