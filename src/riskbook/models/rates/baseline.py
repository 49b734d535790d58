"""From a registry's rates, which average over everyone, to the rates at a relative risk of 1."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from riskbook.arrays import Floats
from riskbook.errors import InputError, option
from riskbook.models.rates.forecast import CaseMix, Forecast
from riskbook.models.rates.registry import Rates
from riskbook.notes import Note, note
from riskbook.outcome.person_time import PersonTime


class Population(NamedTuple):
    """All that is kept of a sample of the people whom the rates describe."""

    name: str
    baseline: Rates
    mean_score: float

    @classmethod
    def of(cls, name: str, rates: Rates, score: Floats) -> "Population":
        """Summarise the sample's scores, which are as for `population_baseline`."""
        if not len(score):
            raise InputError("There are no rows. Give a sample of the people whom the rates describe.")
        return cls(name, population_baseline(rates, score), float(score.mean()))


def carry(rates: Rates, score: Floats, time: PersonTime | None) -> Forecast:
    """Carry relative risks to hazards by the mix of a cohort's cases (Rosner et al. 2013, Appendix 1).

    Each band's rate is multiplied by the mean of `exp(-score)` over its cases. If the relative risks are right
    that estimates one over their mean among its person-years, which serves in a band that has no case.
    """
    if time is None:
        raise InputError(
            f"The case mix is unknown: {rates.name} averages over people of every risk, and without cases there is "
            "nothing to say which. Add to the model's file `population: sample.csv`, a sample of the people whom the "
            "rates describe, with the model's columns."
        )
    bands, cases = len(rates.rate), time.take(np.flatnonzero(time.case))
    level = Forecast(replace(rates, rate=np.ones(bands)), score)
    band, inverse = rates.band(cases.last_age), np.exp(-level.score_in(cases.rows, cases.last_year))
    count = np.bincount(band, cases.mass, bands)
    exposure = replace(level, score=np.zeros((len(score), 1))).integral(time).by_band
    with np.errstate(invalid="ignore", divide="ignore"):
        among_cases = np.bincount(band, cases.mass * inverse, bands) / count
        factor = np.where(count > 0, among_cases, exposure / level.integral(time).by_band)
    if not len(followed := np.flatnonzero(np.isfinite(factor))):
        raise InputError(f"Nobody is followed for any time, so the case mix is unknown. Check {option.time}.")
    factor = np.interp(np.arange(bands), followed, factor[followed])  # a horizon may reach past all follow-up
    mix = CaseMix(cases.rows, band, cases.mass * (inverse / factor[band] - 1) / count[band])
    return Forecast(replace(rates, rate=rates.rate * factor), score, mix=mix)


def note_case_mix(rates: Rates, population: str | None) -> Note:
    """Say how relative risks were made absolute."""
    mix = population or "the cohort's own cases in each band of age"
    wording = "Relative risks were carried to absolute risk by {rates}, with the case mix of {mix}."
    return note("case_mix", wording, rates=rates.name, mix=mix)


def single_ages(rates: Rates) -> Floats:
    """The whole ages that a table spans."""
    return np.arange(rates.edges[0], rates.edges[-1])


def population_baseline(rates: Rates, score: Floats) -> Rates:
    """Return each year of age's rate over the mean relative risk in a sample of the population.

    `score` has a row for each person, and one column or one for each of the `single_ages`. Those at high risk
    have the event first, so the mean is over those who are still free of it at that birthday.
    """
    yearly = rates.on(np.r_[single_ages(rates), rates.edges[-1]])
    relative = np.broadcast_to(np.exp(score.T), (len(yearly.rate), len(score)))
    free, baseline = np.ones(len(score)), yearly.rate.copy()
    for k in np.flatnonzero(yearly.rate > 0):
        baseline[k] /= relative[k] @ free / free.sum()
        free *= np.exp(-baseline[k] * relative[k])
    return replace(yearly, rate=baseline)
