"""The bootstrap: standard errors, and Harrell's correction for optimism."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from riskbook.arrays import Floats
from riskbook.evaluation.analysis import Analysis
from riskbook.evaluation.folds import fit_each
from riskbook.evaluation.plan import replicates_each
from riskbook.evaluation.scores import Key, Score, Table, by_key
from riskbook.evaluation.targets import Prediction
from riskbook.inference.resampling import bootstrap_batches
from riskbook.notes import note, warning
from riskbook.outcome import Role


class Batch(NamedTuple):
    """The scores of some replicates. `failed` and `penalised` say why, for each replicate whose refit was."""

    fixed: list[Score]  # of the held-out risks, in the resample
    in_resample: list[Score]  # of the refitted models
    in_cohort: list[Score]
    failed: list[str]
    penalised: list[str]


def bootstrap(analysis: Analysis, table: Table) -> None:
    """Give each row the standard errors that no formula does, and a fitted model's its `corrected` value."""
    comparison, dataset, plan = analysis.comparison, analysis.dataset, analysis.comparison.plan
    groups = {target.subgroup.name for target in analysis.apparent.targets if target.is_resampled}
    keys = [key for key, row in table.items() if key.group in groups and not (row.reason or row.is_test)]
    if not comparison.is_cross_validated:  # an estimator's apparent values have no honest interval
        keys = [key for key in keys if not comparison.is_slow(key)]
    fixed = [key for key in keys if math.isnan(table[key].se)]
    refitted = [key for key in keys if comparison.refits(key) and not comparison.is_slow(key)]
    if not (plan.bootstrap and (fixed or refitted)):
        return

    replicates = replicates_each(plan.bootstrap, len(comparison.cohort.datasets))
    units = dataset.outcome.sampling or dataset.order
    work = partial(_score_batch, analysis, fixed, refitted)
    batches = bootstrap_batches(work, units, replicates, (plan.seed, analysis.imputation), plan.jobs)
    _record(analysis, batches, replicates)

    for key, values in _replicates(batch.fixed for batch in batches).items():
        table[key].se = _mean_and_sd(values)[1]
    in_cohort = _replicates(batch.in_cohort for batch in batches)
    for key, values in _replicates(batch.in_resample for batch in batches).items():
        row, measure = table[key], comparison.measure(key)
        if measure.rule == "held out":
            row.refit_se = _mean_and_sd(values)[1]
        if key in in_cohort:
            optimism = _mean_and_sd(values - in_cohort[key])[0]
            row.beside["corrected"] = float(
                np.clip(row.beside["apparent"] - optimism, *measure.range_of(key.model))
            )


def _score_batch(analysis: Analysis, fixed: list[Key], refitted: list[Key], counts: Floats) -> Batch:
    """`counts` has a vector for each replicate, which says how often it drew each row."""
    models, apparent, outcome = analysis.comparison.models, analysis.apparent, analysis.dataset.outcome
    predictions, failures, penalised = dict(apparent.predictions), {}, dict[int, str]()
    for name in {name for key in refitted for name in key.models if models[name].refits}:
        fits = list(fit_each(models[name], analysis.learners[name], outcome, counts, Role.REPLICATE))
        risks = [predictions[name].values if fit.risks is None else fit.risks for fit in fits]
        by_horizon = [np.array(each) for each in zip(*risks, strict=True)]
        predictions[name] = Prediction(by_horizon, like=predictions[name])
        failures[name] = {b: fit.problem for b, fit in enumerate(fits) if fit.risks is None}
        penalised |= {b: fit.problem for b, fit in enumerate(fits) if fit.problem and fit.risks is not None}

    def complete(scores: Iterable[Score], failures: dict[str, dict[int, str]]) -> list[Score]:
        """Give each score a value for each replicate: NaN if it has none, or if a model was not refitted."""
        found = [score._replace(value=np.full(len(counts), score.value)) for score in scores]
        for score in found:
            for name in score.key.models:
                score.value[list(failures.get(name, ()))] = np.nan
        return found

    sample = replace(apparent, predictions=predictions)
    # Refitting does not repeat an imputation, so it would miss the optimism that comes of one.
    tested = refitted if analysis.dataset.imputed == {} else []
    return Batch(
        complete(analysis.held_out.score(fixed, counts), {}),
        complete(sample.score(refitted, counts), failures),
        complete(sample.score(tested, outcome.count), failures),
        list({b: problem for each in failures.values() for b, problem in each.items()}.values()),
        list(penalised.values()),
    )


def _replicates(batches: Iterable[list[Score]]) -> dict[Key, Floats]:
    scores = by_key(score for batch in batches for score in batch)
    return {key: np.concatenate([score.value for score in each]) for key, each in scores.items()}


def _mean_and_sd(values: Floats) -> tuple[float, float]:
    """Of the replicates that gave a value, if they are a majority."""
    usable = values[np.isfinite(values)]
    return (
        (float(usable.mean()), float(usable.std(ddof=1)))
        if 2 * len(usable) > len(values)
        else (math.nan,) * 2
    )


def _record(analysis: Analysis, batches: list[Batch], replicates: int) -> None:
    """Count the replicates, and tell of the first dataset's that did not go smoothly."""
    comparison, ran = analysis.comparison, analysis.comparison.resampling
    failed = Counter(problem for batch in batches for problem in batch.failed)
    penalised = Counter(problem for batch in batches for problem in batch.penalised)
    comparison.resampling = ran._replace(
        used=ran.used + replicates - failed.total(), failed=ran.failed + failed.total()
    )
    if failed and not ran.failed:
        wording = (
            "{share:.0%} of the bootstrap's refits failed and were left out, so intervals may be too narrow; "
            "if half fail, none is given. Most often: {problem}"
        )
        facts = {"share": failed.total() / replicates, "problem": failed.most_common(1)[0][0]}
        comparison.notes.append(warning("refits_failed", wording, **facts))
    if penalised and not analysis.imputation:
        wording = (
            "In {share:.1%} of the bootstrap's refits a coefficient had no finite estimate, most often that of "
            "{term}, so those fits had a weak ridge penalty."
        )
        facts = {"share": penalised.total() / replicates, "term": penalised.most_common(1)[0][0]}
        comparison.notes.append(note("refits_penalised", wording, **facts))
