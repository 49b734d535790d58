"""Gail's breast cancer model: the 1989 relative risk, and the NCI's absolute risk (BCRAT)."""

from collections.abc import Iterator
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from riskbook.arrays import Floats
from riskbook.columns import numbers
from riskbook.models.rates.forecast import Forecast
from riskbook.models.rates.registry import Rates, shipped_table
from riskbook.models.rules import Rule, enforce
from riskbook.notes import Note, note
from riskbook.outcome.person_time import PersonTime

COLUMNS = ("T1", "T2", "N_Biop", "HypPlas", "AgeMen", "Age1st", "N_Rels", "Race")
NO_BIRTHS, UNKNOWN = 98, 99
FIRST_AGE, LAST_AGE, BAND_YEARS = 20, 90, 5
WHITE, AFRICAN_AMERICAN, HISPANIC_US_BORN, HISPANIC_FOREIGN_BORN, FIRST_ASIAN, RACES = 1, 2, 3, 5, 6, 11
WITHOUT_ATYPIA, WITH_ATYPIA = 0.93, 1.82
EDGES = np.arange(FIRST_AGE, LAST_AGE + 1.0, BAND_YEARS)
OLDER = 50  # the age from which biopsies count for less
PER_RACE = 3 * 2  # populations: by biopsies, and by which side of that age a woman starts
RATES_NAME = "the NCI's tables for the Gail model"


def gail_log_odds(
    age: ArrayLike, menarche: ArrayLike, first_birth: ArrayLike, biopsies: ArrayLike, relatives: ArrayLike
) -> Floats:
    """Return the log odds of Gail et al. (1989), which ranks women of one age but is not a risk.

    Parameters
    ----------
    age, menarche, first_birth : array_like
        Ages in years. `first_birth` is 98 for a woman with no births.
    biopsies, relatives : array_like
        Numbers of breast biopsies and of affected first-degree relatives.
    """
    n, m, f, r = _scores(*(np.asarray(x, float) for x in (biopsies, menarche, first_birth, relatives)))
    older = np.asarray(age) >= OLDER
    main_effects = 0.09401 * m + 0.52926 * n + 0.21863 * f + 0.95830 * r + 0.01081 * older
    return -0.74948 + main_effects - 0.28804 * n * older - 0.19081 * f * r


def gail_risk(df: pd.DataFrame, *, average: bool = False) -> pd.Series:
    """Return each woman's absolute risk of invasive breast cancer, allowing for death from other causes.

    This is the algorithm of the NCI's Breast Cancer Risk Assessment Tool, for all 11 race groups.

    Parameters
    ----------
    df : DataFrame
        The NCI's columns: T1 and T2 (the ages from and to which risk is projected), N_Biop, HypPlas,
        AgeMen, Age1st, N_Rels and Race. 99 means unknown, and an Age1st of 98 no births. A column ID,
        if there is one, names the women in errors.
    average : bool
        Return instead the risk of an average woman of the same ages and race.

    Returns
    -------
    Series
        Fractions, with the index of `df`.

    Raises
    ------
    InputError
        If any row is invalid. The message lists them by ID and reason.

    Examples
    --------
    >>> import pandas as pd
    >>> answers = {"N_Biop": 1, "HypPlas": 0, "AgeMen": 12, "Age1st": 25, "N_Rels": 1, "Race": 1}
    >>> riskbook.gail_risk(pd.DataFrame([{"T1": 50, "T2": 55, **answers}])).round(4).tolist()
    [0.0225]
    """
    start, end, *answers = (numbers(df, name) for name in COLUMNS)
    ends = [Rule(~(end <= LAST_AGE), "T2", "an age of at most 90"), Rule(end <= start, "T2", "later than T1")]
    enforce(df, "ID", [*ends, *nci_rules(start, *answers)])
    forecast = _average_forecast(answers[-1]) if average else gail_forecast(start, *answers)
    deaths = by_race("average_competing_mortality" if average else "competing_mortality")
    risk = forecast.risk(PersonTime.of(start, end - start), deaths)
    return pd.Series(risk, index=df.index, name="average_risk" if average else "risk")


def gail_forecast(
    age: Floats,
    biopsies: Floats,
    atypia: Floats,
    menarche: Floats,
    first_birth: Floats,
    relatives: Floats,
    race: Floats,
) -> Forecast:
    """Return the hazards of women whose answers, in the NCI's codes, keep its rules.

    A woman's score is her log relative risk at `age`. Its change at 50, which depends on her race and biopsies,
    is in the baseline of her population.
    """
    n, m, f, r = _scores(biopsies, menarche, first_birth, relatives)
    f[first_birth == NO_BIRTHS] = 4  # kept apart, because the groups differ in where it belongs
    h = (atypia == 0) + np.int8(2) * (atypia == 1)
    scores, baseline = _tables()
    population = np.ravel_multi_index((race.astype(np.int64) - 1, n, age >= OLDER), scores.shape[:3])
    categories = np.ravel_multi_index((m, f, r, h), scores.shape[3:])
    score = scores.take(population * scores[0, 0, 0].size + categories)
    return Forecast(baseline, score[:, None], population)


def note_unknowns(df: pd.DataFrame) -> list[Note]:
    """Say how many answers are coded as unknown, by column, if any are."""
    counts = {name: (numbers(df, name) == UNKNOWN).sum() for name in ("N_Biop", "AgeMen", "Age1st", "N_Rels")}
    listed = ", ".join(f"{count:,} in {name}" for name, count in counts.items() if count)
    wording = "Unknown answers (99) count as the lowest-risk category: {counts}."
    return [note("unknown_answers", wording, counts=listed)] if listed else []


