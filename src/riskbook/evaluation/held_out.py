"""Risks from models that never saw the people whom they predict for."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from riskbook.arrays import Floats, Ints
from riskbook.cohort import Cohort, Copy
from riskbook.errors import InputError
from riskbook.evaluation.groups import read_groups
from riskbook.evaluation.learning import learn_from_each
from riskbook.evaluation.plan import Plan
from riskbook.evaluation.views import Prediction
from riskbook.inference.resampling import in_batches, in_parallel, stratified_folds
from riskbook.models.candidate import Learner
from riskbook.models.regression import Regression
from riskbook.outcome import Outcome, Role
from riskbook.solvers.newton import Unfittable

FEWEST_REPEATS, MOST_REPEATS = 3, 10
EVENTS_SEEN = 3000  # over all repeats: a split's noise falls as the events grow


def repeats_each(cohort: Cohort, plan: Plan) -> int:
    """How many times each copy of the cohort is split."""
    if not plan.folds or isinstance(plan.folds, str):
        return int(bool(plan.folds))
    events = np.count_nonzero(cohort.copies[0].outcome.timeline.event)
    repeats = min(max(math.ceil(EVENTS_SEEN / events), FEWEST_REPEATS), MOST_REPEATS)
    return max(math.ceil(repeats / len(cohort.copies)), 2)  # it takes two to see their spread


def split(copy: Copy, plan: Plan, stream: int, repeat: int) -> Ints:
    """Each row's fold, numbered from 0. It depends on the outcome and the seed, and on no model or horizon."""
    if not isinstance(plan.folds, str):
        return stratified_folds(copy.outcome.timeline.status, plan.folds, (plan.seed, stream, repeat))
    fold = read_groups(copy, plan.folds, "--folds").codes.astype(np.int64)
    if not fold.any():
        raise InputError(f"--folds {plan.folds!r} puts everyone in one fold, so nobody can be held out.")
    return fold


def predict(
    learners: Mapping[str, Learner], outcome: Outcome, fold: Ints, jobs: int | None
) -> dict[str, Prediction]:
    """Fit each model without each fold, and predict for that fold.

    A fold with more events leaves a model with lower risks, so pooled risks would rank cases too low. Each person's
    rank is therefore their place among the risks that their own fold's model gives to everyone.
    """
    members = [np.flatnonzero(fold == number) for number in range(fold.max() + 1)]
    distinct = {id(learner): name for name, learner in learners.items()}

    quick = all(isinstance(learner, Regression) for learner in learners.values())
    batches = in_batches(len(members), len(outcome)) if quick else list(np.arange(len(members))[:, None])

    def without(number: int) -> list[dict[str, Floats]]:
        found: list[dict[str, Floats]] = [{} for _ in batches[number]]
        training = 1.0 * (fold != batches[number][:, None])
        for name in distinct.values():
            fits = learn_from_each(learners[name], outcome, training, Role.FOLD)
            for part, left_out, risks in zip(found, batches[number], fits, strict=True):
                part[name] = _own(name, risks, members[left_out])
        return found

    done = in_parallel(without, list(map(len, batches)), len(outcome), jobs, "Cross-validation")
    parts = [part for batch in done for part in batch]
    predictions = {}
    for name in distinct.values():
        both = np.empty((*parts[0][name].shape[:2], len(outcome)))
        for rows, part in zip(members, parts, strict=True):
            both[:, :, rows] = part.pop(name)
        predictions[name] = Prediction(*map(list, both))
    return {name: predictions[distinct[id(learner)]] for name, learner in learners.items()}


def _own(name: str, by_horizon: Sequence[Floats] | Unfittable, rows: Ints) -> Floats:
    """The risks and the ranks of `rows`, by horizon."""
    if isinstance(by_horizon, Unfittable):
        raise InputError(
            f"The model {name!r} cannot be cross-validated, because it cannot be fitted without one of the folds. "
            f"{by_horizon} Or give --folds 0, for apparent values."
        )
    found = np.empty((2, len(by_horizon), len(rows)))
    for at, risks in enumerate(by_horizon):
        own, everyone = risks[rows], np.sort(risks)
        order = np.argsort(own)  # a sorted search reads memory in sequence
        found[0, at] = own
        found[1, at, order] = everyone.searchsorted(own[order]) + everyone.searchsorted(own[order], "right")
    return found
