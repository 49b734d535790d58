"""The data that benchmarks run on."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

import riskbook
from benchmarks.timing import FULL, REDUCED


def write_csv(df: pd.DataFrame, file: Path) -> None:
    csv.write_csv(pa.Table.from_pandas(df, preserve_index=False), file)  # ten times quicker than pandas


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


def awkward(n: int, predictors: int = 50) -> pd.DataFrame:
    """A cohort unlike the WHS, with the columns that each design needs."""
    rng = np.random.default_rng(12)
    df = pd.DataFrame(rng.normal(size=(predictors, n)).T).add_prefix("x")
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


def write_rates(file: Path, at_50: float) -> pd.DataFrame:
    """Made-up yearly rates per 100,000, which rise by 3% with each year of age."""
    age = np.arange(100)
    rates = pd.DataFrame({"age_from": age, "age_to": age, "rate_per_100000": at_50 * 1.03 ** (age - 50)})
    rates.to_csv(file, index=False)
    return rates


def write_registry_model(folder: Path, women: int) -> None:
    """A made-up model of the size of iCARE-Lit, in our files and in pyicare's, with its population and women of 50."""
    rng, levels = np.random.default_rng(14), dict(zip("abcdefg", (7, 4, 4, 7, 5, 3, 3), strict=True))

    def people(n: int) -> pd.DataFrame:
        factors = {
            name: np.array([f"band{k}" for k in range(size)])[rng.integers(size, size=n)]
            for name, size in levels.items()
        }
        return pd.DataFrame(factors | {name: rng.binomial(1, 0.3, n) for name in "hijk"}).assign(
            height=rng.normal(16, 0.6, n)
        )

    people(14_000).to_csv(folder / "population.csv", index=False)
    people(women).rename_axis("id").to_csv(folder / "women.csv")
    for name, at_50 in (("rates", 200), ("deaths", 350)):
        rates = write_rates(folder / f"{name}.csv", at_50)
        theirs = pd.DataFrame({"age": rates["age_from"], "rate": rates["rate_per_100000"] / 1e5})
        theirs.to_csv(folder / f"icare-{name}.csv", index=False)
    terms = {
        f'({name} == "band{k}")': f"{name}[T.band{k}]" for name in levels for k in range(1, levels[name])
    }
    terms |= {name: name for name in [*"hijk", "height"]}
    coef = rng.normal(0, 0.15, len(terms)).round(4).tolist()
    score = " + ".join(f"({b})*{term}" for b, term in zip(coef, terms, strict=True))
    files = {
        "model.yml": f"score: {score}\nage: age\nrates: rates.csv\ndeaths: deaths.csv\npopulation: population.csv\n",
        "icare-formula.txt": " + ".join([*levels, *"hijk", "height"]),
        "icare-coefficients.json": json.dumps(dict(zip(terms.values(), coef, strict=True))),
    }
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
