"""Do some groups' estimates differ by more than chance; and if they do, what may a new group's be?"""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from riskbook.arrays import Floats

GRID, ZOOMS = 65, 8  # each zoom narrows the search for τ 32-fold


class RandomEffects(NamedTuple):
    """`tau` is the standard deviation of the groups' true values, and `i2` its share of a typical one's variance."""

    tau: float
    i2: float
    estimate: float
    lower: float
    upper: float
    prediction_lower: float
    prediction_upper: float


class MetaAnalysis:
    """Some estimates and their covariance, which is diagonal unless the groups share clusters.

    They are rotated to be uncorrelated. That turns their mean into the slope of a weighted regression on `x`, which
    is all ones if they were so already.
    """

    def __init__(self, estimates: Floats, covariance: Floats) -> None:
        self._variance, rotation = np.linalg.eigh(covariance)
        self._y, self._x, self._spread = estimates @ rotation, rotation.sum(axis=0), np.ptp(estimates)
        self.df = len(estimates) - 1

    @property
    def q(self) -> float:
        """Cochran's Q, which is χ² on `df` degrees of freedom if the groups share one true value."""
        return float(self._fit(np.zeros(1))[2][0])

    def random_effects(self) -> RandomEffects:
        """REML, the Hartung–Knapp interval, and a 95% prediction interval on k − 2 degrees of freedom."""
        tau = self._reml()
        mean, precision, squares = (float(each[0]) for each in self._fit(np.array([tau])))
        variance = squares / self.df / precision
        margin = special.stdtrit(self.df, 0.975) * math.sqrt(variance)
        reach = special.stdtrit(self.df - 1, 0.975) * math.sqrt(variance + tau**2)
        weight, x2 = 1 / self._variance, self._x**2
        typical = self.df / (weight.sum() - weight**2 @ x2 / (weight @ x2))  # Higgins and Thompson's
        i2 = tau**2 / (tau**2 + typical)
        return RandomEffects(tau, i2, mean, mean - margin, mean + margin, mean - reach, mean + reach)

    def _fit(self, tau: Floats) -> tuple[Floats, Floats, Floats]:
        """At each τ: the weighted mean, its precision, and the weighted sum of squares about it."""
        weight = 1 / (self._variance + tau[:, None] ** 2)
        precision = weight @ self._x**2
        mean = weight @ (self._x * self._y) / precision
        return mean, precision, (weight * (self._y - mean[:, None] * self._x) ** 2).sum(axis=1)

    def _reml(self) -> float:
        """The restricted likelihood may have two peaks, or one at 0, so it is searched on ever finer grids."""
        low, high = 0.0, 2 * float(self._spread)
        for _ in range(ZOOMS):
            tau = np.linspace(low, high, GRID)
            _, precision, squares = self._fit(tau)
            deviance = np.log(self._variance + tau[:, None] ** 2).sum(axis=1) + np.log(precision) + squares
            best = int(np.argmax(deviance <= deviance.min() + 1e-12))
            low, high = tau[max(best - 1, 0)], tau[min(best + 1, GRID - 1)]
        return float(low)
