"""Combine the results of multiply imputed data sets."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special


@dataclass(frozen=True)
class Pooled:
    """Pooled estimates: numbers, or arrays with the shape of one imputation's estimates."""

    estimate: Any
    se: Any
    df: Any

    @property
    def critical(self) -> Any:
        """The number of standard errors on each side of a 95% interval."""
        return special.stdtrit(self.df, 0.975)

    @property
    def lower(self) -> Any:
        return self.estimate - self.critical * self.se

    @property
    def upper(self) -> Any:
        return self.estimate + self.critical * self.se

    @property
    def p(self) -> Any:
        """The two-sided P value against 0."""
        return 2 * special.stdtr(self.df, -np.abs(self.estimate / self.se))


def pool(estimates: ArrayLike, ses: ArrayLike) -> Pooled:
    r"""Apply Rubin's rules to estimates and standard errors whose first axis numbers the imputations.

    The variance is :math:`W + (1 + 1/m) B`, from the mean variance within imputations and the variance
    between them, on Rubin's large-sample degrees of freedom. One imputation is returned as it is.
    """
    estimates = np.asarray(estimates, float)
    m = len(estimates)
    within = np.square(np.asarray(ses, float)).mean(axis=0)
    between = (1 + 1 / m) * estimates.var(axis=0, ddof=min(m - 1, 1))
    with np.errstate(all="ignore"):
        df = np.where(between > 0, (m - 1) * (1 + within / between) ** 2, np.inf)[()]
    return Pooled(estimates.mean(axis=0), np.sqrt(within + between), df)


def pool_chi_squares(statistics: ArrayLike, df: float) -> float:
    """Return one P value from each imputation's χ² statistic (Li, Meng, Raghunathan and Rubin's D2)."""
    statistics = np.asarray(statistics, float)
    m = len(statistics)
    r = (1 + 1 / m) * np.sqrt(statistics).var(ddof=min(m - 1, 1))
    if r < 1e-9:  # the imputations agree
        return float(special.chdtrc(df, statistics.mean()))
    ratio = (statistics.mean() / df - r * (m + 1) / (m - 1)) / (1 + r)
    return float(special.fdtrc(df, df ** (-3 / m) * (m - 1) * (1 + 1 / r) ** 2, max(ratio, 0)))
