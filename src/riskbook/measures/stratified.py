"""The c-statistic within strata, such as age groups, and the paired comparison of two scores."""

import numpy as np
from numpy.typing import NDArray
from scipy import special

from riskbook.arrays import Bools, Floats, Ints, kernel
from riskbook.errors import Undefined
from riskbook.measures.discrimination import auc
from riskbook.measures.estimate import Estimate
from riskbook.outcome import Outcome

FEWEST = 2  # cases, and controls, in a stratum
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(32)


class Strata:
    """Cases and controls who are compared within strata, each of which weighs as its share of the cases.

    Parameters
    ----------
    case : ndarray
        1 for a case, 0 for a control.
    stratum : ndarray
        Ordered, numbered from 0; a row with -1 is left out. A stratum with under two cases or controls is
        merged with its neighbour.
    person : ndarray, optional
        Whose each row is, numbered from 0, if a person has several.
    weight : ndarray, optional
        Each person's sampling weight.
    """

    def __init__(
        self, case: NDArray, stratum: NDArray, person: NDArray | None = None, weight: Floats | None = None
    ) -> None:
        self._case = np.asarray(case, bool)
        self._person = np.asarray(np.arange(len(case)) if person is None else person, np.int32)
        self._mass = np.ones(self._person.max(initial=0) + 1) if weight is None else weight
        stratum = np.asarray(stratum, np.int16)
        counts, masses = _count_by_stratum(
            self._case, stratum, self._person, self._mass, stratum.max(initial=0) + 1
        )
        firsts = _merge(*counts)
        merged = np.searchsorted(firsts, np.arange(counts.shape[1]), "right") - 1
        self._stratum = np.r_[merged, -1].astype(np.int16)[stratum]
        self._cases = np.flatnonzero(self._case & (stratum >= 0))
        counts, self._masses = (np.add.reduceat(x, firsts, axis=1) for x in (counts, masses))
        self._weights = self._masses[1] / self._masses[1].sum()
        # DeLong's, unweighted.
        self._sizes = np.sqrt(counts * (counts - 1)) if weight is None else self._masses
        self.cases, self.case_mass = len(self._cases), float(self._masses[1].sum())

    def c(self, score: Floats) -> Estimate:
        """Return the pooled c-statistic with DeLong's standard error, each person's rows taken together.

        Subtract two for their paired difference.
        """
        score = np.require(score, float, ["C", "W"])
        cases = self._cases[np.lexsort((score[self._cases], self._stratum[self._cases]))]
        bounds = np.searchsorted(self._stratum[cases], np.arange(len(self._weights) + 1))
        rows = self._case, self._stratum, self._person, self._mass
        c, influence = _concordance(*rows, score, cases, bounds, self._masses, self._weights / self._sizes)
        return Estimate(self._weights @ c, lambda: influence)

    def rosner_glynn(self, first: Floats, second: Floats) -> Floats:
        """Return the 2 × 2 covariance of two scores' pooled c-statistics by Rosner and Glynn's method.

        It takes the rows as independent, and each score as binormal with equal variances after some
        monotone transformation. DeLong's variance assumes no distribution.
        """
        strata = (self._stratum == k for k in range(len(self._weights)))
        parts = [
            weight**2 * _binormal_covariance(Outcome.binary(self._case[rows]), [first[rows], second[rows]])
            for rows, weight in zip(strata, self._weights, strict=True)
        ]
        return np.sum(parts, axis=0)


def binormal_covariance(
    c1: float, c2: float, cases: int, controls: int, rho_cases: float, rho_controls: float
) -> float:
    """Return Cov(c1, c2), given how two scores' normal scores correlate among cases and among controls.

    With `c1 == c2` and both correlations 1, this is the variance of one c-statistic.
    """
    same_pair = _joint_excess(c1, c2, (rho_cases + rho_controls) / 2)
    same_case = (controls - 1) * _joint_excess(c1, c2, rho_cases / 2)
    same_control = (cases - 1) * _joint_excess(c1, c2, rho_controls / 2)
    return (same_pair + same_case + same_control) / (cases * controls)


def _binormal_covariance(outcome: Outcome, scores: list[Floats]) -> Floats:
    c = [auc(outcome, score).estimate for score in scores]
    sizes = int(outcome.case.sum()), int(outcome.control.sum())
    rho = [
        _normal_correlation(*(score[group] for score in scores)) for group in (outcome.case, outcome.control)
    ]
    first, second = (binormal_covariance(value, value, *sizes, 1, 1) for value in c)
    between = binormal_covariance(c[0], c[1], *sizes, *rho)
    return np.array([[first, between], [between, second]])


