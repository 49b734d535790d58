"""ROC, calibration and decision curves as data. Each lies on a grid, so no point is one person's."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy import special

from riskbook.arrays import Floats
from riskbook.errors import Undefined
from riskbook.evaluation.plan import Plan, replicates_each
from riskbook.inference.pooling import pool
from riskbook.inference.resampling import bootstrap_batches
from riskbook.measures.calibration import calibration_curve, e50, e90
from riskbook.measures.discrimination import roc_curve
from riskbook.measures.goodness_of_fit import calibration_groups
from riskbook.measures.risk import Risk
from riskbook.measures.utility import benefit_of_treating, decision_curve
from riskbook.outcome import Outcome

BAND_REPLICATES = 200


@dataclass(frozen=True, repr=False)
class Curves:
    """The whole cohort's curves, each a DataFrame with the columns `model` and `horizon`.

    A model that was cross-validated shows its held-out risks, from one split. Imputations are averaged. A curve
    that the design does not define has no rows.

    Attributes
    ----------
    roc : pandas.DataFrame
        `sensitivity` at each `false_positive_rate` from 0 to 1, censoring-weighted.
    calibration : pandas.DataFrame
        Smoothed `observed` risk from the 1st to the 99th percentile of `predicted`. The pointwise 95% band,
        `lower` to `upper`, is from up to 200 of the resamples, with the risks held fixed.
    deciles : pandas.DataFrame
        `people`, mean `predicted` and `observed` risk by decile, and whether that is `carried` forward.
    errors : pandas.DataFrame
        `e50` and `e90` of the calibration curve.
    distribution : pandas.DataFrame
        The `share` of people in 40 bands of risk, `lower` to `upper`, up to the 99th percentile.
    decision : pandas.DataFrame
        `net_benefit` at each `threshold`, for each model and for the policies `treat all` and `treat none`.
    """

    NAMES: ClassVar = ("roc", "calibration", "deciles", "errors", "distribution", "decision")

    roc: pd.DataFrame
    calibration: pd.DataFrame
    deciles: pd.DataFrame
    errors: pd.DataFrame
    distribution: pd.DataFrame
    decision: pd.DataFrame


_COLUMNS = {
    "roc": ("false_positive_rate", "sensitivity"),
    "calibration": ("predicted", "observed", "lower", "upper"),
    "deciles": ("people", "predicted", "observed", "carried"),
    "errors": ("e50", "e90"),
    "distribution": ("lower", "upper", "share"),
    "decision": ("threshold", "net_benefit"),
}


_NONE = Curves(*(pd.DataFrame(columns=["model", "horizon", *names]) for names in _COLUMNS.values()))


class Tracer:
    """Trace each dataset's curves on the grids of the first, and average them. A curve comes with its measure."""

    def __init__(self, plan: Plan, datasets: int) -> None:
        self._plan, self._datasets = plan, datasets
        self._grids: dict[Any, Floats] = {}
        self._traced: dict[tuple[str, str, float | None], list[Sequence[Any]]] = {}

    def trace(
        self,
        outcome: Outcome,
        horizon: float | None,
        risks: Mapping[str, Risk],
        ranks: Mapping[str, Risk],
        stream: int,
    ) -> None:
        """Add one dataset's curves by one horizon. A model that only ranks people has no `risks`."""

        def add(curve: str, model: str, function: Callable[..., Sequence[Any]], *arguments: Any) -> None:
            with suppress(Undefined):
                self._traced.setdefault((curve, model, horizon), []).append(function(outcome, *arguments))

        wants = self._plan.wants
        for name, each in ranks.items() if wants("auc") else ():
            add("roc", name, _roc, each)
        if not risks or not (wants("ici") or wants("net_benefit")):
            return
        ends = {
            name: self._grids.setdefault((name, horizon), risk.quantiles(outcome, [0.01, 0.99]))
            for name, risk in risks.items()
        }
        highest = max(each[1] for each in ends.values()) or 1.0
        for name, risk in risks.items() if wants("ici") else ():
            add(
                "calibration",
                name,
                self._smooth,
                risk,
                np.linspace(ends[name][0], ends[name][1], 100),
                stream,
            )
            add("deciles", name, calibration_groups, risk)
            add("errors", name, lambda *both: ([e50(*both).estimate], [e90(*both).estimate]), risk)
            add("distribution", name, _distribution, risk, highest)
        if wants("net_benefit"):
            grid = np.linspace(0, min(max(highest, *self._plan.thresholds, 0.01), 0.99), 61)[1:]
            for name, risk in risks.items():
                add("decision", name, lambda everyone, own: (grid, decision_curve(everyone, own, grid)), risk)
            add(
                "decision",
                "treat all",
                lambda everyone: (grid, benefit_of_treating(everyone.observed_risk, grid)),
            )
            add("decision", "treat none", lambda _: (grid, 0 * grid))

    def curves(self) -> Curves:
        return Curves(*(self._frame(field.name) for field in fields(Curves)))

    def _frame(self, curve: str) -> pd.DataFrame:
        if not (found := list(self._averages(curve))):
            return getattr(_NONE, curve)
        sizes, names = [len(values[0]) for *_, values in found], _COLUMNS[curve]
        values = np.hstack([values for *_, values in found])
        return pd.DataFrame(
            {
                "model": np.array([model for model, *_ in found], object).repeat(sizes),
                "horizon": np.array([horizon for _, horizon, _ in found], float).repeat(sizes),
                **{
                    name: row > 0 if name == "carried" else row
                    for name, row in zip(names, values, strict=True)
                },
            },
            copy=False,
        )

    def _averages(self, wanted: str) -> Iterator[tuple[str, float | None, Floats]]:
        for (curve, model, horizon), traced in self._traced.items():
            # Tied deciles may merge differently in the imputations, which then have no average.
            if curve != wanted or len(traced) < self._datasets or len({len(each[0]) for each in traced}) > 1:
                continue
            if curve == "calibration":
                grids, logits, errors = zip(*traced, strict=True)
                pooled = pool(logits, errors)
                yield (
                    model,
                    horizon,
                    np.array([grids[0], *special.expit([pooled.estimate, pooled.lower, pooled.upper])]),
                )
            else:
                yield model, horizon, np.mean(traced, axis=0)

    def _smooth(
        self, outcome: Outcome, risk: Risk, grid: Floats, stream: int
    ) -> tuple[Floats, Floats, Floats]:
        """The grid, and the logit of the calibration curve with its standard error."""

        def logit(outcome: Outcome) -> Floats:
            return special.logit(np.clip(calibration_curve(outcome, risk, grid), 1e-12, 1 - 1e-12))

        def replicates(counts: Floats) -> Floats:
            try:
                found = logit(outcome.replicate(counts))
            except Undefined:
                return np.empty((0, len(grid)))
            return found[~np.isnan(found).any(axis=1)]

        estimate = logit(outcome)
        wanted = replicates_each(min(BAND_REPLICATES, self._plan.bootstrap), self._datasets)
        units = outcome.sampling or np.arange(len(outcome))
        batches = bootstrap_batches(replicates, units, wanted, (self._plan.seed, stream), self._plan.jobs)
        draws = np.vstack([np.empty((0, len(grid))), *batches])
        return grid, estimate, np.std(draws, axis=0, ddof=1) if 2 * len(draws) > wanted else estimate * np.nan


def _roc(outcome: Outcome, risk: Risk) -> tuple[Floats, Floats]:
    rate = np.linspace(0, 1, 201)
    return np.r_[0, rate], np.r_[0, np.interp(rate, *roc_curve(outcome, risk))]


def _distribution(outcome: Outcome, risk: Risk, highest: float) -> tuple[Floats, Floats, Floats]:
    edges = np.linspace(0, highest, 41)
    below = np.r_[0, np.cumsum(outcome.population_mass[risk.order])][
        np.searchsorted(risk.sorted, edges[1:], "right")
    ]
    return edges[:-1], edges[1:], np.diff(below, prepend=0) / outcome.total
