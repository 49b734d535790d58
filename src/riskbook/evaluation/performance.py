"""Every measure of one or two models in one cohort, with standard errors and optimism from the bootstrap."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from riskbook.arrays import Floats
from riskbook.cohort import Copy
from riskbook.errors import InputError
from riskbook.evaluation.plan import Plan
from riskbook.inference.resampling import bootstrap
from riskbook.measures.catalogue import MEASURES, Key, Measure, Settings
from riskbook.measures.estimate import Estimate
from riskbook.measures.risk import Risk
from riskbook.models.regression import Regression
from riskbook.outcome import Outcome
from riskbook.solvers.newton import Unfittable


class Value(NamedTuple):
    """One row's numbers in one cohort; NaN where they do not apply."""

    estimate: float
    se: float = math.nan
    corrected: float = math.nan
    df: float = math.nan
    caveat: str | None = None


@dataclass
class Performance:
    """The rows that have a value, the reason why each of the others has none, and the refits that failed."""

    values: dict[Key, Value] = field(default_factory=dict)
    undefined: dict[Key, str] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)


def assess(
    copy: Copy, risks: Mapping[str, Risk], fitted: Mapping[str, Regression], plan: Plan, stream: int = 0
) -> Performance:
    """Assess `risks`. Those that come from `fitted` are refitted in every replicate; the others are held fixed.

    `stream` gives each imputation its own resamples.
    """
    outcome, settings = copy.outcome, Settings(plan.cuts, plan.thresholds, bool(fitted))
    result, estimates = Performance(), {}
    for key, found in _evaluate(_chosen(plan), outcome, risks, settings).items():
        if isinstance(found, str):
            result.undefined[key] = found
            continue
        # An analytic error ignores the fitting. The paper's rows keep theirs, since that is their method.
        se = found.se if not fitted or key.measure.endswith("_paper") else None
        df = math.nan if found.df is None else found.df
        result.values[key] = Value(found.estimate, math.nan if se is None else se, df=df, caveat=found.caveat)
        if found.df is None and (fitted or se is None):
            estimates[key] = found.estimate
    measures = [MEASURES[name] for name in dict.fromkeys(key.measure for key in estimates)]

    def row(outcome: Outcome, risks: Mapping[str, Risk]) -> Floats:
        found = _evaluate(measures, outcome, risks, settings)
        return np.array([getattr(found.get(key), "estimate", math.nan) for key in estimates])

    def replicate(counts: Floats) -> tuple[Floats, Floats] | str:
        """The measures in the resample, and their excess over the same refits' measures in the cohort."""
        resampled = outcome.replicate(counts.take(copy.order))  # drawn by row, however the sort broke ties
        if not fitted:
            return row(resampled, risks), np.full(len(estimates), math.nan)
        try:
            refitted = {name: Risk(model.risk(model.refit(resampled))) for name, model in fitted.items()}
        except Unfittable as error:
            return str(error)
        apparent = row(resampled, refitted)
        return apparent, apparent - row(outcome, refitted)

    replicates = bootstrap(replicate, len(outcome), plan.bootstrap, (plan.seed, stream), plan.jobs)
    result.failures = [each for each in replicates if isinstance(each, str)]
    if done := [each for each in replicates if not isinstance(each, str)]:
        for key, (draws, optimism) in zip(estimates, np.transpose(done, (2, 1, 0)), strict=True):
            value = result.values[key]
            if (draws := _usable(draws, plan.bootstrap)).size and math.isnan(value.se):
                value = value._replace(se=float(draws.std(ddof=1)))
            if (optimism := _usable(optimism, plan.bootstrap)).size:
                corrected = np.clip(
                    value.estimate - optimism.mean(), *MEASURES[key.measure].range_of(key.model)
                )
                value = value._replace(corrected=float(corrected))
            result.values[key] = value
    return result


def _chosen(plan: Plan) -> list[Measure]:
    for name in set(plan.measures or ()) - MEASURES.keys():
        raise InputError(f"measures= names {name!r}, which is not one of {', '.join(MEASURES)}.")
    return [measure for name, measure in MEASURES.items() if plan.measures is None or name in plan.measures]


def _evaluate(
    measures: Iterable[Measure], outcome: Outcome, risks: Mapping[str, Risk], settings: Settings
) -> dict[Key, Estimate | str]:
    return dict(row for measure in measures for row in measure.rows(outcome, risks, settings))


def _usable(draws: Floats, replicates: int) -> Floats:
    """The replicates that gave a value; or none, if they are no majority."""
    draws = draws[np.isfinite(draws)]
    return draws if 2 * len(draws) > replicates else draws[:0]
