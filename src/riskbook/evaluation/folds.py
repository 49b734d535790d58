"""Split the rows into folds, and predict for each fold from models that were fitted without it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from riskbook.arrays import Floats, Ints
from riskbook.cohort import Dataset
from riskbook.errors import InputError, option
from riskbook.evaluation.groups import read_groups
from riskbook.evaluation.option_values import MOST_FOLDS
from riskbook.evaluation.targets import Prediction
from riskbook.inference.resampling import Seed, in_batches, in_parallel, stratified_folds
from riskbook.models.protocol import Learner, RiskModel
from riskbook.outcome import Outcome, Role
from riskbook.solvers.newton import Unfittable
from riskbook.vectors import rows_by_group


class Refit(NamedTuple):
    """Every row's risks by each horizon, or None. `problem` says why there are none, or which term was penalised."""

    risks: Sequence[Floats] | None
    problem: str = ""


def assign(dataset: Dataset, folds: int | str, seed: Seed) -> Ints:
    """Each row's fold, numbered from 0. It depends on the outcome and the seed, and on no model or horizon."""
    cluster = dataset.outcome.cluster
    if not isinstance(folds, str):
        return stratified_folds(dataset.outcome, folds, seed)
    fold = read_groups(dataset, folds, "folds", MOST_FOLDS).codes.astype(np.int64)
    if not fold.any():
        raise InputError(f"{option.folds:{folds!r}} puts everyone in one fold, so nobody can be held out.")
    if cluster is not None and len(np.unique(cluster * MOST_FOLDS + fold)) > len(np.unique(cluster)):
        raise InputError(
            f"{option.folds:{folds!r}} puts rows of one cluster into different folds, so a model would be tested on "
            "clusters that it has seen. Give each cluster one fold, or give the number of folds."
        )
    return fold


def predict(
    models: Mapping[str, RiskModel],
    learners: Mapping[str, Learner],
    outcome: Outcome,
    fold: Ints,
    jobs: int | None,
) -> dict[str, Prediction]:
    """Each model's held-out predictions. A fixed model's are the same in every fold."""
    found: dict[int, Prediction] = {}
    for name, learner in learners.items():
        if not models[name].refits:
            found[id(learner)] = Prediction(learner(outcome))
        elif id(learner) not in found:
            found[id(learner)] = _out_of_fold(name, models[name], learner, outcome, fold, jobs)
    return {name: found[id(learner)] for name, learner in learners.items()}


def fit_each(
    model: RiskModel, learner: Learner, outcome: Outcome, counts: Floats, role: Role
) -> Iterator[Refit]:
    """Fit a model to each vector in a batch of training counts.

    A vectorised model takes the whole batch. Whatever fails there is tried alone, with a ridge penalty.
    """
    with np.errstate(all="ignore"):
        together = learner(outcome.resampled(counts, role)) if model.vectorised else None
    for b, own in enumerate(counts):
        if together is not None and not np.isnan(together[0][b, 0]):
            yield Refit([risks[b] for risks in together])
            continue
        try:
            yield Refit(learner(outcome.resampled(own, role)))
        except Unfittable as error:
            yield _penalised(learner, outcome.resampled(own, Role.RIDGE_FALLBACK), error)


def _penalised(learner: Learner, training: Outcome, error: Unfittable) -> Refit:
    try:
        return Refit(learner(training), error.term) if error.term else Refit(None, str(error))
    except Unfittable:
        return Refit(None, str(error))


def _out_of_fold(
    name: str, model: RiskModel, learner: Learner, outcome: Outcome, fold: Ints, jobs: int | None
) -> Prediction:
    """A fold with more events leaves a model with lower risks, so pooled risks would rank cases too low.

    Each person's rank is therefore their place among the risks that their own fold's model gives to everyone.
    """
    members = rows_by_group(fold)
    batches = in_batches(len(members), len(outcome)) if model.vectorised else np.arange(len(members))[:, None]

    def hold_out(batch: int) -> list[Floats]:
        fits = fit_each(model, learner, outcome, 1.0 * (fold != batches[batch][:, None]), Role.RIDGE_FALLBACK)
        return [_risks_and_ranks(name, fit, members[k]) for fit, k in zip(fits, batches[batch], strict=True)]

    done = in_parallel(hold_out, list(map(len, batches)), len(outcome), jobs, "Cross-validation")
    parts = [part for batch in done for part in batch]
    risks, ranks = both = np.empty((*parts[0].shape[:2], len(outcome)))
    for rows, part in zip(members, parts, strict=True):
        both[:, :, rows] = part
    return Prediction(list(risks), list(ranks))


def _risks_and_ranks(name: str, fit: Refit, rows: Ints) -> Floats:
    """Those of the held-out `rows`, by horizon."""
    if fit.risks is None:
        raise InputError(
            f"The model {name!r} cannot be cross-validated, because it cannot be fitted without one of the folds. "
            f"{fit.problem} Or give {option.folds:0}, for apparent values."
        )
    found = np.empty((2, len(fit.risks), len(rows)))
    for at, risks in enumerate(fit.risks):
        own, everyone = risks[rows], np.sort(risks)
        order = np.argsort(own)  # a sorted search reads memory in sequence
        found[0, at] = own
        found[1, at, order] = everyone.searchsorted(own[order]) + everyone.searchsorted(own[order], "right")
    return found
