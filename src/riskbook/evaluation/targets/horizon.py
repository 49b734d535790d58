"""The event by a horizon; or a binary outcome, which needs none."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self
from weakref import WeakKeyDictionary

import numpy as np

from riskbook.arrays import Floats, Ints, lazy
from riskbook.cohort import FEWEST, Dataset
from riskbook.evaluation.censoring import INDEPENDENT
from riskbook.evaluation.comparison import Comparison, naming_the_model
from riskbook.evaluation.findings import Group
from riskbook.evaluation.groups import Subgroup, entered, read_groups
from riskbook.evaluation.scores import EVERYONE
from riskbook.evaluation.targets.target import Prediction, Target
from riskbook.inference.censoring_strata import NotFollowed
from riskbook.inference.delayed_entry import thin_until
from riskbook.io.horizon import check_horizon
from riskbook.io.options import OutcomeOptions
from riskbook.measures.catalogue import MEASURES
from riskbook.measures.estimate import Estimate
from riskbook.measures.risk import Risk
from riskbook.measures.within import Within
from riskbook.notes import Note
from riskbook.outcome import COMPETING, Outcome
from riskbook.outcome.sampling import unit_totals
from riskbook.vectors import pick


class Risks(NamedTuple):
    """One model's risks for one subgroup and horizon, and what ranks those people best."""

    risks: Risk
    ranks: Risk


class Horizon(Target):
    """One subgroup by one horizon. `place` is the horizon's among a prediction's."""

    measures, is_resampled = MEASURES, True

    def __init__(
        self,
        subgroup: Subgroup,
        horizon: float | None,
        place: int,
        outcome: Outcome,
        within: Ints | None = None,
        fewest: int = FEWEST,
    ) -> None:
        self.subgroup, self.horizon, self._place, self.is_timed = (
            subgroup,
            horizon,
            place,
            not outcome.is_binary,
        )
        self.outcome = outcome if subgroup.rows is None else outcome.among(subgroup.rows)
        self._free_single_cluster()
        self.unusable = None if subgroup.name == EVERYONE else _why_too_small(self.outcome, fewest)
        self.censoring: str | None = None
        self._bands = None if within is None else self.own(within)
        self._selected: WeakKeyDictionary[Prediction, Risks] = WeakKeyDictionary()

    @classmethod
    def check(cls, comparison: Comparison, options: OutcomeOptions) -> list[Note]:
        cohort, plan = comparison.cohort, comparison.plan
        notes = [note for horizon in plan.horizons for note in check_horizon(cohort, horizon, options)]
        for name, model in comparison.models.items():
            with naming_the_model(name, comparison.models):
                notes += model.check(cohort, plan.waived)
        return notes

    @classmethod
    def each(
        cls,
        comparison: Comparison,
        dataset: Dataset,
        groups: list[Subgroup],
        predictions: Mapping[str, Prediction],
    ) -> Sequence[Self]:
        plan, targets = comparison.plan, []
        within = read_groups(dataset, plan.within, "within").codes if plan.within else None
        outcomes: dict[float | None, Outcome] = {
            horizon: dataset.outcome.at(horizon) for horizon in plan.horizons
        }
        for group in groups:
            for place, (horizon, outcome) in enumerate((outcomes or {None: dataset.outcome}).items()):
                target = cls(
                    entered(group, outcome), horizon, place, outcome, within, comparison.cohort.fewest_rows
                )
                if target.is_timed and not target.unusable:
                    target._model_censoring(comparison, dataset, predictions)
                targets.append(target)
        return targets

    @lazy
    def within(self) -> Within | None:  # type: ignore[override]
        return None if self._bands is None else Within(self.outcome, self._bands)

    def own(self, values: np.ndarray) -> np.ndarray:
        """The subgroup's part of a value for each row of the dataset."""
        return values if self.subgroup.rows is None else pick(np.asarray(values), self.subgroup.rows)

    def select(self, prediction: Prediction) -> Risks:
        """Each is kept for as long as the prediction lives, so that it is sorted once."""
        if prediction not in self._selected:
            like = None if prediction.like is None else self.select(prediction.like).risks
            risks = Risk(self.own(prediction.values[self._place]), like)
            ranks = risks if prediction.ranks is None else Risk(self.own(prediction.ranks[self._place]))
            self._selected[prediction] = Risks(risks, ranks)
        return self._selected[prediction]

    def replicate(self, counts: Floats) -> Outcome:
        return self.outcome.replicate(self.own(counts))

    def unit_influence(self, estimate: Estimate) -> Floats | None:
        return None if estimate.influence is None else unit_totals(estimate.influence, self.outcome.sampling)

    def describe(self) -> Group:
        outcome, line = self.outcome, self.outcome.timeline
        competing = (line.sorted_status == COMPETING) & (line.sorted_time <= line.horizon)
        return Group(
            *self.subgroup[:3],
            horizon=self.horizon,
            people=len(outcome),
            cases=int(np.count_nonzero(outcome.case)),
            competing=int(np.count_nonzero(competing)),
            censored_early=int(np.count_nonzero(outcome.censored_early)),
            observed_risk=None if self.unusable else outcome.observed_risk,
            **self._count_units(),
            censoring=self.censoring,
            unadjusted_risk=None
            if self.censoring in (None, INDEPENDENT)
            else outcome.independent.observed_risk,
        )

    def _model_censoring(
        self, comparison: Comparison, dataset: Dataset, predictions: Mapping[str, Prediction]
    ) -> None:
        """Let the outcome's weights follow the predictions, if censoring or entry does."""
        values = {name: self.own(each.values[self._place]) for name, each in predictions.items()}
        scores = [values.pop(name) for name in predictions if comparison.models[name].ranks_only]
        try:
            self.outcome, self.censoring = comparison.censoring.adjust(
                self.outcome, dataset, self.subgroup, values.values(), scores
            )
        except NotFollowed:
            if self.subgroup.name == EVERYONE:
                raise
            self.unusable = (
                "the subgroup's people at some level of risk are not followed all the way to the horizon"
            )


def _why_too_small(outcome: Outcome, fewest: int) -> str | None:
    if outcome.case.sum() < fewest:
        return f"the subgroup has under {fewest} cases"
    if outcome.timeline.sorted_time[-1] < outcome.horizon:
        return "nobody in the subgroup is followed to the horizon"
    if thin_until(outcome) is not None:
        return "an event came while only a handful of the subgroup had entered"
    return None
