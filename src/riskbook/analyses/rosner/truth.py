"""What only a simulation can know about a cohort: its true hormone use and its true rates."""

import numpy as np
import pandas as pd

from riskbook.analyses.rosner.description import BANDS, age_band
from riskbook.analyses.rosner.nhs_cts import mechanism
from riskbook.models.life_history import Histories, read_histories, read_person_years
from riskbook.models.rates.registry import seer_table
from riskbook.models.rosner_colditz.log_incidence import LogIncidence, fit_person_years


class Truth:
    """The synthetic "nhs" or "cts" of this size and seed, with nothing hidden.

    Attributes
    ----------
    model : LogIncidence
        The generating coefficients.
    women, histories, years
        With the true future hormone use.
    rate : ndarray
        The true incidence in each person-year.
    """

    def __init__(self, cohort: str, n: int, seed: int) -> None:
        source = mechanism(cohort)
        self.model, self.women = source.model, source.simulate(n, seed)
        self.histories, self.years = read_histories(self.women), read_person_years(self.women)
        self.rate = source.rate(self.histories, self.years)

    def population_rates(self) -> pd.DataFrame:
        """Return the cohort's true incidence by age, in the form of `seer_table`."""
        band, exposure = age_band(self.years.age), self.years.exposure
        cases, years = (np.bincount(band, x, len(BANDS)) for x in (self.rate * exposure, exposure))
        return seer_table().assign(rate_per_100000=1e5 * cases / years)

    def noise_free_fit(self, histories: Histories) -> LogIncidence:
        """Fit the model to each year's expected number of cases, which shows a bias without the cases' noise."""
        return fit_person_years(
            histories, self.years._replace(case=self.rate * self.years.exposure), self.model
        )
