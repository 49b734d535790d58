"""The c-statistics of the paper's Tables 5 and 6, and its test of their difference."""

import numpy as np
import pandas as pd

from riskbook.analyses.rosner.as_printed import validate_as_printed
from riskbook.analyses.rosner.study import Study, summarise
from riskbook.arrays import Floats
from riskbook.inference.pooling import pool
from riskbook.io.model_choice import ModelChoice
from riskbook.measures.stratified import Strata
from riskbook.models.gail import NO_BIRTHS, gail_log_odds

ALL = "all"
SUBGROUPS = (ALL, "early 47-69", "early 70-87", "late 47-69", "late 70-87")


def c_statistics(women: pd.DataFrame, model: ModelChoice) -> pd.DataFrame:
    """Return a model's `estimate` and `se` in each of the `SUBGROUPS`; NaN where cases are too few."""
    result = validate_as_printed(women, model, "c_age")
    names = {group.name: _subgroup(group.level) for group in result.groups}
    return result.measures.set_index("group").rename(index=names).reindex(SUBGROUPS)[["estimate", "se"]]


def _subgroup(level: str | None) -> str:
    """The paper's name for a period crossed with ages, such as "5-14, 70-85"."""
    if level is None:
        return ALL
    period, ages = level.split(", ")
    return (
        f"{'early' if period.startswith('0-') else 'late'} {'70-87' if ages.startswith('70-') else '47-69'}"
    )


def gail_score(study: Study, cohort: str) -> Floats:
    """Return Gail's log odds in each person-year, with benign disease as one biopsy and at most one relative."""
    h, years = study.histories[cohort], study.years[cohort]
    first_birth = np.where(h.parity > 0, h.births[:, 0], NO_BIRTHS)
    under, over = (gail_log_odds(age, h.menarche, first_birth, h.bbd, h.family_history) for age in (49, 50))
    return np.where(years.age < 50, under[years.woman], over[years.woman])


def rosner_glynn(strata: Strata, imputed: list[Floats], rival: Floats) -> pd.DataFrame:
    """Return an imputed score's c, its rival's and their difference (rows), with Rosner and Glynn's errors."""
    contrasts, rival_c = np.array([[1, 0], [0, 1], [1, -1]]), strata.c(rival).estimate
    estimates = [contrasts @ [strata.c(score).estimate, rival_c] for score in imputed]
    variances = [
        (contrasts @ strata.rosner_glynn(score, rival) @ contrasts.T).diagonal() for score in imputed
    ]
    return pd.DataFrame(summarise(pool(estimates, np.sqrt(variances))))
