"""Follow-up put in order once, for every fit, measure and resample that follows."""

import numpy as np
from numpy.typing import NDArray

from riskbook.arrays import Bools, Floats, Ints, kernel, lazy
from riskbook.outcome.steps import Steps
from riskbook.vectors import argsort

CENSORED, EVENT, COMPETING = 0, 1, 2
TIED = 1e-12  # times this close, relatively, differ by rounding alone: 0.1 + 0.2 and 0.3


class Timeline:
    """The part of an outcome that no weighting changes.

    Attributes
    ----------
    order : ndarray
        Rows by time. At a tie come events, then competing events, then censorings.
    sorted_time, sorted_status : ndarray
        Times and statuses in that order, with times that differ only by rounding made equal.
    horizon : float
        The horizon, moved onto an observed time if it differs from one only by rounding.
    """

    def __init__(self, time: Floats, status: NDArray[np.int8], entry: Floats | None, horizon: float) -> None:
        self.status = status
        self.entry = None if entry is None else entry * (1 + TIED)  # after a tied event, rounding or not
        by_time = np.arange(len(time)) if (time[:-1] <= time[1:]).all() else argsort(time)
        self.order, self.sorted_time, self.sorted_status = by_time.copy(), np.empty_like(time), status.copy()
        _order_ties(self.order, self.sorted_time, self.sorted_status, time, status, by_time)
        self._set_horizon(horizon)

    def at(self, horizon: float) -> "Timeline":
        """The same follow-up, evaluated at another horizon."""
        line = object.__new__(Timeline)
        line.status, line.entry = self.status, self.entry
        line.order, line.sorted_time, line.sorted_status = self.order, self.sorted_time, self.sorted_status
        line._set_horizon(horizon)
        return line

    def among(self, rows: Ints) -> "Timeline":
        """The follow-up of some of the rows."""
        entry = None if self.entry is None else self.entry[rows]
        return Timeline(self.time[rows], self.status[rows], entry, self.horizon)

    def _set_horizon(self, horizon: float) -> None:
        nearest = min(int(np.searchsorted(self.sorted_time, horizon * (1 - TIED))), len(self) - 1)
        close = abs(self.sorted_time[nearest] - horizon) <= TIED * self.sorted_time[nearest]
        self.horizon = float(self.sorted_time[nearest] if close else horizon)

    def __len__(self) -> int:
        return len(self.order)

    def sort(self, values: NDArray) -> NDArray:
        """Put values for each row in time order. They are not copied if they are in it already."""
        return values if self._place is None else values.take(self.order, axis=-1)

    def unsort(self, values: NDArray) -> NDArray:
        """Return values given in time order to the order of the rows."""
        return values if self._place is None else values.take(self._place, axis=-1)

    @lazy
    def _place(self) -> Ints | None:
        """Each row's place in time order; None if that is the order of the rows."""
        if np.array_equal(self.order, places := np.arange(len(self))):
            return None
        place = np.empty_like(places)
        place[self.order] = places
        return place

    @lazy
    def time(self) -> Floats:
        return self.unsort(self.sorted_time)

    @lazy
    def event(self) -> Bools:
        return self.status == EVENT

    @lazy
    def case(self) -> Bools:
        return self.event & (self.time <= self.horizon)

    @lazy
    def cases(self) -> Ints:
        """The rows of the cases, in time order."""
        return self.order[self.case[self.order]]

    @lazy
    def censored_early(self) -> Bools:
        return (self.status == CENSORED) & (self.time < self.horizon)

    @lazy
    def sorted_censored_early(self) -> Bools:
        return self.censored_early[self.order]

    @lazy
    def control(self) -> Bools:
        return ~(self.case | self.censored_early)

    @lazy
    def has_competing(self) -> bool:
        return bool((self.status == COMPETING).any())

    @lazy
    def entries(self) -> tuple[Ints, Floats]:
        """Positions in `order`, sorted by entry, and their entry times; empty without delayed entry."""
        entry = np.empty(0) if self.entry is None else self.entry[self.order]
        positions = argsort(entry)
        return positions, entry[positions]

    @lazy
    def events_in_order(self) -> Ints:
        """The positions of the events in `order`."""
        return np.flatnonzero(self.sorted_status == EVENT)

    @lazy
    def outlasts(self) -> Floats:
        """`sorted_time`, one float later for all but events: an event precedes exactly those with a larger value."""
        return (self.sorted_time.view(np.int64) + (self.sorted_status != EVENT)).view(np.float64)

    def steps(self, cause: int = EVENT, stratum: Ints | None = None, until: float = np.inf) -> Steps:
        """Index the risk sets at each time, up to `until`, at which `cause` occurs."""
        order, failed = self.order, (self.sorted_status == cause) & (self.sorted_time <= until)
        if cause != EVENT:  # its own failures must lead each tie
            resorted = np.lexsort((~failed, self.sorted_time))
            order, failed = order[resorted], failed[resorted]
        return Steps(order, self.sorted_time, failed, self.entry, stratum)

    @lazy
    def steps_to_horizon(self) -> Steps:
        return self.steps(until=self.horizon)

    @lazy
    def censoring_steps(self) -> Steps:
        """The risk sets for being censored early. Events of either kind leave them before tied censorings."""
        return Steps(self.order, self.sorted_time, self.sorted_censored_early, self.entry, None)


@kernel
def _order_ties(
    order: Ints, times: Floats, statuses: NDArray, time: Floats, status: NDArray, by_time: Ints
) -> None:
    """Fill in the sorted times and statuses, and put each tie in `order` by status."""
    n, tie = len(time), -1.0
    for at in range(n):
        own = abs(time[np.uint64(by_time[at])])  # no -0.0
        tie = tie if own <= tie * (1 + TIED) else own
        times[at], statuses[at] = tie, status[np.uint64(by_time[at])]
    last = 1
    while last < n:
        if (times[last] == times[last - 1]) & (statuses[last] != statuses[last - 1]):
            first = last - 1
            while first and times[first - 1] == times[last]:
                first -= 1
            while last < n and times[last] == times[first]:
                last += 1
            at = first
            for kind in (EVENT, COMPETING, CENSORED):
                for k in range(first, last):
                    if status[by_time[k]] == kind:
                        order[at], statuses[at] = by_time[k], kind
                        at += 1
        last += 1
