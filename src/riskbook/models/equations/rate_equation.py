"""An equation whose score is a log relative risk, for any disease that a registry has rates of."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from riskbook.arrays import Floats
from riskbook.columns import refuse_rows
from riskbook.errors import InputError, option
from riskbook.models.equations.score import Score
from riskbook.models.ranges import Range
from riskbook.models.rates.baseline import Population, carry, note_case_mix
from riskbook.models.rates.forecast import LARGEST_SCORE, Forecast
from riskbook.models.rates.rate_model import RateModel, Use
from riskbook.models.rates.registry import Rates
from riskbook.models.rules import about
from riskbook.models.waivers import Waiver, Waivers
from riskbook.notes import Note, warning
from riskbook.outcome.person_time import PersonTime

FAR = np.log(20)  # between the mean scores of a cohort and of the population
ENOUGH = 2000  # people, for their mean score to be known
FEWEST = 20  # people, for their mean to count: one of them may well be so far out


class RateEquation(RateModel):
    """`hazard = baseline(age) × exp(score)`, where the baseline gives the registry's rates on average.

    That average is over a `population` or, without one, is estimated from the cases of the cohort in hand.
    """

    def __init__(
        self,
        score: Score,
        age: str,
        rates: Rates,
        deaths: Rates | None = None,
        population: Population | None = None,
        *,
        name: str | None = None,
        source: str | None = None,
    ) -> None:
        self.score, self.age, self.rates, self.deaths, self.population = score, age, rates, deaths, population
        self.name, self._source = name or f"relative risks applied to the rates in {rates.name}", source

    @property
    def source(self) -> str | None:
        return self._source

    @property
    def columns(self) -> dict[str, bool]:
        return self.score.columns | {self.age: False}

    @property
    def optional_columns(self) -> dict[str, bool]:
        return self.score.optional_columns

    @property
    def stated_ranges(self) -> dict[str, Range]:
        return self.score.ranges

    def takes_case_mix(self, use: Use) -> bool:
        return self.population is None

    def forecasts(self, df: pd.DataFrame, time: PersonTime, rng: np.random.Generator) -> Iterator[Forecast]:
        yield self._forecast(df, time)

    def outlooks(
        self, df: pd.DataFrame, span: int, followed: PersonTime | None
    ) -> Iterator[tuple[float, Forecast]]:
        yield 1.0, self._forecast(df, followed)

    def notes(self, df: pd.DataFrame, waived: Waivers, use: Use) -> list[Note]:
        notes = self.score.check(df, waived)
        if self.population is None:
            return [*notes, note_case_mix(self.rates, None)]
        # An unlisted level is refused among all rows.
        step = 1 if self.score.levels else 1 + len(df) // ENOUGH
        scores = self.score.values(df.iloc[::step])
        scores = scores[np.isfinite(scores)]
        if len(scores) >= FEWEST and abs(gap := scores.mean() - self.population.mean_score) > FAR:
            wording = (
                "The typical relative risk here is {ratio:.3g} times that in {population}. "
                "Check that the predictors have the same units and codes in both."
            )
            problem = warning("other_population", wording, ratio=np.exp(gap), population=self.population.name)
            if Waiver.RANGES not in waived:
                raise InputError(f"{problem.text} If they do, give {option.extrapolate:True}.")
            notes.append(problem)
        return [*notes, note_case_mix(self.rates, self.population.name)]

    def _forecast(self, df: pd.DataFrame, followed: PersonTime | None) -> Forecast:
        if self.population is not None:
            return Forecast(self.population.baseline, _scores(self.score, df))
        return carry(self.rates, _scores(self.score, df), followed)


def read_sample(name: str, sample: pd.DataFrame, score: Score, rates: Rates) -> Population:
    """Score a sample of the people whom the rates describe."""
    with about(name):
        score.check(sample, frozenset())
        return Population.of(name, rates, _scores(score, sample))


def _scores(score: Score, df: pd.DataFrame) -> Floats:
    values = np.array(score.values(df), float)
    problem = (
        "The score is missing, or too large for a log relative risk. Check the predictors and their units"
    )
    refuse_rows(df, ~(np.abs(values) < LARGEST_SCORE), problem, values)
    return values[:, None]
