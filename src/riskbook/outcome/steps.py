"""Risk sets as ranges of steps, so that sums over them are cumulative sums."""

import numpy as np

from riskbook.arrays import Bools, Floats, Ints, kernel


class Steps:
    """One step for each distinct failure time in each stratum, after an empty one that opens the stratum.

    Attributes
    ----------
    entry, exit : ndarray
        Row `i` is at risk at the steps in `(entry[i], exit[i]]`; without `entry`, from its stratum's first.
    failures : ndarray
        The rows that fail, each at its step `exit`.
    ending : ndarray
        `exit`, plus the number of steps for a row that fails: one index that tells when and how it leaves.
    bounds : ndarray
        Stratum `s` has the steps in `[bounds[s], bounds[s + 1])`.
    time : ndarray
        The time of each step.
    """

    def __init__(
        self, order: Ints, time: Floats, failed: Bools, entry: Floats | None, stratum: Ints | None
    ) -> None:
        if stratum is None:
            stratum = np.zeros(len(order), np.int64)
            sorted_stratum = stratum
        else:
            sorted_stratum = stratum[order]
        strata = int(stratum.max()) + 1
        self.exit, self.bounds = np.empty(len(order), np.int64), np.zeros(strata + 1, np.int64)
        times = np.full(strata + np.count_nonzero(failed), -np.inf)
        _number_steps(
            self.exit, self.bounds, times, np.full(strata, -1.0), order, time, failed, sorted_stratum
        )
        self.time = times[: self.bounds[-1]].copy()
        self.failures = order[failed]
        self.ending = self.exit.copy()
        self.ending[self.failures] += len(self)
        self.entry = None if entry is None else _last_step_before(entry, stratum, self.bounds, self.time)

    def __len__(self) -> int:
        return len(self.time)


@kernel
def _number_steps(
    exits: Ints,
    bounds: Ints,
    times: Floats,
    latest: Floats,
    order: Ints,
    time: Floats,
    failed: Bools,
    stratum: Ints,
) -> None:
    """Fill in `exits`, `bounds` and the steps' `times`. `latest` is scratch, for each stratum's last failure."""
    for at in range(len(order)):  # number the steps within each stratum
        s = stratum[at]
        if failed[at] and time[at] != latest[s]:
            bounds[s + 1] += 1
            latest[s] = time[at]
        exits[order[at]] = bounds[s + 1]
    for s in range(len(latest)):
        bounds[s + 1] += bounds[s] + 1
    for at in range(len(order)):
        exits[order[at]] += bounds[stratum[at]]
        if failed[at]:
            times[exits[order[at]]] = time[at]


@kernel
def _last_step_before(entry: Floats, stratum: Ints, bounds: Ints, time: Floats) -> Ints:
    step = np.empty(len(entry), np.int64)
    for i in range(len(entry)):
        low, width = bounds[stratum[i]], bounds[stratum[i] + 1] - bounds[stratum[i]]
        while width > 1:
            half = width // 2
            low += half * (time[low + half] <= entry[i])
            width -= half
        step[i] = low
    return step
