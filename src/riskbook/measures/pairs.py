"""Count concordant and discordant pairs in O(n log n), without ever listing them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from riskbook.arrays import Bools, Floats, Ints, aligned_zeros, kernel
from riskbook.measures.risk import Risk, shared
from riskbook.outcome import Timeline
from riskbook.vectors import batch_shape, stacked

_SIGN = np.sign(np.arange(16.0) - np.arange(16.0)[:, None])  # [a, b] is that of b − a


class Side(NamedTuple):
    """One side of a set of pairs, in ascending order of `time`, with each row's risk as a level."""

    rows: Ints
    time: Floats
    level: NDArray[np.int32]

    def only(self, places: Ints | slice) -> "Side":
        level = self.level[..., places] if isinstance(places, slice) else self.level.take(places, axis=-1)
        return Side(self.rows[places], self.time[places], level)

    def reversed(self) -> "Side":
        """The same rows with time running backward."""
        return Side(self.rows[::-1].copy(), -self.time[::-1], self.level[..., ::-1].copy())


@shared
def levels(risk: Risk, timeline: Timeline) -> tuple[NDArray[np.int32], int]:
    """Rank the risks, and count the ranks. Rows that lie between the same two events' risks share one."""
    level = np.empty(risk.values.shape, np.int32)
    return level, int(
        _assign_levels(stacked(level), stacked(risk.order), stacked(risk.sorted), timeline.event)
    )


def compare_with_later(these: Side, others: Side, weight: Floats, n_levels: int) -> tuple[Floats, Floats]:
    """For each of `these`, weigh the `others` whose time is strictly later.

    Return the weight of those with a lower risk less that of those with a higher, and the weight of all.
    """
    net_concordant, total = np.empty((2, *batch_shape(these.level, weight), len(these.time)))
    tiers = max(-(-(n_levels - 1).bit_length() // 4), 1)
    tree = aligned_zeros(tiers, (n_levels + 31) // 16 * 16)
    sides = these.time, stacked(these.level), others.time, stacked(others.level)
    _sweep(stacked(net_concordant), stacked(total), tree, *sides, stacked(weight), 16)
    return net_concordant, total


@kernel
def _assign_levels(levels: NDArray, orders: Ints, risks: Floats, event: Bools) -> int:
    most = 0
    for b in range(len(levels)):
        level, order, risk = levels[b], orders[b], risks[b]
        current, first, has_event = 0, np.uint64(0), False
        for at in range(np.uint64(len(order))):
            after = np.uint64(at) + np.uint64(1)
            has_event |= event[np.uint64(order[at])]
            if after == len(order) or risk[after] != risk[at]:  # a run of ties ends
                while first < after:
                    level[np.uint64(order[first])] = current + has_event
                    first += np.uint64(1)
                current, has_event = current + 2 * has_event, False
        most = current if current > most else most
    return most + 1


@kernel
def _sweep(
    net_concordant: Floats,
    total: Floats,
    tree: Floats,
    time: Floats,
    levels: NDArray,
    other_time: Floats,
    other_levels: NDArray,
    weights: Floats,
    fan: int,
) -> None:
    """Go back in time, keeping the others' weights in a 16-way tree over levels.

    Each node holds the weight of its lower siblings less that of its higher ones. So it is like a Fenwick tree, but
    four times shallower: a row goes in by one vector sum a tier, and is read in one load. `fan` is 16; as a constant,
    its loop would be unrolled and not vectorised.
    """
    tiers, width = tree.shape
    at_first = len(other_time)  # those from here on outlast all of these, and go into the tree at once
    while len(time) and at_first and other_time[at_first - 1] > time[-1]:
        at_first -= 1
    for b in range(len(net_concordant)):
        level, other_level = levels[b % len(levels)], other_levels[b % len(other_levels)]
        weight, waiting, seen = weights[b % len(weights)], at_first, 0.0
        for tier in range(tiers):
            for k in range(((width - 16) >> 4 * tier) + 16):
                tree[tier, k] = 0.0
        for row in range(np.uint64(at_first), np.uint64(len(other_time))):
            tree[0, np.uint32(other_level[row])] += weight[row]
            seen += weight[row]
        for tier in range(tiers):
            for k in range(((width - 17) >> 4 * (tier + 1)) + 1):
                branch = below = 0.0
                for j in range(16):
                    branch += tree[tier, np.uint64(16 * k + j)]
                for j in range(16):
                    own = tree[tier, np.uint64(16 * k + j)]
                    tree[tier, np.uint64(16 * k + j)] = 2 * below + own - branch
                    below += own
                if tier + 1 < tiers:
                    tree[tier + 1, k] = branch
        for at in range(len(time) - 1, -1, -1):
            while waiting and other_time[np.uint64(waiting - 1)] > time[at]:
                waiting -= 1
                node, w = np.uint64(other_level[np.uint64(waiting)]), weight[np.uint64(waiting)]
                seen += w
                for tier in range(tiers):
                    digit = node & np.uint64(15)
                    siblings = node - digit
                    for j in range(fan):
                        sibling = np.uint64(j)
                        tree[tier, siblings + sibling] += w * _SIGN[digit, sibling]
                    node >>= np.uint64(4)
            node, balance = np.uint64(level[at]), 0.0
            for tier in range(tiers):
                balance += tree[tier, node]
                node >>= np.uint64(4)
            net_concordant[b, at], total[b, at] = balance, seen