@cache
def nci_rates(name: str) -> Floats:
    """Return a column of the NCI's rates per woman-year, by race (rows) and five-year band from age 20."""
    return np.array(
        shipped_table("gail_rates").pivot(index="race", columns="age_from", values=name), order="C"
    )


def by_race(name: str) -> Rates:
    """Return a column of the NCI's rates for each population of `gail_forecast`."""
    return Rates(EDGES, nci_rates(name).repeat(PER_RACE, axis=0), RATES_NAME)


def white_deaths() -> Rates:
    """Return the NCI's rates of death from other causes for white women."""
    return Rates(EDGES, nci_rates("competing_mortality")[WHITE - 1], "the NCI's rates of death")


def death_rate(age: Floats) -> Floats:
    """Look up `white_deaths` at ages from 20 to under 90."""
    deaths = white_deaths()
    return deaths.rate[deaths.band(age)]


def nci_rules(
    start: Floats,
    biopsies: Floats,
    atypia: Floats,
    menarche: Floats,
    first_birth: Floats,
    relatives: Floats,
    race: Floats,
) -> Iterator[Rule]:
    """Yield what the NCI's columns, all but T2, must satisfy."""

    def whole(x: Floats, least: int, most: int) -> np.ndarray:
        return (x >= least) & (x <= most) & (x == np.floor(x))

    # Each condition is negated as a whole, so that a blank breaks it.
    yield Rule(~((start >= FIRST_AGE) & (start < LAST_AGE)), "T1", "an age from 20 to under 90")
    yield Rule(~whole(biopsies, 0, UNKNOWN), "N_Biop", "a count, or 99 for unknown")
    yield Rule(~((atypia == 0) | (atypia == 1) | (atypia == UNKNOWN)), "HypPlas", "0, 1, or 99 for unknown")
    no_biopsy = (biopsies == 0) | (biopsies == UNKNOWN)
    yield Rule(no_biopsy & (atypia != UNKNOWN), "HypPlas", "99 when N_Biop is 0 or 99")
    known = menarche != UNKNOWN
    yield Rule(~(menarche > 0), "AgeMen", "a positive age, or 99 for unknown")
    yield Rule(known & (menarche > start), "AgeMen", "no later than T1, or 99 for unknown")
    mother = (first_birth != NO_BIRTHS) & (first_birth != UNKNOWN)
    yield Rule(~(first_birth > 0), "Age1st", "a positive age, 98 for no births, or 99 for unknown")
    yield Rule(
        mother & (first_birth > start), "Age1st", "no later than T1, 98 for no births, or 99 for unknown"
    )
    yield Rule(mother & known & (first_birth < menarche), "Age1st", "no earlier than AgeMen")
    yield Rule(~whole(relatives, 0, UNKNOWN), "N_Rels", "a count, or 99 for unknown")
    yield Rule(~whole(race, 1, RACES), "Race", "a code from 1 to 11")


def _scores(biopsies: Floats, menarche: Floats, first_birth: Floats, relatives: Floats) -> list[np.ndarray]:
    """Return the categories of 1989, as small integers. Unknown is the lowest."""

    def steps(*passed: np.ndarray) -> np.ndarray:
        return np.array(passed).sum(axis=0, dtype=np.int8)

    thirty_or_more = (first_birth >= 30) & (first_birth != NO_BIRTHS)
    return [
        steps(biopsies >= 1, biopsies >= 2) * (biopsies != UNKNOWN),
        steps(menarche < 14, menarche < 12),
        steps(first_birth >= 20, first_birth >= 25, thirty_or_more) * (first_birth != UNKNOWN),
        steps(relatives >= 1, relatives >= 2) * (relatives != UNKNOWN),
    ]


def _average_forecast(race: Floats) -> Forecast:
    return Forecast(
        by_race("average_incidence"), np.zeros((len(race), 1)), (race.astype(np.int64) - 1) * PER_RACE
    )


@cache
def _tables() -> tuple[Floats, Rates]:
    """Tabulate the score of every combination of categories, and the rates of each population.

    A population is a race, a number of biopsies, and whether the score is that from the age of 50.
    """
    group, n, older, m, f, r, h = np.indices((RACES, 3, 2, 3, 5, 3, 3))
    race = group + 1
    hispanic = (race == HISPANIC_US_BORN) | (race == HISPANIC_FOREIGN_BORN)
    n = np.where(hispanic, n.clip(max=1), n)
    m = np.where(race == AFRICAN_AMERICAN, m.clip(max=1), m)
    f = np.where(hispanic, np.take([0, 1, 1, 2, 2], f), np.take([0, 1, 2, 3, 2], f))
    r = np.where(hispanic | (race >= FIRST_ASIAN), r.clip(max=1), r)
    c = {name: column.to_numpy()[group] for name, column in shipped_table("gail_coefficients").items()}
    change = c["beta_biopsies_x_age50"] * n
    score = (
        np.log([1, WITHOUT_ATYPIA, WITH_ATYPIA])[h]
        + c["beta_biopsies"] * n
        + c["beta_menarche"] * m
        + c["beta_first_birth"] * f
        + c["beta_relatives"] * r
        + c["beta_first_birth_x_relatives"] * f * r
        + change * older
    )

    def by_population(values: np.ndarray) -> np.ndarray:
        return values[:, :, :, 0, 0, 0, 0].reshape(-1, 1)

    late = EDGES[:-1] >= OLDER
    share = np.where(late, by_population(c["one_minus_ar_50plus"]), by_population(c["one_minus_ar_under50"]))
    baseline = (
        by_race("incidence").rate * share * np.exp(by_population(change) * (late - by_population(older)))
    )
    return score, Rates(EDGES, baseline, RATES_NAME)
