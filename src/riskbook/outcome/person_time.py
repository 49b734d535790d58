"""Follow-up on two clocks, age and years since time 0, for evaluating rates over person-years."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from riskbook.arrays import Bools, Floats, Ints, kernel
from riskbook.outcome.sampling import Sampling

Window = tuple[float, float]
ALWAYS = (-np.inf, np.inf)
DECIMALS = 9  # of a year: 70 − 47.3 must be the same time as 22.7


class Years(NamedTuple):
    """One row for each year since time 0 in which a person is followed, if only for part of it."""

    person: NDArray[np.int32]  # position in the `PersonTime`
    year: NDArray[np.int16]  # from 0
    age: NDArray[np.int16]  # in completed years, when the row begins
    case: Bools


@dataclass(frozen=True)
class PersonTime:
    """People who are each at risk on `(start, stop]`, in years from the time at which they were `age`.

    Attributes
    ----------
    rows : ndarray
        Their positions in the whole cohort.
    case : ndarray
        Whether the event came at `stop`.
    weight : ndarray or None
        Sampling weights.
    cohort_sampling : Sampling or None
        The design of the whole cohort.
    """

    rows: Ints
    age: Floats
    start: Floats
    stop: Floats
    case: Bools
    weight: Floats | None
    cohort_sampling: Sampling | None = None

    @classmethod
    def of(
        cls,
        age: ArrayLike,
        time: ArrayLike,
        event: ArrayLike = 0,
        *,
        entry: ArrayLike = 0,
        weight: Floats | None = None,
        sampling: Sampling | None = None,
    ) -> Self:
        """The follow-up of a whole cohort. Any argument but `age` may be one value for everyone."""
        n = np.size(age)
        age, start, stop = (np.full(n, values, float) for values in (age, entry, time))
        return cls(np.arange(n), age, start, stop, np.full(n, event) == 1, weight, sampling)

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def mass(self) -> Floats:
        """The sampling weights, or 1 for everyone."""
        return np.ones(len(self)) if self.weight is None else self.weight

    @property
    def is_simple_sample(self) -> bool:
        """Whether the people are independent, and all equally likely to have been sampled."""
        return self.weight is None and self.cohort_sampling is None

    @cached_property
    def sampling(self) -> Sampling | None:
        return self.cohort_sampling and self.cohort_sampling.among(self.rows)

    def with_sampling(self, sampling: Sampling | None) -> Self:
        """The same follow-up, under another design of the whole cohort."""
        return replace(self, cohort_sampling=sampling)

    @property
    def exposure(self) -> Floats:
        return self.stop - self.start

    @property
    def last_year(self) -> Ints:
        """The year, counted from 0, in which each person's follow-up ends."""
        return np.maximum(np.ceil(self.stop) - 1, np.floor(self.start)).astype(np.int64)

    @property
    def last_age(self) -> Floats:
        """The age just before follow-up ends, since an event on a birthday belongs to the year before it."""
        return np.maximum(self.age + self.stop - 10.0**-DECIMALS, self.age + self.start)

    @property
    def span(self) -> int:
        """The number of years that anyone begins."""
        return int(self.last_year.max(initial=0)) + 1

    def take(self, people: Ints) -> Self:
        """The people at these positions."""
        fields = self.rows, self.age, self.start, self.stop, self.case
        weight = None if self.weight is None else self.weight[people]
        return type(self)(*(field[people] for field in fields), weight, self.cohort_sampling)  # type: ignore[arg-type, call-arg]

    def within(self, ages: Window = ALWAYS, period: Window = ALWAYS) -> Self:
        """The part of follow-up that is spent between two ages and between two times, and its cases."""
        opens = np.maximum(np.round(ages[0] - self.age, DECIMALS), period[0])
        closes = np.minimum(np.round(ages[1] - self.age, DECIMALS), period[1])
        start, stop = np.maximum(self.start, opens), np.minimum(self.stop, closes)
        momentary = (self.stop == self.start) & (opens <= self.start) & (self.start < closes)
        clipped = replace(self, start=start, stop=stop, case=self.case & (stop == self.stop))
        return clipped.take(np.flatnonzero((start < stop) | momentary))

    def years(self) -> Years:
        """Cut follow-up at each anniversary of time 0. An event falls in the person's last row."""
        return Years(*_cut(self.age, self.start, self.last_year, self.case))


@kernel(reorder=False)
def _cut(age: Floats, start: Floats, last_year: Ints, case: Bools) -> tuple[NDArray, NDArray, NDArray, Bools]:
    n = (last_year - start.astype(np.int64) + 1).sum()
    person, year = np.empty(n, np.int32), np.empty(n, np.int16)
    begins, ends_in_event = np.empty(n, np.int16), np.zeros(n, np.bool_)
    row = 0
    for i in range(len(age)):
        for k in range(int(start[i]), last_year[i] + 1):
            person[row], year[row], begins[row] = i, k, int(age[i] + max(k, start[i]) + 10.0**-DECIMALS)
            row += 1
        ends_in_event[row - 1] = case[i]
    return person, year, begins, ends_in_event
