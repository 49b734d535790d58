"""Newton's method for a concave log-likelihood, which names the terms that have no estimate."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, NoReturn

import numpy as np
from scipy.linalg import lapack

from riskbook.arrays import Bools, Floats, Ints, Number
from riskbook.errors import InputError
from riskbook.outcome import Role
from riskbook.vectors import dot, of_replicates

INTERCEPT = "Intercept"
# Squared length of the last step, in standard errors. The error left after it is smaller still, in standard
# errors; so a rough fit is off by far less than the Monte Carlo error of the bootstrap that it serves.
PRECISE, ROUGH = 1e-6, 2e-2
FAR = 100.0
SINGULAR = 1e-11  # share of a term's information that the terms before it must leave unexplained
FLATTENED = 1e-8  # fall in curvature along the step that marks a likelihood with no maximum
ITERATIONS = 300  # halved steps included


class Unfittable(InputError):
    """A model has a term whose coefficient the data cannot determine. `term` names it, if it is known."""

    def __init__(self, message: object, term: str = "") -> None:
        super().__init__(message)
        self.term = term


class Slope(NamedTuple):
    """A log-likelihood at a point. `raw` is each term's weighted sum of squares, to judge rounding by."""

    loglik: Number
    gradient: Floats
    information: Floats
    raw: Floats


def maximise(
    slope_at: Callable[..., Slope],
    start: Floats,
    names: Sequence[str],
    unit: Number,
    rough: bool = False,
    ahead: Floats | None = None,
) -> Floats:
    """Return the coefficients that maximise `slope_at(coef).loglik`. `unit` is the weight of a typical person.

    `ahead` is a guess at the information at the maximum. A long first step takes the mean of that and the
    information at `start`, which keeps it from overshooting.

    If `start` is a batch, each replicate climbs on its own, and one that has no maximum gets NaN. Once some have
    arrived, `slope_at(coef, which)` is asked about the others alone.
    """
    if not start.shape[-1]:
        return start

    def slopes(coef: Floats, which: Ints) -> Slope:
        if start.ndim == 1:
            return Slope(*(np.asarray(part)[None] for part in slope_at(coef[0])))
        return slope_at(coef) if len(which) == len(start) else slope_at(coef, which)

    with np.errstate(all="ignore"):  # a step that overflows is halved
        coef = np.array(start, float, ndmin=2)
        first = slopes(coef, np.arange(len(coef)))
        step, pivots = _solve(first.information, first.gradient)
        variance = first.information.diagonal(axis1=1, axis2=2)
        constant, redundant = ~(variance > SINGULAR * first.raw), ~(pivots >= SINGULAR * variance)
        climbing = (constant | redundant).sum(axis=1) == 0
        if start.ndim == 1 and not climbing[0]:
            _refuse_singular(first.information[0], constant[0], redundant[0], names)
        arrived = _climb(slopes, first, coef, step, climbing, unit, ROUGH if rough else PRECISE, ahead)
    if start.ndim == 1 and not arrived[0]:
        _refuse_separation(np.abs(step[0]) * np.sqrt(variance[0]), names)
    return np.where(arrived[:, None], coef + step, np.nan).reshape(start.shape)


def _climb(
    slopes: Callable[[Floats, Ints], Slope],
    first: Slope,
    coef: Floats,
    step: Floats,
    climbing: Bools,
    unit: Number,
    tolerance: float,
    ahead: Floats | None,
) -> Bools:
    """Move `coef` and `step`, in place, and return which replicates are then one step from their maximum."""
    loglik, gradient = first.loglik.copy(), first.gradient.copy()
    arrived, last, moved = np.zeros(len(coef), bool), np.zeros(len(coef)), np.flatnonzero(climbing)
    for _ in range(ITERATIONS):
        new = step[moved]
        length, length_at_start = (
            dot(new, gradient[moved]),
            dot(new, np.matvec(first.information[moved], new)),
        )
        size = np.maximum(length, length_at_start) / of_replicates(np.asarray(unit), moved, 0)
        # Each size is about a constant times the square of the last, so two of them foretell the next.
        arrived[moved] = close = (size < tolerance) | (size**3 < (PRECISE * last[moved]) ** 2)
        climbing[moved], last[moved] = ~close & (length > FLATTENED * length_at_start), np.minimum(size, FAR)
        if not len(which := np.flatnonzero(climbing)):
            break
        if ahead is not None and size[0] > FAR:
            step[:] = _solve((first.information + ahead) / 2, gradient)[0]
        there, ahead = slopes(coef[which] + step[which], which), None
        next_step, pivots = _solve(there.information, there.gradient)
        higher = there.loglik >= loglik[which] - 1e-11 * np.abs(loglik[which])
        higher &= ~np.isnan(next_step.sum(axis=1))
        step[which[~higher]] /= 2
        climbing[which] = ~higher | (pivots[:, -1] > 0)
        taken = higher & climbing[which]
        moved = which[taken]
        coef[moved] += step[moved]
        step[moved], loglik[moved], gradient[moved] = (
            next_step[taken],
            there.loglik[taken],
            there.gradient[taken],
        )
    return arrived


def maximise_for(
    role: Role,
    columns: Floats,
    slope_at: Callable[..., Slope],
    start: Floats,
    names: Sequence[str],
    unit: Number,
    ahead: Floats | None = None,
) -> Floats:
    """`maximise`, as the outcome's role asks. `columns` are the last terms of `names`.

    A fold may hold out every event of a rare level, or the whole level. Its fit is then steadied by a
    standard normal prior on each coefficient of a standardised term, which leaves the others all but unchanged.
    """
    try:
        return maximise(slope_at, start, names, unit, role is Role.REPLICATE, ahead)
    except Unfittable:
        if role is not Role.FOLD:
            raise
    precision = unit * np.r_[np.zeros(len(start) - len(columns)), columns.var(axis=1)]

    def steadied(coef: Floats) -> Slope:
        loglik, gradient, information, raw = slope_at(coef)
        pull = precision * coef
        return Slope(loglik - pull @ coef / 2, gradient - pull, information + np.diag(precision), raw)

    return maximise(steadied, start, names, unit)


def _solve(information: Floats, gradient: Floats) -> tuple[Floats, Floats]:
    """Solve a batch by Cholesky's method. Its pivots are what the earlier terms leave of each one's information."""
    roots, steps, failures = zip(*map(lapack.dposv, information, gradient), strict=True)
    pivots, failed = np.array(roots).diagonal(axis1=1, axis2=2) ** 2, np.array(failures)[:, None]
    return np.array(steps), np.where((failed > 0) & (np.arange(pivots.shape[1]) >= failed - 1), 0, pivots)


def _refuse_singular(
    information: Floats, constant: Bools, redundant: Bools, names: Sequence[str]
) -> NoReturn:
    if constant.any():
        _refuse_constant(names[int(constant.argmax())])
    j, variance = int(redundant.argmax()), information.diagonal()
    loadings = lapack.dposv(information[:j, :j], information[:j, j])[1] * np.sqrt(variance[:j] / variance[j])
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
    culprits = [name for name, d in zip(names, drift, strict=True) if d >= 0.01 * drift.max()]
    raise Unfittable(
        f"The coefficient of {', '.join(culprits)} grows without limit: it separates people with the event from "
        "those without, as when a group has no events. Remove the term, or merge the group with another.",
        names[int(drift.argmax())],
    )
