"""The groups that divide follow-up and not people: bands of attained age, periods of follow-up, and both."""

import math
from collections.abc import Sequence
from itertools import pairwise, product
from typing import NamedTuple

from riskbook.errors import InputError
from riskbook.evaluation.groups import Subgroup
from riskbook.outcome.person_time import ALWAYS, PersonTime, Window

AGES, PERIODS = (70.0,), (5.0,)  # those of the 2013 paper's Table 5


class Stretch(NamedTuple):
    """The follow-up that a group's people spend within some ages and some period."""

    group: Subgroup
    ages: Window = ALWAYS
    period: Window = ALWAYS

    def of(self, whole: PersonTime) -> PersonTime:
        people = whole if self.group.rows is None else whole.take(self.group.rows)
        return people if self.ages == self.period == ALWAYS else people.within(self.ages, self.period)


def bands(time: PersonTime, ages: Sequence[float], periods: Sequence[float]) -> list[Stretch]:
    """Return the bands of age, the periods, and their cross. Each is named for what the cohort has of it."""
    youngest, oldest = math.floor((time.age + time.start).min()), math.floor(time.last_age.max()) + 1
    by_age = {
        f"{low:g}-{high - 1:g}" if low % 1 == high % 1 == 0 else f"{low:g}-<{high:g}": window
        for (low, high), window in _windows(youngest, oldest, ages, AGES, "--ages")
    }
    first = math.floor(time.start.min())
    by_period = {
        f"{low:g}-{high:g}": window
        for (low, high), window in _windows(first, time.span, periods, PERIODS, "--periods")
    }

    def group(**levels: str) -> Subgroup:
        name = ", ".join(f"{by}={level}" for by, level in levels.items())
        return Subgroup(name, ", ".join(levels), ", ".join(levels.values()))

    return [
        *(Stretch(group(attained_age=age), ages=by_age[age]) for age in by_age),
        *(Stretch(group(follow_up=period), period=by_period[period]) for period in by_period),
        *(
            Stretch(group(follow_up=period, attained_age=age), by_age[age], by_period[period])
            for period, age in product(by_period, by_age)
        ),
    ]


def _windows(
    low: float, high: float, asked: Sequence[float], default: Sequence[float], option: str
) -> list[tuple[Window, Window]]:
    """Cut from `low` to `high`, and return each piece's ends with its window, which is open at the two extremes."""
    cuts = [cut for cut in asked or default if low < cut < high]
    if asked and not cuts:
        raise InputError(
            f"{option} {','.join(f'{cut:g}' for cut in asked)} divides nothing: this cohort's run from {low:g} to "
            f"{high:g}. Give values in between, in years."
        )
    return (
        list(zip(pairwise([low, *cuts, high]), pairwise([-math.inf, *cuts, math.inf]), strict=True))
        if cuts
        else []
    )
