"""Weighted order statistics, without a sort, which would take a tenth of a replicate's time."""

import numpy as np
from numpy.typing import NDArray

from riskbook.arrays import Floats, kernel
from riskbook.vectors import batch_shape, stacked

ROWS_IN_A_BUCKET = 4  # on average


def values_past(values: Floats, mass: Floats, reach: Floats) -> Floats:
    """For each `reach`, the lowest value such that the rows up to it have a greater `mass`."""
    found, n = np.empty((*batch_shape(values, mass), reach.shape[-1])), values.shape[-1]
    lowest, buckets = values.min(axis=-1, keepdims=True), n // ROWS_IN_A_BUCKET + 1
    with np.errstate(all="ignore"):
        scale = buckets**2 / (values.max(axis=-1, keepdims=True) - lowest)
    scratch = np.empty(buckets), np.empty(buckets, np.uint32), np.empty(n, np.uint32)
    given = stacked(values), stacked(lowest), stacked(scale), stacked(mass), stacked(reach)
    _select(stacked(found), *given, *scratch)
    return found


@kernel
def _select(
    found: Floats,
    values: Floats,
    lowest: Floats,
    scale: Floats,
    masses: Floats,
    reach: Floats,
    so_far: Floats,
    head: NDArray,
    following: NDArray,
) -> None:
    """Deal the rows into buckets, each a linked list. Then bisect the one that holds the answer.

    Buckets are narrowest at the low end, where risks and their errors crowd.
    """
    n, last = np.uint32(len(following)), len(head) - 1.0
    for b in range(len(found)):
        value, mass = values[b % len(values)], masses[b % len(masses)]
        origin, factor, total = lowest[b % len(values), 0], scale[b % len(values), 0], 0.0
        for at in range(len(head)):
            so_far[at], head[at] = 0.0, n
        for i in range(len(value)):
            place = np.sqrt((value[i] - origin) * factor)
            following[i] = np.int32(place if place < last else last)  # NaN goes last
        for i in range(len(value)):
            bucket = following[i]
            so_far[bucket] += mass[i]
            following[i], head[bucket] = head[bucket], i
        for at in range(len(head)):
            total += so_far[at]
            so_far[at] = total
        for k in range(found.shape[1]):
            wanted, at, width = reach[b % len(reach), k], 0, len(head)
            while width > 1:
                half = width // 2
                at += half * (so_far[at + half - 1] <= wanted)
                width -= half
            low, high, middle = -np.inf, np.inf, np.inf
            for _ in range(2100):  # as often as a float can be halved
                row, reached = head[at], so_far[at - 1] if at else 0.0
                least, under, over = np.inf, -np.inf, np.inf
                while row < n:
                    own = value[row]
                    reached += mass[row] if own <= middle else 0.0
                    least = own if low <= own < least else least
                    under = own if under < own <= middle else under
                    over = own if middle < own < over else over
                    row = following[row]
                low, high = (least, under) if reached > wanted or over > high else (over, high)
                if not low < high:
                    break
                middle = low / 2 + high / 2 if low / 2 + high / 2 < high else low
            found[b, k] = high
