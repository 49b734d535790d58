"""The inner product and the sorting order, which every measure needs, faster than NumPy gives them."""

import numpy as np
from numpy.typing import NDArray

from riskbook.arrays import Floats, Ints, kernel


@kernel
def dot(a: NDArray, b: NDArray) -> float:
    """The inner product. Unlike `@`, it wakes no BLAS threads, which cost more than they save here."""
    if len(a) != len(b):
        raise ValueError("The arrays differ in length.")
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


def argsort(values: Floats) -> Ints:
    """The stable sorting order of numbers that are not NaN.

    Sorting is three times faster than finding an order, so each row's number travels in the last bits of its value.
    """
    rows = (1 << len(values).bit_length()) - 1
    keys = _keys(values, rows)
    keys.sort()
    close = _unpack(keys, values, rows)
    if len(close):  # the last bits mattered after all
        keys[close] = keys[close][np.argsort(values[keys[close]], kind="stable")]
    return keys


@kernel(reorder=False)
def _keys(values: Floats, rows: int) -> Ints:
    keys = np.empty(len(values), np.int64)
    for i in range(len(values)):
        bits = np.float64(abs(values[i])).view(np.int64)
        keys[i] = ((-bits if values[i] < 0 else bits) & ~rows) | i
    return keys


@kernel
def _unpack(keys: Ints, values: Floats, rows: int) -> Ints:
    """Turn sorted keys into rows. Return the places of those runs of equal leading bits that are out of order."""
    close, found, first = np.empty(len(keys), np.int64), 0, 0
    while first < len(keys):
        last, disordered = first + 1, False
        while last < len(keys) and keys[last] | rows == keys[first] | rows:
            disordered |= values[keys[last] & rows] < values[keys[last - 1] & rows]
            last += 1
        for at in range(first, last):
            keys[at] &= rows
            close[found] = at
            found += disordered
        first = last
    return close[:found]
