"""Passes over a design matrix, shared by every solver.

Kernels take `columns`, the design transposed, and centre it block by block, so that it is never copied.
"""

import numpy as np
from numpy.typing import ArrayLike

from riskbook.arrays import Floats, Ints, kernel

BLOCK = 256  # rows at a time: a block of every column stays in the processor's cache
CHUNK = 64


def as_columns(x: ArrayLike) -> Floats:
    """Transpose an (n, p) design for the kernels. One in Fortran order is not copied."""
    return np.require(np.transpose(x), float, ["C", "W", "E"])


@kernel
def linear_predictor(columns: Floats, centre: Floats, coef: Floats) -> Floats:
    """Return `(x - centre) @ coef`."""
    p, n = columns.shape
    eta = np.zeros(n)
    for start in range(0, n, 8 * BLOCK):
        block = eta[start : start + 8 * BLOCK]
        for j in range(p):
            x, c, b = columns[j, start : start + 8 * BLOCK], centre[j], coef[j]
            for i in range(len(block)):
                block[i] += (x[i] - c) * b
    return eta


@kernel
def moments(columns: Floats, centre: Floats, u: Floats, v: Floats) -> tuple[Floats, Floats]:
    """Return `z.T @ u` and `z.T @ diag(v) @ z`, where `z` is a column of ones and then `x - centre`."""
    p, n = columns.shape
    first, second = np.zeros(p + 1), np.zeros((p + 4, p + 4))
    z = np.zeros((p + 4, BLOCK))  # three spare rows let the products be taken four at a time
    z[0, :] = 1.0
    for start in range(0, n, BLOCK):
        ub, vb = u[start : start + BLOCK], v[start : start + BLOCK]
        m = len(ub)
        for j in range(p + 1):
            zj = z[j]
            if j:
                x, c = columns[j - 1, start : start + BLOCK], centre[j - 1]
                for i in range(m):
                    zj[i] = x[i] - c
            total = 0.0
            for i in range(m):
                total += zj[i] * ub[i]
            first[j] += total
            for k in range(0, j + 1, 4):
                z0, z1, z2, z3 = z[k], z[k + 1], z[k + 2], z[k + 3]
                s0 = s1 = s2 = s3 = 0.0
                for i in range(m):
                    weighted = zj[i] * vb[i]
                    s0 += weighted * z0[i]
                    s1 += weighted * z1[i]
                    s2 += weighted * z2[i]
                    s3 += weighted * z3[i]
                second[j, k] += s0
                second[j, k + 1] += s1
                second[j, k + 2] += s2
                second[j, k + 3] += s3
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
