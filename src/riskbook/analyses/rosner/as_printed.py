"""The paper's validation to the letter, as a kind of target for the engine.

`riskbook.validate` corrects three steps of Appendix 1. Here a woman's expected count is 1 − exp(−H) and not her
cumulative hazard H, she is ranked by that over her own follow-up, and α's error takes the baseline as known.
The last band of age runs from 80 to 87.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from riskbook.analyses.rosner.description import BAND_STARTS
from riskbook.analyses.rosner.imputed_model import ImputedModel
from riskbook.api.result import Result
from riskbook.api.running import run
from riskbook.arrays import Floats, lazy
from riskbook.cohort import Dataset
from riskbook.evaluation.comparison import Comparison
from riskbook.evaluation.groups import Subgroup
from riskbook.evaluation.targets.person_years import CROSSED, Hazards, PersonYears
from riskbook.evaluation.targets.target import Prediction
from riskbook.inference.pooling import ChiSquare
from riskbook.io.model_choice import ModelChoice
from riskbook.models.life_history import Histories
from riskbook.models.rates.registry import seer_table
from riskbook.models.rosner_colditz.log_incidence import LogIncidence


class PrintedHazards(Hazards):
    mix_influence = None

    @lazy
    def expected(self) -> Floats:
        return -np.expm1(-self.hazard.sum(axis=1))

    @property
    def initial_rate(self) -> Floats:
        return self.expected / self.time.exposure


class AsPrinted(PersonYears):
    hazards, oldest = PrintedHazards, int(BAND_STARTS[-1])

    @classmethod
    def each(
        cls,
        comparison: Comparison,
        dataset: Dataset,
        groups: list[Subgroup],
        predictions: Mapping[str, Prediction],
    ) -> Sequence[Self]:
        """Everyone, and for the c-statistic the four cells of Table 5."""
        kept = (None, CROSSED) if comparison.plan.wants("c_age") else (None,)
        return [
            each
            for each in super().each(comparison, dataset, groups, predictions)
            if each.subgroup.by in kept
        ]


class PrintedCalibration(NamedTuple):
    """The appendix's results, pooled over the imputations (step 20)."""

    deciles: pd.DataFrame  # decile, and its mean person_years, observed and expected
    alpha: dict[str, float]  # estimate, se, lower, upper and p
    hl: ChiSquare

    @property
    def oe_ratio(self) -> float:
        return self.deciles["observed"].sum() / self.deciles["expected"].sum()


def validate_as_printed(women: pd.DataFrame, model: ModelChoice, *measures: str) -> Result:
    """`riskbook.validate` over the person-years of a synthetic cohort, by the paper's procedure."""
    keywords = {"time": "time", "event": "event", "measures": measures}
    return run(women, {"new": model}, keywords, target=AsPrinted)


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
