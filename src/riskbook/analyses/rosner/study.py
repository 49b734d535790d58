"""The two synthetic cohorts, their imputed hormone use, and the models fitted to them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

import numpy as np
import pandas as pd

from riskbook.analyses.rosner.nhs_cts import COHORTS, FUTURE, N_CTS, N_NHS, mechanism, read_recipe
from riskbook.arrays import Floats
from riskbook.columns import numbers
from riskbook.errors import InputError
from riskbook.inference.pooling import Pooled, pool
from riskbook.models.hormone_use import UseModels, fit_use_models, impute
from riskbook.models.life_history import Histories, read_histories, read_person_years
from riskbook.models.rosner_colditz.log_incidence import NAMES, LogIncidence, fit_person_years
from riskbook.solvers.newton import Unfittable

PAPER = "rosner-2013"
IMPUTATIONS = 5
MOST_FUTURES = 15_000_000  # women × imputations; each takes about 100 bytes, for its years' scores


class Study:
    """The paper's design, on synthetic cohorts. Each step is computed when it is first needed, and then kept.

    To validate a model in a cohort of your own, use `riskbook.validate` or `riskbook.compare`.

    Parameters
    ----------
    seed : int
        Picks the cohorts and the imputations.
    n_nhs, n_cts : int
        Nurses and teachers. By default, the teachers' number is derived from the paper's person-years.
    imputations : int
    as_printed : bool
        Impute as Appendix 2 does: parameters held fixed, and durations fitted as if none were censored.
    model : LogIncidence, optional
        The model to validate, in place of the one fitted to the nurses.
    recipe : DataFrame, optional
        The generators' settings, in place of `read_recipe()`.

    Attributes
    ----------
    women, histories, years : dict
        For "nhs" and "cts": the table of life histories, the same as arrays, and their person-years.
        As in the paper, only the nurses' hormone use after baseline is known.
    """

    def __init__(
        self,
        seed: int = 1,
        n_nhs: int = N_NHS,
        n_cts: int | None = None,
        imputations: int = IMPUTATIONS,
        *,
        as_printed: bool = False,
        model: LogIncidence | None = None,
        recipe: pd.DataFrame | None = None,
    ) -> None:
        if isinstance(seed, pd.DataFrame):
            raise InputError(
                "Study reproduces the 2013 paper on synthetic cohorts: it takes a seed and their sizes, not "
                'tables. For a cohort of your own, call riskbook.validate(df, time="time", event="event", '
                'model="rosner-colditz-illustrative").'
            )
        n_cts = N_CTS if n_cts is None else n_cts
        if (futures := imputations * (n_nhs + n_cts)) > MOST_FUTURES:
            raise InputError(
                f"With imputations={imputations}, n_nhs={n_nhs} and n_cts={n_cts}, there would be {futures:,} "
                f"imputed futures to hold in memory, and the limit is {MOST_FUTURES:,}. Lower one of the three."
            )
        recipe = read_recipe() if recipe is None else recipe
        nhs = mechanism("nhs", recipe["nhs"]).simulate(n_nhs, seed)
        cts = mechanism("cts", recipe["cts"]).simulate(n_cts, seed)
        self.women = {"nhs": nhs, "cts": cts.drop(columns=FUTURE)}
        self.histories = {"nhs": read_histories(nhs), "cts": read_histories(cts, future=False)}
        self.years = {cohort: read_person_years(women) for cohort, women in self.women.items()}
        self.imputations, self.seed, self.as_printed, self._given = imputations, seed, as_printed, model
        self._fits: dict[str, list[LogIncidence]] = {}

    @contextmanager
    def fitting(self, cohort: str) -> Iterator[None]:
        """Blame the cohort's size if a model cannot be fitted to it: the paper's terms are not ours to remove."""
        try:
            yield
        except Unfittable as error:
            women = self.women[cohort]
            raise InputError(
                f"With n_{cohort}={len(women)} and seed={self.seed}, the synthetic {cohort.upper()} has "
                f"{women['event'].sum():,} cases, too few to fit every term of the model. Raise n_{cohort}."
            ) from error

    @cached_property
    def use_models(self) -> UseModels:
        """The models of future hormone use, fitted in the NHS."""
        time = numbers(self.women["nhs"], "time")
        with self.fitting("nhs"):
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
            years = self.years[cohort]
            with self.fitting(cohort):
                start = fit_person_years(first, years)
                self._fits[cohort] = [start, *(fit_person_years(h, years, start) for h in others)]
        return self._fits[cohort]

    @cached_property
    def model(self) -> LogIncidence:
        """The model under validation: the one given, or the NHS's coefficients averaged over imputations."""
        return self._given or LogIncidence(pool_fits(self.fits("nhs"))["estimate"])

    @cached_property
    def updated_fit(self) -> LogIncidence:
        """The model fitted to the NHS with its observed hormone use."""
        with self.fitting("nhs"):
            return fit_person_years(self.histories["nhs"], self.years["nhs"])

    def log_rates(self, cohort: str) -> list[Floats]:
        """Return the model's log incidence in each of a cohort's person-years, for each imputation."""
        years = self.years[cohort]
        return [self.model.log_rate(h, years.woman, years.year) for h in self.imputed[cohort]]


def pool_fits(fits: Sequence[LogIncidence]) -> pd.DataFrame:
    """Pool coefficients by Rubin's rules: estimate, se, lower, upper and p for each term."""
    return pd.DataFrame(summarise(pool([fit.coef for fit in fits], [fit.se for fit in fits])), index=NAMES)


def summarise(pooled: Pooled) -> dict[str, float]:
    """Return a pooled result's estimate, se, lower, upper and p by name."""
    return {name: getattr(pooled, name) for name in ("estimate", "se", "lower", "upper", "p")}


def at_paper_settings(n_nhs: int, n_cts: int | None, imputations: int = IMPUTATIONS) -> bool:
    """Say whether a run's sizes are those of the paper."""
    return (n_nhs, n_cts or N_CTS, imputations) == (N_NHS, N_CTS, IMPUTATIONS)