def _normal_correlation(first: Floats, second: Floats) -> float:
    def normal_scores(values: Floats) -> Floats:
        _, level, ties = np.unique(values, return_inverse=True, return_counts=True)
        return special.ndtri((ties.cumsum() - (ties - 1) / 2) / (len(values) + 1))[level]

    if np.ptp(first) == 0 or np.ptp(second) == 0:
        return 0.0
    return float(np.corrcoef(normal_scores(first), normal_scores(second))[0, 1])


def _joint_excess(a: float, b: float, rho: float) -> float:
    """Return Φ₂(Φ⁻¹(a), Φ⁻¹(b); ρ) − ab: the bivariate normal density integrated over the correlation."""
    h, k = special.ndtri(np.clip([a, b], 1e-12, 1 - 1e-12))
    angle = np.arcsin(rho) * (_NODES + 1) / 2
    density = np.exp(-(h**2 + k**2 - 2 * h * k * np.sin(angle)) / (2 * np.cos(angle) ** 2))
    return np.arcsin(rho) * (_WEIGHTS @ density) / (4 * np.pi)


def _merge(controls: Floats, cases: Floats) -> Ints:
    """Return the first stratum of each run that has enough cases and controls. The last run takes what is left."""
    firsts, low = [], 0
    for high in range(1, len(cases) + 1):
        if min(cases[low:high].sum(), controls[low:high].sum()) >= FEWEST:
            firsts.append(low)
            low = high
    if not firsts:
        raise Undefined("there are fewer than two cases or two controls")
    return np.array(firsts)


@kernel
def _count_by_stratum(
    case: Bools, stratum: NDArray, person: NDArray, mass: Floats, strata: int
) -> tuple[Floats, Floats]:
    """Count and weigh the controls (row 0) and the cases (row 1) of each stratum."""
    counts, masses = np.zeros((2, strata)), np.zeros((2, strata))
    for row in range(len(case)):
        if stratum[row] >= 0:
            counts[int(case[row]), stratum[row]] += 1
            masses[int(case[row]), stratum[row]] += mass[person[row]]
    return counts, masses


@kernel
def _concordance(
    case: Bools,
    stratum: NDArray,
    person: NDArray,
    mass: Floats,
    score: Floats,
    cases: Ints,
    bounds: Ints,
    masses: Floats,
    leverage: Floats,
) -> tuple[Floats, Floats]:
    """Return each stratum's c, and each person's influence on the pooled c.

    Person-years are many and cases few, so only the `cases` are sorted, by stratum and score, and each control
    is looked up among them. A row's placement is the share of its pairs in which the case ranks higher.
    """
    ranked, weight = score[cases], mass[person[cases]]
    before = np.concatenate((np.zeros(1), np.cumsum(weight)))
    passed = np.zeros(len(cases) + 1)  # the controls that each case outranks, and the case before it does not
    influence, c = np.zeros(len(mass)), np.zeros(len(bounds) - 1)
    known, known_score, low, high = -1, 0.0, 0, 0
    for row in range(len(score)):
        k = stratum[row]
        if k < 0 or case[row]:
            continue
        end = bounds[k + 1]
        if k != known or score[row] != known_score:  # a person's years often repeat
            known, known_score = k, score[row]
            low = high = _first_at_least(ranked, bounds[k], end, known_score)
            if low < end and ranked[low] == known_score:
                high = _first_at_least(ranked, low, end, np.nextafter(known_score, np.inf))
        placement = (before[end] - (before[low] + before[high]) / 2) / masses[1, k]
        share = mass[person[row]] / masses[0, k]
        passed[low] += share / 2 * (low < end)
        passed[high] += share / 2 * (high < end)
        c[k] += share * placement
        influence[person[row]] += leverage[0, k] * placement
    for row in range(len(score)):
        if stratum[row] >= 0:
            influence[person[row]] -= leverage[int(case[row]), stratum[row]] * c[stratum[row]]
    for k in range(len(c)):
        placement = 0.0
        for at in range(bounds[k], bounds[k + 1]):
            placement += passed[at]
            influence[person[cases[at]]] += leverage[1, k] * placement
    return c, influence * mass


@kernel
def _first_at_least(ranked: Floats, start: int, end: int, value: float) -> int:
    """Bisect `ranked[start:end]`, which is not empty, with no branch to mispredict."""
    size = end - start
    while size > 1:
        half = size // 2
        start += half * (ranked[np.uint64(start + half - 1)] < value)
        size -= half
    return start + (ranked[start] < value)
