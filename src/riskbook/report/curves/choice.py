"""The models and the horizon that a figure shows, and how each model looks."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.axes import Axes

from riskbook.errors import InputError, printable
from riskbook.evaluation.findings import Findings
from riskbook.report.style import BLACK, GREEN, NEW, OLD, PURPLE, SKY, VERMILION
from riskbook.report.wording import Words

Names = Mapping[str, str] | None
Models = Sequence[str] | None


class Look(NamedTuple):
    """Dashes and markers differ too, so that models can be told apart in a grey print."""

    colour: str
    dashes: Any
    marker: str


_LOOKS = (
    Look(OLD, (0, (4, 1.5)), "s"),
    Look(NEW, "solid", "o"),
    Look(GREEN, (0, (5, 1, 1, 1)), "^"),
    Look(VERMILION, (0, (1.5, 1)), "D"),
    Look(PURPLE, (0, (8, 2)), "v"),
    Look(SKY, (0, (3, 1, 1, 1, 1, 1)), "P"),
    Look(BLACK, "solid", "X"),
)
_SHORT = 22  # characters: a legend of longer names would cover the curves


def look(model: str, models: Sequence[str]) -> Look:
    """A model looks the same in every figure of its result; a lone one looks like a new one."""
    return _LOOKS[list(models).index(model) % len(_LOOKS) if len(models) > 1 else 1]


def wrapped(text: str, width: int) -> str:
    """A user's text as a label: never read as mathematics, and never wider than the figure."""
    return textwrap.fill(printable(text), width, max_lines=3, placeholder=" …").replace("$", r"\$")


def legend(ax: Axes, corner: Any = None) -> None:
    """Put the legend in a `corner` if it has one and is small, and otherwise under the figure."""
    handles = [
        line for line in ax.lines if not str(line.get_label()).startswith("_child")
    ]  # a name may open with _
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
            known = ", ".join(f"{each:g}" for each in words.horizons if each is not None) or "none"
            raise InputError(f"The result has no horizon {horizon!r}. It has {known}.")
        # The first looks old, and the second new, as a full model should
        self.order = [*words.models[1::-1], *words.models[2:]] if words.each_term else words.models
        self.horizon = words.last if horizon is None else horizon
        self.names = {
            m: wrapped((names or {}).get(m, words.heading(m)), width) for m in models or words.models
        }

    def look(self, model: str) -> Look:
        return look(model, self.order)

    def curve(self, name: str) -> pd.DataFrame:
        """One of the result's curves, by the chosen horizon."""
        frame = getattr(self.words.findings.curves, name)
        return frame if self.horizon is None else frame[frame["horizon"] == self.horizon]

    def having(self, *curves: pd.DataFrame) -> dict[str, str]:
        """The names of the chosen models that have any of these curves."""
        present = {model for curve in curves for model in curve["model"].unique()}
        return {model: name for model, name in self.names.items() if model in present}


def of(frame: pd.DataFrame, model: str) -> pd.DataFrame:
    return frame[frame["model"] == model]
