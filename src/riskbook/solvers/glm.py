"""Logistic and Poisson regression."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from riskbook.arrays import Floats, Ints, lazy
from riskbook.outcome import Outcome, Role
from riskbook.solvers.moments import moments
from riskbook.solvers.newton import INTERCEPT, Likelihood, Unfittable, maximise, maximise_for
from riskbook.solvers.predictor import as_columns, linear_predictor
from riskbook.solvers.solution import Solution, invert
from riskbook.vectors import batch_shape, dot, of_replicates, pick

# From the linear predictor: the log of the normalising constant, the mean and the variance.
Family = Callable[[Floats], tuple[Floats, Floats, Floats]]
UNMOVED = 2e-6  # root mean square change in the linear predictor, and so about the relative one in a variance


def fit_logistic(
    x: ArrayLike,
    y: ArrayLike,
    names: Sequence[str],
    *,
    weight: ArrayLike | None = None,
    count: ArrayLike | None = None,
    start: Floats | None = None,
) -> "GlmSolution":
    """Fit `logit P(y = 1) = intercept + x @ coef`.

    Parameters
    ----------
    x : array_like, shape (n, p)
        The design, without an intercept. Fortran order avoids a copy.
    y : array_like, shape (n,)
        The outcome, 0 or 1.
    names : sequence of str
        The columns' names, for the error that refuses one.
    weight, count : array_like, optional
        Sampling weights, which bring sandwich standard errors; and frequencies.
    start : ndarray, optional
        Coefficients to start from, the intercept first as in the result.
    """
    return GlmSolution(_bernoulli, x, y, names, None, weight, count, start, Role.COHORT)


def fit_poisson(
    x: ArrayLike,
    y: ArrayLike,
    names: Sequence[str],
    *,
    offset: ArrayLike | None = None,
    weight: ArrayLike | None = None,
    count: ArrayLike | None = None,
    start: Floats | None = None,
) -> "GlmSolution":
    """Fit `ln E(y) = offset + intercept + x @ coef`; the other arguments are those of `fit_logistic`.

    The log-likelihood leaves out the constant `ln y!`, which is 0 for counts of 0 and 1.
    """
    return GlmSolution(_poisson, x, y, names, offset, weight, count, start, Role.COHORT)


def fit_binary(
    x: ArrayLike, outcome: Outcome, names: Sequence[str], start: Floats | None, offset: Floats | None = None
) -> "GlmSolution":
    """`fit_logistic` for a binary outcome, under its weights and counts."""
    solution = GlmSolution(
        _bernoulli, x, outcome.case, names, offset, outcome.weight, outcome.count, start, outcome.role
    )
    solution.robust, solution.sampling = not outcome.is_simple_sample, outcome.sampling
    return solution


def _bernoulli(eta: Floats) -> tuple[Floats, Floats, Floats]:
    odds = np.exp(-np.abs(eta))
    likelier = 1 / (1 + odds)
    rarer = odds * likelier
    return np.maximum(eta, 0) + np.log1p(odds), np.where(eta > 0, likelier, rarer), likelier * rarer


def _poisson(eta: Floats) -> tuple[Floats, Floats, Floats]:
    mean = np.exp(eta)
    return mean, mean, mean


class GlmSolution(Solution):
    """A generalised linear model with its canonical link, solved on centred columns.

    If the design or the counts are a batch, so is `coef`, with NaN where a replicate has no fit.
    """

    def __init__(
        self,
        family: Family,
        x: ArrayLike,
        y: ArrayLike,
        names: Sequence[str],
        offset: ArrayLike | None,
        weight: ArrayLike | None,
        count: ArrayLike | None,
        start: Floats | None,
        role: Role,
    ) -> None:
        self._family, self._columns, self._y = family, as_columns(x), np.asarray(y, float)
        self._offset = 0.0 if offset is None else np.asarray(offset, float)
        self._count = np.ones(len(self._y)) if count is None else np.asarray(count, float)
        self._weight = 1.0 if weight is None else np.asarray(weight, float)
        self._mass = self._count * self._weight
        self._centre = self._columns.mean(axis=-1)
        self.robust = weight is not None

        events = dot(self._mass, self._y)
        rest = (self._mass * (1 - self._y if family is _bernoulli else np.exp(self._offset))).sum(axis=-1)
        batch = batch_shape(self._centre, self._mass)
        if not batch and not (events > 0 and rest > 0):
            raise Unfittable(
                f"{'Everyone' if events else 'Nobody'} has the event, so no model can be fitted."
            )
        self._null = np.zeros((*batch, self._centre.shape[-1] + 1))
        self._null[..., 0] = np.log(events / rest)
        first = (
            self._null if start is None else _shifted(np.broadcast_to(start, self._null.shape), self._centre)
        )
        self._unit = float(np.mean(self._weight))
        guess = None
        if family is _poisson and start is None and not batch:  # a count estimates its own variance
            rows = np.flatnonzero(self._y)
            counts = self._mass[rows] * self._y[rows]
            guess = moments(pick(self._columns, rows), self._centre, counts, counts)[1]
        self._centred = maximise_for(
            role, self._columns, self._likelihood, first, [INTERCEPT, *names], self._unit, guess
        )
        self.coef = _shifted(self._centred, -self._centre)

    def _eta(self, columns: Floats, centre: Floats, coef: Floats) -> Floats:
        eta = linear_predictor(columns, centre, coef[..., 1:])
        eta += coef[..., :1] + self._offset
        return eta

    def _likelihood(self, coef: Floats, which: Ints | None = None) -> Likelihood:
        columns, centre = of_replicates(self._columns, which, 2), of_replicates(self._centre, which)
        eta, mass = self._eta(columns, centre, coef), of_replicates(self._mass, which)
        normaliser, mean, variance = self._family(eta)
        gradient, information = moments(columns, centre, mass * (self._y - mean), mass * variance)
        sum_of_squares = information.diagonal(axis1=-2, axis2=-1)
        found = Likelihood(dot(mass, self._y * eta - normaliser), gradient, information, sum_of_squares)
        self._latest = coef, found
        return found

    @property
    def _uncentre(self) -> Floats:
        return _shifted(np.eye(len(self.coef)), -self._centre).T

    @lazy
    def _optimum(self) -> Likelihood:
        """The last iteration's will do, if the step after it hardly moved the linear predictor."""
        coef, latest = self._latest
        step, information = self._centred - coef, latest.information
        is_there = step @ information @ step < UNMOVED**2 * information[0, 0]
        return latest if is_there else self._likelihood(self._centred)

    @property
    def loglik(self) -> float:
        return float(self._optimum.loglik)

    @lazy
    def null_loglik(self) -> float:  # type: ignore[override]
        def intercept_only(intercept: Floats) -> Likelihood:
            loglik, gradient, information, sum_of_squares = self._likelihood(np.r_[intercept, self._null[1:]])
            return Likelihood(loglik, gradient[:1], information[:1, :1], sum_of_squares[:1])

        return float(intercept_only(maximise(intercept_only, self._null[:1], [INTERCEPT], self._unit)).loglik)

    @property
    def model_covariance(self) -> Floats:
        return self._uncentre @ invert(self._optimum.information) @ self._uncentre.T

    def influence(self) -> Floats:
        eta = self._eta(self._columns, self._centre, self._centred)
        residual = (self._y - self._family(eta)[1]) * self._weight * np.sqrt(self._count)
        scores = np.vstack([residual, (self._columns - self._centre[:, None]) * residual])
        return scores.T @ (invert(self._optimum.information) @ self._uncentre.T)


def _shifted(coef: Floats, origin: Floats) -> Floats:
    """The same model, with the intercept that it has when the columns are measured from `origin`."""
    moved = np.array(coef, float)
    moved[..., 0] += dot(coef[..., 1:], origin)
    return moved
