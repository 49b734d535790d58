"""The Rosner–Colditz log-incidence model of breast cancer: ln I(t) = α + Σ β x(t)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from riskbook.arrays import Floats, Ints
from riskbook.columns import column, numbers
from riskbook.errors import InputError
from riskbook.models.gail import FIRST_AGE, LAST_AGE, white_deaths
from riskbook.models.life_history import (
    Histories,
    PersonYears,
    read_histories,
    read_person_years,
)
from riskbook.models.rates.forecast import LARGEST_SCORE, Forecast
from riskbook.models.rates.registry import Rates, shipped_table
from riskbook.models.rosner_colditz.terms import TERMS, terms
from riskbook.models.rules import Rule, enforce
from riskbook.outcome.person_time import PersonTime
from riskbook.solvers.glm import fit_poisson

NAMES = ("intercept", *TERMS)
CHUNK = 5_000  # person-years at a time: their terms stay in the processor's cache


@dataclass(frozen=True)
class LogIncidence:
    """A set of coefficients, and the rates and risks that it gives to life histories.

    Attributes
    ----------
    coef : Series
        Indexed by `NAMES`, the intercept first.
    covariance : ndarray, optional
        Of the coefficients, if they were fitted.
    """

    coef: pd.Series
    covariance: Floats | None = None

    @classmethod
    def from_table(cls, table: pd.DataFrame | None = None) -> "LogIncidence":
        """Build the model from a table with columns `term` and `coefficient`: by default, the book's own."""
        table = coefficient_table() if table is None else table
        names, values = column(table, "term"), numbers(table, "coefficient")
        rules = [
            Rule(~names.isin(NAMES).to_numpy(), "term", f"one of {', '.join(NAMES)}"),
            Rule(names.duplicated().to_numpy(), "term", "listed once"),
            Rule(np.isnan(values), "coefficient", "a number"),
        ]
        enforce(table, None, rules)
        if absent := [name for name in NAMES if name not in set(names)]:
            raise InputError(f"The coefficients lack {', '.join(absent)}. Give a term 0 to leave it out.")
        return cls(pd.Series(values, index=list(names))[list(NAMES)])

    @property
    def se(self) -> pd.Series:
        """Standard errors, which only fitted coefficients have."""
        variance = np.nan if self.covariance is None else self.covariance.diagonal()
        return pd.Series(np.sqrt(variance), index=self.coef.index)

    def log_rate(self, histories: Histories, woman: Ints, year: Ints) -> Floats:
        """Return the log incidence of each `woman` at `year` years from baseline."""
        coef = self.coef.to_numpy()
        result = np.empty(len(woman))
        for start in range(0, len(woman), CHUNK):
            rows = slice(start, start + CHUNK)
            result[rows] = terms(histories, woman[rows], year[rows]) @ coef[1:]
        return result + coef[0]

    def by_year(self, histories: Histories, years: int) -> Floats:
        """Return each woman's (rows) log incidence in each of the `years` years from baseline (columns)."""
        result, block = np.empty((len(histories.age), years)), CHUNK // years
        woman, year = np.indices((block, years)).reshape(2, -1)
        for first in range(0, len(result), block):
            part = result[first : first + block].reshape(-1)
            part[:] = self.log_rate(histories, first + woman[: len(part)], year[: len(part)])
            if (largest := np.abs(part).max()) > LARGEST_SCORE:
                raise InputError(
                    f"The coefficients give a log incidence {largest:,.0f} away from 0, which no rate has. "
                    "Check that each is a log relative risk per unit of its term."
                )
        return result

    def by_age(self, histories: Histories, ages: Floats) -> Floats:
        """Return each woman's (rows) log incidence at whole `ages` (columns), before her baseline as well as after."""
        ages = ages.clip(FIRST_AGE)
        woman = np.arange(len(histories.age))[:, None]
        earlier = self.by_year(histories.rewound(float(FIRST_AGE)), int(ages.max()) - FIRST_AGE + 1)
        since = np.floor(ages - histories.age[:, None] + 0.5).astype(np.int64)
        later = self.by_year(histories, int(since.max(initial=0)) + 1)
        return np.where(since < 0, earlier[:, ages.astype(np.int64) - FIRST_AGE], later[woman, since.clip(0)])

    def incidence(self, df: pd.DataFrame, years: int) -> pd.DataFrame:
        """Return each history's (rows) incidence per year in each of the next `years` years (columns)."""
        histories, time = _look_ahead(df, years)
        return pd.DataFrame(np.exp(self.by_year(histories, time.span)), index=df.index).rename_axis(
            columns="year"
        )

    def relative_risk(self, df: pd.DataFrame, reference: pd.DataFrame) -> pd.Series:
        """Return each history's incidence at her `age` over that of `reference`: one row, or one for each."""
        if len(reference) not in (1, len(df)):
            raise InputError(
                f"reference has {len(reference)} rows. Give one, or one for each of {len(df)} women."
            )
        return (self.incidence(df, 1)[0] / self.incidence(reference, 1)[0].to_numpy()).rename("relative_risk")

    def absolute_risk(self, df: pd.DataFrame, years: float, *, competing_death: bool = True) -> pd.Series:
        """Return each history's risk of breast cancer within `years` of her `age`.

        With `competing_death` she may die first, at the NCI's rates for white women.
        """
        histories, time = _look_ahead(df, years)
        deaths = white_deaths()
        # The score is the whole log rate.
        unit = Rates(deaths.edges, np.ones(len(deaths.rate)), "the intercept")
        risk = Forecast(unit, self.by_year(histories, time.span)).risk(
            time, deaths if competing_death else None
        )
        return pd.Series(risk, index=df.index, name="risk")


