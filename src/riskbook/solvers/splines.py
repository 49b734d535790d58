"""Restricted cubic splines, for formulas and for smooth calibration curves."""

import numpy as np

from riskbook.arrays import Floats, kernel


def knot_quantiles(knots: int) -> Floats:
    """The quantiles at which Harrell places the knots."""
    outer = 0.1 if knots == 3 else 0.05 if knots < 7 else 0.025
    return np.linspace(outer, 1 - outer, knots)


@kernel
def spline_columns(x: Floats, knots: Floats) -> Floats:
    """Return `len(knots) - 1` rows that span the cubic splines that are straight beyond the outer knots.

    The first is `x`, and the rest are scaled to its unit, as in R's `rms::rcs`.
    """
    columns = np.empty((len(knots) - 1, len(x)))
    before, last = knots[-2], knots[-1]
    scale = 1 / (last - knots[0]) ** 2
    first = columns[0]
    for i in range(len(x)):
        first[i] = x[i]
    for j in range(len(knots) - 2):
        knot, column = knots[j], columns[j + 1]
        share = (last - knot) / (last - before)
        for i in range(len(x)):
            a, b, c = max(x[i] - knot, 0.0), max(x[i] - before, 0.0), max(x[i] - last, 0.0)
            column[i] = (a * a * a - share * b * b * b + (share - 1) * c * c * c) * scale
    return columns
