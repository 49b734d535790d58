"""The engine's work when there is no horizon: judge each model's rates over all person-years."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from riskbook.arrays import Floats, Ints
from riskbook.cohort import Cohort, Copy
from riskbook.columns import numbers
from riskbook.errors import InputError, Undefined
from riskbook.evaluation.findings import Group
from riskbook.evaluation.groups import FEWEST, Subgroup
from riskbook.evaluation.person_years_bands import Stretch, bands
from riskbook.evaluation.plan import THRESHOLDS, Plan
from riskbook.evaluation.scores import DIFFERENCE, EVERYONE, Key, Pair, Scores, Value
from riskbook.measures import person_years as measures
from riskbook.measures.catalogue import PERSON_YEARS
from riskbook.measures.estimate import Estimate
from riskbook.models.candidate import Candidate
from riskbook.models.forecast import Forecast, Integral
from riskbook.models.rate_model import RateModel
from riskbook.models.waivers import Waivers
from riskbook.outcome.person_time import PersonTime

Found = dict[str, Estimate | str]  # by measure: its value, or why it has none


def check(cohort: Cohort, models: Mapping[str, Candidate], plan: Plan, waived: Waivers) -> list[str]:
    """Refuse what cannot be judged without a horizon, and return the notes of what can."""
    family = _family(models)
    if plan.cuts or plan.thresholds != THRESHOLDS:
        raise InputError("--cuts and --thresholds are risks by a horizon. Give --horizon, or leave them out.")
    if not any(map(plan.wants, PERSON_YEARS)):
        raise InputError(
            f"Without --horizon the measures are {', '.join(PERSON_YEARS)}. Name one, or give --horizon."
        )
    notes = [note for model in family.values() for note in model.check_person_years(cohort, waived)]
    first, *others = family.values()
    for other in others:
        one, another = (numbers(cohort.rows, model.age) for model in (first, other))
        if np.abs(one - another).max() >= 1:
            raise InputError(
                f"The models take age from columns {first.age!r} and {other.age!r}, which differ by a year or more. "
                "Both must be the age at which follow-up starts."
            )
    return list(dict.fromkeys(notes))


def assess(
    cohort: Cohort,
    models: Mapping[str, Candidate],
    pairs: Sequence[Pair],
    groupings: Sequence[list[Subgroup]],
    plan: Plan,
    within: Sequence[Ints] | None = None,
) -> tuple[list[Scores], list[Group], pd.DataFrame]:
    """Return the scores of each copy or draw, the groups, and everyone's deciles averaged over the draws."""
    family = _family(models)
    whole = next(iter(family.values())).followed(cohort, cohort.copies[0])
    cuts = [part for part in bands(whole, plan.ages, plan.periods) if len(part.of(whole)) >= FEWEST]
    parts = [
        [
            *(Stretch(g if g.rows is None else g._replace(rows=np.sort(copy.order[g.rows]))) for g in groups),
            *cuts,
        ]
        for copy, groups in zip(cohort.copies, groupings, strict=True)
    ]
    scores, tables = [], []
    for k, copy in enumerate(cohort.copies):
        level = None if within is None else within[k][np.argsort(copy.order)]
        for found, deciles in _draws(cohort, copy, family, parts[k], level, plan, k):
            scores.append(_scores(found, pairs))
            tables.append(deciles)
    return scores, [_describe(part, whole) for part in parts[0]], _mean_deciles(tables)


def _family(models: Mapping[str, Candidate]) -> dict[str, RateModel]:
    for name, model in models.items():
        if not isinstance(model, RateModel):
            raise InputError(
                f"Give --horizon, the time by which model {name} ({model.description}) predicts. Only a model that "
                "is carried by a registry's rates, such as gail, can be judged over person-years without one."
            )
    return dict(models)  # type: ignore[arg-type]


