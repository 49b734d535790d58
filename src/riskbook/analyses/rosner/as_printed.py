"""The paper's validation to the letter, as a kind of target for the engine.

`riskbook.validate` corrects three steps of Appendix 1. Here a woman's expected count is 1 − exp(−H) and not her
cumulative hazard H, she is ranked by that over her own follow-up, and α's error takes the baseline as known.
The last band of age runs from 80 to 87.
"""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
import pandas as pd

from riskbook.analyses.rosner.description import BAND_STARTS
from riskbook.api.result import Result
from riskbook.api.running import run
from riskbook.arrays import Floats, lazy
from riskbook.cohort import Dataset
from riskbook.evaluation.comparison import Comparison
from riskbook.evaluation.groups import Subgroup
from riskbook.evaluation.targets.person_years import CROSSED, Hazards, PersonYears
from riskbook.evaluation.targets.target import Prediction
from riskbook.io.model_choice import ModelChoice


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


def validate_as_printed(women: pd.DataFrame, model: ModelChoice, *measures: str) -> Result:
    """`riskbook.validate` over the person-years of a synthetic cohort, by the paper's procedure."""
    keywords = {"time": "time", "event": "event", "measures": measures}
    return run(women, {"new": model}, keywords, target=AsPrinted)
