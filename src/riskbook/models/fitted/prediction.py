"""What turns a row of a design matrix into a risk. Coefficients and jumps may be a batch of refits."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from riskbook.arrays import Floats, Ints, Number
from riskbook.models.fitted.incidence import cumulative_incidence
from riskbook.outcome.timeline import TIED
from riskbook.solvers.predictor import as_columns, linear_predictor
from riskbook.vectors import per_row, pick


@dataclass(frozen=True)
class LogisticEquation:
    """`risk = expit(intercept + x @ coef)`."""

    intercept: Number
    coef: Floats

    def risks(
        self, x: Floats, stratum: Ints | None, horizons: Sequence[float], start: float = 0.0
    ) -> list[Floats]:
        eta = linear_predictor(as_columns(x), np.zeros(x.shape[1]), self.coef)
        return [special.expit(per_row(self.intercept) + eta)]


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
        return np.exp(np.minimum(eta, 600, out=eta), out=eta)  # the cap keeps 0 × ∞ out

    def jumps_by(self, horizon: float, start: float = 0.0) -> Floats:
        """The jumps, with 0 for those after `horizon`, and for those up to a `start` above 0."""
        jump = self.jump * (self.time <= horizon * (1 + TIED))
        return jump * (self.time > start * (1 + TIED)) if start else jump

    def cumulative(self, horizon: float, start: float = 0.0) -> Floats:
        """Each stratum's baseline cumulative hazard."""
        return np.add.reduceat(self.jumps_by(horizon, start), self.bounds[:-1], axis=-1)

    @property
    def spans(self) -> list[slice]:
        """Each stratum's jumps, less the one that opens it."""
        return [slice(first + 1, last) for first, last in pairwise(self.bounds)]

    @classmethod
    def of(cls, coef: Floats, centre: Floats, baselines: Sequence[tuple[ArrayLike, ArrayLike]]) -> Self:
        """From each stratum's times, and its cumulative hazard at them."""
        time = [np.r_[-np.inf, each] for each, _ in baselines]
        jump = [np.diff(np.r_[0.0, 0.0, each]) for _, each in baselines]
        bounds = np.cumsum([0, *map(len, time)])
        return cls(coef, centre, bounds, np.concatenate([[], *time]), np.concatenate([[], *jump]))


@dataclass(frozen=True)
class CoxEquation:
    """`risk = 1 - exp(-cumulative hazard)`; with a competing hazard, the cumulative incidence."""

    event: Hazard
    competing: Hazard | None = None

    @property
    def hazards(self) -> list[Hazard]:
        return [self.event] if self.competing is None else [self.event, self.competing]

    def risks(
        self, x: Floats, stratum: Ints | None, horizons: Sequence[float], start: float = 0.0
    ) -> list[Floats]:
        """For each horizon, the risks of people who are free of any event at `start`."""
        relative = self.event.relative(x)
        if self.competing is None:
            at = np.zeros(1, int) if stratum is None else stratum
            return [0.0 - np.expm1(relative * pick(-self.event.cumulative(h, start), at)) for h in horizons]

        rival, risks = self.competing.relative(x), [np.empty(relative.shape) for _ in horizons]
        strata = list(zip(_rows_by_stratum(stratum), self.event.spans, self.competing.spans, strict=False))
        for risk, horizon in zip(risks, horizons, strict=True):
            jumps = self.event.jumps_by(horizon, start), self.competing.jumps_by(horizon, start)
            for b, (rows, first, second) in product(np.ndindex(relative.shape[:-1]), strata):
                own, other = _on_one_clock(
                    (self.event.time[first], jumps[0][b][first]),
                    (self.competing.time[second], jumps[1][b][second]),
                )
                risk[b][rows] = cumulative_incidence(relative[b][rows], rival[b][rows], own, other)
        return risks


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
