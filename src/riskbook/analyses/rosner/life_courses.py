"""Draw the life histories with which postmenopausal women enter a synthetic cohort.

Means and shares come from the recipe. The spreads and correlations here are illustrative.
"""

import numpy as np
import pandas as pd
from scipy import special

from riskbook.arrays import Bools, Floats
from riskbook.models.life_history import COMBINED, ESTROGEN, HORMONES, MENOPAUSES, NONE, OTHER

AGES = np.arange(47, 75)
MOST_BIRTHS, LAST_BIRTH = 8, 45
Columns = dict[str, Floats | pd.Categorical]


def draw_baseline(recipe: pd.Series, n: int, rng: np.random.Generator) -> pd.DataFrame:
    """Draw `n` life histories up to baseline, from one cohort's column of the recipe."""
    age, menopause, surgical = _menopause(recipe, n, rng)
    by_age = {
        name: np.where(age < 60, recipe[f"{name}_47_59"], recipe[f"{name}_60_74"])
        for name in ("nulliparous", "current_hormones", "bmi", "alcohol")
    }
    heaviness = rng.standard_normal(n)  # heavier women reach menarche earlier, and take hormones less often
    menarche = (recipe["menarche"] + 1.4 * _correlated(heaviness, -0.15, rng)).round().clip(9, 17)
    user = special.ndtr(_correlated(heaviness, 0.15, rng)) < by_age["current_hormones"]
    return pd.DataFrame(
        {
            "id": np.arange(1, n + 1),
            "age": age,
            "menarche": menarche.astype(np.int64),
            **_births(recipe, by_age["nulliparous"], menopause, rng),
            "menopause": menopause,
            "menopause_type": pd.Categorical.from_codes(surgical.astype(np.int8), MENOPAUSES),
            **_body(recipe, by_age["bmi"], heaviness, rng),
            **_alcohol(recipe, by_age["alcohol"], rng),
            "bbd": (rng.random(n) < recipe["bbd"]).astype(np.int64),
            "family_history": (rng.random(n) < recipe["family_history"]).astype(np.int64),
            **_hormones(recipe, user, age - menopause, surgical, rng),
        }
    )


def _correlated(z: Floats, correlation: float, rng: np.random.Generator) -> Floats:
    return correlation * z + np.sqrt(1 - correlation**2) * rng.standard_normal(len(z))


def _lognormal(z: Floats, spread: float) -> Floats:
    """Turn standard normal values into log-normal ones whose mean is 1."""
    return np.exp(spread * z - spread**2 / 2)


def _menopause(recipe: pd.Series, n: int, rng: np.random.Generator) -> tuple[Floats, Floats, Bools]:
    """Draw women of every age, and keep the first `n` who are at least a year past the menopause."""
    pool = 2 * n + 100  # about three in four qualify
    numbers = np.exp(-recipe["age_decline"] * AGES)
    age = rng.choice(AGES, pool, p=numbers / numbers.sum())
    surgical = rng.random(pool) < recipe["surgical"]
    z = rng.standard_normal(pool)
    menopause = np.where(
        surgical, recipe["surgical_menopause"] + 5.5 * z, recipe["natural_menopause"] + 3.5 * z
    )
    menopause = menopause.round().clip(28, 60).astype(np.int64)
    eligible = np.flatnonzero(menopause < age)[:n]
    return age[eligible], menopause[eligible], surgical[eligible]


def _births(recipe: pd.Series, nulliparous: Floats, menopause: Floats, rng: np.random.Generator) -> Columns:
    n, last = len(menopause), np.minimum(menopause - 1, LAST_BIRTH)
    wanted = (1 + rng.poisson(recipe["births"] - 1, n)) * (rng.random(n) >= nulliparous)
    age = np.minimum(18 + rng.gamma(4, (recipe["first_birth"] - 18) / 4, n).round(), last)
    births: Columns = {}
    for k in range(1, MOST_BIRTHS + 1):
        births[f"birth{k}"] = np.where((k <= wanted) & (age <= last), age, np.nan)
        age = age + 1 + rng.poisson(1.6, n)
    return births


def _body(recipe: pd.Series, mean_bmi: Floats, heaviness: Floats, rng: np.random.Generator) -> Columns:
    height = (recipe["height"] + 6.2 * rng.standard_normal(len(heaviness)).clip(-4, 4)).round(1)
    midlife = _correlated(heaviness, 0.85, rng)
    young = _correlated(midlife, 0.65, rng)

    def weight(share: float, z: Floats, spread: float) -> Floats:
        """BMI is 15 plus a log-normal part, which reaches `share` of its final mean at this stage."""
        bmi = 15 + share * (mean_bmi - 15) * _lognormal(z.clip(-4, 4), spread)
        return (bmi * (height / 100) ** 2).round(1).clip(30, 250)

    return {
        "height": height,
        "weight_young": weight(0.6, young, 0.38),
        "weight_midlife": weight(0.82, midlife, 0.4),
        "weight": weight(1, heaviness, 0.42),
    }


def _alcohol(recipe: pd.Series, mean: Floats, rng: np.random.Generator) -> Columns:
    n = len(mean)
    grams = (rng.random(n) < recipe["drinkers"]) * rng.exponential(mean / recipe["drinkers"])
    earlier = 0.7 * grams * _lognormal(rng.standard_normal(n), 0.5) + 0.3 * rng.exponential(mean)
    return {"alcohol_premenopause": earlier.round(1).clip(max=200), "alcohol": grams.round(1).clip(max=200)}


def _hormones(
    recipe: pd.Series, user: Bools, since: Floats, surgical: Bools, rng: np.random.Generator
) -> Columns:
    """Give each current or past user one type: oestrogen alone mostly follows surgery."""
    n, share = len(user), recipe["time_on_hormones"]
    past = ~user & (rng.random(n) < recipe["past_users"])
    kind = np.where(rng.random(n) < np.where(surgical, 0.9, 0.25), ESTROGEN, COMBINED)
    kind[past & (rng.random(n) < 0.35)] = OTHER
    years = user * since * rng.beta(2 * share, 2 * (1 - share), n) + past * np.minimum(
        since, rng.exponential(3, n)
    )
    return {
        **{f"{HORMONES[k]}_years": (kind == k) * years.round(1) for k in (ESTROGEN, COMBINED, OTHER)},
        "current_hormones": pd.Categorical.from_codes(np.where(user, kind, NONE), HORMONES),
    }
