"""The event's rate over person-years: all of them, or those in a band of attained age or a period of follow-up."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise, product
from typing import Self

import numpy as np

from riskbook.arrays import Floats, Ints, lazy
from riskbook.cohort import Dataset
from riskbook.errors import InputError, option
from riskbook.evaluation.comparison import Comparison
from riskbook.evaluation.findings import Group
from riskbook.evaluation.groups import Subgroup, read_groups
from riskbook.evaluation.plan import THRESHOLDS
from riskbook.evaluation.scores import EVERYONE
from riskbook.evaluation.targets.target import Prediction, Target
from riskbook.io.options import OutcomeOptions
from riskbook.measures.catalogue import PERSON_YEARS
from riskbook.measures.person_years import AgeBands
from riskbook.models.rates.forecast import Forecast, Integral, Projection
from riskbook.models.rates.registry import END_OF_LIFE
from riskbook.notes import Note, note
from riskbook.outcome.person_time import ALWAYS, PersonTime, Window

AGES, PERIODS = (70.0,), (5.0,)  # those of the 2013 paper's Table 5
CROSSED = "follow_up, attained_age"


class Hazards:
    """One model's hazards over some follow-up, as the measures of person-years take them."""

    def __init__(self, forecast: Forecast, time: PersonTime) -> None:
        self.forecast, self.time = forecast, time
        self.score, self.ranking = forecast.score, forecast.ranking

    @lazy
    def _integral(self) -> Integral:
        return self.forecast.integral(self.time)

    @property
    def hazard(self) -> Floats:
        return self._integral.hazard

    @lazy
    def expected(self) -> Floats:
        """Each person's expected count, which is their cumulative hazard."""
        return self.hazard.sum(axis=1)

    @lazy
    def mix_influence(self) -> Floats | None:
        return self.forecast.mix_influence(self._integral)

    @property
    def initial_rate(self) -> Floats:
        """Each person's log rate when this follow-up begins. A later one would depend on when it ends."""
        time = self.time
        return self.forecast.log_rate(time.rows, time.start.astype(np.int64), time.age + time.start)


class PersonYears(Target):
    """The follow-up that a subgroup spends within some ages and some period. Its rows are in the user's order."""

    measures, horizon, is_timed = PERSON_YEARS, None, True
    hazards, oldest = Hazards, END_OF_LIFE  # the c-statistic takes greater ages as `oldest`

    def __init__(self, subgroup: Subgroup, time: PersonTime, within: Ints | None, fewest: int) -> None:
        self.subgroup, self.outcome, self._within = subgroup, time, within
        self._free_single_cluster()
        too_few = subgroup.name != EVERYONE and time.case.sum() < fewest
        self.unusable = f"there are under {fewest} cases" if too_few else None

    @classmethod
    def check(cls, comparison: Comparison, options: OutcomeOptions) -> list[Note]:
        plan = comparison.plan
        if plan.cuts or plan.thresholds != THRESHOLDS:
            raise InputError(
                f"{option.cuts} and {option.thresholds} are risks by a horizon. "
                f"Give {option.horizon}, or leave them out."
            )
        if not any(map(plan.wants, PERSON_YEARS)):
            raise InputError(
                f"Without {option.horizon} the measures are {', '.join(PERSON_YEARS)}. "
                f"Name one, or give {option.horizon}."
            )
        models = comparison.models.values()
        return [note for model in models for note in model.check_person_years(comparison.cohort, plan.waived)]

    @classmethod
    def each(
        cls,
        comparison: Comparison,
        dataset: Dataset,
        groups: list[Subgroup],
        predictions: Mapping[str, Prediction],
    ) -> Sequence[Self]:
        plan, whole = comparison.plan, _shared_follow_up([each.values[0] for each in predictions.values()])
        within = (
            read_groups(dataset, plan.within, "within").codes[np.argsort(dataset.order)]
            if plan.within
            else None
        )
        parts = [(g, whole if g.rows is None else whole.take(np.sort(dataset.order[g.rows]))) for g in groups]
        bands = [
            (group, whole.within(*windows)) for group, *windows in _bands(whole, plan.ages, plan.periods)
        ]
        fewest = comparison.cohort.fewest_rows
        # With the margins known, the other cells' counts, or their intervals, would give a small one away.
        if any(group.by == CROSSED and 0 < time.case.sum() < fewest for group, time in bands):
            bands = [(group, time) for group, time in bands if group.by != CROSSED]
            wording = (
                "Age and follow-up are not crossed, since a cell has under {fewest} cases, which the others would "
                "give away. Choose wider {option.ages} or {option.periods}."
            )
            comparison.notes.append(note("not_crossed", wording, fewest=fewest))
        parts += [(group, time) for group, time in bands if len(time) >= fewest]
        return [cls(group, time, within, fewest) for group, time in parts]

    @property
    def within(self) -> AgeBands:  # type: ignore[override]
        """Made anew when asked for, as it has a row for each person-year."""
        within = None if self._within is None else self._within[self.outcome.rows]
        return AgeBands(self.outcome, within, self.oldest)

    def select(self, prediction: Prediction) -> Hazards:
        projection: Projection = prediction.values[0]
        return self.hazards(
            projection.forecast, replace(self.outcome, age=projection.followed.age[self.outcome.rows])
        )

    def describe(self) -> Group:
        time = self.outcome
        return Group(
            *self.subgroup[:3],
            horizon=None,
            people=len(time),
            cases=int(time.case.sum()),
            person_years=float(time.exposure.sum()),
            **self._count_units(),
        )


