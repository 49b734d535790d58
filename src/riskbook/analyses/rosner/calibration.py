"""Calibration against a registry's rates, by Appendix 1 to the letter.

`riskbook.validate` corrects three of its steps. Here a woman's expected count is 1 − exp(−H) and not her
cumulative hazard H, she is ranked by that over her own follow-up, and α's error takes the baseline as known.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from riskbook.analyses.rosner.study import pooled
from riskbook.inference.pooling import ChiSquare, pool_chi_squares
from riskbook.measures.person_years import calibration_intercept, deciles, poisson_chi_square
from riskbook.models.life_history import Histories
from riskbook.models.rates.baseline import carry
from riskbook.models.rates.registry import Rates, seer_table
from riskbook.models.rosner_colditz.log_incidence import LogIncidence
from riskbook.outcome.person_time import PersonTime


class PrintedCalibration(NamedTuple):
    """The appendix's results, pooled over the imputations (step 20)."""

    deciles: pd.DataFrame  # decile, and its mean person_years, observed and expected
    alpha: dict[str, float]  # estimate, se, lower, upper and p
    hl: ChiSquare

    @property
    def oe_ratio(self) -> float:
        return self.deciles["observed"].sum() / self.deciles["expected"].sum()


def calibrate_as_printed(
    women: pd.DataFrame, model: LogIncidence, futures: Sequence[Histories], rates: pd.DataFrame | None = None
) -> PrintedCalibration:
    """Calibrate a model in a synthetic cohort, with each imputation of its histories, against SEER or `rates`."""
    time = PersonTime.of(women["age"], women["time"], women["event"])
    registry = Rates.from_table(seer_table() if rates is None else rates)
    registry.require(time, "Extend its age_from and age_to.")
    tables, alphas = [], []
    for histories in futures:
        hazard = carry(registry, model.by_year(histories, time.span), time).expected(time).sum(axis=1)
        expected = -np.expm1(-hazard)
        tables.append(deciles(time, expected, ranking=expected / time.exposure))
        alphas.append(calibration_intercept(time, expected))
    mean = pd.concat(tables).groupby("decile").mean().reset_index()
    return PrintedCalibration(
        mean,
        pooled(alphas),
        pool_chi_squares([poisson_chi_square(one).estimate for one in tables], len(mean)),
    )
