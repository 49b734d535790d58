"""Newton's method for a concave log-likelihood, which names the terms that have no estimate."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, NoReturn

import numpy as np
from scipy.linalg import lapack

from riskbook.arrays import Floats
from riskbook.errors import InputError
from riskbook.outcome import Role

INTERCEPT = "Intercept"
# Squared length of the last step, in standard errors. The error left after it is smaller still, in standard
# errors; so a rough fit is off by far less than the Monte Carlo error of the bootstrap that it serves.
PRECISE, ROUGH = 1e-6, 2e-2
FAR = 100.0
SINGULAR = 1e-11  # share of a term's information that the terms before it must leave unexplained
FLATTENED = 1e-8  # fall in curvature along the step that marks a likelihood with no maximum
ITERATIONS = 100


class Unfittable(InputError):
    """A model has a term whose coefficient the data cannot determine."""


class Slope(NamedTuple):
    """A log-likelihood at a point. `raw` is each term's weighted sum of squares, to judge rounding by."""

    loglik: float
    gradient: Floats
    information: Floats
    raw: Floats


def maximise(
    slope_at: Callable[[Floats], Slope],
    start: Floats,
    names: Sequence[str],
    unit: float,
    rough: bool = False,
    ahead: Floats | None = None,
) -> Floats:
    """Return the maximising coefficients. `unit` is the weight of a typical person.

    `ahead` is a guess at the information at the maximum. A long first step takes the mean of that and the
    information at `start`, which keeps it from overshooting.
    """
    coef, tolerance, last = start, ROUGH if rough else PRECISE, 0.0
    if not len(coef):
        return coef
    with np.errstate(all="ignore"):  # a step that overflows is halved
        first = here = slope_at(coef)
        step = _first_step(first, names)
        for _ in range(ITERATIONS):
            length, length_at_start = step @ here.gradient, step @ first.information @ step
            size = float(max(length, length_at_start)) / unit
            # Each size is about a constant times the square of the last, so two of them foretell the next.
            if size < tolerance or size**3 < (PRECISE * last) ** 2:
                return coef + step
            if not length > FLATTENED * length_at_start:
                break
            if ahead is not None and here is first and length > FAR * unit:
                step = lapack.dposv((first.information + ahead) / 2, first.gradient)[1]
            for _ in range(ITERATIONS):
                there = slope_at(coef + step)
                _, next_step, failed = lapack.dposv(there.information, there.gradient)
                if there.loglik >= here.loglik - 1e-11 * abs(here.loglik) and not math.isnan(next_step.sum()):
                    break
                step = step / 2
            if failed:
                break
            coef, here, step, last = coef + step, there, next_step, min(size, FAR)
    _refuse_separation(np.abs(step) * np.sqrt(first.information.diagonal()), names)


def maximise_for(
    role: Role,
    columns: Floats,
    slope_at: Callable[[Floats], Slope],
    start: Floats,
    names: Sequence[str],
    unit: float,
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


def _first_step(slope: Slope, names: Sequence[str]) -> Floats:
    """Solve by Cholesky's method, whose pivots are what the earlier terms leave of each one's information."""
    information, variance = slope.information, slope.information.diagonal()
    if not (informative := variance > SINGULAR * slope.raw).all():
        _refuse_constant(names[int(informative.argmin())])
    root, step, failed = lapack.dposv(information, slope.gradient)
    redundant = root.diagonal() ** 2 < SINGULAR * variance
    if failed:
        redundant[failed - 1] = True
    if not redundant.any():
        return step

    j = redundant.argmax()
    loadings = lapack.dposv(information[:j, :j], information[:j, j])[1] * np.sqrt(variance[:j] / variance[j])
    others = [name for name, b in zip(names, loadings, strict=False) if abs(b) > 1e-5 and name != INTERCEPT]
    if not others:
        _refuse_constant(names[j])
    raise Unfittable(
        f"The term {names[j]} is collinear with {', '.join(others)}: it can be computed from "
        f"{'it' if len(others) == 1 else 'them'}, so it has no coefficient of its own. Remove one of them."
    )


def _refuse_constant(name: str) -> NoReturn:
    raise Unfittable(
        f"The term {name} is constant among the people who are compared (within strata, if there are any), "
        "so it has no coefficient. Remove it."
    )


def _refuse_separation(drift: Floats, names: Sequence[str]) -> NoReturn:
    drift = np.where([name == INTERCEPT for name in names], 0, np.nan_to_num(drift))
    culprits = [name for name, d in zip(names, drift, strict=True) if d >= 0.01 * drift.max()]
    raise Unfittable(
        f"The coefficient of {', '.join(culprits)} grows without limit: it separates people with the event from "
        "those without, as when a group has no events. Remove the term, or merge the group with another."
    )