def _draws(
    cohort: Cohort,
    copy: Copy,
    models: Mapping[str, RateModel],
    parts: Sequence[Stretch],
    level: Ints | None,
    plan: Plan,
    stream: int,
) -> Iterator[tuple[dict[str, dict[str, Found]], dict[str, pd.DataFrame]]]:
    """Yield, for each draw, what is found by group and model, and each model's deciles.

    A model that imputes nothing is judged in the first draw, and its results stand for the others.
    """
    followed = {name: model.followed(cohort, copy) for name, model in models.items()}
    drawn = {  # each from the same random numbers, so that two models are compared on the same draws
        name: model.forecasts(copy.rows, followed[name], np.random.default_rng([plan.seed, stream]))
        for name, model in models.items()
    }
    imputing = [name for name, model in models.items() if model.imputes(copy.rows)]
    found: dict[str, dict[str, Found]] = {part.group.name: {} for part in parts}
    deciles: dict[str, pd.DataFrame] = {}
    draws = max((models[name].draws for name in imputing), default=1)
    for draw in range(math.ceil(draws / len(cohort.copies))):
        forecasts = {name: next(drawn[name]) for name in (imputing if draw else models)}
        for part in parts:
            time = part.of(next(iter(followed.values())))
            ranks = measures.AgeBands(time, None if level is None else level[time.rows])
            for name, forecast in forecasts.items():
                judged = _Judged(forecast, replace(time, age=followed[name].age[time.rows]), ranks)
                too_few = part.group.name != EVERYONE and time.case.sum() < FEWEST
                found[part.group.name][name] = {
                    measure: f"there are under {FEWEST} cases"
                    if too_few
                    else _attempt(getattr(judged, measure))
                    for measure in filter(plan.wants, PERSON_YEARS)
                }
                if part.group.name == EVERYONE and judged.has_deciles:
                    deciles[name] = judged.deciles
        yield found, dict(deciles)


class _Judged:
    """One model's hazards over one part of follow-up. Each measure of the catalogue is a method."""

    def __init__(self, forecast: Forecast, time: PersonTime, ranks: measures.AgeBands) -> None:
        self._forecast, self._time, self._ranks = forecast, time, ranks
        self.has_deciles = len(time) >= 10 * FEWEST  # smaller tenths would give people's follow-up away

    @cached_property
    def _integral(self) -> Integral:
        return self._forecast.integral(self._time)

    @cached_property
    def _expected(self) -> Floats:
        return self._integral.hazard.sum(axis=1)

    @cached_property
    def _mix_influence(self) -> Floats | None:
        return self._forecast.mix_influence(self._integral)

    @cached_property
    def deciles(self) -> pd.DataFrame:
        """People are ranked by their rate when this follow-up begins: a later rate would depend on when it ends."""
        time = self._time
        rate = self._forecast.log_rate(time.rows, time.start.astype(np.int64), time.age + time.start)
        return measures.deciles(time, self._expected, rate)

    def c_age(self) -> Estimate:
        return self._ranks.c_age(self._forecast.ranking)

    def oe_ratio(self) -> Estimate:
        return measures.oe_ratio(self._time, self._expected, self._mix_influence)

    def calibration_intercept(self) -> Estimate:
        return measures.calibration_intercept(self._time, self._expected, self._mix_influence)

    def calibration_slope(self) -> Estimate:
        return measures.calibration_slope(self._time, self._integral.hazard, self._forecast.score)

    def hl(self) -> Estimate:
        if self._time.weight is not None:
            raise Undefined("it is not defined with sampling weights")
        if not self.has_deciles:
            raise Undefined(f"there are under {10 * FEWEST} people to divide into tenths")
        return measures.hl(self.deciles)


def _attempt(measure: Callable[[], Estimate]) -> Estimate | str:
    try:
        return measure()
    except Undefined as reason:
        return str(reason)


def _scores(found: Mapping[str, Mapping[str, Found]], pairs: Sequence[Pair]) -> Scores:
    rows: dict[Key, Estimate | str] = {}
    for group, by_model in found.items():
        for name, values in by_model.items():
            rows |= {Key(measure, name, group=group): value for measure, value in values.items()}
        for of, against in pairs:
            one, other = (by_model[name].get("c_age") for name in (of, against))
            if isinstance(one, Estimate) and isinstance(other, Estimate):
                rows[Key("c_age", DIFFERENCE, of, against, group)] = one - other
    scores = Scores()
    for key, row in rows.items():
        if isinstance(row, str):
            scores.undefined[key] = row
        else:
            se, df = (math.nan if x is None else x for x in (row.se, row.df))
            scores.values[key] = Value(row.estimate, se, df, caveat=row.caveat)
    return scores


def _describe(part: Stretch, whole: PersonTime) -> Group:
    time, (name, by, level, _) = part.of(whole), part.group
    return Group(
        name, by, level, None, len(time), int(time.case.sum()), 0, 0, None, float(time.exposure.sum())
    )


def _mean_deciles(draws: Sequence[Mapping[str, pd.DataFrame]]) -> pd.DataFrame:
    if not draws[0]:
        return pd.DataFrame(columns=["model", "decile", "person_years", "observed", "expected"])
    totals = {name: pd.concat(draw[name] for draw in draws).groupby("decile").sum() for name in draws[0]}
    return (pd.concat(totals, names=["model"]) / len(draws)).reset_index()
