"""Gail's breast cancer model: the 1989 relative risk, and the NCI's absolute risk (BCRAT)."""

from collections.abc import Iterator
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from riskbook.arrays import Floats, Ints, kernel
from riskbook.columns import numbers
from riskbook.models.rules import Rule, enforce
from riskbook.resources import locate

COLUMNS = ("T1", "T2", "N_Biop", "HypPlas", "AgeMen", "Age1st", "N_Rels", "Race")
NO_BIRTHS, UNKNOWN = 98, 99
FIRST_AGE, LAST_AGE, BAND_YEARS = 20, 90, 5
WHITE, AFRICAN_AMERICAN, HISPANIC_US_BORN, HISPANIC_FOREIGN_BORN, FIRST_ASIAN, RACES = 1, 2, 3, 5, 6, 11
WITHOUT_ATYPIA, WITH_ATYPIA = 0.93, 1.82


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
    older = np.asarray(age) >= 50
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
    """
    values = [numbers(df, name) for name in COLUMNS]
    enforce(df, "ID", _rules(*values))
    start, end, biopsies, atypia, menarche, first_birth, relatives, race = values
    group = race.astype(np.int64) - 1
    if average:
        younger = older = np.ones(len(df))
        incidence, mortality = nci_rates("average_incidence"), nci_rates("average_competing_mortality")
    else:
        younger, older = _multipliers(biopsies, atypia, menarche, first_birth, relatives, group)
        incidence, mortality = nci_rates("incidence"), nci_rates("competing_mortality")
    risk = _project(np.array(start), np.array(end), group, younger, older, incidence, mortality)
    return pd.Series(risk, index=df.index, name="average_risk" if average else "risk")


def count_unknowns(df: pd.DataFrame) -> dict[str, int]:
    """Count, by column, the answers coded as unknown. The model gives each the lowest-risk category."""
    counts = {
        name: int((numbers(df, name) == UNKNOWN).sum()) for name in ("N_Biop", "AgeMen", "Age1st", "N_Rels")
    }
    return {name: count for name, count in counts.items() if count}


@cache
def nci_rates(name: str) -> Floats:
    """Return a column of the NCI's rates per woman-year, by race (rows) and five-year band from age 20."""
    return np.array(_constants("rates").pivot(index="race", columns="age_from", values=name), order="C")


def death_rate(age: Floats) -> Floats:
    """Return the NCI's rate of death from other causes for white women, at ages from 20 to under 90."""
    return nci_rates("competing_mortality")[WHITE - 1, ((age - FIRST_AGE) / BAND_YEARS).astype(np.int64)]


@cache
def _constants(name: str) -> pd.DataFrame:
    # pandas's quicker parser loses digits of rates such as 0.000000000000099483924.
    path = locate("data", "breast-cancer", f"gail_{name}.csv")
    return pd.read_csv(path, encoding="utf-8", float_precision="round_trip")


def _rules(
    start: Floats,
    end: Floats,
    biopsies: Floats,
    atypia: Floats,
    menarche: Floats,
    first_birth: Floats,
    relatives: Floats,
    race: Floats,
) -> Iterator[Rule]:
    def whole(x: Floats, least: int, most: int) -> np.ndarray:
        return (x >= least) & (x <= most) & (x == np.floor(x))

    # Each condition is negated as a whole, so that a blank breaks it.
    yield Rule(~((start >= FIRST_AGE) & (start < LAST_AGE)), "T1", "an age from 20 to under 90")
    yield Rule(~(end <= LAST_AGE), "T2", "an age of at most 90")
    yield Rule(end <= start, "T2", "later than T1")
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


def _multipliers(
    biopsies: Floats, atypia: Floats, menarche: Floats, first_birth: Floats, relatives: Floats, group: Ints
) -> tuple[Floats, Floats]:
    """Return each woman's hazard as a multiple of her population's, before and from the age of 50."""
    n, m, f, r = _scores(biopsies, menarche, first_birth, relatives)
    f[first_birth == NO_BIRTHS] = 4  # kept apart, because the groups differ in where it belongs
    h = (atypia == 0) + np.int8(2) * (atypia == 1)
    younger, older = _multiplier_tables()
    cell = np.ravel_multi_index((group, n, m, f, r, h), younger.shape)
    return younger.take(cell), older.take(cell)


@cache
def _multiplier_tables() -> tuple[Floats, Floats]:
    """Tabulate (1 − attributable risk) × relative risk for every race and combination of categories."""
    group, n, m, f, r, h = np.indices((RACES, 3, 3, 5, 3, 3))
    race = group + 1
    hispanic = (race == HISPANIC_US_BORN) | (race == HISPANIC_FOREIGN_BORN)
    n = np.where(hispanic, n.clip(max=1), n)
    m = np.where(race == AFRICAN_AMERICAN, m.clip(max=1), m)
    f = np.where(hispanic, np.take([0, 1, 1, 2, 2], f), np.take([0, 1, 2, 3, 2], f))
    r = np.where(hispanic | (race >= FIRST_ASIAN), r.clip(max=1), r)
    c = {name: column.to_numpy()[group] for name, column in _constants("coefficients").items()}
    relative = np.take([1, WITHOUT_ATYPIA, WITH_ATYPIA], h) * np.exp(
        c["beta_biopsies"] * n
        + c["beta_menarche"] * m
        + c["beta_first_birth"] * f
        + c["beta_relatives"] * r
        + c["beta_first_birth_x_relatives"] * f * r
    )
    return (
        c["one_minus_ar_under50"] * relative,
        c["one_minus_ar_50plus"] * relative * np.exp(c["beta_biopsies_x_age50"] * n),
    )


@kernel
def _project(
    start: Floats,
    end: Floats,
    group: Ints,
    younger: Floats,
    older: Floats,
    incidence: Floats,
    mortality: Floats,
) -> Floats:
    """Add up, band by band, the chance of reaching the band and then leaving it by breast cancer."""
    risk = np.zeros(len(start))
    for i in range(len(start)):
        age, unaffected = start[i], 1.0
        band = int((age - FIRST_AGE) / BAND_YEARS)
        while age < end[i]:
            until = min(end[i], FIRST_AGE + BAND_YEARS * (band + 1))
            hazard = incidence[group[i], band] * (younger[i] if age < 50 else older[i])
            either = hazard + mortality[group[i], band]
            leaving = -unaffected * np.expm1(-either * (until - age))
            risk[i] += leaving * hazard / either
            age, unaffected, band = until, unaffected - leaving, band + 1
    return risk
