"""Two cohorts, their imputed hormone use, and the models fitted to them."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from riskbook.analyses.rosner.nhs_cts import COHORTS, N_CTS, N_NHS, simulate_cts, simulate_nhs
from riskbook.arrays import Floats
from riskbook.columns import numbers
from riskbook.inference.pooling import Pooled, pool
from riskbook.measures.estimate import Estimate
from riskbook.models.hormone_use import UseModels, fit_use_models, impute
from riskbook.models.life_history import Histories, PersonYears, read_histories, read_person_years
from riskbook.models.rosner_colditz import NAMES, LogIncidence, fit_person_years

PAPER = "rosner-2013"
IMPUTATIONS = 5


class Study:
    """The paper's design. Each step is computed when it is first needed, and then kept.

    Parameters
    ----------
    nhs, cts : DataFrame
        Life histories with follow-up. The first cohort, in which models are developed, also has its
        observed future hormone use.
    imputations, seed : int
    as_printed : bool
        Impute as Appendix 2 does: parameters held fixed, and durations fitted as if none were censored.
    model : LogIncidence, optional
        The model to validate, in place of the one fitted in the first cohort.
    """

    def __init__(
        self,
        nhs: pd.DataFrame,
        cts: pd.DataFrame,
        imputations: int = IMPUTATIONS,
        seed: int = 1,
        *,
        as_printed: bool = False,
        model: LogIncidence | None = None,
    ) -> None:
        self.women = {"nhs": nhs, "cts": cts}
        self.histories = {"nhs": read_histories(nhs), "cts": read_histories(cts, future=False)}
        self.years: dict[str, PersonYears] = {name: read_person_years(df) for name, df in self.women.items()}
        self.imputations, self.seed, self.as_printed, self._given = imputations, seed, as_printed, model
        self._fits: dict[str, list[LogIncidence]] = {}

    @classmethod
    def simulated(
        cls,
        seed: int = 1,
        n_nhs: int = N_NHS,
        n_cts: int | None = None,
        imputations: int = IMPUTATIONS,
        *,
        as_printed: bool = False,
        model: LogIncidence | None = None,
    ) -> "Study":
        """Return the study of the two synthetic cohorts."""
        cohorts = simulate_nhs(n_nhs, seed), simulate_cts(n_cts, seed)
        return cls(*cohorts, imputations, seed, as_printed=as_printed, model=model)

    @cached_property
    def use_models(self) -> UseModels:
        """The models of future hormone use, fitted in the NHS."""
        time = numbers(self.women["nhs"], "time")
        return fit_use_models(self.histories["nhs"], time, censoring=not self.as_printed)

    @cached_property
    def imputed(self) -> dict[str, list[Histories]]:
        """Each cohort's histories, completed from baseline data alone."""
        rng = np.random.default_rng([self.seed, 1 + len(COHORTS)])  # the streams before it drew the cohorts
        return {
            name: impute(self.use_models, histories, self.imputations, rng, proper=not self.as_printed)
            for name, histories in self.histories.items()
        }

    def fits(self, cohort: str) -> list[LogIncidence]:
        """Return the log-incidence model fitted to each of a cohort's imputations."""
        if cohort not in self._fits:
            first, *others = self.imputed[cohort]
            start = fit_person_years(first, self.years[cohort])
            self._fits[cohort] = [start, *(fit_person_years(h, self.years[cohort], start) for h in others)]
        return self._fits[cohort]

    @cached_property
    def model(self) -> LogIncidence:
        """The model under validation: the one given, or the NHS's coefficients averaged over imputations."""
        return self._given or LogIncidence(pool_fits(self.fits("nhs"))["estimate"])

    @cached_property
    def updated_fit(self) -> LogIncidence:
        """The model fitted to the NHS with its observed hormone use."""
        return fit_person_years(self.histories["nhs"], self.years["nhs"])

    def log_rates(self, cohort: str) -> list[Floats]:
        """Return the model's log incidence in each of a cohort's person-years, for each imputation."""
        years = self.years[cohort]
        return [self.model.log_rate(h, years.woman, years.year) for h in self.imputed[cohort]]


def pool_fits(fits: Sequence[LogIncidence]) -> pd.DataFrame:
    """Pool coefficients by Rubin's rules: estimate, se, lower, upper and p for each term."""
    return pd.DataFrame(summarise(pool([fit.coef for fit in fits], [fit.se for fit in fits])), index=NAMES)


def pooled(estimates: Sequence[Estimate] | np.ndarray) -> dict[str, float]:
    """Pool one measure's estimates over the imputations."""
    return summarise(pool(*np.array([(one.estimate, one.se) for one in estimates]).T))


def summarise(pooled: Pooled) -> dict[str, float]:
    """Return a pooled result's estimate, se, lower, upper and p by name."""
    return {name: getattr(pooled, name) for name in ("estimate", "se", "lower", "upper", "p")}


def at_paper_settings(n_nhs: int, n_cts: int | None, imputations: int = IMPUTATIONS) -> bool:
    """Say whether a run's sizes are those of the paper."""
    return (n_nhs, n_cts or N_CTS, imputations) == (N_NHS, N_CTS, IMPUTATIONS)
