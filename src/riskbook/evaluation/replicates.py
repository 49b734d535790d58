"""What the bootstrap does with a batch of resamples."""

from collections.abc import Mapping, Sequence

import numpy as np

from riskbook.arrays import Floats
from riskbook.cohort import Copy
from riskbook.evaluation.scores import Key
from riskbook.evaluation.views import Answers, Judged, Prediction
from riskbook.measures.estimate import Estimate
from riskbook.models.candidate import Learner
from riskbook.models.regression import Regression
from riskbook.outcome import Outcome
from riskbook.solvers.newton import Unfittable
from riskbook.vectors import pick


class Replicates:
    """Called with a batch of counts, it returns a table with a column for each, and why any refits failed.

    The table has the `fixed` rows, with the risks held fixed; then the `refitted` rows with the models fitted
    again, judged in the resample; then the same, judged in the cohort. NaN stands where there is no value.
    """

    def __init__(
        self,
        copy: Copy,
        judged: Sequence[Judged],
        learners: Mapping[str, Learner],
        fixed: list[Key],
        refitted: list[Key],
    ) -> None:
        self._copy, self._learners, self._fixed, self._refitted = copy, learners, fixed, refitted
        self._work = [(each, each.questions.only(fixed), each.questions.only(refitted)) for each in judged]
        # Fits that judge a replicate's risks may be as rough in the cohort as in the resample.
        self._cohorts = [each.view.outcome.replicate(each.view.outcome.count) for each in judged]

    def __call__(self, counts: Floats) -> tuple[Floats, list[str]]:
        counts = pick(counts, self._copy.order)  # drawn by row, however the sort broke ties
        everyone = self._copy.outcome.replicate(counts)
        refits = {
            name: _refit(learner, self._copy.outcome, everyone) for name, learner in self._learners.items()
        }
        predictions = {name: prediction for name, (prediction, _) in refits.items()}
        parts: list[dict[Key, Floats]] = [{}, {}, {}]
        for ((view, _, full, held_out), fixed, refitted), cohort in zip(
            self._work, self._cohorts, strict=True
        ):
            resampled, seen = view.outcome.replicate(view.own(counts)), full | view.see(predictions, full)
            absent = np.where(resampled.total > 0, 0, np.nan)  # a resample may miss a whole subgroup
            parts[0] |= _values(fixed.answer(resampled, held_out), absent)
            parts[1] |= _values(refitted.answer(resampled, seen), absent)
            parts[2] |= _values(refitted.answer(cohort, seen), absent)

        keys = [self._fixed, self._refitted, self._refitted]
        nothing = np.full(len(counts), np.nan)
        table = np.array(
            [part.get(key, nothing) for part, some in zip(parts, keys, strict=True) for key in some]
        )
        failures: dict[int, str] = {}
        for name, (_, failed) in refits.items():
            if failed:
                spoilt = len(self._fixed) + np.flatnonzero([name in key.models for key in self._refitted * 2])
                table[spoilt[:, None], list(failed)] = np.nan
                failures |= failed
        return table, list(failures.values())


def _values(answers: Answers, added: Floats) -> dict[Key, Floats]:
    """Keep only the numbers, so that the vectors behind them are freed before the next view."""
    return {key: found.estimate + added for key, found in answers.items() if isinstance(found, Estimate)}


def _refit(learner: Learner, cohort: Outcome, resampled: Outcome) -> tuple[Prediction, dict[int, str]]:
    """Return a model's risks after each resample, and the reasons of those that failed, which get the cohort's.

    A regression takes the whole batch. Other learners take one resample at a time, as does one that failed in
    the batch, so that it says why.
    """
    if isinstance(learner, Regression):
        risks = learner(resampled)
    else:
        risks = [np.full(resampled.count.shape, np.nan) for _ in learner(cohort)]
    failed = {}
    for b in np.flatnonzero(np.isnan(risks[0][:, 0])).tolist():
        try:
            found = learner(cohort.replicate(resampled.count[b]))
        except Unfittable as error:
            found, failed[b] = learner(cohort), str(error)
        for batch, one in zip(risks, found, strict=True):
            batch[b] = one
    return Prediction(risks), failed
