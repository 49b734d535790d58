"""Cox regression, with Efron's or Breslow's treatment of ties.

With `r = mass * exp(eta)` and `H` a row's cumulative baseline hazard, the information is
`sum(r * H * x * x')` less one outer product for each step. So an iteration is a few passes over the rows
in any order, and no risk set's second moment is ever formed.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from riskbook.arrays import Floats, Ints, kernel
from riskbook.outcome import Outcome, Role, Steps
from riskbook.solvers.moments import moments
from riskbook.solvers.newton import Slope, Unfittable, maximise_for
from riskbook.solvers.predictor import as_columns, relative_hazard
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
    offset : ndarray, optional
        A part of the linear predictor whose coefficient is 1. Centre it: the baseline is for an offset of 0.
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
        offset: Floats | None = None,
    ) -> None:
        self._columns, self._outcome = as_columns(x), outcome
        self._scale = 1.0 if offset is None else np.exp(offset)
        self._exposure = outcome.mass if offset is None else outcome.mass * self._scale
        self._constant = 0.0 if offset is None else float((outcome.mass * offset)[steps.failures].sum())
        self._sets, self.steps = RiskSets(steps, outcome, efron, lingering), steps
        self.robust = outcome.weight is not None or lingering is not None
        self.events = float(self._sets.count.sum())
        if not self.events and outcome.role is not Role.FOLD:
            raise Unfittable("Nobody has the event, so no model can be fitted.")
        self.centre, self._observed = _centre_and_observed(self._columns, steps.failures, outcome.mass)
        first, ahead = (np.zeros(len(self.centre)), self._scatter()) if start is None else (start, None)
        unit = self._sets.mass.sum() / self.events if self.events else 1.0
        self.coef = maximise_for(outcome.role, self._columns, self._slope, first, names, unit, ahead)

    def _scatter(self) -> Floats:
        """The scatter of the predictors among those who fail, which is near the information at the maximum."""
        rows = self.steps.failures
        mass = self._outcome.mass[rows]
        mean = self.centre + self._observed / mass.sum()
        return moments(self._columns.take(rows, axis=1), mean, mass, mass)[1][1:, 1:]

    def _relative(self, coef: Floats, mass: Floats) -> Floats:
        return relative_hazard(self._columns, self.centre, coef, mass)

    def _slope(self, coef: Floats) -> Slope:
        r = self._relative(coef, self._exposure)
        log_sums, outer_products = self._sets.expect(self._columns, self.centre, r)
        first, second = moments(self._columns, self.centre, r, r)
        information = second[1:, 1:] - outer_products
        loglik = float(self._observed @ coef) - log_sums
        return Slope(loglik, self._observed - first[1:], information, second.diagonal()[1:])

    def _baseline(self, r: Floats) -> tuple[float, Floats]:
        """The sum of the logs of the risk sets' sizes, and the hazard's jumps, which need no column."""
        *_, log_sums, terms = self._sets.sums(self._columns[:0], self.centre, r)
        return log_sums, terms[0].copy()

    @cached_property
    def _optimum(self) -> tuple[float, Floats]:
        return self._baseline(self._relative(self.coef, self._exposure))

    @property
    def loglik(self) -> float:
        return float(self._constant + self._observed @ self.coef - self._optimum[0])

    @property
    def hazard(self) -> Floats:
        """The baseline hazard's jump at each step, for a person whose predictors are at `centre`."""
        return self._optimum[1]

    @cached_property
    def breslow_hazard(self) -> Floats:
        """The same jumps by Breslow's formula, whatever the method for ties."""
        r = self._relative(self.coef, self._exposure)
        at_risk = self._sets.sums(self._columns[:0], self.centre, r)[0][:, 0]
        return np.divide(self._sets.mass, at_risk, out=np.zeros(len(at_risk)), where=self._sets.mass > 0)

    @cached_property
    def null_loglik(self) -> float:  # type: ignore[override]
        return self._constant - self._baseline(self._exposure)[0]

    @cached_property
    def model_covariance(self) -> Floats:  # type: ignore[override]
        return invert(self._slope(self.coef).information)

    def influence(self) -> Floats:
        steps, sets = self.steps, self._sets
        relative = self._relative(self.coef, np.ones(len(self._outcome)) * self._scale)
        at_risk, failing, _, terms = sets.sums(self._columns, self.centre, relative * self._outcome.mass)
        hazard, rebate, a, b, c = terms
        expected = sets.weigh(relative.copy(), hazard, rebate)
        scores = np.empty(self._columns.shape)
        for j, score in enumerate(scores):
            x, s, d = self._columns[j] - self.centre[j], at_risk[:, j + 1], failing[:, j + 1]
            mean = (hazard * s - rebate * d) / np.where(sets.mass > 0, sets.mass, 1)
            residual = sets.weigh(relative.copy(), a * s - b * d, b * s - c * d) - x * expected
            residual[steps.failures] += x[steps.failures] - mean[steps.exit[steps.failures]]
            score[:] = self._outcome.influence(residual)
        return scores.T @ self.model_covariance


@kernel
def _centre_and_observed(columns: Floats, failures: Ints, mass: Floats) -> tuple[Floats, Floats]:
    """Return each column's mean, and the weighted sum of its distances from that among those who fail."""
    p, n = columns.shape
    centre, observed = np.zeros(p), np.zeros(p)
    for j in range(p):
        x, total = columns[j], 0.0
        for i in range(n):
            total += x[i]
        centre[j] = total / n
        for i in failures:
            observed[j] += mass[i] * (x[i] - centre[j])
    return centre, observed
