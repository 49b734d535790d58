"""Fit, predict and measure in each copy of a cohort, by each horizon."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

import numpy as np
import pandas as pd

from riskbook.arrays import Ints
from riskbook.cohort import Cohort, Copy
from riskbook.errors import InputError
from riskbook.evaluation import held_out, likelihood
from riskbook.evaluation.censoring import Dropouts
from riskbook.evaluation.curves import Curves, Tracer
from riskbook.evaluation.findings import Group, Resampling
from riskbook.evaluation.groups import Subgroup, entered
from riskbook.evaluation.participants import count_group, mean_groups
from riskbook.evaluation.performance import Performance, Predictions
from riskbook.evaluation.plan import Plan, replicates_each
from riskbook.evaluation.scores import EVERYONE, Pair, Scores
from riskbook.evaluation.views import Judged, Prediction, make_view
from riskbook.inference.refitting import FormulaRegression
from riskbook.inference.resampling import one_blas_thread
from riskbook.io.horizon import check_horizon
from riskbook.io.options import OutcomeOptions
from riskbook.measures.table import ReclassificationTable, reclassification_table
from riskbook.models.candidate import Candidate, Learner
from riskbook.outcome import Outcome

TableKey = tuple[str, str, float | None]


@dataclass
class Assessment:
    """What an analysis finds in each copy, before it is pooled."""

    scores: list[Scores] = field(default_factory=list)
    groups: list[Group] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    nested: Mapping[Pair, Pair] = field(default_factory=dict)
    tables: dict[TableKey, list[ReclassificationTable]] = field(default_factory=dict)
    censoring: dict[float, str] = field(default_factory=dict)
    fits: dict[str, Candidate] = field(default_factory=dict)
    curves: Curves = field(default_factory=Curves.none)
    deciles: pd.DataFrame | None = None
    resampling: Resampling = field(default_factory=Resampling)


class ByHorizon:
    """Models bound to a cohort, once each has been found to suit it."""

    def __init__(
        self,
        cohort: Cohort,
        models: Mapping[str, Candidate],
        pairs: Sequence[Pair],
        options: OutcomeOptions,
        plan: Plan,
    ) -> None:
        self._cohort, self._models, self._pairs, self._plan = cohort, models, pairs, plan
        self._horizons: Sequence[float | None] = plan.horizons or [None]
        self._found = Assessment()
        for horizon in plan.horizons:
            self._found.notes += check_horizon(cohort, horizon, options)
        for name, model in models.items():
            with _blaming(name, len(models)):
                self._found.notes += model.check(cohort, plan.waived)
        self._dropouts = Dropouts(cohort, plan.censoring)
        self._found.censoring = self._dropouts.chosen
        self._repeats = held_out.repeats_each(cohort, plan) if any(m.refits for m in models.values()) else 0
        self._replicates = replicates_each(plan.bootstrap, len(cohort.copies))
        self._tracer = Tracer(plan, len(cohort.copies))

    @one_blas_thread()
    def assess(self, groupings: Sequence[list[Subgroup]], within: list[Ints] | None) -> Assessment:
        cohort, found, bound = self._cohort, self._found, {}
        for name, model in self._models.items():
            with _blaming(name, len(self._models)):
                bound[name] = model.bind(cohort, self._plan.horizons or [1])
                if (kept := model.summarise(bound[name], cohort)) is not None:
                    found.fits[name] = kept
        counted = [
            self._assess(
                number,
                {name: each[number] for name, each in bound.items()},
                groups,
                within and within[number],
            )
            for number, groups in enumerate(groupings)
        ]
        found.groups, found.curves = mean_groups(counted), self._tracer.curves()
        failed = sum(len(each.failures) for each in found.scores)
        folds = int(held_out.split(cohort.copies[0], self._plan, 0, 0).max()) + 1 if self._repeats else 0
        copies = len(cohort.copies)
        found.resampling = Resampling(
            folds, self._repeats * copies, self._replicates * copies - failed, failed
        )
        return found

    def _assess(
        self, number: int, learners: dict[str, Learner], groups: list[Subgroup], within: Any
    ) -> list[Group]:
        copy, plan, found = self._cohort.copies[number], self._plan, self._found
        regressions = {name: each for name, each in learners.items() if isinstance(each, FormulaRegression)}
        nested = likelihood.nestings(regressions, self._pairs)
        for small, large in nested.values():
            if regressions[small].x.shape == regressions[large].x.shape:
                learners[large] = learners[
                    small
                ]  # one model: a second fit would move people by rounding alone
        full = {name: Prediction(learner(copy.outcome)) for name, learner in learners.items()}
        splits = self._splits(copy, number, learners)
        first = list(islice(splits, 1))
        # A flexible model's own fit knows who had the event, which would pass for drop-out that depends on risk.
        honest = full | {
            name: each for split in first for name, each in split.items() if self._models[name].slow
        }
        outcomes = [self._outcome(copy, at, honest) for at in range(len(self._horizons))]
        views = [
            make_view(entered(group, outcomes[at]), horizon, at, outcomes[at], within)
            for group in groups
            for at, horizon in enumerate(self._horizons)
        ]
        performance = Performance(copy, views, self._models, self._pairs, plan, full, chain(first, splits))
        for judged in performance.judged:
            if judged.view.group.name == EVERYONE:
                self._describe(judged, number)
        performance.resample(learners, self._replicates, number)
        likelihood.add_rows(performance.scores, regressions, self._pairs, nested, self._horizons)
        found.scores.append(performance.scores)
        if not number:
            found.nested = nested
            found.notes += [note for each in regressions.values() for note in each.design.notes]
            found.notes += [
                f"The models {of!r} and {against!r} give identical risks, so every difference is 0."
                for of, against in self._pairs
                if all(map(np.array_equal, full[of].risks, full[against].risks))
            ]
        return [count_group(view) for view in views]

    def _splits(self, copy: Copy, number: int, learners: Mapping[str, Learner]) -> Iterator[Predictions]:
        refitted = {name: learners[name] for name, model in self._models.items() if model.refits}
        for repeat in range(self._repeats):
            fold = held_out.split(copy, self._plan, number, repeat)
            yield held_out.predict(refitted, copy.outcome, fold, self._plan.jobs)

    def _outcome(self, copy: Copy, at: int, predictions: Predictions) -> Outcome:
        """The outcome by a horizon, with its model of drop-out."""
        if (horizon := self._horizons[at]) is None:
            return copy.outcome
        values = {name: each.risks[at] for name, each in predictions.items()}
        scores = [values.pop(name) for name, model in self._models.items() if model.ranks_only]
        return self._dropouts.outcome(copy, horizon, values.values(), scores)

    def _describe(self, judged: Judged, number: int) -> None:
        """Add the whole cohort's curves and reclassification tables by one horizon."""
        view, cuts = judged.view, self._plan.cuts
        scores = {name for name, model in self._models.items() if model.ranks_only}
        self._tracer.trace(view.outcome, view.horizon, judged.held_out, scores, number)
        for of, against in (pair for pair in self._pairs if cuts and scores.isdisjoint(pair)):
            table = reclassification_table(
                view.outcome, judged.full[against].risks, judged.full[of].risks, cuts
            )
            self._found.tables.setdefault((of, against, view.horizon), []).append(table)


@contextmanager
def _blaming(name: str, models: int) -> Iterator[None]:
    """Among several models, say which one is refused."""
    try:
        yield
    except InputError as error:
        if models > 1:
            error.args = (f"In the model {name!r}: {error.args[0]}",)
        raise
