"""The first and second moments of a design, in one pass. It takes `columns` as in `predictor`."""

import numpy as np

from riskbook.arrays import Floats, kernel

BLOCK = 512  # rows at a time: a block of every column stays in the processor's cache


@kernel
def moments(columns: Floats, centre: Floats, u: Floats, v: Floats) -> tuple[Floats, Floats]:
    """Return `z.T @ u` and `z.T @ diag(v) @ z`, where `z` is a column of ones and then `x - centre`."""
    p, n = columns.shape
    first, second = np.zeros(p + 1), np.zeros((p + 4, p + 4))
    z, weighted = np.zeros((p + 4, BLOCK)), np.empty(BLOCK)  # spare rows let products be taken four at a time
    for start in range(0, n, BLOCK):
        ub, vb = u[start : start + BLOCK], v[start : start + BLOCK]
        m, s0, s1 = len(ub), 0.0, 0.0
        for i in range(m):
            s0 += ub[i]
            s1 += vb[i]
        first[0] += s0
        second[0, 0] += s1
        for j in range(1, p + 1):
            x, c, zj = columns[j - 1, start : start + BLOCK], centre[j - 1], z[j]
            s0 = s1 = s2 = 0.0
            for i in range(m):
                centred = x[i] - c
                product = centred * vb[i]
                zj[i], weighted[i] = centred, product
                s0 += centred * ub[i]
                s1 += product
                s2 += product * centred
            first[j] += s0
            second[j, 0] += s1
            square = second[j, j] + s2
            for k in range(1, j, 4):
                s0 = s1 = s2 = s3 = 0.0
                for i in range(m):
                    s0 += weighted[i] * z[k, i]
                    s1 += weighted[i] * z[k + 1, i]
                    s2 += weighted[i] * z[k + 2, i]
                    s3 += weighted[i] * z[k + 3, i]
                second[j, k] += s0
                second[j, k + 1] += s1
                second[j, k + 2] += s2
                second[j, k + 3] += s3
            second[j, j] = square  # the last four may have run over the diagonal
    for j in range(p + 1):
        for k in range(j):
            second[k, j] = second[j, k]
    return first, second[: p + 1, : p + 1]
