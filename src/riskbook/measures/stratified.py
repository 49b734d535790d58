"""The c-statistic within strata, such as age groups, and the paired comparison of two scores."""

import numpy as np
from scipy import special

from riskbook.arrays import Floats, Ints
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
    """

    def __init__(self, case: Floats, stratum: Ints, person: Ints | None = None) -> None:
        rows, cases = np.bincount(stratum + 1)[1:], np.bincount(stratum + 1, case)[1:]
        edges = _merge(cases, rows - cases)
        self._rows = [np.flatnonzero((stratum >= low) & (stratum < high)) for low, high in edges]
        self._outcomes = [Outcome.binary(case[rows]) for rows in self._rows]
        self._weights = np.array([cases[low:high].sum() for low, high in edges]) / cases.sum()
        self._person = np.arange(len(case)) if person is None else person
        self.cases = int(cases.sum())

    def c(self, score: Floats) -> Estimate:
        """Return the pooled c-statistic with DeLong's standard error, each person's rows taken together.

        Subtract two for their paired difference.
        """
        parts = [auc(outcome, score[rows]) for outcome, rows in zip(self._outcomes, self._rows, strict=True)]

        def influence() -> Floats:
            by_row = np.zeros(len(score))
            for rows, weight, part in zip(self._rows, self._weights, parts, strict=True):
                by_row[rows] = weight * part.influence
            return np.bincount(self._person, by_row).astype(float, copy=False)

        return Estimate(self._weights @ [part.estimate for part in parts], influence)

    def rosner_glynn(self, first: Floats, second: Floats) -> Floats:
        """Return the 2 × 2 covariance of two scores' pooled c-statistics by Rosner and Glynn's method.

        It takes the rows as independent, and each score as binormal with equal variances after some
        monotone transformation. DeLong's variance assumes no distribution.
        """
        parts = [
            weight**2 * _binormal_covariance(outcome, [first[rows], second[rows]])
            for outcome, rows, weight in zip(self._outcomes, self._rows, self._weights, strict=True)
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


def _merge(cases: np.ndarray, controls: np.ndarray) -> list[tuple[int, int]]:
    """Return ranges of strata, each with enough cases and controls."""
    edges, low = [], 0
    for high in range(1, len(cases) + 1):
        if min(cases[low:high].sum(), controls[low:high].sum()) >= FEWEST:
            edges.append((low, high))
            low = high
    if not edges:
        raise Undefined("there are fewer than two cases or two controls")
    return [*edges[:-1], (edges[-1][0], len(cases))]
