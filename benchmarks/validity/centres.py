"""Intervals and tests where people come in clusters, and the comparison of centres."""

import argparse
import tempfile
from concurrent.futures import Executor
from functools import cache, partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import special

import riskbook
from benchmarks.validity.tables import percent, show

OUTCOME = {"time": "time", "event": "event"}
DESIGNS = {
    "30 sites, `--cluster`": {"cluster": "site"},
    "The same, without it": {},
    "15 strata of 2, weighted": {"cluster": "site", "sampling_strata": "stratum", "weights": "weight"},
}
FIXED = {
    "C": ("c_harrell", "new"),
    "AUC": ("auc", "new"),
    "Brier": ("brier", "new"),
    "O/E": ("oe_ratio", "new"),
    "Slope": ("calibration_slope", "new"),
    "ΔAUC": ("auc", "difference"),
    "NRI": ("nri", "difference"),
    "IDI": ("idi", "difference"),
}
FITTED = ("AUC", "ΔAUC", "Brier")


def sites(
    seed: int, count: int, size: int = 100, spread: float = 0.35, is_survey: bool = False
) -> pd.DataFrame:
    """Sites differ in their hazard and in their predictors; a survey's strata differ too. `z` is useless."""
    rng, site = np.random.default_rng([7, seed]), np.arange(count).repeat(size)
    x, m, z = 0.4 * rng.normal(size=(3, count))[:, site] + rng.normal(size=(3, len(site)))
    stratum = site // 2 % 15
    x += is_survey * (stratum - 7) / 10
    failure = rng.exponential(4 * np.exp(-0.7 * x - 0.4 * m - spread * rng.normal(size=count)[site]))
    lost = rng.uniform(0.3, 3, len(site))
    return pd.DataFrame({"time": np.minimum(failure, lost), "event": failure <= lost}).assign(
        site=site,
        stratum=stratum,
        weight=rng.uniform(1, 3, len(site)) + (x < 0),
        sex=rng.integers(2, size=len(site)),
        age=50,
        x=x,
        m=m,
        z=z,
        old=-np.expm1(-0.27 * np.exp(0.7 * x)),
        new=-np.expm1(-0.25 * np.exp(0.7 * x + 0.4 * m)),
    )


def _estimates(df: pd.DataFrame, design: dict[str, str], replicates: int) -> dict[str, pd.Series]:
    chosen = {"measures": [name for name, _ in FIXED.values()], "cuts": (0.2, 0.4), "bootstrap": replicates}
    options = OUTCOME | design | {"horizon": 1, "jobs": 1}
    fixed = riskbook.compare(df, old_risk="old", new_risk="new", **chosen, **options)
    chosen |= {"measures": ["auc", "brier"], "folds": 10 * bool(replicates)}
    fitted = riskbook.compare(df, old="x", new="x + m", **chosen, **options)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "rates.csv").write_text("age_from,age_to,rate_per_100000\n50,60,30000\n")
        Path(folder, "sample.csv").write_text("x\n" + "\n".join(map(str, np.linspace(-2, 2, 200))))
        Path(folder, "m.yml").write_text("score: 0.7*x\nage: age\nrates: rates.csv\npopulation: sample.csv")
        rates = riskbook.validate(df, model=Path(folder, "m.yml"), measures="oe_ratio", **OUTCOME, **design)
    return {
        **{label: fixed.get(*key) for label, key in FIXED.items()},
        **{f"{label}, cross-validated": fitted.get(*FIXED[label]) for label in FITTED},
        "A coefficient": fitted.fits["new"].summary.loc["m"].rename({"coef": "estimate"}),
        "O/E over person-years": rates.get("oe_ratio"),
    }


@cache
def _truths(weights: str | None) -> dict[str, float]:
    everyone = sites(0, 30_000, 20, is_survey=bool(weights))
    return {label: row.estimate for label, row in _estimates(everyone, {"weights": weights}, 0).items()}


def _covers(design: dict[str, str], replicates: int, seed: int) -> dict[str, bool]:
    df, truth = sites(seed + 1, 30, is_survey="weights" in design), _truths(design.get("weights"))
    found = _estimates(df, design, replicates)
    options = OUTCOME | design | {"horizon": 1, "bootstrap": 0}
    useless = riskbook.compare(df, old="x", new="x + z", folds=0, measures="auc", **options)
    alike = riskbook.validate(df, risk="new", by="sex", measures="oe_ratio", **options)
    return {label: row.lower <= truth[label] <= row.upper for label, row in found.items()} | {
        "A useless marker is not found": useless.get("wald_chisq" if design else "lr_chisq").p > 0.05,
        "The sexes are not found to differ": alike.heterogeneity.p[0] > 0.05,
    }


def clusters(pool: Executor, options: argparse.Namespace) -> None:
    """Coverage of 95% intervals, and tests at the 5% level that rightly find nothing, in %; 3,000 people"""
    runs = {
        name: pool.map(partial(_covers, design, options.bootstrap), range(2 * options.cohorts), chunksize=20)
        for name, design in DESIGNS.items()
    }
    show(pd.DataFrame({name: percent(pd.DataFrame(found)) for name, found in runs.items()}).rename_axis(""))


def _compares(count: int, size: int, seed: int) -> dict[str, float]:
    measures = {"oe_ratio": "O/E", "auc": "AUC", "calibration_slope": "slope"}
    options = OUTCOME | {
        "risk": "new",
        "horizon": 1,
        "by": "site",
        "measures": list(measures),
        "bootstrap": 0,
    }
    alike, unlike = (
        riskbook.validate(df, **options).heterogeneity.set_index("measure")
        for df in (_alike(seed, count, size), sites(seed, count, size))
    )
    risk, quantiles = sites(0, 200, 10)["new"].to_numpy(), special.ndtri(np.arange(0.5, 200) / 200)
    new = (1 - (1 - risk) ** np.exp(0.35 * quantiles[:, None])).mean(axis=1) / risk.mean()
    pooled = unlike.loc["oe_ratio"]
    return {f"Q rejects, {label}": alike.p[name] < 0.05 for name, label in measures.items()} | {
        "New centres covered": np.mean((pooled.prediction_lower < new) & (new < pooled.prediction_upper))
    }


def _alike(seed: int, count: int, size: int) -> pd.DataFrame:
    return sites(seed, count * size, 1, spread=0).assign(site=np.arange(count).repeat(size))


def centres(pool: Executor, options: argparse.Namespace) -> None:
    """False findings of a difference between centres, and coverage of O/E's prediction interval, in %"""
    table = {}
    for count, size in product((5, 15), (100, 500)):
        runs = pool.map(partial(_compares, count, size), range(2 * options.cohorts), chunksize=20)
        table[count, size] = (100 * pd.DataFrame(runs).mean()).map("{:.1f}".format)
    show(pd.DataFrame(table).T.rename_axis(["Centres", "People in each"]))
