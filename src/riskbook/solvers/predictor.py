"""The linear predictor.

Kernels take `columns`, the design transposed, and centre it as they go, so that it is never copied.
"""

import numpy as np
from numpy.typing import ArrayLike

from riskbook.arrays import Floats, kernel
from riskbook.vectors import batch_shape, stacked

BLOCK = 2048  # rows at a time, which stay in the processor's cache


def as_columns(x: ArrayLike) -> Floats:
    """Transpose an (n, p) design, or a batch of them, for the kernels. One in Fortran order is not copied."""
    return np.require(np.asarray(x).mT, float, ["C", "W", "E"])


def linear_predictor(columns: Floats, centre: Floats, coef: Floats) -> Floats:
    """Return `(x - centre) @ coef`. Equal rows get equal values, to the last bit, which BLAS does not promise."""
    shape = (*max(columns.shape[:-2], batch_shape(coef)), columns.shape[-1])
    eta = np.empty(shape) if coef.shape[-1] else np.zeros(shape)
    _combine(stacked(eta), stacked(columns, 2), stacked(centre), stacked(coef))
    return eta


@kernel(reorder=False)
def _combine(eta: Floats, columns: Floats, centre: Floats, coef: Floats) -> None:
    for b in range(len(eta)):
        for start in range(0, eta.shape[1], BLOCK):
            block = eta[b, start : start + BLOCK]
            for j in range(coef.shape[1]):
                x = columns[b % len(columns), j, start : start + BLOCK]
                c, slope = centre[b % len(centre), j], coef[b % len(coef), j]
                for i in range(len(block)):
                    block[i] = (x[i] - c) * slope + (block[i] if j else 0.0)
