"""What the bootstrap does with a batch of resamples."""

from collections.abc import Mapping, Sequence

import numpy as np

from riskbook.arrays import Floats
from riskbook.cohort import Copy
from riskbook.evaluation.learning import learn_from_each
from riskbook.evaluation.scores import Key
from riskbook.evaluation.views import Judged, Prediction
from riskbook.measures.estimate import Estimate
from riskbook.models.candidate import Learner
from riskbook.outcome import Outcome, Role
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
        refits = {name: _refit(each, self._copy.outcome, counts) for name, each in self._learners.items()}
        predictions = {name: prediction for name, (prediction, _) in refits.items()}
        parts: list[dict[Key, Floats]] = [{}, {}, {}]
        for ((view, _, full, held_out), fixed, refitted), cohort in zip(
            self._work, self._cohorts, strict=True
        ):
            resampled, seen = view.outcome.replicate(view.own(counts)), full | view.see(predictions, full)
            absent = np.where(resampled.total > 0, 0, np.nan)  # a resample may miss a whole subgroup
            asked = (fixed, resampled, held_out), (refitted, resampled, seen), (refitted, cohort, seen)
            for part, (questions, outcome, risks) in zip(parts, asked, strict=True):
                answers = questions.answer(outcome, risks, with_error=lambda _: False).items()
                part |= {key: each.estimate + absent for key, each in answers if isinstance(each, Estimate)}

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


def _refit(learner: Learner, cohort: Outcome, counts: Floats) -> tuple[Prediction, dict[int, str]]:
    """Return a model's risks after each resample, and the reasons of those that failed, which get the cohort's."""
    found = list(learn_from_each(learner, cohort, counts, Role.REPLICATE))
    failed = {b: str(each) for b, each in enumerate(found) if isinstance(each, Unfittable)}
    stand_in = learner(cohort) if failed else []
    risks = [stand_in if isinstance(each, Unfittable) else each for each in found]
    return Prediction([np.array(by_horizon) for by_horizon in zip(*risks, strict=True)]), failed
