"""Combine the results of multiply imputed data sets."""

from dataclasses import dataclass
from typing import Any, NamedTuple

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


class ChiSquare(NamedTuple):
    """A test in which `p` is the upper tail of χ² on `df` degrees of freedom beyond `statistic`."""

    statistic: float
    df: float
    p: float


def pool(estimates: ArrayLike, ses: ArrayLike, complete_df: ArrayLike = np.inf) -> Pooled:
    r"""Apply Rubin's rules to estimates and standard errors whose first axis numbers the imputations.

    The variance is :math:`W + (1 + 1/m) B`, from the mean variance within imputations and the variance
    between them. The degrees of freedom are Barnard and Rubin's, which stay below `complete_df`, those that
    the analysis would have with nothing missing: events less coefficients for a Cox model, people less
    coefficients for a logistic one. One imputation is returned as it is, with the normal distribution.
    """
    estimates, complete = np.asarray(estimates, float), np.maximum(complete_df, 1.0)
    m = len(estimates)
    within = np.square(np.asarray(ses, float)).mean(axis=0)
    if m == 1:
        return Pooled(estimates[0], np.sqrt(within), np.full(estimates.shape[1:], np.inf)[()])
    between = (1 + 1 / m) * estimates.var(axis=0, ddof=1)
    with np.errstate(all="ignore"):
        missing = np.where(between > 0, between / (within + between), 0)  # the share of the variance
        observed_df = (1 - 2 / (complete + 3)) * complete * (1 - missing)
        df = 1 / (missing**2 / (m - 1) + np.where(np.isinf(complete), 0, 1 / observed_df))
    return Pooled(estimates.mean(axis=0), np.sqrt(within + between), df)


def pool_chi_squares(statistics: ArrayLike, df: float) -> ChiSquare:
    """Make one test of each imputation's χ² statistic, by Li, Meng, Raghunathan and Rubin's D2.

    D2 is an F test. The statistic returned is the χ² on `df` degrees of freedom that has the same P value.
    """
    statistics = np.maximum(statistics, 0.0)  # a likelihood ratio of 0 can round to below it
    m, mean = len(statistics), float(statistics.mean())
    r = (1 + 1 / m) * np.sqrt(statistics).var(ddof=1) if m > 1 else 0.0
    if r < 1e-9:  # the imputations agree
        return ChiSquare(mean, df, float(special.chdtrc(df, mean)))
    ratio = max((mean / df - r * (m + 1) / (m - 1)) / (1 + r), 0)
    p = float(special.fdtrc(df, df ** (-3 / m) * (m - 1) * (1 + 1 / r) ** 2, ratio))
    return ChiSquare(float(ratio * df if p == 0 else special.chdtri(df, p)), df, p)
