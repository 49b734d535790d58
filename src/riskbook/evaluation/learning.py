"""Fit a model again to each of several folds or resamples."""

from collections.abc import Iterator, Sequence

import numpy as np

from riskbook.arrays import Floats
from riskbook.models.candidate import Learner
from riskbook.models.regression import Regression
from riskbook.outcome import Outcome, Role
from riskbook.solvers.newton import Unfittable


def learn_from_each(
    learner: Learner, cohort: Outcome, counts: Floats, role: Role
) -> Iterator[Sequence[Floats] | Unfittable]:
    """Yield, for each vector in a batch of counts, the risks by each horizon, or why there are none.

    A regression takes the whole batch. Other learners take one vector at a time, as does a regression that
    failed in the batch: alone, a fold's fit is steadied, and a replicate's says what is wrong.
    """
    with np.errstate(all="ignore"):
        together = learner(cohort.resampled(counts, role)) if isinstance(learner, Regression) else None
    for b, own in enumerate(counts):
        if together is not None and not np.isnan(together[0][b, 0]):
            yield [risks[b] for risks in together]
            continue
        try:
            yield learner(cohort.resampled(own, role))
        except Unfittable as error:
            yield error
