"""Calibrate relative risks against population rates (Appendix 1 and Table 7)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from riskbook.analyses.papers.published import printed
from riskbook.analyses.rosner.description import BANDS
from riskbook.analyses.rosner.study import PAPER, Study, pooled
from riskbook.arrays import Floats, Ints
from riskbook.columns import numbers
from riskbook.errors import InputError
from riskbook.measures.estimate import Estimate
from riskbook.measures.incidence import (
    case_mix,
    poisson_alpha,
    poisson_hosmer_lemeshow,
    rate_calibration_slope,
)
from riskbook.measures.risk import Risk
from riskbook.models.life_history import PersonYears
from riskbook.models.rules import Rule, enforce


def seer_table() -> pd.DataFrame:
    """Return the paper's SEER rates: `age_from`, `age_to` (inclusive) and `rate_per_100000`."""
    rates = printed(PAPER)["Appendix 1", "seer_rate_per_100000"]
    rows = [(*map(int, band.split("-")), float(rates[band])) for band in BANDS]
    return pd.DataFrame(rows, columns=["age_from", "age_to", "rate_per_100000"])


class Calibration:
    """One imputation's expected cases, and their comparison with the observed.

    Parameters
    ----------
    years : PersonYears
    log_rate : ndarray
        The model's log incidence or log relative risk in each person-year; a constant in it cancels.
    rates : DataFrame
        The population's incidence, in the form of `seer_table`.
    as_printed : bool
        Follow Appendix 1 to the letter: a woman's expected count is 1 − exp(−H), she is ranked by that over
        her follow-up time, and the baseline rates are taken as known. Otherwise it is her cumulative
        hazard H, she is ranked by her first year's rate, and α's error allows for the baseline rates'.
    """

    def __init__(
        self, years: PersonYears, log_rate: Floats, rates: pd.DataFrame, *, as_printed: bool = False
    ) -> None:
        self._years, self._as_printed = years, as_printed
        self._band, population = _bands(rates, years.age)
        self._relative_risk = np.exp(log_rate - log_rate.mean())
        self._mix = case_mix(self._band, years.case, years.exposure, self._relative_risk)
        self._baseline = population[self._band] * self._mix.factor[self._band]
        self.rate = self._baseline * self._relative_risk
        self.observed, self.time, hazard = (
            years.by_woman(x) for x in (years.case, years.exposure, self.rate * years.exposure)
        )
        self.expected = -np.expm1(-hazard) if as_printed else hazard

    @cached_property
    def deciles(self) -> pd.DataFrame:
        """Person-years, observed and expected cases in each tenth of the women, by predicted risk."""
        rank = self.expected / self.time if self._as_printed else self.rate[self._years.year == 0]
        decile = Risk(rank).categories(np.quantile(rank, np.arange(1, 10) / 10))
        women = pd.DataFrame(
            {"person_years": self.time, "observed": self.observed, "expected": self.expected}
        )
        return women.groupby(decile + 1).sum().rename_axis("decile")

    @property
    def alpha(self) -> Estimate:
        """The log of observed over expected cases."""
        by_band = np.bincount(self._band, self.rate * self._years.exposure)
        variance = (by_band / by_band.sum()) ** 2 @ self._mix.relative_variance
        return poisson_alpha(self.observed, self.expected, 0.0 if self._as_printed else variance)

    @property
    def hosmer_lemeshow(self) -> Estimate:
        return poisson_hosmer_lemeshow(self.deciles["observed"], self.deciles["expected"])

    @property
    def slope(self) -> Estimate:
        """1 if the relative risks are as far apart as they should be, and less if they are too far."""
        return rate_calibration_slope(
            self._years.case, self._years.exposure, self._relative_risk, self._baseline
        )


@dataclass(frozen=True)
class PooledCalibration:
    """Calibration over the imputations (step 20)."""

    imputations: list[Calibration]

    @cached_property
    def deciles(self) -> pd.DataFrame:
        """The mean over imputations of each decile's counts, and the ratio of observed to expected."""
        table = pd.concat(one.deciles for one in self.imputations).groupby("decile").mean()
        return table.assign(ratio=table["observed"] / table["expected"])

    @property
    def oe_ratio(self) -> float:
        return self.deciles["observed"].sum() / self.deciles["expected"].sum()

    @cached_property
    def alpha(self) -> dict[str, float]:
        return pooled([one.alpha for one in self.imputations])

    @cached_property
    def slope(self) -> dict[str, float]:
        """Its `p` tests a slope of 1."""
        slopes = [one.slope for one in self.imputations]
        return pooled(slopes) | {"p": pooled([Estimate(one.estimate - 1, one.error) for one in slopes])["p"]}

    @cached_property
    def hosmer_lemeshow(self) -> dict[str, float]:
        """The median statistic, with its degrees of freedom and P value.

        No imputation has seen the outcome, so each is a test of a prediction in its own right.
        """
        median = float(np.median([one.hosmer_lemeshow.estimate for one in self.imputations]))
        df = len(self.deciles)
        return {"estimate": median, "df": df, "p": special.chdtrc(df, median)}


def calibrate(
    study: Study, rates: pd.DataFrame | None = None, *, as_printed: bool = False
) -> PooledCalibration:
    """Calibrate the study's model in the CTS, against SEER or other `rates`. See `Calibration`."""
    rates = seer_table() if rates is None else rates
    years = study.years["cts"]
    return PooledCalibration(
        [Calibration(years, x, rates, as_printed=as_printed) for x in study.log_rates("cts")]
    )


def _bands(rates: pd.DataFrame, age: Floats) -> tuple[Ints, Floats]:
    """Check a table of rates. Return the row that holds each age, and the rates per person-year."""
    first, last, rate = (numbers(rates, name) for name in ("age_from", "age_to", "rate_per_100000"))
    rules = [
        Rule(
            ~(first == np.r_[first[:1], last[:-1] + 1]),
            "age_from",
            "one more than the age_to of the row before",
        ),
        Rule(~(last >= first), "age_to", "at least age_from"),
        Rule(
            ~((rate >= 1) & (rate < 1e5)),
            "rate_per_100000",
            "from 1 to under 100,000 (is it per woman-year?)",
        ),
    ]
    enforce(rates, None, rules)
    if not (len(rates) and first[0] <= age.min() and age.max() < last[-1] + 1):
        raise InputError(
            f"The table of rates must cover every age from {age.min():g} to {age.max():g}, at which women "
            "are followed. Extend its age_from and age_to."
        )
    return np.searchsorted(first, age, "right") - 1, rate / 1e5
