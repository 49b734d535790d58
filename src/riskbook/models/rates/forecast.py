"""Each person's hazard, a baseline by age times a relative risk, and its integral over bands of age."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from riskbook.arrays import Floats, Ints, kernel
from riskbook.models.rates.registry import Rates
from riskbook.outcome.person_time import PersonTime

_SERIES = tuple(1 / math.factorial(k) for k in range(8, 0, -1))
LARGEST_SCORE = 300  # its exponential, squared, is still a number


class CaseMix(NamedTuple):
    """How a baseline depends on the cases that gave it: each one's band, and influence on its logarithm."""

    rows: Ints
    band: Ints
    influence: Floats


class Integral(NamedTuple):
    hazard: Floats  # cumulative, by person and column of the score
    risk: Floats  # by person, if it was asked for
    by_band: Floats  # the weighted sum of the cumulative hazards


@dataclass(frozen=True)
class Forecast:
    """The hazard `baseline(age) × exp(score)` of everyone in a cohort.

    Attributes
    ----------
    score : ndarray, shape (people, years)
        The log relative risk in each year from time 0; or one column, if it never changes.
    population : ndarray or None
        Each person's row of the rates, if they have several.
    mix : CaseMix or None
        Present if the baseline was estimated from the cohort's cases.
    """

    baseline: Rates
    score: Floats
    population: Ints | None = None
    mix: CaseMix | None = None

    def expected(self, time: PersonTime) -> Floats:
        """Return the cumulative hazard over follow-up, by person (rows) and column of `score`."""
        return self.integral(time).hazard

    def risk(self, time: PersonTime, deaths: Rates | None = None) -> Floats:
        """Return the chance of the event by `time.stop`, before death, for someone at risk at `time.start`."""
        return self._integral(time, deaths, True).risk

    def score_in(self, rows: Ints, year: Ints) -> Floats:
        return self.score[rows, year] if self.score.shape[1] > 1 else self.score[:, 0].take(rows)

    def log_rate(self, rows: Ints, year: Ints, age: Floats) -> Floats:
        """Return the log hazard of the people in `rows`, in a `year` from time 0 and at an `age`."""
        population = 0 if self.population is None else self.population[rows]
        with np.errstate(divide="ignore"):  # a rate may be 0
            log_baseline = np.log(np.atleast_2d(self.baseline.rate))
        return log_baseline[population, self.baseline.band(age)] + self.score_in(rows, year)

    def ranking(self, rows: Ints, year: Ints, age: Floats) -> Floats:
        """Return what orders people of one age: their score or, if their baselines differ, their hazard."""
        if self.population is None:
            return self.score_in(rows, year)
        return self.log_rate(rows, year, age).round(10)  # one hazard, split differently, must still tie

    def mix_influence(self, over: Integral) -> Floats | None:
        """Return each row of the cohort's influence, through the case mix, on ln(cases expected `over` some time)."""
        if self.mix is None:
            return None
        influence = np.zeros(len(self.score))
        influence[self.mix.rows] = (
            self.mix.influence * over.by_band[self.mix.band] / (over.by_band.sum() or 1)
        )
        return influence

    def integral(self, time: PersonTime) -> Integral:
        """Return the cumulative hazards over follow-up, and their sums by band."""
        return self._integral(time, None, False)

    def _integral(self, time: PersonTime, deaths: Rates | None, with_risk: bool) -> Integral:
        edges = self.baseline.edges if deaths is None else np.union1d(self.baseline.edges, deaths.edges)
        incidence = np.nan_to_num(np.atleast_2d(self.baseline.on(edges).rate))
        mortality = np.zeros_like(incidence)
        if deaths is not None:
            mortality += np.nan_to_num(deaths.on(edges).rate)
        population = np.zeros(len(self.score), np.int64) if self.population is None else self.population
        people = time.rows, time.age, time.start, time.stop, time.mass
        return Integral(*_integrate(*people, self.score, population, edges, incidence, mortality, with_risk))


class Projection(NamedTuple):
    """A model's hazards for a cohort, with the follow-up that they apply to and the column that gave its ages."""

    forecast: Forecast
    followed: PersonTime
    age_column: str


@kernel(reorder=False)
def _integrate(
    rows: Ints,
    age: Floats,
    start: Floats,
    stop: Floats,
    mass: Floats,
    score: Floats,
    population: Ints,
    edges: Floats,
    incidence: Floats,
    mortality: Floats,
    with_risk: bool,
) -> tuple[Floats, Floats, Floats]:
    """Walk through the stretches in which both hazards are constant, which end with a band or with a score.

    Each adds to the risk the chance of reaching it, and then of leaving it by the event rather than by death.
    """
    last_column, last_band = score.shape[1] - 1, len(edges) - 2
    hazard, risk, by_band = (
        np.zeros((len(rows), last_column + 1)),
        np.zeros(len(rows)),
        np.zeros(last_band + 1),
    )
    inner_edges = edges[1:-1]
    for i in range(len(rows)):
        now, unaffected, so_far, group = start[i], 1.0, 0.0, population[rows[i]]
        band, column = np.searchsorted(inner_edges, age[i] + now, "right"), min(int(now), last_column)
        while now < stop[i]:
            relative, cumulative = np.exp(score[rows[i], column]), 0.0
            score_ends = min(column + 1.0, stop[i]) if column < last_column else stop[i]
            while True:
                at = np.uint64(band)
                band_ends = edges[at + np.uint64(1)] - age[i] if band < last_band else np.inf
                until = min(band_ends, score_ends)
                own = incidence[group, at] * relative * (until - now)
                if with_risk:
                    either, share = own + mortality[group, at] * (until - now), 0.0
                    if either < 0.1:  # the series of (1 − exp(−x)) / x, good to 1e-13, and much faster
                        for coefficient in _SERIES:
                            share = coefficient - either * share
                    else:
                        share = -np.expm1(-either) / either
                    so_far += unaffected * share * own
                    unaffected *= 1 - share * either
                cumulative += own
                by_band[at] += mass[i] * own
                now = until
                if band_ends >= score_ends:
                    band += band_ends == score_ends
                    break
                band += 1
            hazard[i, column], column = cumulative, column + 1
        risk[i] = so_far
    return hazard, risk, by_band
