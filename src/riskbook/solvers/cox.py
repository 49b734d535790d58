"""Cox regression, with Efron's or Breslow's treatment of ties.

With `r = mass * exp(eta)` and `H` a row's cumulative baseline hazard, the information is
`sum(r * H * x * x')` less one outer product for each step. So an iteration is a few passes over the rows
in any order, and no risk set's second moment is ever formed.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from riskbook.arrays import Floats, dot, kernel
from riskbook.outcome import Outcome, Steps
from riskbook.solvers.moments import as_columns, linear_predictor, moments
from riskbook.solvers.newton import Slope, Unfittable, maximise
from riskbook.solvers.risk_sets import Lingering, RiskSets
from riskbook.solvers.solution import Solution, invert


class CoxSolution(Solution):
    """Maximise the partial likelihood.

    Parameters
    ----------
    x : array_like, shape (n, p)
        The design. Fortran order avoids a copy.
    outcome : Outcome
        Gives the rows' counts and sampling weights.
    steps : Steps
        Gives the risk sets, from `outcome.timeline.steps`.
    names : sequence of str
        The columns' names, for the error that refuses one.
    efron : bool
        Efron's ties, or else Breslow's.
    start : ndarray, optional
        Coefficients to start from.
    lingering : Lingering, optional
        Makes it a model of the subdistribution hazard.
    """

    def __init__(
        self,
        x: ArrayLike,
        outcome: Outcome,
        steps: Steps,
        names: Sequence[str],
        *,
        efron: bool = True,
        start: Floats | None = None,
        lingering: Lingering | None = None,
    ) -> None:
        self._columns, self._outcome, self._efron = as_columns(x), outcome, efron
        self._sets, self.steps = RiskSets(steps, lingering), steps
        self.centre = self._columns.mean(axis=1)
        self.robust = outcome.weight is not None or lingering is not None

        rows = steps.failures
        failure_mass, failure_step = outcome.mass[rows], steps.exit[rows]
        self._step_count = np.bincount(failure_step, outcome.count[rows], len(steps)).astype(
            float, copy=False
        )
        self._step_mass = np.bincount(failure_step, failure_mass, len(steps)).astype(float, copy=False)
        self.events = float(self._step_count.sum())
        if not self.events:
            raise Unfittable("Nobody has the event, so no model can be fitted.")
        self._observed = np.array(
            [dot(x[rows] - c, failure_mass) for x, c in zip(self._columns, self.centre, strict=True)]
        )
        first = np.zeros(len(self.centre)) if start is None else start
        self.coef = maximise(
            self._slope, first, names, self._step_mass.sum() / self.events, outcome.is_replicate
        )

    def _relative(self, coef: Floats) -> Floats:
        eta = linear_predictor(self._columns, self.centre, coef)
        return np.exp(eta, out=eta)

    def _sums(self, r: Floats, columns: int) -> tuple[Floats, Floats, float, Floats]:
        """The risk sets' sums over the first few columns, and what `_tie_terms` makes of them."""
        at_risk, failing = self._sets.sums(self._columns[:columns], self.centre, r)
        return at_risk, failing, *_tie_terms(at_risk, failing, self._step_count, self._step_mass, self._efron)

    def _slope(self, coef: Floats) -> Slope:
        r = self._relative(coef)
        r *= self._outcome.mass
        at_risk, failing, log_sums, terms = self._sums(r, len(coef))
        r *= self._sets.totals(terms[0], terms[1])
        first, second = moments(self._columns, self.centre, r, r)
        information = second[1:, 1:] - _outer_products(at_risk, failing, terms)
        return Slope(
            self._observed @ coef - log_sums, self._observed - first[1:], information, second.diagonal()[1:]
        )

    @cached_property
    def _optimum(self) -> tuple[float, Floats]:
        *_, log_sums, terms = self._sums(self._relative(self.coef) * self._outcome.mass, 0)
        return float(self._observed @ self.coef - log_sums), terms[0].copy()

    @property
    def loglik(self) -> float:
        return self._optimum[0]

    @property
    def hazard(self) -> Floats:
        """The baseline hazard's jump at each step, for a person whose predictors are at `centre`."""
        return self._optimum[1]

    @cached_property
    def null_loglik(self) -> float:  # type: ignore[override]
        return -self._sums(self._outcome.mass, 0)[2]

    @cached_property
    def model_covariance(self) -> Floats:  # type: ignore[override]
        return invert(self._slope(self.coef).information)

    def influence(self) -> Floats:
        steps, totals, relative = self.steps, self._sets.totals, self._relative(self.coef)
        at_risk, failing, _, (hazard, rebate, a, b, c) = self._sums(
            relative * self._outcome.mass, len(self.coef)
        )
        exposure = totals(hazard, rebate)
        scores = np.empty(self._columns.shape)
        for j, score in enumerate(scores):
            x, s, d = self._columns[j] - self.centre[j], at_risk[:, j + 1], failing[:, j + 1]
            mean = (hazard * s - rebate * d) / np.where(self._step_mass > 0, self._step_mass, 1)
            residual = relative * (totals(a * s - b * d, b * s - c * d) - x * exposure)
            residual[steps.failures] += x[steps.failures] - mean[steps.exit[steps.failures]]
            score[:] = self._outcome.influence(residual)
        return scores.T @ self.model_covariance


@kernel
def _tie_terms(
    at_risk: Floats, failing: Floats, count: Floats, mass: Floats, efron: bool
) -> tuple[float, Floats]:
    """Go through each step's `d` tied failures, the risk set losing a share `f = 0, 1/d, ...` of them.

    With `S` what is left and `w` their mean weight, return the sum of `w ln S`, and by step the sums of
    `w/S`, `w f/S`, `w/S²`, `w f/S²` and `w f²/S²`.
    """
    terms, log_sums = np.zeros((5, len(count))), 0.0
    for k in range(len(count)):
        if mass[k] > 0:
            d = round(count[k]) if efron else 1
            w = mass[k] / d
            for tied in range(d):
                f = tied / d
                left = at_risk[k, 0] - f * failing[k, 0]
                log_sums += w * np.log(left)
                h = w / left
                terms[0, k] += h
                terms[1, k] += h * f
                terms[2, k] += h / left
                terms[3, k] += h * f / left
                terms[4, k] += h * f * f / left
    return log_sums, terms


@kernel
def _outer_products(at_risk: Floats, failing: Floats, terms: Floats) -> Floats:
    """Sum, over failures, the outer product of the risk set's mean predictors."""
    p = at_risk.shape[1] - 1
    total = np.zeros((p, p))
    for k in range(len(at_risk)):
        a, b, c = terms[2, k], terms[3, k], terms[4, k]
        if a > 0:
            s, d = at_risk[k, 1:], failing[k, 1:]
            for j in range(p):
                by_s, by_d, row = a * s[j] - b * d[j], c * d[j] - b * s[j], total[j]
                for m in range(p):
                    row[m] += by_s * s[m] + by_d * d[m]
    return total
