"""The models and the horizon that a figure shows, and how each model looks."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.axes import Axes

from riskbook.errors import InputError, printable
from riskbook.evaluation.findings import Findings
from riskbook.report.style import BLACK, GREEN, GREY, NEW, OLD, PURPLE, SKY, VERMILION
from riskbook.report.wording import Words, by_horizon

Names = Mapping[str, str] | None
Models = Sequence[str] | None


class Look(NamedTuple):
    """Dashes and markers differ too, so that models can be told apart in a grey print."""

    colour: str
    dashes: Any
    marker: str

    @property
    def line(self) -> dict[str, Any]:
        return {"color": self.colour, "linestyle": self.dashes}


_LOOKS = (
    Look(OLD, (0, (4, 1.5)), "s"),
    Look(NEW, "solid", "o"),
    Look(GREEN, (0, (5, 1, 1, 1)), "^"),
    Look(VERMILION, (0, (1.5, 1)), "D"),
    Look(PURPLE, (0, (8, 2)), "v"),
    Look(SKY, (0, (3, 1, 1, 1, 1, 1)), "P"),
    Look(BLACK, "solid", "X"),
)
# A line of chance, or of the ideal.
GUIDE: dict[str, Any] = {
    "color": GREY,
    "linewidth": 0.9,
    "linestyle": ":",
}
_SHORT = 22  # characters: a legend of longer names would cover the curves


def wrapped(text: str, width: int) -> str:
    """A user's text as a label: never read as mathematics, and never wider than the figure."""
    return textwrap.fill(printable(text), width, max_lines=3, placeholder=" …").replace("$", r"\$")


def legend(ax: Axes, corner: Any = None) -> None:
    """Put the legend in a `corner` if it has one and is small, and otherwise under the figure."""
    # Left to itself, matplotlib would skip a name that opens with _.
    handles = [line for line in ax.lines if not str(line.get_label()).startswith("_child")]
    labels = [str(line.get_label()) for line in handles]
    if corner and len(labels) <= 5 and max(map(len, labels)) <= _SHORT:
        ax.legend(handles, labels, loc=corner)
    else:
        columns = min(3, max(1, 2 * _SHORT // (4 + max(map(len, labels)))))
        figure: Any = ax.figure
        figure.legend(handles, labels, loc="outside lower center", ncols=columns)
        lines = sum(1 + label.count("\n") for label in labels)
        figure.set_figheight(figure.get_figheight() + 0.19 * lines / columns)


class Choice:
    """What one figure shows. Its `names` are wrapped to `width` characters."""

    def __init__(
        self, result: Findings, names: Names, models: Models, horizon: float | None = None, width: int = 44
    ) -> None:
        self.words = words = Words(result)
        if unknown := [model for model in models or () if model not in words.models]:
            raise InputError(f"There is no model {unknown[0]!r}. The models are {', '.join(words.models)}.")
        if horizon is not None and horizon not in words.horizons:
            known = ", ".join(f"{each:g}" for each in words.times) or "none"
            raise InputError(f"The result has no horizon {horizon!r}. It has {known}.")
        # The first looks old, and the second new, as a full model should
        self.order = [*words.models[1::-1], *words.models[2:]] if words.each_term else words.models
        self.horizon = words.last if horizon is None else horizon
        given = names or {}
        self.names = {m: wrapped(given.get(m, words.heading(m)), width) for m in models or words.models}

    def look(self, model: str) -> Look:
        """A model looks the same in every figure of its result; a lone one looks like a new one."""
        return _LOOKS[self.order.index(model) % len(_LOOKS) if len(self.order) > 1 else 1]

    def curve(self, name: str) -> pd.DataFrame:
        """One of the result's curves, by the chosen horizon."""
        return by_horizon(getattr(self.words.findings.curves, name), self.horizon)

    def having(self, *curves: pd.DataFrame) -> dict[str, str]:
        """The names of the chosen models that have any of these curves."""
        present = {model for curve in curves for model in curve["model"].unique()}
        return {model: name for model, name in self.names.items() if model in present}


def of(frame: pd.DataFrame, model: str) -> pd.DataFrame:
    return frame[frame["model"] == model]
