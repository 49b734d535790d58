"""Operations on vectors that have a value for each row, one at a time or in a batch.

In a batch, a first axis numbers the replicates, so that one call is vectorised over them all. What is the
same in every replicate has no such axis, and broadcasts. Kernels take everything `stacked`, and read replicate
`b` of an array at `b % len(array)`.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from riskbook.arrays import Floats, Ints, Number, kernel


def dot(a: NDArray, b: NDArray) -> Number:
    """The inner product over the rows."""
    return np.vecdot(a, b)


def per_row(number: Number) -> NDArray:
    """Shape each replicate's number so that it broadcasts over that replicate's rows."""
    return np.asarray(number)[..., None]


def batch_shape(*vectors: NDArray) -> tuple[int, ...]:
    """`(replicates,)` if any of them is a batch, and otherwise `()`."""
    return max([each.shape[:-1] for each in vectors])


def stacked(array: NDArray, axes: int = 1) -> NDArray:
    """An array as a batch, of one if it has only its own `axes`."""
    return np.ascontiguousarray(array if array.ndim > axes else array[None])


def of_replicates(array: NDArray, which: Ints | None, axes: int = 1) -> NDArray:
    """The part of an array that concerns some replicates, or all if `which` is None."""
    return array if which is None or array.ndim == axes else array[which]


def pick(values: NDArray, rows: Ints) -> NDArray:
    """`values[rows]`, in each replicate."""
    if values.ndim > 1 and rows.ndim > 1:
        return values.take(rows + per_row(np.arange(len(values)) * values.shape[-1]))
    return values.take(rows, axis=-1)


def sums_by(group: ArrayLike, values: Floats, groups: int) -> Floats:
    """`np.bincount(group, values, groups)`, in each replicate."""
    group = np.asarray(group, np.int32)
    sums = np.zeros((*batch_shape(group, values), groups))
    _add_by(stacked(sums), stacked(group), stacked(values))
    return sums


@kernel
def _add_by(sums: Floats, group: NDArray, values: Floats) -> None:
    for b in range(len(sums)):
        g, v = group[b % len(group)], values[b % len(values)]
        if sums.shape[1] > 16:
            for i in range(len(g)):
                sums[b, np.uint32(g[i])] += v[i]
        else:  # among a few groups each addition would wait for the last, so each has a vectorised pass
            for k in range(sums.shape[1]):
                total = 0.0
                for i in range(len(g)):
                    total += v[i] if g[i] == k else 0.0
                sums[b, k] = total


def rows_by_group(group: NDArray) -> list[Ints]:
    """For each number from 0 to the largest in `group`, the rows that have it, in order."""
    sizes = np.bincount(group)
    # A radix sort, if they are few.
    order = np.argsort(group.astype(np.min_scalar_type(len(sizes))), kind="stable")
    return np.split(order, np.cumsum(sizes)[:-1])


def argsort(values: Floats) -> Ints:
    """The stable sorting order of numbers that are not NaN."""
    return sort(values)[0]


def sort(values: Floats) -> tuple[Ints, Floats]:
    """The stable sorting order, and the values in it.

    NumPy sorts far faster than it finds a stable order, so each row's number travels in its value's last bits.
    """
    n = values.shape[-1]
    last_bits = (1 << n.bit_length()) - 1
    order = np.abs(values).view(np.int64)  # as integers, positive floats keep their order
    if (negative := values < 0).any():
        order *= 1 - 2 * negative.view(np.int8)
    order &= ~last_bits
    order |= np.arange(n)
    order.sort()
    order &= last_bits
    ranked = pick(values, order)
    for b in np.flatnonzero((ranked[..., 1:] < ranked[..., :-1]).any(axis=-1)):  # the last bits mattered
        rows, near = np.atleast_2d(order)[b], np.atleast_2d(ranked)[b]
        exact = np.argsort(near, kind="stable")  # quick on what is nearly in order
        rows[:], near[:] = rows[exact], near[exact]
    return order, ranked
