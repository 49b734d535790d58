"""Cumulative incidence from two cause-specific hazards, without a table of rows by event times.

Over a stretch of time, survival and incidence are polynomials in a row's two relative hazards. Where its
total hazard over the stretch is at most 1, the terms past degree 11 add less than 1e-8, so one short
polynomial serves every such row. The other rows take the stretch in halves.
"""

import numpy as np

from riskbook.arrays import Floats, kernel

DEGREE = 11
NEGLIGIBLE = 1e-12  # survival below which nothing more can happen


def cumulative_incidence(a: Floats, b: Floats, own: Floats, other: Floats) -> Floats:
    """Return Σ S(t−) a dΛ₁(t), with S = Π (1 − a dΛ₁ − b dΛ₂), for jumps `own` and `other` in time order."""
    return np.clip(_stretch(a, b, own, other)[1], 0, 1)


def _stretch(a: Floats, b: Floats, own: Floats, other: Floats) -> tuple[Floats, Floats]:
    x, y = a * own.sum(), b * other.sum()
    if len(own) <= 1:
        load = np.maximum(x + y, 1)  # a jump past 1 empties the risk set, and is shared between the causes
        return 1 - (x + y) / load, x / load
    light = x + y <= 1
    survival, incidence = np.empty(len(a)), np.empty(len(a))
    if light.any():
        polynomials = _expand(own / (own.sum() or 1), other / (other.sum() or 1))
        survival[light], incidence[light] = (_evaluate(each, x[light], y[light]) for each in polynomials)
    if not light.all():
        heavy, half = np.flatnonzero(~light), len(own) // 2
        survival[heavy], incidence[heavy] = _stretch(a[heavy], b[heavy], own[:half], other[:half])
        alive = heavy[survival[heavy] > NEGLIGIBLE]
        later_survival, later_incidence = _stretch(a[alive], b[alive], own[half:], other[half:])
        incidence[alive] += survival[alive] * later_incidence
        survival[alive] *= later_survival
    return survival, incidence


@kernel
def _expand(own: Floats, other: Floats) -> tuple[Floats, Floats]:
    """The coefficients of xⁱ yʲ in survival and in incidence."""
    survival, incidence = np.zeros((DEGREE + 2, DEGREE + 2)), np.zeros((DEGREE + 2, DEGREE + 2))
    survival[0, 0] = 1.0
    for k in range(len(own)):
        for i in range(DEGREE - 1, -1, -1):
            for j in range(DEGREE - 1 - i, -1, -1):
                before = survival[i, j]
                incidence[i + 1, j] += own[k] * before
                survival[i + 1, j] -= own[k] * before
                survival[i, j + 1] -= other[k] * before
    return survival, incidence


@kernel
def _evaluate(coefficients: Floats, x: Floats, y: Floats) -> Floats:
    """Horner's rule in both variables, on blocks of rows so that it vectorises."""
    total, inner = np.zeros(len(x)), np.empty(256)
    for start in range(0, len(x), 256):
        xs, ys, out = x[start : start + 256], y[start : start + 256], total[start : start + 256]
        for i in range(DEGREE, -1, -1):
            inner[:] = 0.0
            for j in range(DEGREE - i, -1, -1):
                c = coefficients[i, j]
                for row in range(len(xs)):
                    inner[row] = inner[row] * ys[row] + c
            for row in range(len(xs)):
                out[row] = out[row] * xs[row] + inner[row]
    return total
