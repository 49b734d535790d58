"""The three ways in which a paper turns a score into a risk: a baseline survival, a link, or a table of points."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from riskbook.arrays import Floats
from riskbook.formula.links import LINKS

_INVERSES = {"logit": "1 / (1 + exp(−score))", "probit": "Φ(score)", "cloglog": "1 − exp(−exp(score))"}
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)"
_ENTRY = re.compile(rf"(<=?|>=?)?({_NUMBER})(?:(\+)|(?:to|-)(<?)({_NUMBER}))?")
_TYPOGRAPHY = str.maketrans({"≤": "<=", "≥": ">=", "−": "-", "–": "-", " ": None})
_DECIMALS = 9  # so that 0.1 + 0.2 points are 0.3


@dataclass(frozen=True)
class Survival:
    """`risk = 1 - baseline[horizon] ** exp(score)`."""

    baseline: dict[float, float]

    def risk(self, score: Floats, horizon: float | None) -> Floats:
        return LINKS["cloglog"].risk(score + np.log(-np.log(self.baseline[horizon or 0.0])))

    def written(self, horizon: float | None) -> str:
        return f"1 − {self.baseline[horizon or 0.0]:.10g}^exp(score)"


@dataclass(frozen=True)
class Linked:
    """The risk whose link is the score."""

    link: str

    def risk(self, score: Floats, horizon: float | None) -> Floats:
        return LINKS[self.link].risk(score)

    def written(self, horizon: float | None) -> str:
        return _INVERSES[self.link]


class Entry(NamedTuple):
    """A line of a table of points: the scores from `low` to `high`, with both ends, and their risk."""

    low: float
    high: float
    risk: float

    @classmethod
    def read(cls, points: str, risk: str) -> Self:
        """Read `3`, `≤-2`, `21+` or `5 to 9`; and `0.013` or `1.3%`. A ValueError says what is wrong."""
        return cls(*_span(points), _risk(risk))


@dataclass(frozen=True)
class Points:
    """A table, by its points as they were typed. A score that it does not list has the risk NaN."""

    entries: Mapping[str, Entry]

    def risk(self, score: Floats, horizon: float | None) -> Floats:
        low, high, risk = np.array(sorted(self.entries.values())).T
        score = score.round(_DECIMALS)
        at = np.searchsorted(low, score, "right") - 1
        return np.where((at >= 0) & (score <= high[at]), risk[at], np.nan)

    def written(self, horizon: float | None) -> str:
        return "; ".join(f"{points}: {100 * entry.risk:.10g}%" for points, entry in self.entries.items())


Conversion = Survival | Linked | Points


def _span(points: str) -> tuple[float, float]:
    match found.groups() if (found := _ENTRY.fullmatch(points.translate(_TYPOGRAPHY))) else None:
        case (None, first, None, None, None):
            return float(first), float(first)
        case ("<" | "<=" as sign, first, None, None, None):
            return -math.inf, _end(first, sign)
        case (">" | ">=" as sign, first, None, None, None):
            return _end(first, sign), math.inf
        case (None, first, "+", None, None):
            return float(first), math.inf
        case (None | ">" as sign, first, None, below, last) if last and float(first) < float(last):
            return _end(first, sign), _end(last, below)
    raise ValueError(f'{points!r} is not a number of points. Write 3, "<=-2", ">=21", 5 to 9, or 5 to <10')


def _end(number: str, sign: str | None) -> float:
    """The last score that an end admits."""
    return math.nextafter(float(number), {"<": -math.inf, ">": math.inf}.get(sign or "", float(number)))


def _risk(text: str) -> float:
    try:
        risk = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        risk = math.nan
    if not 0 <= risk <= 1:
        raise ValueError(
            f"{text!r} is not a risk. Write one number, as a fraction or in per cent: 0.013 or 1.3%"
        )
    return risk
