"""Update a fixed model in a cohort, and again in each fold and replicate."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self, cast

import numpy as np
import pandas as pd

from riskbook.arrays import Floats
from riskbook.cohort import Cohort
from riskbook.errors import Undefined
from riskbook.evaluation.censoring import Dropouts
from riskbook.measures.calibration import calibration_intercept, calibration_slope
from riskbook.models.candidate import Candidate, Learner
from riskbook.models.fixed import FixedModel, in_order
from riskbook.models.links import LINKS
from riskbook.models.updated import Shift, UpdatedModel, base_risks, shifted
from riskbook.outcome import Outcome
from riskbook.solvers.newton import Unfittable


class Recalibration:
    """A model's risks in one copy of a cohort, with its `outcomes` by each horizon, in the order asked for."""

    def __init__(self, risks: list[Floats], outcomes: list[Outcome], slope: bool) -> None:
        self._risks, self.outcomes, self._slope = risks, outcomes, slope
        self._link = "logit" if outcomes[0].is_binary else "cloglog"
        self.rising = np.argsort([outcome.horizon for outcome in outcomes])

    def __call__(self, outcome: Outcome) -> list[Floats]:
        shifts = self.shifts
        if outcome.count is not self.outcomes[0].count:
            shifts = self._fit([each.resampled(outcome.count, outcome.role) for each in self.outcomes])
        risks = shifted([self._risks[at] for at in self.rising], shifts, self._link)
        return [risks[at] for at in np.argsort(self.rising)]

    @cached_property
    def shifts(self) -> list[Shift]:
        """Those that suit everyone, by rising horizon."""
        return self._fit(self.outcomes)

    @cached_property
    def _unshifted(self) -> list[tuple[Shift, Floats]]:
        """For each horizon, the shift that changes nothing, and the scores that it gives."""
        shifts = [Shift(0.0, 1.0, _margin(risk)) for risk in self._risks]
        return [
            (shift, shift.score(risk, self._link)) for shift, risk in zip(shifts, self._risks, strict=True)
        ]

    def _fit(self, outcomes: list[Outcome]) -> list[Shift]:
        try:
            return [self._shift(outcomes[at], *self._unshifted[at]) for at in self.rising]
        except Undefined as reason:
            raise Unfittable(f"The model cannot be updated, because {reason}.") from None

    def _shift(self, outcome: Outcome, unshifted: Shift, score: Floats) -> Shift:
        if (entry := outcome.timeline.entry) is not None:  # those who enter after the horizon are in no mean
            outcome = outcome.resampled(outcome.count * (entry < outcome.horizon), outcome.role)
        to_risk = LINKS[self._link].risk
        slope = calibration_slope(outcome, to_risk(score)).estimate if self._slope else 1.0
        # The measure takes risks, so the scores are lowered until none would round to a risk of 1.
        lowered = min(1 - float((slope * score).max()), 0.0)
        intercept = lowered + calibration_intercept(outcome, to_risk(lowered + slope * score)).estimate
        return unshifted._replace(intercept=intercept, slope=slope)


@dataclass(frozen=True)
class Update(Candidate):
    """Shift a model's risks until their mean is the observed risk; with `slope`, rescale them first.

    `dropout` is the plan's `censoring`, so that the observed risk is the one by which the result is judged.
    """

    base: FixedModel
    slope: bool
    dropout: str
    kind = "update"
    refits: ClassVar[bool] = True

    @property
    def description(self) -> str:
        return f"{self.base.description}, with its level{' and slope' * self.slope} updated"

    @property
    def columns(self) -> dict[str, bool]:
        return self.base.columns

    def suited_to(self, df: pd.DataFrame) -> Self:
        return replace(self, base=self.base.suited_to(df))

    def bind(self, cohort: Cohort, horizons: Sequence[float]) -> list[Recalibration]:
        learners: list[Recalibration] = []
        dropouts = Dropouts(cohort, self.dropout)
        for copy in cohort.copies:
            times = [] if copy.outcome.is_binary else horizons
            risks = in_order(
                base_risks(self.base, copy.rows, times, cohort.risk_from, cohort.time_unit), copy
            )
            outcomes = [
                dropouts.outcome(copy, time, [risk]) for time, risk in zip(times, risks, strict=False)
            ]
            learners.append(Recalibration(risks, outcomes or [copy.outcome], self.slope))
        if (least := min(shift.slope for learner in learners for shift in learner.shifts)) <= 0:
            raise Unfittable(
                f"The calibration slope is {least:.3g}: here, higher risks do not go with more events, and rescaling "
                "would turn the model around. Check its signs and the outcome's codes, or leave out --slope."
            )
        return learners

    def summarise(self, learners: Sequence[Learner], cohort: Cohort) -> UpdatedModel:
        """The update that suits everyone; with imputations, the mean of theirs."""
        first, *_ = recalibrations = cast(Sequence[Recalibration], learners)
        shifts, outcome = np.array([each.shifts for each in recalibrations]), first.outcomes[0]
        return UpdatedModel(
            base=self.base.shareable,
            horizons=[] if outcome.is_binary else [first.outcomes[at].horizon for at in first.rising],
            shifts=[
                Shift(mean[0], mean[1], own.margin)
                for mean, own in zip(shifts.mean(axis=0).tolist(), first.shifts, strict=True)
            ],
            n=cohort.n,
            events=int(outcome.timeline.event.sum()),
            competing=None if outcome.is_binary else outcome.timeline.has_competing,
            time_unit=None if outcome.is_binary else cohort.time_unit or self.base.time_unit,
            risk_from=cohort.risk_from,
        )


def _margin(risk: Floats) -> float:
    """A power of ten that is nearer to 0 and to 1 than any other risk is."""
    inside = risk[(risk > 0) & (risk < 1)]
    nearest = min(inside.min(initial=0.5), 1 - inside.max(initial=0.5))
    return 10.0 ** max(math.floor(math.log10(nearest) - math.log10(2)), -15)
