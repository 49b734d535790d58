"""Do the tests hold their size, and do the intervals cover? Run `python -m benchmarks.validity`.

Cohorts have 3,000 people, of whom 10% have the event by time 1. The hazard is proportional to
exp(0.7 x + b m), with x and the marker m standard normal. The old model has x, and the new one both.
"""

import argparse
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
from scipy.optimize import brentq

import riskbook
from riskbook.measures.goodness_of_fit import hl, hl_paper, rc, rc_paper
from riskbook.models.regression import Regression
from riskbook.outcome import Outcome

PEOPLE, EVENTS, MARKER, CUTS = 3000, 0.1, 0.45, (0.05, 0.1, 0.2)
COVERED = ("auc", "nri", "idi")
NODES, WEIGHTS = np.polynomial.hermite_e.hermegauss(40)


def mean_over_people(values: np.ndarray) -> float:
    return float(values @ WEIGHTS / WEIGHTS.sum())


def draw(seed: tuple[int, ...], n: int, marker: float, censored_early: float) -> pd.DataFrame:
    """A cohort with its true risks, and the risks that leave the marker out."""
    relative = np.exp(np.hypot(0.7, marker) * NODES)
    base = brentq(lambda h: mean_over_people(-np.expm1(-h * relative)) - EVENTS, 1e-6, 10)

    def early(loss: float) -> float:
        rate = loss + base * relative
        return mean_over_people(loss / rate * -np.expm1(-rate))

    loss = brentq(lambda rate: early(rate) - censored_early, 1e-9, 20)
    rng = np.random.default_rng(seed)
    x, m = rng.normal(size=(2, n))
    hazard = base * np.exp(0.7 * x + marker * m)
    failure, end = rng.exponential(1 / hazard), np.minimum(rng.exponential(1 / loss, n), 1.25)
    risks = {"true": -np.expm1(-hazard), "reduced": -np.expm1(-base * np.exp(0.7 * x + marker**2 / 2))}
    return pd.DataFrame({"time": np.minimum(failure, end), "event": failure <= end, "x": x, "m": m, **risks})


def rejections(censored_early: float, seed: int) -> dict[tuple[str, str], bool]:
    df = draw((1, seed), PEOPLE, MARKER, censored_early)
    outcome = Outcome(df.time, df.event, horizon=1)
    models = [Regression(df[names].to_numpy(), names, outcome) for names in (["x"], ["x", "m"])]
    found = {}
    for risks, (old, new) in {
        "fixed": (df.reduced, df.true),
        "fitted": [m.risk(m.fit) for m in models],
    }.items():
        tests = {
            "hl": hl(outcome, new, fitted=risks == "fitted"),
            "rc": rc(outcome, old, new, CUTS, fitted=risks == "fitted")[1],
            "hl_paper": hl_paper(outcome, new),
            "rc_paper": rc_paper(outcome, old, new, CUTS)[1],
        }
        found |= {(name, risks): test.p < 0.05 for name, test in tests.items()}
    return found


def differences(df: pd.DataFrame, replicates: int, seed: int) -> pd.DataFrame:
    options = {"time": "time", "event": "event", "horizon": 1, "cuts": CUTS, "measures": COVERED, "jobs": 1}
    result = riskbook.compare(df, old="x", new="x + m", bootstrap=replicates, seed=seed, **options)
    return pd.DataFrame({measure: result.get(measure) for measure in COVERED}).T


def intervals(marker: float, replicates: int, seed: int) -> pd.DataFrame:
    return differences(draw((2, seed), PEOPLE, marker, 0.3), replicates, seed)


def percent(hits: pd.DataFrame) -> pd.Series:
    """Each column's share, with its Monte Carlo standard error."""
    return hits.mean().map(lambda p: f"{100 * p:.1f} ± {100 * np.sqrt(p * (1 - p) / len(hits)):.1f}")


def sizes(pool: Executor, cohorts: int) -> Iterator[pd.Series]:
    for censored_early in (0.02, 0.3, 0.7):
        runs = pd.DataFrame(pool.map(partial(rejections, censored_early), range(cohorts), chunksize=50))
        yield percent(runs).rename(f"{censored_early:.0%} censored early")


def coverages(pool: Executor, cohorts: int, replicates: int) -> Iterator[pd.Series]:
    for marker in (MARKER, 0.0):
        # At the limiting coefficients a useless marker changes no risk, so its differences are exactly 0.
        truth = differences(draw((3,), 4_000_000, marker, 0.3), 0, 0).estimate if marker else 0.0
        runs = pool.map(partial(intervals, marker, replicates), range(cohorts))
        yield percent(pd.DataFrame([(run.lower <= truth) & (truth <= run.upper) for run in runs])).rename(
            f"b = {marker}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size-cohorts", type=int, default=2000)
    parser.add_argument("--coverage-cohorts", type=int, default=500)
    parser.add_argument("--bootstrap", type=int, default=200)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    with ProcessPoolExecutor(options.jobs) as pool:
        print("Rejections of a true model at the 5% level, % ± Monte Carlo error")
        print(pd.concat(sizes(pool, options.size_cohorts), axis=1).to_string())
        if not options.coverage_cohorts:
            return
        print("\nCoverage of 95% intervals for the difference, 30% censored early, % ± Monte Carlo error")
        print(pd.concat(coverages(pool, options.coverage_cohorts, options.bootstrap), axis=1).to_string())


if __name__ == "__main__":
    main()
