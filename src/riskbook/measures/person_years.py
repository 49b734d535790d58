"""Evaluate predicted rates over all person-years, with no horizon (Rosner et al. 2013)."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from riskbook.arrays import Floats, Ints, kernel
from riskbook.errors import Undefined
from riskbook.measures.estimate import Estimate
from riskbook.measures.risk import Risk
from riskbook.measures.stratified import Strata
from riskbook.outcome.outcome import COMPLEX, WEIGHTED
from riskbook.outcome.person_time import PersonTime, Years
from riskbook.outcome.sampling import unit_totals
from riskbook.solvers.newton import Likelihood, Unfittable, maximise
from riskbook.vectors import dot

BAND_YEARS = 5
BLOCK = 50_000  # person-years that are ranked at a time, to bound the memory that it takes
TENTHS = np.arange(1, 10) / 10
FEWEST_FOR_DECILES = 50  # people: smaller tenths would give their follow-up away


def calibration_intercept(
    time: PersonTime, expected: Floats, mix_influence: Floats | None = None
) -> Estimate:
    """Return α of the Poisson regression ln E(case) = α + ln(expected), which is ln(observed / expected).

    `expected` is by person. The variance is 1 / cases, or a sandwich under weights or clusters. `mix_influence`
    adds that of a baseline which was estimated from the cohort: each of its rows' influence on ln(expected).
    """
    cases, total = _cases(time), dot(time.mass, expected)
    if not total > 0:
        raise Undefined("no case is expected")
    influence = time.mass * (time.case / cases - (0 if time.is_simple_sample else expected / total))
    if mix_influence is None:
        influence = unit_totals(influence, time.sampling)
    else:
        influence = np.bincount(time.rows, influence, len(mix_influence)) - mix_influence
        influence = unit_totals(influence, time.cohort_sampling)
    return Estimate(np.log(cases / total), lambda: influence)


def oe_ratio(time: PersonTime, expected: Floats, mix_influence: Floats | None = None) -> Estimate:
    """Return observed over expected cases. The arguments are those of `calibration_intercept`."""
    alpha = calibration_intercept(time, expected, mix_influence)
    ratio = np.exp(alpha.estimate)
    return Estimate(ratio, lambda: ratio * alpha.influence)


def calibration_slope(time: PersonTime, expected: Floats, score: Floats) -> Estimate:
    """Return the Poisson coefficient of the log relative risk, with the baseline hazard as offset.

    `score` has a row for everyone in the cohort, and a column for each year or one for all; `expected` has
    the same columns, for the people in `time`. Under sampling weights the error is a sandwich by person.
    """
    cases = _cases(time)
    last = score[time.rows, np.minimum(time.last_year, score.shape[1] - 1)]
    centre = dot(time.mass * time.case, last) / cases

    # With the intercept profiled out, only the score's mean and variance over expected cases matter.
    def profile(slope: Floats) -> Likelihood:
        total, first, second = (
            dot(time.mass, x) for x in _moments(time.rows, expected, score, centre, slope[0])
        )
        mean, square = np.divide([first, second], total)
        gradient, information = np.array([-cases * mean]), np.array([[cases * (square - mean**2)]])
        return Likelihood(
            -cases * np.log(total), gradient, information, np.array([cases * (square + centre**2)])
        )

    try:
        slope = maximise(profile, np.ones(1), ["score"], float(time.mass.mean()))
    except Unfittable:
        raise Undefined("the relative risks are all alike, or the cases all have the most extreme") from None
    total, first, second = _moments(time.rows, expected, score, centre, slope[0])
    scale = cases / dot(time.mass, total)
    information = scale * dot(time.mass, second)
    if time.is_simple_sample:
        return Estimate(slope[0], lambda: 1 / np.sqrt(information))
    residual = time.mass * (time.case * (last - centre) - scale * first)
    return Estimate(slope[0], lambda: unit_totals(residual, time.sampling) / information)


def deciles(time: PersonTime, expected: Floats, ranking: Floats) -> pd.DataFrame:
    """Return person-years, observed and expected cases in each tenth of the people by `ranking`.

    Tenths are numbered from 1, and tied ones merge. Sampling weights apply to the tenths and to the sums.
    """
    ranking = np.maximum(ranking, -1e300)  # the logarithm of a rate of 0 cannot be interpolated
    if time.weight is None:
        cuts = np.quantile(ranking, TENTHS)
    else:
        cuts = np.quantile(ranking, TENTHS, weights=time.weight, method="inverted_cdf")
    decile = Risk(ranking).categories(cuts) + 1
    held = np.flatnonzero(np.bincount(decile))
    sums: dict[str, NDArray] = {"person_years": time.exposure, "observed": time.case, "expected": expected}
    columns = {name: np.bincount(decile, time.mass * values)[held] for name, values in sums.items()}
    return pd.DataFrame(columns, index=pd.Index(held, name="decile"))


def hl(time: PersonTime, expected: Floats, ranking: Floats) -> Estimate:
    """Return the `poisson_chi_square` of the `deciles`."""
    if not time.is_simple_sample:
        raise Undefined(WEIGHTED if time.weight is not None else COMPLEX)
    if len(time) < FEWEST_FOR_DECILES:
        raise Undefined(f"there are under {FEWEST_FOR_DECILES} people to divide into tenths")
    return poisson_chi_square(deciles(time, expected, ranking))


def poisson_chi_square(groups: pd.DataFrame) -> Estimate:
    """Return Σ (O − E)² / E over groups, with a degree of freedom for each: the model was fitted elsewhere."""
    observed, expected = (groups[name].to_numpy() for name in ("observed", "expected"))
    if not (expected > 0).all():
        raise Undefined("no case is expected in one of the tenths")
    caveat = "under one case is expected in one of the tenths" if expected.min() < 1 else None
    return Estimate(((observed - expected) ** 2 / expected).sum(), df=len(groups), caveat=caveat)


class AgeBands:
    """Person-years, sorted once into five-year bands of attained age for every model that ranks them.

    With `within`, which numbers each person's group, years are also compared only inside a group. Ages over
    `oldest` count as that.
    """

    def __init__(self, time: PersonTime, within: Ints | None = None, oldest: int | None = None) -> None:
        self._time, self._oldest = time, oldest
        self._members = (
            [np.arange(len(time))]
            if within is None
            else [np.flatnonzero(within == k) for k in np.unique(within)]
        )

    @cached_property
    def groups(self) -> list[tuple[Ints, Strata, Years]]:
        """Each group that has enough cases: its people, and their years in bands."""
        groups = []
        for people in self._members:
            time = self._time.take(people)
            years = time.years()
            years.age.clip(0, self._oldest, out=years.age)
            with suppress(Undefined):
                groups.append(
                    (people, Strata(years.case, years.age // BAND_YEARS, years.person, time.weight), years)
                )
        return groups


def c_age(
    time: PersonTime, ranking: Callable[[Ints, NDArray, NDArray], Floats], within: AgeBands
) -> Estimate:
    """Return the chance that a year with the event outranks one without, in the same band of attained age.

    `ranking` gives the value of each person-year from the person's row in the cohort, the year and the age.
    """
    if not within.groups:
        raise Undefined("there are fewer than two cases or two years without one to compare")
    total = sum(strata.case_mass for _, strata, _ in within.groups)
    c, influence = 0.0, np.zeros(len(time))
    for people, strata, years in within.groups:
        rows, values = time.rows[people], np.empty(len(years.person))
        for first in range(0, len(values), BLOCK):
            at = slice(first, first + BLOCK)
            values[at] = ranking(rows.take(years.person[at]), years.year[at], years.age[at])
        part, share = strata.c(values), strata.case_mass / total
        c += share * part.estimate
        influence[people] = share * np.asarray(part.influence)
    left_out = time.case.sum() > sum(strata.cases for _, strata, _ in within.groups)
    caveat = "it leaves out groups with under two cases" if left_out else None
    return Estimate(c, lambda: unit_totals(influence, time.sampling), caveat=caveat)


def _cases(time: PersonTime) -> float:
    if not time.case.any():
        raise Undefined("there are no cases")
    return dot(time.mass, time.case)


@kernel
def _moments(rows: Ints, expected: Floats, score: Floats, centre: float, slope: float) -> Floats:
    """By person, the sums of μ, μs and μs², where s is the centred score and μ the count expected at `slope`."""
    sums = np.zeros((3, len(rows)))
    for i in range(len(rows)):
        for year in range(expected.shape[1]):
            if expected[i, year] > 0:
                s = score[rows[i], year] - centre
                mean = expected[i, year] * np.exp((slope - 1) * s)
                sums[0, i] += mean
                sums[1, i] += mean * s
                sums[2, i] += mean * s * s
    return sums
