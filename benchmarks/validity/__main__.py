"""Do the tests hold their size, and do the intervals cover? Run `python -m benchmarks.validity [SECTION]...`.

The hazard is proportional to exp(0.7 x + b m), with x and the marker m standard normal. The old model has x, and the
new one has m too, or useless predictors, or both. Each section prints a Markdown table.
"""

import argparse
from collections.abc import Callable
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import cache, partial
from itertools import product

import numpy as np
import pandas as pd
from scipy import special
from scipy.optimize import brentq
from scipy.stats import qmc

import riskbook
from benchmarks.validity.centres import centres, clusters
from benchmarks.validity.tables import percent, show
from riskbook import Outcome, measures
from riskbook.measures.risk import Risk

MARKER, CUTS, THRESHOLD = 0.45, (0.1, 0.2, 0.3), 0.2
OUTCOME = {"time": "time", "event": "event", "horizon": 1}
NODES, WEIGHTS = np.polynomial.hermite_e.hermegauss(40)
COVERED = {
    "AUC": ("auc", "new"),
    "ΔAUC": ("auc", "difference"),
    "NRI": ("nri", "difference"),
    "IDI": ("idi", "difference"),
    "Brier": ("brier", "new"),
    "Slope": ("calibration_slope", "new"),
    "Net benefit": ("net_benefit", "new"),
}
NEW_PEOPLE = 2**15


def mean_over_people(values: np.ndarray) -> float:
    return float(WEIGHTS @ values @ WEIGHTS / WEIGHTS.sum() ** 2)


def draw(
    seed: tuple[int, ...],
    n: int,
    marker: float,
    events: float,
    censored_early: float,
    leaving: float = 0,
    useless: int = 0,
) -> pd.DataFrame:
    """A cohort with its true risks, and those that leave the marker out. Drop-out goes with exp(`leaving` x)."""
    base, loss = _rates(marker, events, censored_early, leaving)
    rng = np.random.default_rng(seed)
    x, m = rng.normal(size=(2, n))
    hazard = base * np.exp(0.7 * x + marker * m)
    failure, lost = rng.exponential(1 / hazard), rng.exponential(np.exp(-leaving * x) / loss)
    end = np.minimum(lost, 1.25)
    risks = {"true": -np.expm1(-hazard), "reduced": -np.expm1(-base * np.exp(0.7 * x + marker**2 / 2))}
    noise = {f"z{j}": rng.normal(size=n) for j in range(useless)}
    return pd.DataFrame(
        {"time": np.minimum(failure, end), "event": failure <= end, "x": x, "m": m, **risks, **noise}
    )


@cache
def _rates(marker: float, events: float, censored_early: float, leaving: float) -> tuple[float, float]:
    """The baseline rates of the event and of drop-out that give these shares by time 1."""
    relative, leaves = np.exp(0.7 * NODES + marker * NODES[:, None]), np.exp(leaving * NODES)
    base = brentq(lambda h: mean_over_people(-np.expm1(-h * relative)) - events, 1e-6, 10)

    def early(loss: float) -> float:
        rate = loss * leaves + base * relative
        return mean_over_people(loss * leaves / rate * -np.expm1(-rate))

    return base, brentq(lambda rate: early(rate) - censored_early, 1e-12, 20)


def rejections(censored_early: float, leaving: float, seed: int) -> dict[str, bool]:
    df, found = draw((1, seed), 3000, MARKER, 0.1, censored_early, leaving), {}
    tests = ("hl", "rc", "hl_paper", "rc_paper")
    options = OUTCOME | {"cuts": (0.05, 0.1, 0.2), "measures": tests, "bootstrap": 0, "folds": 0}
    for risks, (old, new) in {"fixed": ("risk(reduced)", "risk(true)"), "fitted": ("x", "x + m")}.items():
        result = riskbook.compare(df, old=old, new=new, **options)
        found |= {f"`{name}`, {risks} risks": result.get(name, "new").p < 0.05 for name in tests}
    return found


def sizes(pool: Executor, options: argparse.Namespace) -> None:
    """Rejections of a true model at the 5% level, % ± Monte Carlo error; 3,000 people, 10% with the event"""
    designs = {"2% censored early": (0.02, 0), "30%": (0.3, 0), "70%": (0.7, 0), "30%, by exp(x)": (0.3, 1)}
    runs = {
        name: pool.map(partial(rejections, *design), range(5 * options.cohorts), chunksize=50)
        for name, design in designs.items()
    }
    show(
        pd.DataFrame({name: percent(pd.DataFrame(found)) for name, found in runs.items()}).rename_axis("Test")
    )


@cache
def new_people(marker: float) -> tuple[pd.DataFrame, Outcome]:
    """People who are never lost. Quasi-random points stand for the population far better than random ones."""
    *predictors, chance = qmc.Sobol(4, rng=1).random(NEW_PEOPLE).T
    x, m, z = special.ndtri(predictors)
    time = -np.log(chance) / (_rates(marker, 0.2, 0.3, 0)[0] * np.exp(0.7 * x + marker * m))
    df = pd.DataFrame({"time": time, "x": x, "m": m, "z": z}).sort_values("time")
    return df, Outcome(df.time, np.ones(NEW_PEOPLE), horizon=1)


def risks_in(people: pd.DataFrame, df: pd.DataFrame, formula: str) -> Risk:
    """A fitted model's risks in new people. Its useless terms sum to one normal variable, which `z` supplies."""
    model = riskbook.fit_cox(df, formula, time="time", event="event")
    useless = model.coef.filter(like="z")
    along = {name: people.z * share for name, share in (useless / np.linalg.norm(useless)).items()}
    return Risk(model.predict_risk(people.assign(**along), 1))


