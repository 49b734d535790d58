"""What every measure returns."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import special

from riskbook.arrays import Floats, Number, lazy
from riskbook.errors import Undefined
from riskbook.outcome import Outcome
from riskbook.vectors import dot

CARRIED = "it rests on a group whose follow-up ends before the horizon, and whose curve is carried forward"


def provided(condition: Any, value: Number, otherwise: str) -> Number:
    """Return `value`, with NaN for the replicates that fail the condition. If all do, raise Undefined."""
    if not np.any(condition):
        raise Undefined(otherwise)
    return np.where(condition, value, np.nan)[()]


def observed_risk_if_mixed(outcome: Outcome) -> Number:
    """The observed risk, for a measure that needs both cases and controls."""
    observed = outcome.observed_risk
    lacking = "controls" if np.any(observed) else "cases"
    return provided((observed > 0) & (observed < 1), observed, f"there are no {lacking} by the horizon")


@dataclass(repr=False)
class Estimate:
    """A measure's value. Its standard error is computed when first asked for, which a replicate never does.

    Attributes
    ----------
    estimate : float
        In a batch, an array, with NaN for a replicate that has no value; it has no standard error.
    error : callable, optional
        Gives the standard error; or each row's influence, which also allows a paired difference.
    df : int, optional
        Degrees of freedom, if the estimate is a χ² statistic.
    caveat : str, optional
        Why the value deserves less trust than usual.
    """

    estimate: Number
    error: Callable[[], float | Floats] | None = field(default=None, compare=False)
    df: int | None = None
    caveat: str | None = None

    def __post_init__(self) -> None:
        if not np.ndim(self.estimate):
            self.estimate = float(self.estimate)

    @lazy
    def _error(self) -> float | Floats | None:
        return self.error() if self.error else None

    @property
    def influence(self) -> Floats | None:
        """A value for each row; their squares sum to the variance."""
        return self._error if isinstance(self._error, np.ndarray) else None

    @lazy
    def se(self) -> float | None:
        if isinstance(self._error, np.ndarray):
            return math.sqrt(dot(self._error, self._error))
        return None if self._error is None else float(self._error)

    @property
    def p(self) -> float | None:
        """The P value of a χ² statistic, or else the two-sided one against 0."""
        if self.df is not None:
            return float(special.chdtrc(self.df, self.estimate))
        return float(2 * special.ndtr(-abs(self.estimate / self.se))) if self.se else None

    def __sub__(self, other: "Estimate") -> "Estimate":
        """The difference between two models on the same people."""

        def paired() -> Floats | float:
            if self.influence is None or other.influence is None:
                return math.nan
            return self.influence - other.influence

        error = paired if self.error and other.error else None
        return Estimate(self.estimate - other.estimate, error, caveat=self.caveat or other.caveat)

    def __repr__(self) -> str:
        shown = {"estimate": self.estimate, "se": self.se, "df": self.df}
        return f"Estimate({', '.join(f'{name}={value:.6g}' for name, value in shown.items() if value is not None)})"