def _shared_follow_up(projections: Sequence[Projection]) -> PersonTime:
    first, *others = projections
    for other in others:
        if np.abs(first.followed.age - other.followed.age).max() >= 1:
            raise InputError(
                f"The models take age from columns {first.age_column!r} and {other.age_column!r}, which differ by a "
                "year or more. Both must be the age at which follow-up starts."
            )
    return first.followed


def _bands(
    time: PersonTime, ages: Sequence[float], periods: Sequence[float]
) -> list[tuple[Subgroup, Window, Window]]:
    """Return the bands of age, the periods, and their cross. Each is named for what the cohort has of it."""
    youngest, oldest = math.floor((time.age + time.start).min()), math.floor(time.last_age.max()) + 1
    by_age = {
        f"{low:g}-{high - 1:g}" if low % 1 == high % 1 == 0 else f"{low:g}-<{high:g}": window
        for (low, high), window in _windows(youngest, oldest, ages, AGES, "ages")
    }
    by_period = {
        f"{low:g}-{high:g}": window
        for (low, high), window in _windows(
            math.floor(time.start.min()), time.span, periods, PERIODS, "periods"
        )
    }

    def group(**levels: str) -> Subgroup:
        name = ", ".join(f"{by}={level}" for by, level in levels.items())
        return Subgroup(name, ", ".join(levels), ", ".join(levels.values()))

    return [
        *((group(attained_age=age), by_age[age], ALWAYS) for age in by_age),
        *((group(follow_up=period), ALWAYS, by_period[period]) for period in by_period),
        *(
            (group(follow_up=period, attained_age=age), by_age[age], by_period[period])
            for period, age in product(by_period, by_age)
        ),
    ]


def _windows(
    low: float, high: float, asked: Sequence[float], default: Sequence[float], name: str
) -> list[tuple[Window, Window]]:
    """Cut from `low` to `high`, and return each piece's ends with its window, which is open at the two extremes."""
    cuts = [cut for cut in asked or default if low < cut < high]
    if asked and not cuts:
        given = ",".join(f"{cut:g}" for cut in asked)
        raise InputError(
            f"{getattr(option, name):{given}} divides nothing: this cohort's run from {low:g} to {high:g}. "
            "Give values in between, in years."
        )
    if not cuts:
        return []
    return list(zip(pairwise([low, *cuts, high]), pairwise([-math.inf, *cuts, math.inf]), strict=True))
