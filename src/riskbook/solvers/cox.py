"""Cox regression, with Efron's or Breslow's treatment of ties.

With `r = mass * exp(eta)` and `H` a row's cumulative baseline hazard, the information is
`sum(r * H * x * x')` less one outer product for each step. So an iteration is a few passes over the rows
in any order, and no risk set's second moment is ever formed.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from riskbook.arrays import Floats, Ints, lazy
from riskbook.outcome import Outcome, Role, Steps
from riskbook.solvers.moments import moments
from riskbook.solvers.newton import Likelihood, Unfittable, maximise_for
from riskbook.solvers.predictor import as_columns, linear_predictor
from riskbook.solvers.risk_sets import FineGrayWeights, RiskSets, Sums
from riskbook.solvers.solution import Solution, invert
from riskbook.vectors import batch_shape, dot, of_replicates, pick


class CoxSolution(Solution):
    """Maximise the partial likelihood.

    If the design or the outcome is a batch, so are `coef` and the hazards, with NaN where a replicate has no fit.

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
    fine_gray : sequence of FineGrayWeights
        Makes it Fine and Gray's model of the subdistribution hazard.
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
        fine_gray: Sequence[FineGrayWeights] = (),
        offset: Floats | None = None,
    ) -> None:
        self._columns, self._outcome, self._offset = as_columns(x), outcome, offset
        self._exposure = outcome.mass if offset is None else outcome.mass * np.exp(offset)
        self._sets, self.steps = RiskSets(steps, outcome, efron, fine_gray), steps
        self.robust, self.sampling = bool(fine_gray) or not outcome.is_simple_sample, outcome.sampling
        self.events = self._sets.count.sum(axis=-1)
        batch = max(self._columns.shape[:-2], batch_shape(outcome.count))
        if not batch and not self.events and outcome.role is not Role.RIDGE_FALLBACK:
            raise Unfittable("Nobody has the event, so no model can be fitted.")
        self.centre = self._columns.mean(axis=-1)
        failing, mass = pick(self._columns, steps.failures), pick(outcome.mass, steps.failures)
        failing -= self.centre[..., None]
        self._observed = dot(failing, mass[..., None, :])
        first, information_guess = np.zeros((*batch, self.centre.shape[-1])), None
        if start is not None:
            first += start
        elif not batch:  # the covariance among those who fail is near the information at the maximum
            information_guess = moments(failing, self._observed / (mass.sum() or 1), mass, mass)[1][1:, 1:]
        unit = np.where(self.events > 0, mass.sum(axis=-1), 1) / np.maximum(self.events, 1)
        self.coef = maximise_for(
            outcome.role, self._columns, self._likelihood, first, names, unit, information_guess
        )

    def _likelihood(self, coef: Floats, which: Ints | None = None) -> Likelihood:
        columns, centre = of_replicates(self._columns, which, 2), of_replicates(self.centre, which)
        sets, observed = self._sets.of_replicates(which), of_replicates(self._observed, which)
        r = _relative_hazard(columns, centre, coef, of_replicates(self._exposure, which))
        sums = sets.sums(columns, centre, r)
        expected = sets.weigh(r, sums.terms[0], sums.terms[1])
        first, second = moments(columns, centre, expected, expected)
        second_moment = second[..., 1:, 1:]
        return Likelihood(
            dot(observed, coef) - sums.logs,
            observed - first[..., 1:],
            second_moment - sums.outer_products,
            second_moment.diagonal(axis1=-2, axis2=-1),
        )

    def _baseline(self, r: Floats) -> Sums:
        """The sums that need no column."""
        return self._sets.sums(self._columns[..., :0, :], self.centre, r)

    @lazy
    def _optimum(self) -> Sums:
        if self._outcome.role is Role.COHORT and self.coef.ndim == 1:
            return self._at_maximum  # its standard errors will need the rest
        return self._baseline(self.relative_hazard * self._outcome.mass)

    @property
    def _offset_term(self) -> float:
        rows = self.steps.failures
        return 0.0 if self._offset is None else dot(self._outcome.mass[rows], self._offset[rows])

    @property
    def loglik(self) -> float:
        return float(self._offset_term + self._observed @ self.coef - self._optimum.logs)

    @lazy
    def hazard(self) -> Floats:
        """The baseline hazard's jump at each step, for a person whose predictors are at `centre`."""
        return self._optimum.terms[0].copy()

    @lazy
    def breslow_hazard(self) -> Floats:
        """The same jumps by Breslow's formula, whatever the method for ties."""
        at_risk, failing = self._optimum.at_risk[..., 0, :], self._sets.mass
        return np.divide(failing, at_risk, out=np.zeros(at_risk.shape), where=failing > 0)

    def cumulative_hazards(self, stratum: Ints | None = None) -> tuple[Floats, Floats]:
        """Each row's cumulative hazard before its entry, and while it is at risk."""
        steps, baseline = self.steps, np.cumsum(self.hazard)
        relative = _relative_hazard(self._columns, self.centre, self.coef, 1.0)
        at_start = baseline[steps.bounds[0 if stratum is None else stratum]]
        at_entry = at_start if steps.entry is None else baseline[steps.entry]
        return relative * (at_entry - at_start), relative * (baseline[steps.exit] - at_entry)

    @lazy
    def null_loglik(self) -> float:  # type: ignore[override]
        return float(self._offset_term - self._baseline(self._exposure).logs)

    @lazy
    def model_covariance(self) -> Floats:  # type: ignore[override]
        return invert(self.score_and_information(np.ones(len(self.steps)))[1])

    def influence(self) -> Floats:
        return self.score_residuals(np.ones(len(self.steps))).T @ self.model_covariance

    def score_residuals(self, g: Floats) -> Floats:
        """Each row's influence, (p, n), on the score of the terms `x * g`, where `g` has a value for each step."""
        steps, sets = self.steps, self._sets
        relative, (at_risk, failing, _, terms, _) = self.relative_hazard, self._at_maximum
        hazard, tie_correction, a, b, c = terms * g
        expected, at = sets.weigh(relative.copy(), hazard, tie_correction), steps.exit[steps.failures]
        scores = np.empty(self._columns.shape)
        for j, score in enumerate(scores):
            x, s, d = self._columns[j] - self.centre[j], at_risk[j + 1], failing[j + 1]
            mean = (hazard * s - tie_correction * d) / np.where(sets.mass > 0, sets.mass, 1)
            residual = sets.weigh(relative.copy(), a * s - b * d, b * s - c * d) - x * expected
            residual[steps.failures] += x[steps.failures] * g[at] - mean[at]
            score[:] = self._outcome.influence(residual)
        return scores

    def score_and_information(self, g: Floats) -> tuple[Floats, Floats]:
        """Those of the likelihood at its maximum, with each step's part multiplied by `g`."""
        relative, (at_risk, failing, _, terms, _) = self.relative_hazard, self._at_maximum
        hazard, tie_correction, a, b, c = terms * g
        expected = self._sets.weigh(relative * self._outcome.mass, hazard, tie_correction)
        first, second = moments(self._columns, self.centre, expected, expected)
        rows, s, d = self.steps.failures, at_risk[1:], failing[1:]
        weight = self._outcome.mass[rows] * g[self.steps.exit[rows]]
        observed = pick(self._columns, rows) @ weight - self.centre * weight.sum()
        return observed - first[1:], second[1:, 1:] - (a * s - b * d) @ s.T - (c * d - b * s) @ d.T

    @lazy
    def relative_hazard(self) -> Floats:
        """Each row's hazard over the baseline."""
        eta = linear_predictor(self._columns, self.centre, self.coef)
        return np.exp(eta if self._offset is None else eta + self._offset, out=eta)

    @lazy
    def _at_maximum(self) -> Sums:
        return self._sets.sums(self._columns, self.centre, self.relative_hazard * self._outcome.mass)


def _relative_hazard(columns: Floats, centre: Floats, coef: Floats, exposure: Floats | float) -> Floats:
    """Return `exposure * exp((x - centre) @ coef)`."""
    r = linear_predictor(columns, centre, coef)
    return np.multiply(np.exp(r, out=r), exposure, out=r)
