"""Count concordant and discordant pairs in O(n log n), without ever listing them."""

from typing import NamedTuple

import numpy as np

from riskbook.arrays import Bools, Floats, Ints, kernel
from riskbook.measures.risk import Risk, shared
from riskbook.outcome import Timeline

_SIGN = np.sign(np.subtract.outer(np.arange(16.0), np.arange(16.0)))


class Side(NamedTuple):
    """One side of a set of pairs, in ascending order of `time`, with each row's risk as a level."""

    rows: Ints
    time: Floats
    level: Ints

    def reversed(self) -> "Side":
        """The same rows with time running backward."""
        return Side(self.rows[::-1].copy(), -self.time[::-1], self.level[::-1].copy())


@shared
def levels(risk: Risk, timeline: Timeline) -> tuple[Ints, int]:
    """Rank the risks, and count the ranks. Rows that lie between the same two events' risks share one."""
    return _levels(risk.order, risk.sorted, timeline.event)


def compare_with_later(these: Side, others: Side, weight: Floats, n_levels: int) -> tuple[Floats, Floats]:
    """For each of `these`, weigh the `others` whose time is strictly later.

    Return the weight of those with a lower risk less that of those with a higher, and the weight of all.
    """
    return _sweep(these.time, these.level, others.time, others.level, weight, n_levels, _SIGN)


@kernel
def _levels(order: Ints, risk: Floats, event: Bools) -> tuple[Ints, int]:
    level = np.empty(len(order), np.int64)
    current = first = 0
    while first < len(order):
        last, has_event = first, False
        while last < len(order) and risk[last] == risk[first]:
            has_event |= event[order[last]]
            last += 1
        last = max(last, first + 1)  # a NaN equals nothing
        for at in range(first, last):
            level[order[at]] = current + has_event
        current += 2 * has_event
        first = last
    return level, current + 1


@kernel
def _sweep(
    time: Floats,
    level: Ints,
    other_time: Floats,
    other_level: Ints,
    weight: Floats,
    n_levels: int,
    sign: Floats,
) -> tuple[Floats, Floats]:
    """Go back in time, keeping the others' weights in a 16-way tree over levels.

    Like a Fenwick tree, but four times shallower, with no branch to mispredict and one vector product a tier.
    """
    tiers = 1
    while n_levels > 16**tiers:
        tiers += 1
    tree = np.zeros((tiers, n_levels + 16))
    lead, total = np.empty(len(time)), np.empty(len(time))
    waiting, seen = len(other_time), 0.0
    for at in range(len(time) - 1, -1, -1):
        while waiting and other_time[waiting - 1] > time[at]:
            waiting -= 1
            node, w = np.uint64(other_level[waiting]), weight[waiting]
            seen += w
            for tier in range(tiers):
                tree[tier, node] += w
                node >>= np.uint64(4)
        node, balance = np.uint64(level[at]), 0.0
        for tier in range(tiers):
            digit = node & np.uint64(15)
            siblings = node - digit
            for j in range(16):
                balance += tree[tier, siblings + np.uint64(j)] * sign[digit, j]
            node >>= np.uint64(4)
        lead[at], total[at] = balance, seen
    return lead, total
