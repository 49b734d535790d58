"""The c-statistics that the scorecard sets beside the paper's.

As in `riskbook.compare`, the year of a diagnosis is compared with the years without one in its band of age.
But the bands are the paper's eight, whose last runs from 80 to 87, and Gail's score is his formula of 1989.
"""

import numpy as np
import pandas as pd

from riskbook.analyses.rosner.description import age_band
from riskbook.analyses.rosner.study import Study, summarise
from riskbook.arrays import Floats
from riskbook.inference.pooling import pool
from riskbook.measures.stratified import Strata
from riskbook.models.gail import NO_BIRTHS, gail_log_odds
from riskbook.models.life_history import PersonYears

EARLY_YEARS, OLDER = 5, 70
ALL = "all"
SUBGROUPS = (ALL, "early 47-69", "early 70-87", "late 47-69", "late 70-87")


def paper_strata(years: PersonYears, subgroup: str = ALL) -> Strata:
    """Sort the person-years of one of the `SUBGROUPS` into the paper's bands. Its ages are attained ages."""
    stratum = age_band(years.age)
    if subgroup != ALL:
        in_period = (years.year < EARLY_YEARS) == subgroup.startswith("early")
        stratum[~in_period | ((years.age < OLDER) != subgroup.endswith("69"))] = -1
    return Strata(years.case, stratum, years.woman)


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
