"""Passes over a design matrix, shared by every solver.

Kernels take `columns`, the design transposed, and centre it block by block, so that it is never copied.
"""

import numpy as np
from numpy.typing import ArrayLike

from riskbook.arrays import Floats, Ints, kernel

BLOCK = 512  # rows at a time: a block of every column stays in the processor's cache
CHUNK = 64


def as_columns(x: ArrayLike) -> Floats:
    """Transpose an (n, p) design for the kernels. One in Fortran order is not copied."""
    return np.require(np.transpose(x), float, ["C", "W", "E"])


@kernel
def linear_predictor(columns: Floats, centre: Floats, coef: Floats) -> Floats:
    """Return `(x - centre) @ coef`."""
    p, n = columns.shape
    eta = np.zeros(n)
    for start in range(0, n, 4 * BLOCK):
        block = eta[start : start + 4 * BLOCK]
        for j in range(p):
            x, c, b = columns[j, start : start + 4 * BLOCK], centre[j], coef[j]
            for i in range(len(block)):
                block[i] += (x[i] - c) * b
    return eta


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


@kernel
def group_sums(columns: Floats, centre: Floats, r: Floats, group: Ints, groups: int) -> Floats:
    """Return, for each group, the sum of `r * z` over its rows; `z` is as in `moments`.

    Rows may come in any order. In time order, most chunks lie in one group and are summed as vectors.
    """
    p, n = columns.shape
    sums = np.zeros((groups, p + 1))
    for start in range(0, n, CHUNK):
        rs, gs = r[start : start + CHUNK], group[start : start + CHUNK]
        others, total = 0, 0.0
        for i in range(len(gs)):
            others |= gs[i] ^ gs[0]
            total += rs[i]
        if others:
            for i in range(len(gs)):
                g, row = np.uint64(gs[i]), np.uint64(start + i)
                sums[g, 0] += rs[i]
                for j in range(p):
                    sums[g, j + 1] += rs[i] * (columns[j, row] - centre[j])
        else:
            sums[gs[0], 0] += total
            for j in range(p):
                x, c, total = columns[j, start : start + CHUNK], centre[j], 0.0
                for i in range(len(rs)):
                    total += rs[i] * (x[i] - c)
                sums[gs[0], j + 1] += total
    return sums
