"""Newton's method for a concave log-likelihood, which names the terms that have no estimate."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, NoReturn

import numpy as np

from riskbook.arrays import Floats
from riskbook.errors import InputError

INTERCEPT = "Intercept"
CONVERGED = 1e-7  # squared length of the last step, in standard errors; the error after it is its square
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


def maximise(slope_at: Callable[[Floats], Slope], start: Floats, names: Sequence[str], unit: float) -> Floats:
    """Return the maximising coefficients. `unit` is the weight of a typical person."""
    coef = start
    with np.errstate(all="ignore"):  # a step that overflows is halved
        first = here = slope_at(coef)
        _refuse_singular(first, names)
        scale = np.sqrt(first.information.diagonal())
        scales = np.outer(scale, scale)
        step = np.zeros_like(coef)
        for _ in range(ITERATIONS):
            try:
                step = np.linalg.solve(here.information / scales, here.gradient / scale) / scale
            except np.linalg.LinAlgError:
                break
            length, length_at_start = step @ here.gradient, step @ first.information @ step
            if max(length, length_at_start) < CONVERGED * unit:
                return coef + step
            if not length > FLATTENED * length_at_start:
                break
            for _ in range(ITERATIONS):
                there = slope_at(coef + step)
                if (
                    there.loglik >= here.loglik - 1e-11 * abs(here.loglik)
                    and np.isfinite(there.information).all()
                ):
                    break
                step = step / 2
            coef, here = coef + step, there
    _refuse_separation(np.abs(step) * scale, names)


def _refuse_singular(slope: Slope, names: Sequence[str]) -> None:
    variance = slope.information.diagonal()
    for name, informative in zip(names, variance > SINGULAR * slope.raw, strict=True):
        if not informative:
            _refuse_constant(name)
    left = slope.information / np.sqrt(np.outer(variance, variance))
    correlation = left.copy()
    for j, name in enumerate(names):
        if left[j, j] < SINGULAR:
            loadings = np.linalg.solve(correlation[:j, :j], correlation[:j, j])
            others = [
                other
                for other, b in zip(names, loadings, strict=False)
                if abs(b) > 1e-5 and other != INTERCEPT
            ]
            if not others:
                _refuse_constant(name)
            raise Unfittable(
                f"The term {name} is collinear with {', '.join(others)}: it can be computed from "
                f"{'it' if len(others) == 1 else 'them'}, so it has no coefficient of its own. Remove one of them."
            )
        left[j + 1 :, j + 1 :] -= np.outer(left[j, j + 1 :], left[j, j + 1 :] / left[j, j])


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
