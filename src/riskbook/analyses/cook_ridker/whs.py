"""A synthetic Women's Health Study, drawn from the recipe in `data/whs/recipe.csv`."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from riskbook.analyses.cook_ridker import reynolds
from riskbook.analyses.cook_ridker.protocol import TERMS, WOMEN
from riskbook.analyses.simulation import check_size_and_seed
from riskbook.arrays import Floats
from riskbook.resources import locate

MOST_WOMEN = 10_000_000
RECIPE = locate("data", "whs", "recipe.csv")
Recipe = Mapping[str, Any]


def simulate_whs(n: int = WOMEN, seed: int = 1) -> pd.DataFrame:
    """Draw a cohort that resembles the one in Cook and Ridker (2009). No row is a real person.

    Parameters
    ----------
    n : int
        Number of women.
    seed : int
        The same seed and size give the same cohort.

    Returns
    -------
    DataFrame
        age, sbp, smoker, diabetes, hba1c, tc, hdl, hscrp and parental_mi at entry; time, in years; and
        event, 1 for a cardiovascular event and 0 for censoring. Nothing is missing.

    Examples
    --------
    >>> riskbook.simulate_whs(n=5000, seed=7).shape
    (5000, 11)
    """
    check_size_and_seed(n, seed, MOST_WOMEN)
    return draw(recipe(), n, np.random.default_rng(seed))


@cache
def recipe() -> Recipe:
    """Return the generator's numbers by name, each a scalar or an array."""
    values = pd.read_csv(RECIPE, index_col="name", dtype=str, encoding="utf-8")["value"]
    return {name: np.array(text.split(), float).squeeze()[()] for name, text in values.items()}


def draw(recipe: Recipe, n: int, rng: np.random.Generator) -> pd.DataFrame:
    """Draw `n` women from any recipe."""
    women = _risk_factors(recipe, n, rng)
    growth = recipe["hazard_growth"]
    # The hazard grows exponentially as the women age; invert its integral at an exponential draw.
    onset = np.log1p(growth * rng.standard_exponential(n) / _hazard_at_entry(recipe, women)) / growth
    earliest, latest = recipe["study_end"]
    end = np.minimum(rng.uniform(earliest, latest, n), rng.standard_exponential(n) / recipe["loss"])
    time = np.minimum(onset, end).round(4).clip(min=1e-4)
    return pd.DataFrame({**women, "time": time, "event": (onset <= end).astype(np.int64)}, copy=False)


def true_coefficients(recipe: Recipe) -> pd.Series:
    """Return the log hazard ratios that generate events: the Reynolds coefficients, each rescaled."""
    return reynolds.coefficients() * [recipe[f"effect_{name}"] for name in TERMS]


def _risk_factors(recipe: Recipe, n: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
    age, sbp, tc, hdl, hscrp, glucose = np.linalg.cholesky(_correlation(recipe)) @ rng.standard_normal((6, n))
    diabetes = glucose > ndtri(1 - recipe["diabetes"])

    z = rng.standard_normal(n)
    mean, sd = recipe["hba1c_other"]
    floor, excess, spread, ceiling = recipe["hba1c_diabetic"]
    hba1c = mean + sd * z
    hba1c[diabetes] = np.minimum(floor + excess * np.exp(spread * z[diabetes]), ceiling)

    sbp_class = np.searchsorted(ndtri(np.cumsum(recipe["sbp_shares"])[:-1]), sbp)
    log_hscrp = hscrp * np.where(hscrp < 0, *recipe["hscrp_spread"])
    return {
        "age": np.interp(ndtr(age), recipe["age_shares"], recipe["age_quantiles"]).round(1),
        "sbp": recipe["sbp_classes"].astype(np.int64)[sbp_class],
        "smoker": (rng.random(n) < recipe["smoker"]).astype(np.int64),
        "diabetes": diabetes.astype(np.int64),
        "hba1c": hba1c.round(1),
        "tc": (recipe["tc_median"] * np.exp(recipe["tc_spread"] * tc)).round(),
        "hdl": (recipe["hdl_median"] * np.exp(recipe["hdl_spread"] * hdl)).round(1),
        "hscrp": (recipe["hscrp_median"] * np.exp(log_hscrp)).round(2).clip(min=0.01),
        "parental_mi": (rng.random(n) < recipe["parental_mi"]).astype(np.int64),
    }


def _correlation(recipe: Recipe) -> Floats:
    upper = np.zeros((6, 6))
    for row, name in enumerate(["age", "sbp", "tc", "hdl", "hscrp"]):
        upper[row, row + 1 :] = recipe[f"correlation_{name}"]
    upper[0, :-1] *= recipe["age_correlation_scale"]
    upper[1:, :-1] *= recipe["other_correlation_scale"]
    upper[:, -1] *= recipe["diabetes_correlation_scale"]
    return np.eye(6) + upper + upper.T


def _hazard_at_entry(recipe: Recipe, women: reynolds.Women) -> Floats:
    typical = {
        **dict.fromkeys(["smoker", "diabetes", "hba1c", "parental_mi"], 0),
        **{name: recipe[f"{name}_median"] for name in ["tc", "hdl", "hscrp"]},
        "age": np.interp(0.5, recipe["age_shares"], recipe["age_quantiles"]),
        "sbp": recipe["sbp_classes"][np.searchsorted(np.cumsum(recipe["sbp_shares"]), 0.5)],
    }
    coef = true_coefficients(recipe)
    return recipe["hazard"] * np.exp(reynolds.score(women, coef) - reynolds.score(typical, coef))
