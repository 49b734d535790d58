"""How a cohort's rows were sampled: in clusters, within strata, or both. Every standard error comes through here."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import special

from riskbook.arrays import Floats, Ints, lazy
from riskbook.vectors import pick, sums_by


@dataclass(frozen=True, eq=False)
class Sampling:
    """Primary sampling units, each a cluster or else a row, taken as drawn with replacement within strata.

    Attributes
    ----------
    unit : ndarray
        For each row, the number of its unit.
    stratum : ndarray
        For each unit, the number of its stratum. A unit with no row here still counts in a stratified sample, since
        how many of a stratum's units reach a subgroup is a matter of chance.
    fraction : ndarray or None
        If the strata follow the outcome, as in a case-cohort study, the share of each that was sampled. Their sizes
        in the full cohort are then random too, which adds the variance of a first phase.
    """

    unit: Ints
    stratum: Ints
    is_clustered: bool = True
    is_stratified: bool = False
    fraction: Floats | None = None

    def among(self, rows: Ints) -> Self:
        """The design of some of the rows. Units keep their numbers, so that subgroups' `totals` line up."""
        unit = self.unit[rows]
        if self.is_stratified:
            return replace(self, unit=unit)
        is_absent = np.bincount(unit, minlength=len(self.stratum)) == 0
        return replace(self, unit=unit, stratum=is_absent.astype(np.int64))  # set apart, they add nothing

    def compact(self) -> Self:
        """Forget the strata that have no row here."""
        is_used = np.bincount(self.stratum[self.unit], minlength=len(self.sizes)) > 0
        kept = is_used[self.stratum]
        return replace(
            self,
            unit=(np.cumsum(kept) - 1)[self.unit],
            stratum=(np.cumsum(is_used) - 1)[self.stratum[kept]],
            fraction=None if self.fraction is None else self.fraction[is_used],
        )

    @lazy
    def sizes(self) -> Ints:
        """The number of units in each stratum."""
        return np.bincount(self.stratum)

    @lazy
    def units(self) -> int:
        """How many have a row here."""
        return int(np.count_nonzero(np.bincount(self.unit)))

    @lazy
    def strata(self) -> int:
        """How many have a row here."""
        return int(np.count_nonzero(np.bincount(self.stratum[self.unit])))

    @property
    def df(self) -> int:
        """The design's degrees of freedom."""
        return max(self.units - self.strata, 1)

    def totals(self, influence: Floats) -> Floats:
        """Turn each row's influence on some estimates into each unit's, so that its Gram matrix is their covariance."""
        totals = sums_by(self.unit, influence, len(self.stratum))
        mean = pick(sums_by(self.stratum, totals, len(self.sizes)) / self.sizes, self.stratum)
        within = (totals - mean) * np.sqrt(self._inflation)[self.stratum]
        return within if self.fraction is None else within + mean * np.sqrt(self.fraction)[self.stratum]

    def resample(self, rng: np.random.Generator) -> Floats:
        """Each row's count in a replicate of Rao and Wu's bootstrap: n − 1 of a stratum's n units, rescaled."""
        by_stratum, first, size = self._draws
        drawn = np.bincount(by_stratum[first + rng.integers(size)], minlength=len(self.stratum))
        scale = self._inflation
        if self.fraction is not None:
            in_cohort = self.sizes / self.fraction
            scale = scale * rng.gamma(in_cohort) / in_cohort
        return (drawn * scale[self.stratum])[self.unit]

    def adjusted_wald(self, statistic: float, df: int) -> float:
        """Korn and Graubard's F test of a Wald statistic, as the χ² with the same P value; NaN if units are too few."""
        if (denominator := self.df - df + 1) < 1:
            return np.nan
        p = special.fdtrc(df, denominator, statistic * denominator / (self.df * df))
        return float(special.chdtri(df, p)) if p else statistic

    @lazy
    def _inflation(self) -> Floats:
        return self.sizes / np.maximum(self.sizes - 1, 1)

    @lazy
    def _draws(self) -> tuple[Ints, Ints, Ints]:
        """The units in order of stratum; and for each draw, where its stratum starts in that order, and its size."""
        first, draws = np.cumsum(self.sizes) - self.sizes, self.sizes - 1
        return np.argsort(self.stratum, kind="stable"), first.repeat(draws), self.sizes.repeat(draws)


def unit_totals(influence: Floats, sampling: Sampling | None) -> Floats:
    """`Sampling.totals`; in a simple sample, each row is its own unit."""
    return influence if sampling is None else sampling.totals(influence)
