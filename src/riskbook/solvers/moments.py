"""The first and second moments of a design, in one pass. It takes `columns` as in `predictor`."""

import numpy as np

from riskbook.arrays import Floats, aligned_zeros, kernel
from riskbook.vectors import stacked

BLOCK = 256  # rows at a time: a block of every column stays in the processor's cache


def moments(columns: Floats, centre: Floats, u: Floats, v: Floats) -> tuple[Floats, Floats]:
    """Return `z.T @ u` and `z.T @ diag(v) @ z`, where `z` is a column of ones and then `x - centre`."""
    batch, width = u.shape[:-1], columns.shape[-2] + 1
    padded = width + 3  # spare rows let products be taken four at a time
    first, second = np.zeros((*batch, width)), np.zeros((*batch, padded, padded))
    given = stacked(columns, 2), stacked(centre), stacked(u), stacked(v)
    _add_moments(stacked(first), stacked(second, 2), aligned_zeros(padded, BLOCK), *given)
    return first, second[..., :width, :width]


@kernel
def _add_moments(
    first: Floats, second: Floats, z: Floats, columns: Floats, centre: Floats, u: Floats, v: Floats
) -> None:
    _, p, n = columns.shape
    weighted = z[0]
    for b in range(len(first)):
        for start in range(0, n, BLOCK):
            ub, vb = u[b, start : start + BLOCK], v[b, start : start + BLOCK]
            m, s0, s1 = len(ub), 0.0, 0.0
            for i in range(m):
                s0 += ub[i]
                s1 += vb[i]
            first[b, 0] += s0
            second[b, 0, 0] += s1
            for j in range(1, p + 1):
                x, c = columns[b % len(columns), j - 1, start : start + BLOCK], centre[b % len(centre), j - 1]
                s0 = s1 = s2 = 0.0
                for i in range(m):
                    centred = x[i] - c
                    product = centred * vb[i]
                    z[j, i], weighted[i] = centred, product
                    s0 += centred * ub[i]
                    s1 += product
                    s2 += product * centred
                first[b, j] += s0
                second[b, j, 0] += s1
                square = second[b, j, j] + s2
                for k in range(1, j, 4):
                    s0 = s1 = s2 = s3 = 0.0
                    for i in range(m):
                        s0 += weighted[i] * z[k, i]
                        s1 += weighted[i] * z[k + 1, i]
                        s2 += weighted[i] * z[k + 2, i]
                        s3 += weighted[i] * z[k + 3, i]
                    second[b, j, k] += s0
                    second[b, j, k + 1] += s1
                    second[b, j, k + 2] += s2
                    second[b, j, k + 3] += s3
                second[b, j, j] = square  # the last four may have run over the diagonal
        for j in range(p + 1):
            for k in range(j):
                second[b, k, j] = second[b, j, k]
