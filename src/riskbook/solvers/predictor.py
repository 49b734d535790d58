"""The linear predictor and its exponential.

Kernels take `columns`, the design transposed, and centre it as they go, so that it is never copied.
"""

from math import factorial

import numpy as np
from numpy.typing import ArrayLike

from riskbook.arrays import Floats, kernel

BLOCK = 2048  # rows at a time, which stay in the processor's cache
_TAYLOR = tuple(1 / factorial(power) for power in range(12, 0, -1))
_LN2_HEAD, _LN2_TAIL = 0.6931471803691238, 1.9082149292705877e-10


def as_columns(x: ArrayLike) -> Floats:
    """Transpose an (n, p) design for the kernels. One in Fortran order is not copied."""
    return np.require(np.transpose(x), float, ["C", "W", "E"])


@kernel(reorder=False)
def linear_predictor(columns: Floats, centre: Floats, coef: Floats) -> Floats:
    """Return `(x - centre) @ coef`."""
    p, n = columns.shape
    eta = np.empty(n) if p else np.zeros(n)
    for start in range(0, n, BLOCK):
        block = eta[start : start + BLOCK]
        for j in range(p):
            x, c, b = columns[j, start : start + BLOCK], centre[j], coef[j]
            for i in range(len(block)):
                block[i] = (x[i] - c) * b + (block[i] if j else 0.0)
    return eta


@kernel(reorder=False)
def exponentiate(values: Floats, less: float) -> Floats:
    """Replace `values` with `exp(values) - less`, where `less` is 0 or 1, and return them.

    NumPy takes them one at a time unless the processor has AVX-512. This loop is vectorised, and as exact to
    within rounding. It overflows to infinity above 709.4, and underflows to 0 below −708.7.
    """
    for i in range(len(values)):
        x = -709.0 if values[i] < -709.0 else 709.5 if values[i] > 709.5 else values[i]  # keeps a NaN
        doublings = np.rint(x * (1 / _LN2_HEAD))
        rest = x - doublings * _LN2_HEAD - doublings * _LN2_TAIL
        series = 1 / 6227020800  # 13!
        for coefficient in _TAYLOR:
            series = series * rest + coefficient
        scale = np.int64((np.int32(doublings) + 1023) << 52).view(np.float64)  # 2 ** doublings
        values[i] = scale if doublings > 1023 else scale * (series * rest) + (scale - less)
    return values


@kernel(reorder=False)
def relative_hazard(columns: Floats, centre: Floats, coef: Floats, mass: Floats) -> Floats:
    """Return `mass * exp((x - centre) @ coef)`."""
    r = exponentiate(linear_predictor(columns, centre, coef), 0)
    for i in range(len(r)):
        r[i] *= mass[i]
    return r
