"""A synthetic cohort of men and women, on which to try the guidelines' cardiovascular equations."""

import numpy as np
import pandas as pd

from riskbook.analyses.simulation import check_size_and_seed
from riskbook.io.shipped import load_shipped

MOST_PEOPLE = 10_000_000
OF_PCE = {"female": 0.6, "male": 0.9}  # the true hazard, as a multiple of that of the Pooled Cohort Equations
CRP_EFFECT = 0.3  # log hazard ratio, for each unit of ln(crp)


def simulate_cvd(n: int = 10_000, seed: int = 1) -> pd.DataFrame:
    """Draw men and women of 40 to 79. Every distribution is made up: it imitates no study, and no row is real.

    The hazard is constant. At a CRP of 2 it is 0.6 times that of `pce` in women, and 0.9 times in men; and it
    rises by a factor of exp(0.3) for each unit of ln(CRP).

    Parameters
    ----------
    n : int
        Number of people.
    seed : int
        The same seed and size give the same cohort.

    Returns
    -------
    DataFrame
        The columns of `pce`, with lipids in mg/dL; crp, in mg/L, which a tenth of the people lack at random;
        time, in years; and event, 1 for a cardiovascular event and 0 for censoring.

    Examples
    --------
    >>> riskbook.simulate_cvd(n=500).shape
    (500, 12)
    """
    check_size_and_seed(n, seed, MOST_PEOPLE)
    rng = np.random.default_rng(seed)
    age, is_female = rng.integers(40, 80, n), rng.random(n) < 0.5
    people = pd.DataFrame(
        {
            "sex": np.where(is_female, "female", "male"),
            "race": rng.choice(["white", "black", "other"], n, p=[0.7, 0.2, 0.1]),
            "age": age,
            "sbp": rng.lognormal(np.log(100 + 0.5 * age), 0.11).round(),
            "tc": rng.lognormal(np.log(205), 0.17, n).round(),
            "hdl": rng.lognormal(np.log(np.where(is_female, 56, 45)), 0.2).round(),
            "treated": 1 * (rng.random(n) < (age - 30) / 120),
            "smoker": 1 * (rng.random(n) < 0.18),
            "diabetes": 1 * (rng.random(n) < 0.1),
            "crp": rng.lognormal(np.log(2), 1, n).round(2).clip(min=0.01),
        }
    )
    by_pce = -np.log1p(-load_shipped("pce").predict_risk(people)) / 10
    onset = rng.standard_exponential(n) / (by_pce * people.sex.map(OF_PCE) * (people.crp / 2) ** CRP_EFFECT)
    end = np.minimum(rng.uniform(10, 13, n), rng.exponential(100, n))
    return people.assign(
        crp=people.crp.mask(rng.random(n) < 0.1),
        time=np.minimum(onset, end).round(4).clip(1e-4),
        event=1 * (onset <= end),
    )
