"""ROC, calibration and decision curves as data. Each lies on a grid, so no point is one person's."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from riskbook.arrays import Floats
from riskbook.errors import Undefined
from riskbook.evaluation.plan import Plan, replicates_each
from riskbook.inference.pooling import pool
from riskbook.inference.resampling import bootstrap
from riskbook.measures.calibration import calibration_curve
from riskbook.measures.discrimination import roc_curve
from riskbook.measures.goodness_of_fit import calibration_groups
from riskbook.measures.risk import Risk
from riskbook.measures.utility import net_benefit
from riskbook.outcome import Outcome

BAND_REPLICATES = 200
Copies = Sequence[tuple[Outcome, Risk]]  # one model in each imputation


class Curves:
    """A result's curves, each a tidy DataFrame with a `model` column, computed when first asked for.

    Imputations are averaged. A model whose curve is undefined for the design has no rows.
    """

    NAMES = ("roc", "calibration", "deciles", "errors", "distribution", "decision")

    def __init__(self, copies: Sequence[tuple[Outcome, Mapping[str, Risk]]], plan: Plan) -> None:
        self._plan = plan
        self._models = {name: [(outcome, risks[name]) for outcome, risks in copies] for name in copies[0][1]}

    @cached_property
    def roc(self) -> pd.DataFrame:
        """`sensitivity` at each `false_positive_rate` from 0 to 1, by the horizon and censoring-weighted."""
        rate = np.linspace(0, 1, 201)

        def curve(copies: Copies) -> tuple[Floats, Floats]:
            sensitivity = np.mean([np.interp(rate, *roc_curve(*copy)) for copy in copies], axis=0)
            return np.r_[0, rate], np.r_[0, sensitivity]

        return self._frame(curve, "false_positive_rate", "sensitivity")

    @cached_property
    def calibration(self) -> pd.DataFrame:
        """Smoothed `observed` risk from the 1st to the 99th percentile of `predicted`, with a 95% band.

        The band, `lower` to `upper`, is pointwise, from 200 resamples with the risks held fixed.
        """

        def curve(copies: Copies) -> tuple[Floats, ...]:
            lowest, highest = _quantiles(copies, [0.01, 0.99])
            grid = np.linspace(lowest, highest, 100)
            fits = [self._logit_curve(*copy, grid, stream) for stream, copy in enumerate(copies)]
            pooled = pool(*zip(*fits, strict=True))
            return grid, *special.expit([pooled.estimate, pooled.lower, pooled.upper])

        return self._frame(curve, "predicted", "observed", "lower", "upper")

    @cached_property
    def deciles(self) -> pd.DataFrame:
        """`people`, mean `predicted` and `observed` risk by decile, and whether that is `carried` forward."""

        def curve(copies: Copies) -> tuple[np.ndarray, ...]:
            groups = [calibration_groups(*copy) for copy in copies]
            if len({len(each.people) for each in groups}) > 1:
                raise Undefined("tied deciles merge differently in the imputations")
            people, predicted, observed, carried = np.mean(groups, axis=0)
            return people, predicted, observed, carried > 0

        return self._frame(curve, "people", "predicted", "observed", "carried")

    @cached_property
    def errors(self) -> pd.DataFrame:
        """The median (`e50`) and 90th percentile (`e90`) of the gaps whose mean is the ICI."""

        def percentiles(outcome: Outcome, risk: Risk) -> Floats:
            gap = np.abs(calibration_curve(outcome, risk, risk.values) - risk.values)
            return np.quantile(gap, [[0.5], [0.9]], weights=outcome.mass, method="inverted_cdf")

        return self._frame(
            lambda copies: np.mean([percentiles(*copy) for copy in copies], axis=0), "e50", "e90"
        )

    @cached_property
    def distribution(self) -> pd.DataFrame:
        """The `share` of people in 40 bands of risk, `lower` to `upper`, up to the 99th percentile."""

        def curve(copies: Copies) -> tuple[Floats, ...]:
            edges = np.linspace(0, self._highest, 41)
            shares = [
                np.histogram(r.values, 40, (0, self._highest), weights=o.mass)[0] / o.total for o, r in copies
            ]
            return edges[:-1], edges[1:], np.mean(shares, axis=0)

        return self._frame(curve, "lower", "upper", "share")

    @cached_property
    def decision(self) -> pd.DataFrame:
        """`net_benefit` at each `threshold`, for each model and for the policies `treat all` and `treat none`."""
        grid = np.linspace(0, min(max(self._highest, *self._plan.thresholds, 0.01), 0.99), 61)[1:]

        def curve(copies: Copies) -> tuple[Floats, Floats]:
            return grid, np.mean([[net_benefit(*copy, t).estimate for t in grid] for copy in copies], axis=0)

        outcomes = [outcome for outcome, _ in self._models["new"]]
        policies = {
            name: [(outcome, Risk(np.full(len(outcome), risk))) for outcome in outcomes]
            for name, risk in (("treat all", 1.0), ("treat none", 0.0))
        }
        return self._frame(curve, "threshold", "net_benefit", models=self._models | policies)

    @cached_property
    def _highest(self) -> float:
        return float(max(_quantiles(copies, [0.99])[0] for copies in self._models.values())) or 1.0

    def _logit_curve(self, outcome: Outcome, risk: Risk, grid: Floats, stream: int) -> tuple[Floats, Floats]:
        def logit(outcome: Outcome) -> Floats:
            return special.logit(np.clip(calibration_curve(outcome, risk, grid), 1e-12, 1 - 1e-12))

        def replicate(counts: Floats) -> Floats | None:
            with suppress(Undefined):
                return logit(outcome.replicate(counts))
            return None

        estimate = logit(outcome)
        wanted = replicates_each(BAND_REPLICATES, len(self._models["new"]))
        replicates = bootstrap(replicate, len(outcome), wanted, (self._plan.seed, stream), self._plan.jobs)
        draws = [each for each in replicates if each is not None]
        return estimate, np.std(draws, axis=0, ddof=1) if 2 * len(draws) > wanted else estimate * np.nan

    def _frame(
        self,
        curve: Callable[[Copies], Sequence | np.ndarray],
        *columns: str,
        models: Mapping[str, Copies] | None = None,
    ) -> pd.DataFrame:
        def rows() -> Iterator[tuple]:
            for name, copies in (models or self._models).items():
                with suppress(Undefined):
                    yield from ((name, *point) for point in zip(*curve(copies), strict=True))

        return pd.DataFrame(rows(), columns=["model", *columns])


def _quantiles(copies: Copies, probabilities: list[float]) -> Floats:
    return np.mean([risk.quantiles(outcome, probabilities) for outcome, risk in copies], axis=0)