def intervals(
    n: int, marker: float, useless: int, replicates: int, seed: int
) -> list[tuple[float, float, float]]:
    """For each measure, the ends of its default interval, and what the same fitted models achieve in new people."""
    df = draw((2, n, useless, seed), n, marker, 0.2, 0.3, useless=useless)
    new = " + ".join(["x", *["m"] * bool(marker), *(f"z{j}" for j in range(useless))])
    chosen = {
        "cuts": CUTS,
        "thresholds": THRESHOLD,
        "measures": [name for name, _ in COVERED.values()],
        "jobs": 1,
    }
    result = riskbook.compare(df, old="x", new=new, bootstrap=replicates, seed=seed, **OUTCOME, **chosen)
    people, outcome = new_people(marker)
    old, new = (risks_in(people, df, formula) for formula in ("x", new))
    truths = [
        measures.auc(outcome, new),
        measures.auc(outcome, new) - measures.auc(outcome, old),
        measures.nri(outcome, old, new, CUTS),
        measures.idi(outcome, old, new),
        measures.brier(outcome, new),
        measures.calibration_slope(outcome, new),
        measures.net_benefit(outcome, new, THRESHOLD),
    ]
    rows = [result.get(*key) for key in COVERED.values()]
    return [(row.lower, row.upper, truth.estimate) for row, truth in zip(rows, truths, strict=True)]


def coverage(pool: Executor, options: argparse.Namespace) -> None:
    """Coverage in % of such models' mean performance (and of this one's); 20% with the event, 30% censored early"""
    table = {}
    for n, (marker, useless) in product(
        (300, 1000, 3000), ((MARKER, 0), (MARKER, 10), (MARKER, 30), (0.0, 1))
    ):
        cohorts = range(options.cohorts // (2 if n > 1000 else 1))
        runs = pool.map(partial(intervals, n, marker, useless, options.bootstrap), cohorts, chunksize=10)
        lower, upper, truth = np.moveaxis(list(runs), 2, 0)
        covered = (
            100 * ((lower <= each) & (each <= upper)).mean(axis=0) for each in (truth.mean(axis=0), truth)
        )
        cells = map("{:.0f} ({:.0f})".format, *covered)
        table[f"{n:,}", "yes" if marker else "no", useless] = dict(zip(COVERED, cells, strict=True))
    show(pd.DataFrame(table).T.rename_axis(["People", "Marker", "Useless"]))


def ratios(leaving: float, censoring: str, seed: int) -> tuple[float, bool]:
    df = draw((4, seed), 5000, 0.0, 0.2, 0.3, leaving)
    result = riskbook.validate(
        df, risk="true", **OUTCOME, censoring=censoring, measures=["oe_ratio"], bootstrap=0
    )
    row = result.get("oe_ratio")
    return row.estimate, row.lower <= 1 <= row.upper


def dropout(pool: Executor, options: argparse.Namespace) -> None:
    """A true model's O/E, and the coverage of its interval in %; 5,000 people, 30% censored early"""
    table = {}
    for (name, leaving), censoring in product(
        {"constant": 0, "exp(x)": 1, "exp(−x)": -1}.items(), ("auto", "independent")
    ):
        runs = pd.DataFrame(
            pool.map(partial(ratios, leaving, censoring), range(5 * options.cohorts), chunksize=50)
        )
        table[name, censoring] = {"Mean O/E": f"{runs[0].mean():.3f}", "Coverage": percent(runs[[1]]).iloc[0]}
    show(pd.DataFrame(table).T.rename_axis(["Drop-out", "`--censoring`"]))


def imputed_aucs(n: int, marker: float, seed: int) -> tuple[float, float, float]:
    """The cross-validated AUC of three columns of noise, and a marker's gain when it is whole and when imputed."""
    df = draw((5, n, seed), n, marker, 0.3, 0.2, useless=3)
    gappy = ["half", "z0", "z1", "z2"]
    df["half"] = df["m"]
    df[gappy] = df[gappy].mask(np.random.default_rng([6, seed]).random((n, 4)) < 0.5)
    options = OUTCOME | {"impute": 5, "measures": ["auc"], "bootstrap": 0}
    noise = riskbook.validate(df, model="z0 + z1 + z2", **options)
    whole, imputed = (riskbook.compare(df, old="x", new=f"x + {name}", **options) for name in ("m", "half"))
    return noise.get("auc").estimate, whole.get("auc").estimate, imputed.get("auc").estimate


def imputation(pool: Executor, options: argparse.Namespace) -> None:
    """Cross-validated AUCs with half the values missing, ± Monte Carlo error"""
    table = {}
    for n in (300, 1000):
        runs = pd.DataFrame(pool.map(partial(imputed_aucs, n, MARKER), range(options.cohorts), chunksize=10))
        cells = map("{:.3f} ± {:.3f}".format, runs.mean(), runs.sem())
        table[f"{n:,}"] = dict(zip(("Noise", "Gain, none missing", "Gain, imputed"), cells, strict=True))
    show(pd.DataFrame(table).T.rename_axis("People"))


SECTIONS: dict[str, Callable[[Executor, argparse.Namespace], None]] = {
    f.__name__: f for f in (sizes, dropout, imputation, clusters, centres, coverage)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument(
        "--cohorts", type=int, default=200, help="for coverage; five times as many for the rest"
    )
    parser.add_argument("--bootstrap", type=int, default=100)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    with ProcessPoolExecutor(options.jobs) as pool:
        for name in options.sections or SECTIONS:
            print(f"\n{SECTIONS[name].__doc__}\n")
            SECTIONS[name](pool, options)


if __name__ == "__main__":
    main()
