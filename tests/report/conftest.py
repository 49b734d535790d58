from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import riskbook

TIMED = {"time": "time", "event": "event", "horizon": 5, "time_unit": "years"}
PAIR = {"old": "x", "new": "x + z + g", "cuts": [0.3, 0.5], "bootstrap": 10}
COMPETING = {"event": "cause", "event_code": 1, "competing_code": 2}
LONG = "Concentration of progesterone receptors in tumour, fmol"
UNBROKEN = "Histological_grade_according_to_Bloom_Richardson_system"
MARKUP = "<script>alert('x')</script> $a^$ [red]\x1b[2J"
FORMULA = "=SUM(A1) & _more"


def gappy(df):
    return df.assign(x=df["x"].mask(np.arange(len(df)) % 10 == 0))


def awkward(df):
    df = df.rename(columns={"x": LONG, "g": UNBROKEN}).assign(site=np.where(df["u"] > 0, MARKUP, FORMULA))
    models = {FORMULA: "z", f"{MARKUP} {UNBROKEN}": f"z + `{LONG}` * C({UNBROKEN}) + site"}
    cuts = np.arange(1, 10) / 10
    return riskbook.compare(df, **TIMED, models=models, by="site", cuts=cuts, thresholds=[0.3], bootstrap=10)


def families(df):
    return df.assign(family=np.arange(len(df)) // 4)


def dropping_out(df):
    leaves = np.random.default_rng(0).exponential(30 * np.exp(-0.5 * df["x"]))
    return df.assign(time=np.minimum(df["time"], leaves), event=df["event"].where(df["time"] < leaves, 0))


def with_rare_level(df):
    rare = [*df.index[df["event"] == 1][:2], *df.index[df["event"] == 0][:6]]
    return df.assign(g=df["g"].mask(df.index.isin(rare), "d"))


def in_centres(df, centres=36):
    """Fixed risks that are right in the first centres, and far too low in the last."""
    site = np.arange(len(df)) % centres
    names = [f"{LONG} {number:02d}" for number in site]
    return df.assign(site=names, p=df["new"] * np.linspace(1.0, 0.3, centres)[site])


def with_estimator(df, **options):
    models = {"old": "x", "new": (LogisticRegression(), ["x", "z"])}
    return riskbook.compare(df, event="event", **models, **options, bootstrap=10)


DESIGNS = {
    "censored": lambda df: riskbook.compare(df, **TIMED, **PAIR, label={"event": "death"}),
    "binary": lambda df: riskbook.compare(df, event="event", **PAIR),
    "competing": lambda df: riskbook.compare(df, **TIMED | COMPETING, **PAIR),
    "entry": lambda df: riskbook.compare(
        df.assign(entry=50 + df["entry"], time=50 + df["time"]),
        **TIMED | {"horizon": 55},
        **PAIR,
        entry="entry",
    ),
    "weights": lambda df: riskbook.compare(df, **TIMED, **PAIR, weights="w"),
    "imputed": lambda df: riskbook.compare(gappy(df), **TIMED, **PAIR, impute=2),
    "complete rows": lambda df: riskbook.compare(gappy(df), **TIMED, **PAIR),
    "binary, weights, imputed": lambda df: riskbook.compare(
        gappy(df), event="event", **PAIR, weights="w", impute=2
    ),
    "competing, weights, strata": lambda df: riskbook.compare(
        df, **TIMED | COMPETING, **PAIR | {"new": "x + g"}, weights="w", strata="z"
    ),
    "apparent": lambda df: riskbook.compare(df, **TIMED, **PAIR, folds=0),
    "column": lambda df: riskbook.validate(df, **TIMED, risk="new", bootstrap=0),
    "constant": lambda df: riskbook.validate(df.assign(p=0.2), **TIMED, risk="p", bootstrap=0),
    "score": lambda df: riskbook.validate(df, **TIMED, model="score(x)", bootstrap=0),
    "each term": lambda df: riskbook.compare(df, **TIMED, each_term="x + z + u", cuts=[0.4], bootstrap=10),
    "horizons, subgroups": lambda df: riskbook.compare(
        df,
        **TIMED | {"horizon": [3, 5]},
        models={"a": "x", "b": "x + z", "c": "score(u)"},
        by="g",
        bootstrap=10,
    ),
    "update": lambda df: riskbook.update(df.assign(p=df["new"] / 2), "risk(p)", **TIMED, bootstrap=10).result,
    "person-years": lambda _: riskbook.compare(
        riskbook.simulate_cts(2000),
        time="time",
        event="event",
        old="gail",
        new="rosner-colditz-illustrative",
        bootstrap=0,
    ),
    "person-years, weights": lambda _: riskbook.validate(
        riskbook.simulate_cts(1000).assign(w=3), time="time", event="event", model="gail", weights="w"
    ),
    "landmark": lambda df: riskbook.validate(df, **TIMED, model="x", landmark=1, bootstrap=0),
    "competing, entry": lambda df: riskbook.validate(
        df, **TIMED | COMPETING, risk="new", entry="entry", bootstrap=0
    ),
    "estimator": lambda df: with_estimator(df, folds=3),
    "estimator, apparent": lambda df: with_estimator(df, folds=0),
    "estimator, cuts": lambda df: with_estimator(df, folds=3, cuts=[0.3, 0.5]),
    "clusters": lambda df: riskbook.compare(families(df), **TIMED, **PAIR, cluster="family"),
    "folds by group": lambda df: riskbook.compare(df, **TIMED, **PAIR | {"new": "x + z"}, folds="g"),
    "drop-out": lambda df: riskbook.compare(dropping_out(df), **TIMED, **PAIR, censoring="x", by="z"),
    "entry, landmark": lambda df: riskbook.compare(df, **TIMED, **PAIR, entry="entry", landmark=1),
    "entry by risk, landmark": lambda df: riskbook.compare(
        df, **TIMED, **PAIR, entry="entry", landmark=1, censoring="x"
    ),
    "rare level": lambda df: riskbook.compare(with_rare_level(df), **TIMED, **PAIR | {"bootstrap": 40}),
    "person-years, landmark, clusters": lambda _: riskbook.validate(
        families(riskbook.simulate_cts(1000)),
        time="time",
        event="event",
        model="gail",
        landmark=2,
        cluster="family",
    ),
    "four models": lambda df: riskbook.compare(
        df,
        **TIMED,
        models={"a": "u", "b": "u + x", "c": "u + x + z", "d": "u + x + g"},
        by="z:g",
        bootstrap=10,
    ),
    "each term, mixed": lambda df: riskbook.compare(
        df, event="event", each_term="rcs(x, 3) + g + z * u", by="z", bootstrap=10
    ),
    "centres": lambda df: riskbook.validate(
        in_centres(
            pd.concat([df] * 3, ignore_index=True).assign(time=lambda rows: rows["time"] + rows.index / 1e4)
        ),
        **TIMED,
        risk="p",
        by="site",
        label={"site": f"{LONG}, and then some more"},
        bootstrap=0,
    ),
    "internal-external": lambda df: riskbook.compare(
        in_centres(df, 5), **TIMED, old="x", new="x + z", folds="site", by="site", bootstrap=10
    ),
    "survey": lambda df: riskbook.compare(
        families(df).assign(region=np.arange(len(df)) // 100),
        **TIMED,
        **PAIR,
        weights="w",
        cluster="family",
        sampling_strata="region",
        by="g",
    ),
    "offset": lambda df: riskbook.compare(
        df, **TIMED, old="risk(old)", new="offset(x) + scale(u)", bootstrap=10
    ),
    "awkward": awkward,
}


@pytest.fixture(scope="session")
def cohort(draw_cohort) -> pd.DataFrame:
    return draw_cohort(1, n=500, ties=False)


@pytest.fixture(scope="session")
def analysed(cohort):
    """The result of a design, by its name. Each is run once."""
    return cache(lambda design: DESIGNS[design](cohort))


@pytest.fixture(params=DESIGNS)
def any_result(request, analysed):
    return analysed(request.param)
