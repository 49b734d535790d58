"""Apparent performance: train on everyone, and test on everyone."""

from riskbook.evaluation.analysis import Analysis
from riskbook.evaluation.comparison import Comparison
from riskbook.evaluation.scores import Key, Row, Table

OVERFITTED = "an estimator's own fit would flatter it, and it was not cross-validated"


def apparent(analysis: Analysis, table: Table) -> None:
    """Open a row for each key, with the apparent value as its estimate. For a fixed model that is final."""
    comparison, sample = analysis.comparison, analysis.apparent
    keys = sample.keys()
    for score in sample.score(keys, with_se=(key for key in keys if _needs_se(comparison, key))):
        key, row = score.key, Row.of(score)
        if comparison.is_slow(key) and comparison.measure(key).rule != "held out":
            row = Row(reason=row.reason or OVERFITTED)
        elif comparison.refits(key) and not row.is_test:
            row.beside["apparent"] = row.estimate
        table[key] = row


def _needs_se(comparison: Comparison, key: Key) -> bool:
    """An error that ignores the fitting is too narrow, so a fitted model has one only beside the bootstrap's."""
    if not comparison.refits(key) or comparison.measure(key).rule != "held out":
        return True
    return bool(comparison.plan.bootstrap) and not (comparison.is_cross_validated or comparison.is_slow(key))
