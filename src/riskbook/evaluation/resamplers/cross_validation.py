"""Repeated cross-validation: pool the held-out predictions of a split, score them, and average over the splits."""

import math
from dataclasses import replace

import numpy as np

from riskbook.evaluation.analysis import Analysis
from riskbook.evaluation.comparison import Comparison
from riskbook.evaluation.sample import Sample
from riskbook.evaluation.scores import Key, Row, Score, Table, by_key
from riskbook.evaluation.targets import Prediction
from riskbook.inference.resampling import in_batches

FEWEST_REPEATS, MOST_REPEATS = 3, 10
EVENTS_SEEN = 3000  # over all repeats: a split's noise falls as the events grow


def cross_validation(analysis: Analysis, table: Table) -> None:
    """Make the cross-validated value the estimate of each model that was fitted here."""
    comparison = analysis.comparison
    if not comparison.is_cross_validated:
        return
    estimated = {key for key, row in table.items() if _is_estimated_here(analysis, key, row)}
    # A formula's `_paper` rows describe its full fit, as the paper does, and have this value beside them.
    keys = [key for key in table if key in estimated or _is_papers(comparison, key)]
    with_se = [key for key in estimated if _needs_se(comparison, key)]

    repeats = _repeats(analysis)
    scores = list(analysis.split(0).score(keys, with_se=with_se))
    tests = {score.key for score in scores if not math.isnan(score.df) or score.reason}
    for batch in in_batches(repeats - 1, len(analysis.dataset.outcome)):
        scores += _score_together([analysis.split(1 + repeat) for repeat in batch], keys, tests)
    comparison.resampling = comparison.resampling._replace(repeats=comparison.resampling.repeats + repeats)

    splits = by_key(scores)
    for key in keys:
        first, *_ = each = splits.get(key, [Score(key, reason="too few people are in the subgroup")])
        values = [
            value for score in each for value in np.ravel(score.value).tolist() if not math.isnan(value)
        ]
        if key in estimated:
            table[key] = _combine(comparison, first, values, table[key].beside)
        elif not first.reason:
            table[key].beside["held_out"] = sum(values) / len(values)


def _score_together(splits: list[Sample], keys: list[Key], singly: set[Key]) -> list[Score]:
    """Score splits as one batch, which spares the interpreter. χ² tests take no batch, and go `singly`."""
    predictions = dict(splits[0].predictions)
    for name in (name for name, each in predictions.items() if each.ranks is not None):
        risks, ranks = zip(
            *((each.predictions[name].values, each.predictions[name].ranks) for each in splits), strict=True
        )
        predictions[name] = Prediction(list(np.stack(risks, axis=1)), list(np.stack(ranks, axis=1)))
    with np.errstate(all="ignore"):
        scores = list(
            replace(splits[0], predictions=predictions).score(key for key in keys if key not in singly)
        )
    return scores + [score for each in splits for score in each.score(key for key in keys if key in singly)]


def _combine(comparison: Comparison, first: Score, values: list[float], beside: dict[str, float]) -> Row:
    """The mean over the splits, with the first one's standard error. A test is of the first split alone."""
    row = Row.of(first)
    row.beside = beside
    if not first.reason and comparison.measure(first.key).rule == "held out":
        row.estimate = sum(values) / len(values)
        row.split_se = _share_of_spread(comparison, first.key) * float(np.std(values, ddof=len(values) > 1))
    return row


def _share_of_spread(comparison: Comparison, key: Key) -> float:
    """How much of the standard deviation over splits joins the standard error with the held-out risks fixed.

    Held-out risks share their training data, which that error misses, and which the spread of a smooth
    measure reflects. In any other it is mostly noise, and is added only if there are no refits to go by.
    """
    if comparison.measure(key).is_smooth and isinstance(comparison.plan.folds, int):
        return math.sqrt((comparison.resampling.folds - 1) / 2)
    return float(comparison.is_slow(key))


def _is_estimated_here(analysis: Analysis, key: Key, apparent: Row) -> bool:
    comparison = analysis.comparison
    if comparison.is_slow(key):
        return True
    # Where gaps are filled anew, fixed models are scored on the same values, so that contrasts are fair.
    is_affected = comparison.refits(key) or analysis.imputes_within_folds
    return is_affected and comparison.measure(key).rule == "held out" and not apparent.reason


def _is_papers(comparison: Comparison, key: Key) -> bool:
    return comparison.refits(key) and comparison.measure(key).rule == "paper"


def _needs_se(comparison: Comparison, key: Key) -> bool:
    return bool(comparison.plan.bootstrap) or not comparison.refits(key) or _is_papers(comparison, key)


def _repeats(analysis: Analysis) -> int:
    """How many times the dataset is split. Imputations share the repeats, and Rubin's rules take in their spread."""
    if isinstance(analysis.comparison.plan.folds, str) or analysis.imputes_within_folds:
        return 1
    events = np.count_nonzero(analysis.dataset.outcome.timeline.event)
    repeats = min(max(math.ceil(EVENTS_SEEN / events), FEWEST_REPEATS), MOST_REPEATS)
    return max(math.ceil(repeats / len(analysis.comparison.cohort.datasets)), 2)
