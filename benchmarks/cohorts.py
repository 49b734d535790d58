"""The data that benchmarks run on."""

import numpy as np
import pandas as pd

import riskbook
from benchmarks.timing import FULL, REDUCED


def whs_with_risks(n: int) -> pd.DataFrame:
    """A synthetic WHS with two models' risks, `old` and `new`."""
    df = riskbook.simulate_whs(n, seed=11)
    models = {"old": REDUCED, "new": FULL}
    return df.assign(
        **{
            name: riskbook.fit_cox(df, f, time="time", event="event").predict_risk(df, 8)
            for name, f in models.items()
        }
    )


def awkward(n: int) -> pd.DataFrame:
    """A cohort unlike the WHS, with 50 predictors and the columns that each design needs."""
    rng = np.random.default_rng(12)
    df = pd.DataFrame(rng.normal(size=(50, n)).T).add_prefix("x")
    relative = np.exp(0.6 * df.x0 + 0.4 * df.x1 - 0.3 * df.x7)
    lost, rival = rng.uniform(4, 12, n), rng.exponential(60 * np.exp(-0.3 * df.x2))
    rare, common = (rng.exponential(scale / relative) for scale in (70, 11))
    time = np.minimum(rare, lost)
    return df.assign(
        time=time,
        event=(rare < lost).astype(int),
        whole_years=np.ceil(time),
        common_time=np.minimum(common, lost),
        common_event=(common < lost).astype(int),
        first_time=np.minimum(time, rival),
        cause=np.where(rival < time, 2, rare < lost),
        entry=time * rng.uniform(0, 0.5, n) * rng.integers(0, 2, n),
        weight=rng.uniform(0.5, 5, n),
        centre=pd.Series(rng.integers(0, 30, n)).map("centre {}".format),
        stratum=rng.integers(0, 10, n),
        copy=np.arange(n) % 5,
        old=-np.expm1(-0.08 * np.exp(0.6 * df.x0)),
        new=-np.expm1(-0.07 * relative),
    )


def women_for_gail(n: int) -> pd.DataFrame:
    rng = np.random.default_rng(13)
    age, biopsies = rng.integers(35, 80, n), rng.choice([0, 1, 2, 99], n)
    return pd.DataFrame(
        {
            "ID": np.arange(n),
            "T1": age,
            "T2": np.minimum(age + rng.choice([5, 10, 55], n), 90),
            "N_Biop": biopsies,
            "HypPlas": np.where(np.isin(biopsies, [1, 2]), rng.choice([0, 1, 99], n), 99),
            "AgeMen": rng.integers(10, 16, n),
            "Age1st": rng.choice([19, 24, 28, 33, 98, 99], n),
            "N_Rels": rng.choice([0, 1, 2, 99], n),
            "Race": rng.integers(1, 12, n),
        }
    )
