"""c-statistics by cohort, period and age group (Tables 5 and 6).

The unit is the person-year, ranked by that year's own score: the year in which a woman is diagnosed is
compared with the years without a diagnosis in the same five-year band of age.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from riskbook.analyses.rosner.description import age_band
from riskbook.analyses.rosner.study import Study, pooled, summarise
from riskbook.arrays import Floats
from riskbook.errors import Undefined
from riskbook.inference.pooling import pool
from riskbook.measures.estimate import Estimate
from riskbook.measures.stratified import Strata
from riskbook.models.gail import NO_BIRTHS, gail_log_odds

EARLY_YEARS, OLDER = 5, 70
ALL = "all"
SUBGROUPS = (ALL, "early 47-69", "early 70-87", "late 47-69", "late 70-87")


class Ranking:
    """The scores of one cohort's person-years, by name, each a list with one array per imputation.

    The names are "log_incidence" (imputed hormone use), "gail", and in the NHS "updated" (observed use).
    """

    def __init__(self, study: Study, cohort: str, *, by_age: bool = True) -> None:
        self._study, self._cohort, self._by_age = study, cohort, by_age
        self._years = study.years[cohort]
        self._strata: dict[str, Strata] = {}
        self._c: dict[tuple[str, str], list[Estimate]] = {}

    @cached_property
    def log_incidence(self) -> list[Floats]:
        return self._study.log_rates(self._cohort)

    @cached_property
    def updated(self) -> list[Floats]:
        years = self._years
        return [
            self._study.updated_fit.log_rate(self._study.histories[self._cohort], years.woman, years.year)
        ]

    @cached_property
    def gail(self) -> list[Floats]:
        """As in the paper, benign breast disease counts as one biopsy and a family history as one relative."""
        h, years = self._study.histories[self._cohort], self._years
        first_birth = np.where(h.parity > 0, h.births[:, 0], NO_BIRTHS)
        under, over = (
            gail_log_odds(age, h.menarche, first_birth, h.bbd, h.family_history) for age in (49, 50)
        )
        return [np.where(years.age < 50, under[years.woman], over[years.woman])]

    def strata(self, subgroup: str = ALL) -> Strata:
        """Return the strata of one of the `SUBGROUPS`, whose ages are attained ages."""
        if subgroup not in self._strata:
            years = self._years
            stratum = age_band(years.age) * self._by_age
            if subgroup != ALL:
                in_period = (years.year < EARLY_YEARS) == subgroup.startswith("early")
                stratum[~in_period | ((years.age < OLDER) != subgroup.endswith("69"))] = -1
            self._strata[subgroup] = Strata(years.case, stratum, years.woman)
        return self._strata[subgroup]

    def c(self, score: str, subgroup: str = ALL) -> list[Estimate]:
        """Return a score's c-statistic in each imputation."""
        if (score, subgroup) not in self._c:
            self._c[score, subgroup] = [self.strata(subgroup).c(values) for values in getattr(self, score)]
        return self._c[score, subgroup]

    def comparison(self, first: str, second: str, subgroups: Sequence[str] = SUBGROUPS) -> pd.DataFrame:
        """Return, by subgroup, both scores' c and the paired difference (first less second), pooled.

        A subgroup with under two cases is left out.
        """
        rows = {}
        for subgroup in subgroups:
            try:
                ones, others = np.broadcast_arrays(
                    *(np.array(self.c(name, subgroup)) for name in (first, second))
                )
            except Undefined:
                continue
            parts = {first: ones, second: others, "difference": ones - others}
            rows[subgroup] = pd.concat({name: pd.Series(pooled(part)) for name, part in parts.items()})
            rows[subgroup]["cases", "count"] = self.strata(subgroup).cases
        return pd.DataFrame(rows).T

    def rosner_glynn(self, first: str, second: str, subgroup: str = ALL) -> pd.DataFrame:
        """Return both scores' c and their difference (rows), pooled with Rosner and Glynn's variances."""
        strata, estimates, ses = self.strata(subgroup), [], []
        contrasts = np.array([[1, 0], [0, 1], [1, -1]])
        for scores in zip(*np.broadcast_arrays(getattr(self, first), getattr(self, second)), strict=True):
            estimates.append(contrasts @ [strata.c(score).estimate for score in scores])
            ses.append(np.sqrt((contrasts @ strata.rosner_glynn(*scores) @ contrasts.T).diagonal()))
        return pd.DataFrame(summarise(pool(estimates, ses)), index=[first, second, "difference"])
