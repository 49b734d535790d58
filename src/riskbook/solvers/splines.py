"""Restricted cubic splines, for formulas and for smooth calibration curves."""

import numpy as np

from riskbook.arrays import Floats, kernel
from riskbook.vectors import batch_shape, stacked


def knot_quantiles(knots: int) -> Floats:
    """The quantiles at which Harrell places the knots."""
    outer = 0.1 if knots == 3 else 0.05 if knots < 7 else 0.025
    return np.linspace(outer, 1 - outer, knots)


def spline_columns(x: Floats, knots: Floats) -> Floats:
    """Return `len(knots) - 1` rows that span the cubic splines that are straight beyond the outer knots.

    The first is `x`, and the rest are scaled to its unit, as in R's `rms::rcs`.
    """
    columns = np.empty((*batch_shape(x, knots), knots.shape[-1] - 1, x.shape[-1]))
    _fill(stacked(columns, 2), stacked(x), stacked(knots))
    return columns


@kernel
def _fill(columns: Floats, x: Floats, knots: Floats) -> None:
    for b in range(len(columns)):
        at, values = knots[b % len(knots)], x[b % len(x)]
        before, last = at[-2], at[-1]
        scale = 1 / ((last - at[0]) * (last - at[0]))
        for i in range(len(values)):
            columns[b, 0, i] = values[i]
        for j in range(len(at) - 2):
            knot = at[j]
            share = (last - knot) / (last - before)
            for i in range(len(values)):
                u, v, w = max(values[i] - knot, 0.0), max(values[i] - before, 0.0), max(values[i] - last, 0.0)
                columns[b, j + 1, i] = (u * u * u - share * v * v * v + (share - 1) * w * w * w) * scale
