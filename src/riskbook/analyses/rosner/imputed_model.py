"""The Rosner–Colditz model with a study's own imputations, for `riskbook.validate` and `riskbook.compare`."""

from collections.abc import Iterator, Sequence
from itertools import cycle

import numpy as np
import pandas as pd

from riskbook.arrays import Bools
from riskbook.cohort import Cohort
from riskbook.errors import InputError
from riskbook.models.life_history import Histories
from riskbook.models.protocol import Learner
from riskbook.models.published.rosner_colditz_model import RosnerColditz
from riskbook.models.rates.rate_model import RateModel, Use
from riskbook.models.rosner_colditz.log_incidence import LogIncidence
from riskbook.models.waivers import Waivers
from riskbook.notes import Note, note


class ImputedModel(RosnerColditz):
    """Coefficients, and the draws of future hormone use to judge them with over one cohort's person-years.

    Parameters
    ----------
    incidence : LogIncidence
    futures : list of Histories
        Such as `study.imputed["cts"]`. They stand in for any use that the cohort's table states.
    rates : DataFrame, optional
        The registry's, by default SEER's.
    """

    def __init__(
        self, incidence: LogIncidence, futures: Sequence[Histories], rates: pd.DataFrame | None = None
    ) -> None:
        super().__init__(incidence, rates)
        self._futures, self.draws = futures, len(futures)

    def summarise(self, learners: Sequence[Learner], cohort: Cohort) -> RateModel:
        """A result keeps the coefficients and rates, and not the women's histories."""
        return RosnerColditz(self.incidence, self.rates).summarise(learners, cohort)

    def imputes(self, df: pd.DataFrame) -> bool:
        return True

    def futures(self, df: pd.DataFrame, rng: np.random.Generator) -> Iterator[Histories]:
        return cycle(self._futures)

    def notes(self, df: pd.DataFrame, waived: Waivers, use: Use) -> list[Note]:
        if use is not Use.PERSON_YEARS or not np.array_equal(df[self.age], self._futures[0].age):
            raise InputError(
                "An ImputedModel is evaluated over the person-years of the cohort whose futures it holds. "
                "For other women, or for risks by a horizon, use RosnerColditz."
            )
        return super().notes(df, waived, use)

    def _note_hormones(self, stated: Bools, use: Use) -> Iterator[Note]:
        wording = "Hormone use after baseline is that of the study's imputations ({draws})."
        yield note("hormones_of_study", wording, draws=self.draws)
