"""Update a fixed model in a cohort, and again in each fold and replicate."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self, cast

import numpy as np
import pandas as pd

from riskbook.arrays import Floats
from riskbook.cohort import Cohort, Dataset
from riskbook.errors import Undefined, option
from riskbook.evaluation.censoring import CensoringModel
from riskbook.evaluation.groups import Subgroup, entered
from riskbook.evaluation.scores import EVERYONE
from riskbook.evaluation.targets import Horizon
from riskbook.formula.links import LINKS
from riskbook.measures.calibration import calibration_intercept, calibration_slope
from riskbook.models.fixed import FixedModel, in_order
from riskbook.models.protocol import Learner, RiskModel
from riskbook.models.updated import Shift, UpdatedModel, base_risks, shifted
from riskbook.outcome import Outcome, Role
from riskbook.solvers.newton import Unfittable


class Recalibration:
    """A model's risks in one dataset, with its target by each horizon, in the order asked for."""

    def __init__(self, risks: list[Floats], targets: list[Horizon], slope: bool) -> None:
        self._risks, self._targets, self._slope = risks, targets, slope
        self.outcomes: list[Outcome] = [target.outcome for target in targets]
        self._link = "logit" if self.outcomes[0].is_binary else "cloglog"
        self.rising = np.argsort([outcome.horizon for outcome in self.outcomes])

    def __call__(self, training: Outcome) -> list[Floats]:
        shifts = self.shifts
        if training.role is not Role.COHORT:
            shifts = self._fit(
                [t.outcome.resampled(t.own(training.count), training.role) for t in self._targets]
            )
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
            (shift, shift.score(target.own(risk), self._link))
            for shift, risk, target in zip(shifts, self._risks, self._targets, strict=True)
        ]

    def _fit(self, outcomes: list[Outcome]) -> list[Shift]:
        try:
            return [self._shift(outcomes[at], *self._unshifted[at]) for at in self.rising]
        except Undefined as reason:
            raise Unfittable(f"The model cannot be updated, because {reason}.") from None

    def _shift(self, outcome: Outcome, unshifted: Shift, score: Floats) -> Shift:
        to_risk = LINKS[self._link].risk
        slope = calibration_slope(outcome, to_risk(score)).estimate if self._slope else 1.0
        # The measure takes risks, so the scores are lowered until none would round to a risk of 1.
        lowered = min(1 - float((slope * score).max()), 0.0)
        intercept = lowered + calibration_intercept(outcome, to_risk(lowered + slope * score)).estimate
        return unshifted._replace(intercept=intercept, slope=slope)


@dataclass(frozen=True)
class Update(RiskModel):
    """Shift a model's risks until their mean is the observed risk; with `slope`, rescale them first.

    `censoring` is the plan's, so that the observed risk is the one by which the result is evaluated.
    """

    base: FixedModel
    slope: bool
    censoring: str
    kind = "update"
    refits: ClassVar[bool] = True

    @property
    def description(self) -> str:
        return f"{self.base.description}, with its {'level and slope' if self.slope else 'level'} updated"

    @property
    def columns(self) -> dict[str, bool]:
        return self.base.columns

    def suited_to(self, df: pd.DataFrame) -> Self:
        return replace(self, base=self.base.suited_to(df))

    def bind(self, cohort: Cohort, horizons: Sequence[float]) -> list[Recalibration]:
        learners: list[Recalibration] = []
        censoring = CensoringModel(cohort, self.censoring)
        for dataset in cohort.datasets:
            times = [] if dataset.outcome.is_binary else horizons
            risks = in_order(
                base_risks(self.base, dataset.rows, times, cohort.risk_from, cohort.time_unit), dataset
            )
            targets = [
                _everyone(dataset, time, risk, censoring) for time, risk in zip(horizons, risks, strict=True)
            ]
            learners.append(Recalibration(risks, targets, self.slope))
        if (least := min(shift.slope for learner in learners for shift in learner.shifts)) <= 0:
            raise Unfittable(
                f"The calibration slope is {least:.3g}: here, higher risks do not go with more events, and rescaling "
                "would turn the model around. Check its signs and the outcome's codes, "
                f"or leave out {option.slope:True}."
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
            events=int(cohort.datasets[0].outcome.timeline.event.sum()),
            competing=None if outcome.is_binary else cohort.datasets[0].outcome.timeline.has_competing,
            time_unit=None if outcome.is_binary else cohort.time_unit or self.base.time_unit,
            risk_from=cohort.risk_from,
        )


def _everyone(dataset: Dataset, horizon: float, risk: Floats, censoring: CensoringModel) -> Horizon:
    outcome = dataset.outcome.at(horizon)
    target = Horizon(entered(Subgroup(EVERYONE), outcome), horizon, 0, outcome)
    target.outcome, _ = censoring.adjust(target.outcome, dataset, target.subgroup, [target.own(risk)], [])
    return target


def _margin(risk: Floats) -> float:
    """A power of ten that is nearer to 0 and to 1 than any other risk is."""
    inside = risk[(risk > 0) & (risk < 1)]
    nearest = min(inside.min(initial=0.5), 1 - inside.max(initial=0.5))
    return 10.0 ** max(math.floor(math.log10(nearest) - math.log10(2)), -15)
