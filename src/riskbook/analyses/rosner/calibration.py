"""Calibration against a registry's rates, by Appendix 1 to the letter."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from riskbook.analyses.rosner.as_printed import validate_as_printed
from riskbook.analyses.rosner.imputed_model import ImputedModel
from riskbook.inference.pooling import ChiSquare
from riskbook.models.life_history import Histories
from riskbook.models.rates.registry import seer_table
from riskbook.models.rosner_colditz.log_incidence import LogIncidence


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
    imputed = ImputedModel(model, futures, seer_table() if rates is None else rates)
    result = validate_as_printed(women, imputed, "calibration_intercept", "hl")
    alpha, hl = result.get("calibration_intercept"), result.get("hl")
    return PrintedCalibration(
        pd.DataFrame(result.deciles).drop(columns="model"),
        {name: alpha[name] for name in ("estimate", "se", "lower", "upper", "p")},
        ChiSquare(hl["estimate"], hl["df"], hl["p"]),
    )
