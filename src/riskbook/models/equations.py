"""What turns a row of a design matrix into a risk."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from riskbook.arrays import Floats, Ints
from riskbook.models.incidence import cumulative_incidence
from riskbook.outcome.timeline import TIED
from riskbook.solvers.predictor import as_columns, exponentiate, linear_predictor


@dataclass(frozen=True)
class LogisticEquation:
    """`risk = expit(intercept + x @ coef)`."""

    intercept: float
    coef: Floats

    def risk(self, x: Floats, stratum: Ints | None, horizon: float) -> Floats:
        return special.expit(
            self.intercept + linear_predictor(as_columns(x), np.zeros(len(self.coef)), self.coef)
        )


@dataclass(frozen=True)
class Hazard:
    """One cause's hazard: a baseline for someone at `centre`, times `exp((x - centre) @ coef)`.

    The baseline has a `jump` at each `time`; those of stratum `s` are in `[bounds[s], bounds[s + 1])`,
    and open with a jump of 0.
    """

    coef: Floats
    centre: Floats
    bounds: Ints
    time: Floats
    jump: Floats

    def relative(self, x: Floats) -> Floats:
        eta = linear_predictor(as_columns(x), self.centre, self.coef)
        return exponentiate(np.minimum(eta, 600, out=eta), 0)  # the cap keeps 0 × ∞ out

    def jumps_by(self, horizon: float) -> Floats:
        return self.jump * (self.time <= horizon * (1 + TIED))


@dataclass(frozen=True)
class CoxEquation:
    """`risk = 1 - exp(-cumulative hazard)`; with a competing hazard, the cumulative incidence."""

    event: Hazard
    competing: Hazard | None = None

    def risk(self, x: Floats, stratum: Ints | None, horizon: float) -> Floats:
        relative = self.event.relative(x)
        if self.competing is None:
            baseline = np.add.reduceat(self.event.jumps_by(horizon), self.event.bounds[:-1])
            relative *= -baseline[0 if stratum is None else stratum]
            return 0.0 - exponentiate(relative, 1)

        rival, risk = self.competing.relative(x), np.empty(len(x))
        jumps = self.event.jumps_by(horizon), self.competing.jumps_by(horizon)
        for s, rows in enumerate(_rows_by_stratum(stratum)):
            spans = [slice(*cause.bounds[s : s + 2]) for cause in (self.event, self.competing)]
            own, other = _on_one_clock(
                (self.event.time[spans[0]], jumps[0][spans[0]]),
                (self.competing.time[spans[1]], jumps[1][spans[1]]),
            )
            risk[rows] = cumulative_incidence(relative[rows], rival[rows], own, other)
        return risk


Equation = LogisticEquation | CoxEquation


def _rows_by_stratum(stratum: Ints | None) -> Sequence[Ints | slice]:
    if stratum is None:
        return [slice(None)]
    return np.split(np.argsort(stratum), np.cumsum(np.bincount(stratum))[:-1])


def _on_one_clock(*causes: tuple[Floats, Floats]) -> Floats:
    """Lay each cause's jumps on the times at which any cause jumps."""
    clock = np.unique(np.concatenate([time[jump > 0] for time, jump in causes]))
    laid = np.zeros((len(causes), len(clock)))
    for row, (time, jump) in zip(laid, causes, strict=True):
        row[np.searchsorted(clock, time[jump > 0])] = jump[jump > 0]
    return laid
