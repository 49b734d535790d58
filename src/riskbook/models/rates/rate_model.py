"""The family of models whose relative risks are carried to absolute risk by a registry's rates."""

import math
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from copy import copy as shallow_copy
from enum import Enum
from itertools import cycle, islice

import numpy as np
import pandas as pd

from riskbook.arrays import Floats
from riskbook.cohort import Cohort, Dataset
from riskbook.columns import fold, numbers
from riskbook.errors import InputError, option
from riskbook.formula.design import gaps
from riskbook.models.fixed import FixedModel
from riskbook.models.protocol import Learner
from riskbook.models.rates.forecast import Forecast, Projection
from riskbook.models.rates.registry import Rates
from riskbook.models.units import convert
from riskbook.models.waivers import Waiver, Waivers
from riskbook.notes import Note, note, warning
from riskbook.outcome.person_time import DECIMALS, PersonTime

IMPLAUSIBLE = 5  # times the registry's rate; follow-up in months gives a twelfth
FEWEST_CASES = 25  # observed or expected, for that ratio to mean anything

Use = Enum("Use", "PREDICTION HORIZON PERSON_YEARS")  # the last two are validations


class RateModel(FixedModel):
    """A model that gives each person a hazard at each age, and so a risk from their own age by any horizon.

    Attributes
    ----------
    name : str
    age : str
        The column of age at time 0.
    rates, deaths : Rates
        Of the event, and of death from other causes if the model allows for that.
    """

    kind = "rates"
    time_unit = "years"
    draws = 5  # of what it imputes over person-years, as in the 2013 paper
    name: str
    age: str
    rates: Rates
    deaths: Rates | None

    @property
    def description(self) -> str:
        return self.name

    @property
    def has_competing(self) -> bool:
        return self.deaths is not None

    @abstractmethod
    def forecasts(self, df: pd.DataFrame, time: PersonTime, rng: np.random.Generator) -> Iterator[Forecast]:
        """Yield the hazards of a cohort that is followed for `time`: once, or without end if it `imputes`."""

    @abstractmethod
    def outlooks(
        self, df: pd.DataFrame, span: int, followed: PersonTime | None
    ) -> Iterator[tuple[Floats | float, Forecast]]:
        """Yield each course that the next `span` years may take: its chance, and the hazards under it.

        `followed` is the people's follow-up, if they are a cohort.
        """

    @abstractmethod
    def notes(self, df: pd.DataFrame, waived: Waivers, use: Use) -> list[Note]:
        """Refuse predictors that the model was not made for, and return what a reader should know of this use."""

    def takes_case_mix(self, use: Use) -> bool:
        """Whether its baseline is estimated from the cohort's cases, which must then be as the registry's are."""
        return False

    def imputes(self, df: pd.DataFrame) -> bool:
        """Whether its `forecasts` depend on something that is drawn at random."""
        return False

    def suited_to(self, df: pd.DataFrame) -> "RateModel":
        return self

    def predict_risk(self, df: pd.DataFrame, horizon: float | None = None) -> pd.Series:
        """Predict each row's risk within `horizon` years of its own age. It is NaN where a predictor is missing."""
        return pd.Series(self.risks(df, [horizon])[0], df.index, name="risk")

    def risks(self, df: pd.DataFrame, horizons: Sequence[float | None], start: float = 0.0) -> list[Floats]:
        years = [h for h in horizons if isinstance(h, int | float | np.number) and 0 < h < math.inf]
        if len(years) < len(horizons):
            raise InputError(
                f"Give {option.horizon}, the number of years over which to predict from each person's age."
            )
        model = self.suited_to(df)
        complete = ~np.any([np.zeros(len(df), bool), *gaps(df, model.columns).values()], axis=0)
        risks = np.full((len(years), len(df)), np.nan)
        if complete.any():
            rows = df if complete.all() else df[complete]
            risks[:, complete] = model._project(rows, years, start, None, self.deaths)
        return list(risks)

    def check_rows(self, df: pd.DataFrame, waived: Waivers) -> list[Note]:
        return self.suited_to(df).notes(df, waived, Use.PREDICTION)

    def check(self, cohort: Cohort, waived: Waivers) -> list[Note]:
        self._check_case_mix(cohort, waived, Use.HORIZON)
        notes = self.notes(cohort.datasets[0].rows, waived, Use.HORIZON) + self._check_level(cohort, waived)
        if self.deaths is self._deaths_in(cohort):
            return notes + self._check_competing(cohort, waived)
        wording = (
            "The outcome has no competing event, so the observed risk is that of people who do not die first, and "
            "the model's rates of death were left out to match. To evaluate its risks with them, name the deaths "
            "with {option.competing_code}."
        )
        return [*notes, note("deaths_left_out", wording)]

    def check_person_years(self, cohort: Cohort, waived: Waivers) -> list[Note]:
        """`check`, for a validation with no horizon, in which deaths only end follow-up."""
        self._check_case_mix(cohort, waived, Use.PERSON_YEARS)
        self.rates.require(
            self.followed(cohort, cohort.datasets[0]),
            f"Extend the rates, narrow the cohort by {self.age} with {option.where}, or shorten its follow-up with "
            f"{option.censor_at}. If follow-up is not in years, give {option.time_unit}.",
        )
        return self.notes(cohort.datasets[0].rows, waived, Use.PERSON_YEARS) + self._check_level(
            cohort, waived
        )

    def draws_in(self, cohort: Cohort, horizons: Sequence[float]) -> int:
        return self.draws if not horizons and self.imputes(cohort.datasets[0].rows) else 1

    def bind(self, cohort: Cohort, horizons: Sequence[float]) -> Sequence[Learner]:
        if not horizons:
            return [self._projecting(cohort, number) for number in range(len(cohort.datasets))]
        start, *years = (convert(time, cohort.time_unit, "years") for time in (cohort.risk_from, *horizons))

        def learner(dataset: Dataset) -> Learner:
            risks = self._project(
                dataset.rows, years, start, self.followed(cohort, dataset), self._deaths_in(cohort)
            )
            ordered = [risk[dataset.order] for risk in risks]
            return lambda outcome: ordered

        return [learner(dataset) for dataset in cohort.datasets]

    def summarise(self, learners: Sequence[Learner], cohort: Cohort) -> "RateModel":
        """The model as it was evaluated: without its rates of death, if the outcome has no deaths."""
        evaluated = shallow_copy(self)
        evaluated.deaths = self._deaths_in(cohort)
        return evaluated

    def followed(self, cohort: Cohort, dataset: Dataset) -> PersonTime:
        """Return a dataset's follow-up in years, in the order of its `rows`."""
        if dataset.outcome.is_binary:
            raise InputError(
                f"A model that is carried by rates predicts over years of follow-up. Give {option.time}."
            )
        line, weight, back = dataset.outcome.timeline, dataset.outcome.weight, np.empty_like(dataset.order)
        back[dataset.order], sampling = np.arange(len(back)), dataset.outcome.sampling

        def in_years(times: Floats) -> Floats:
            return (times[back] * convert(1, cohort.time_unit, "years")).round(DECIMALS)

        return PersonTime.of(
            numbers(dataset.rows, self.age),
            in_years(line.time),
            line.event[back],
            entry=in_years(np.full(len(line), cohort.risk_from) if line.entry is None else line.entry),
            sampling=sampling and sampling.among(back),
            weight=None if weight is None else weight[back],
        )

    def _projecting(self, cohort: Cohort, imputation: int) -> Learner:
        """Every model draws from the same random numbers, so that two are compared on the same draws."""
        dataset = cohort.datasets[imputation]
        followed = self.followed(cohort, dataset)
        forecasts = self.forecasts(dataset.rows, followed, np.random.default_rng([cohort.seed, imputation]))
        if not self.imputes(dataset.rows):
            forecasts = cycle(islice(forecasts, 1))
        return lambda outcome: [Projection(next(forecasts), followed, self.age)]

    def _deaths_in(self, cohort: Cohort) -> Rates | None:
        return self.deaths if cohort.datasets[0].outcome.timeline.has_competing else None

    def _project(
        self,
        df: pd.DataFrame,
        years: list[float],
        start: float,
        followed: PersonTime | None,
        deaths: Rates | None,
    ) -> Floats:
        """Return the risks of complete rows (columns) by each of `years` (rows)."""
        ahead = [PersonTime.of(numbers(df, self.age), horizon, entry=start) for horizon in years]
        furthest = ahead[np.argmax(years)]
        remedy = (
            f"Extend the rates, leave those people out, or shorten {option.horizon}, "
            f"which is {max(years):g} years."
        )
        for rates in filter(None, (self.rates, deaths)):
            rates.require(furthest, remedy)
        risks = np.zeros((len(years), len(df)))
        for chance, forecast in self.outlooks(df, furthest.span, followed):
            risks += chance * np.array([forecast.risk(time, deaths) for time in ahead])
        return risks

    def _check_case_mix(self, cohort: Cohort, waived: Waivers, use: Use) -> None:
        """The rates are by age, so choosing people by age leaves their case mix alone."""
        chosen_by = [name for name in cohort.selected_by if fold(name) != fold(self.age)]
        if chosen_by and self.takes_case_mix(use) and Waiver.CASE_MIX not in waived:
            raise InputError(
                f"The model's baseline comes from the cohort's own cases, but {option.where} chose people by "
                f"{chosen_by[0]!r}, so the rates in {self.rates.name} would be fitted to that part alone. Give it as "
                f"{option.by}, or add `population: sample.csv` to an equation's file. If the rates describe just such "
                f"people, as women's rates do women, give {option.allow:case-mix}."
            )

    def _check_level(self, cohort: Cohort, waived: Waivers) -> list[Note]:
        """Set the cohort's cases beside the registry's. A wrong unit or unweighted sample puts them far apart."""
        time = self.followed(cohort, cohort.datasets[0])
        registry = Forecast(self.rates, np.zeros((len(time), 1))).integral(time).by_band.sum()
        observed = (time.mass * time.case).sum()
        if not registry > 0 or max(time.case.sum(), registry / time.mass.mean()) < FEWEST_CASES:
            return []
        ratio = max(observed, time.mass.mean()) / registry
        wording = (
            "The cohort has {ratio:.3g} times the cases that {rates} would give. Check that the rates are "
            "per 100,000 person-years, that follow-up is in years or {option.time_unit} is given, and that a nested "
            "study has its {option.weights}."
        )
        problem = warning("implausible_incidence", wording, ratio=ratio, rates=self.rates.name)
        if max(ratio, 1 / ratio) <= IMPLAUSIBLE:
            return []
        if Waiver.INCIDENCE not in waived:
            raise InputError(
                f"{problem.text} If all is right, as it may be in a high-risk clinic, give {option.allow:incidence}."
            )
        return [problem]