def coefficient_table() -> pd.DataFrame:
    """Return the book's coefficients: term, coefficient, standing (published, illustrative or tuned), label."""
    return shipped_table("rosner_colditz")


def terms_at_baseline(df: pd.DataFrame) -> pd.DataFrame:
    """Return the model's terms for each life history at her `age`."""
    x = terms(read_histories(df), np.arange(len(df)), np.zeros(len(df), np.int64))
    return pd.DataFrame(x, columns=TERMS, index=df.index)


def person_year_design(df: pd.DataFrame) -> tuple[pd.DataFrame, Floats, Floats]:
    """Return a cohort's terms, cases and exposure, with one row per person-year.

    `df` holds life histories with their future hormone use, `time` and `event`, as `simulate_nhs` gives.
    """
    histories, years = read_histories(df), read_person_years(df)
    design = pd.DataFrame(terms(histories, years.woman, years.year), columns=TERMS, copy=False)
    return design, years.case, years.exposure


def fit_log_incidence(df: pd.DataFrame, leave_out: Sequence[str] = ()) -> LogIncidence:
    """Fit the model by Poisson regression to a cohort whose hormone use during follow-up is known.

    Terms in `leave_out`, such as one that the cohort has no data on, get a coefficient of 0.
    """
    if unknown := [name for name in leave_out if name not in TERMS]:
        raise InputError(f"leave_out has {unknown[0]!r}. Give a list of terms from {', '.join(TERMS)}.")
    design, cases, exposure = person_year_design(df)
    design = design.drop(columns=list(leave_out)) if leave_out else design
    solution = fit_poisson(design, cases, list(design), offset=np.log(exposure))
    place = np.eye(len(NAMES))[:, [name not in leave_out for name in NAMES]]
    return LogIncidence(pd.Series(place @ solution.coef, index=NAMES), place @ solution.covariance @ place.T)


def fit_person_years(
    histories: Histories, years: PersonYears, start: LogIncidence | None = None
) -> LogIncidence:
    """Fit the model to checked histories and their person-years. A nearby `start` saves iterations."""
    solution = fit_poisson(
        terms(histories, years.woman, years.year),
        years.case,
        TERMS,
        offset=np.log(years.exposure),
        start=None if start is None else start.coef.to_numpy(),
    )
    return LogIncidence(pd.Series(solution.coef, index=NAMES), solution.covariance)


def _look_ahead(df: pd.DataFrame, years: float) -> tuple[Histories, PersonTime]:
    if not years > 0:
        raise InputError(f"years is {years}. Give a positive number of years to look ahead.")
    histories = read_histories(df)
    outside = (histories.age < FIRST_AGE) | (histories.age + years > LAST_AGE)
    enforce(
        df, "id", [Rule(outside, "age", f"at least {FIRST_AGE}, and {years:g} years on at most {LAST_AGE}")]
    )
    return histories, PersonTime.of(histories.age, years)
