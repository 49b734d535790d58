"""Newton's method for a concave log-likelihood, which names the terms that have no estimate."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, NoReturn

import numpy as np

from riskbook.arrays import Bools, Floats, Ints, Number, kernel
from riskbook.errors import InputError
from riskbook.outcome import Role
from riskbook.vectors import dot, of_replicates

INTERCEPT = "Intercept"
# Squared length of the last step, in standard errors. The error left after it is smaller still, in standard
# errors; so a replicate's fit is off by far less than the Monte Carlo error of the bootstrap that it serves.
TOLERANCE, BOOTSTRAP_TOLERANCE = 1e-6, 2e-2
LONG_STEP = 100.0
SINGULAR = 1e-11  # share of a term's information that the terms before it must leave unexplained
FLATTENED = 1e-8  # fall in curvature along the step that marks a likelihood with no maximum
ITERATIONS = 300  # halved steps included


class Unfittable(InputError):
    """A model has a term whose coefficient the data cannot determine. `term` names it, if it is known."""

    def __init__(self, message: str, term: str = "") -> None:
        super().__init__(message)
        self.term = term


class Likelihood(NamedTuple):
    """A log-likelihood and its derivatives at a point.

    `sum_of_squares` is each term's weighted one: the scale against which its information may be rounding error.
    """

    loglik: Number
    gradient: Floats
    information: Floats
    sum_of_squares: Floats


def maximise(
    likelihood_at: Callable[..., Likelihood],
    start: Floats,
    names: Sequence[str],
    unit: Number,
    tolerance: float = TOLERANCE,
    information_guess: Floats | None = None,
) -> Floats:
    """Return the coefficients that maximise `likelihood_at(coef).loglik`. `unit` is the weight of a typical person.

    `information_guess` is for the maximum. A long first step takes the mean of that and the information at
    `start`, which keeps it from overshooting.

    If `start` is a batch, each replicate iterates on its own, and one that has no maximum gets NaN. Once some have
    converged, `likelihood_at(coef, which)` is called for the others alone.
    """
    if not start.shape[-1]:
        return start

    def evaluate(coef: Floats, which: Ints) -> Likelihood:
        if start.ndim == 1:
            return Likelihood(*(np.asarray(part)[None] for part in likelihood_at(coef[0])))
        return likelihood_at(coef) if len(which) == len(start) else likelihood_at(coef, which)

    with np.errstate(all="ignore"):  # a step that overflows is halved
        coef = np.array(start, float, ndmin=2)
        first = evaluate(coef, np.arange(len(coef)))
        step, pivots = _solve(first.information, first.gradient)
        variance = first.information.diagonal(axis1=1, axis2=2)
        constant, redundant = ~(variance > SINGULAR * first.sum_of_squares), ~(pivots >= SINGULAR * variance)
        active = (constant | redundant).sum(axis=1) == 0
        if start.ndim == 1 and not active[0]:
            _refuse_singular(first.information[0], constant[0], redundant[0], names)
        converged = _iterate(evaluate, first, coef, step, active, unit, tolerance, information_guess)
    if start.ndim == 1 and not converged[0]:
        _refuse_separation(np.abs(step[0]) * np.sqrt(variance[0]), names)
    return np.where(converged[:, None], coef + step, np.nan).reshape(start.shape)


def _iterate(
    evaluate: Callable[[Floats, Ints], Likelihood],
    first: Likelihood,
    coef: Floats,
    step: Floats,
    active: Bools,
    unit: Number,
    tolerance: float,
    information_guess: Floats | None,
) -> Bools:
    """Move `coef` and `step`, in place, and return which replicates are then one step from their maximum."""
    loglik, gradient = first.loglik.copy(), first.gradient.copy()
    converged, last, moved = np.zeros(len(coef), bool), np.zeros(len(coef)), np.flatnonzero(active)
    for _ in range(ITERATIONS):
        new = step[moved]
        length, length_at_start = (
            dot(new, gradient[moved]),
            dot(new, np.matvec(first.information[moved], new)),
        )
        size = np.maximum(length, length_at_start) / of_replicates(np.asarray(unit), moved, 0)
        # Each size is about a constant times the square of the last, so two of them predict the next.
        converged[moved] = close = (size < tolerance) | (size**3 < (TOLERANCE * last[moved]) ** 2)
        active[moved], last[moved] = (
            ~close & (length > FLATTENED * length_at_start),
            np.minimum(size, LONG_STEP),
        )
        if not len(which := np.flatnonzero(active)):
            break
        if information_guess is not None and size[0] > LONG_STEP:
            step[:] = _solve((first.information + information_guess) / 2, gradient)[0]
        trial, information_guess = evaluate(coef[which] + step[which], which), None
        next_step, pivots = _solve(trial.information, trial.gradient)
        higher = trial.loglik >= loglik[which] - 1e-11 * np.abs(loglik[which])
        higher &= ~np.isnan(next_step.sum(axis=1))
        step[which[~higher]] /= 2
        active[which] = ~higher | (pivots[:, -1] > 0)
        taken = higher & active[which]
        moved = which[taken]
        coef[moved] += step[moved]
        step[moved], loglik[moved], gradient[moved] = (
            next_step[taken],
            trial.loglik[taken],
            trial.gradient[taken],
        )
    return converged


def maximise_for(
    role: Role,
    columns: Floats,
    likelihood_at: Callable[..., Likelihood],
    start: Floats,
    names: Sequence[str],
    unit: Number,
    information_guess: Floats | None = None,
) -> Floats:
    """`maximise`, as the outcome's role asks. `columns` are the last terms of `names`.

    There may be no finite maximum, as when a fold holds out every event of a rare level. The ridge penalty is then
    a standard normal prior on each standardised coefficient, which leaves the well-determined ones all but unchanged.
    """
    tolerance = BOOTSTRAP_TOLERANCE if role is Role.REPLICATE else TOLERANCE
    try:
        return maximise(likelihood_at, start, names, unit, tolerance, information_guess)
    except Unfittable:
        if role is not Role.RIDGE_FALLBACK:
            raise
    precision = unit * np.r_[np.zeros(len(start) - len(columns)), columns.var(axis=1)]

    def penalised(coef: Floats) -> Likelihood:
        loglik, gradient, information, sum_of_squares = likelihood_at(coef)
        shrinkage = precision * coef
        return Likelihood(
            loglik - shrinkage @ coef / 2,
            gradient - shrinkage,
            information + np.diag(precision),
            sum_of_squares,
        )

    return maximise(penalised, start, names, unit)


def _solve(information: Floats, gradient: Floats) -> tuple[Floats, Floats]:
    """Solve a batch by Cholesky's method. Its pivots are what the earlier terms leave of each one's information."""
    steps, pivots = np.array(gradient, order="C"), np.zeros(gradient.shape)
    _cholesky(np.array(information, order="C"), steps, pivots)
    return steps, pivots


@kernel(reorder=False)
def _cholesky(matrices: Floats, vectors: Floats, pivots: Floats) -> None:
    """Eliminate and substitute in place. A pivot that is not positive ends it, and the rest of `pivots` stay 0."""
    for b in range(len(matrices)):
        a, x, p = matrices[b], vectors[b], vectors.shape[1]
        for j in range(p):
            if not a[j, j] > 0:
                break
            pivots[b, j] = a[j, j]
            for i in range(j + 1, p):
                factor = a[j, i] / a[j, j]
                x[i] -= factor * x[j]
                for k in range(i, p):
                    a[i, k] -= factor * a[j, k]
        for j in range(p - 1, -1 if pivots[b, p - 1] > 0 else p, -1):
            for k in range(j + 1, p):
                x[j] -= a[j, k] * x[k]
            x[j] /= a[j, j]


def _refuse_singular(
    information: Floats, constant: Bools, redundant: Bools, names: Sequence[str]
) -> NoReturn:
    if constant.any():
        _refuse_constant(names[int(constant.argmax())])
    j, variance = int(redundant.argmax()), information.diagonal()
    if not j:
        _refuse_constant(names[j])
    loadings = _solve(information[None, :j, :j], information[None, :j, j])[0][0] * np.sqrt(
        variance[:j] / variance[j]
    )
    others = [name for name, b in zip(names, loadings, strict=False) if abs(b) > 1e-5 and name != INTERCEPT]
    if not others:
        _refuse_constant(names[j])
    raise Unfittable(
        f"The term {names[j]} is collinear with {', '.join(others)}: it can be computed from "
        f"{'it' if len(others) == 1 else 'them'}, so it has no coefficient of its own. Remove one of them.",
        names[j],
    )


def _refuse_constant(name: str) -> NoReturn:
    raise Unfittable(
        f"The term {name} is constant among the people who are compared (within strata, if there are any), "
        "so it has no coefficient. Remove it.",
        name,
    )


def _refuse_separation(drift: Floats, names: Sequence[str]) -> NoReturn:
    drift = np.where([name == INTERCEPT for name in names], 0, np.nan_to_num(drift))
    separating = [name for name, d in zip(names, drift, strict=True) if d >= 0.01 * drift.max()]
    raise Unfittable(
        f"The coefficient of {', '.join(separating)} grows without limit: it separates people with the event from "
        "those without, as when a group has no events. Remove the term, or merge the group with another.",
        names[int(drift.argmax())],
    )
