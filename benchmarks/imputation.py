"""Are coefficients right after imputation, when 30% of a marker is missing at random, given the outcome?

Run `python -m benchmarks.imputation [COHORTS]`. All cohorts are simulated, so the true coefficients are known.
"""

import sys
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import optimize, special

from riskbook.inference.imputation import impute
from riskbook.inference.pooling import Pooled, pool
from riskbook.outcome import Outcome
from riskbook.solvers.cox import CoxSolution
from riskbook.solvers.glm import fit_binary

PEOPLE, IMPUTATIONS, MISSING = 1000, 20, 0.3
TRUTH = {"marker": 0.5, "age": 0.5, "smoker": 0.7}
DESIGNS = [
    "plain",
    "skewed marker",
    "yes/no marker",
    "three-level marker",
    "two incomplete columns",
    "binary outcome",
    "competing events",
    "strata",
    "delayed entry",
    "weights",
]


def simulate(design: str, rng: np.random.Generator) -> pd.DataFrame:
    """A cohort with nothing missing, in which about a third have the event."""
    n = {"weights": 2 * PEOPLE, "delayed entry": PEOPLE * 6 // 5}.get(design, PEOPLE)
    age, smoker = rng.normal(size=n), 1.0 * (rng.random(n) < 0.3)
    site = rng.integers(3, size=n) * (design == "strata")
    marker = 0.4 * age + 0.4 * smoker + 0.5 * site + 0.9 * rng.normal(size=n)
    if design == "yes/no marker":
        marker = 1.0 * (marker > 0.3)
    if design == "three-level marker":
        marker = 1.0 * np.digitize(marker, [-0.4, 0.6]) - 1
    df = pd.DataFrame({"marker": marker, "age": age, "smoker": smoker})
    score = df.to_numpy() @ list(TRUTH.values())
    onset = rng.exponential(size=n) / (0.04 * np.exp(score - 0.6 * site))
    rival = rng.exponential(size=n) / (0.04 * np.exp(0.5 * age - 0.4 * marker))
    ends = [rng.uniform(4, 12, n), onset, rival if design == "competing events" else np.full(n, np.inf)]
    df = df.assign(time=np.min(ends, axis=0), event=np.argmin(ends, axis=0), site=site)
    if design == "binary outcome":
        df["event"] = 1 * (rng.random(n) < special.expit(score - 1.2))
    if design == "delayed entry":
        df = df.assign(entry=rng.uniform(0, 4, n)).query("entry < time")
    if design == "weights":  # cases, and people with a high marker, are more often sampled
        chance = 0.25 + 0.4 * df["event"] + 0.3 * (marker > 0.5)
        df = df.assign(weight=1 / chance)[rng.random(n) < chance]
    return df


def gaps(df: pd.DataFrame, rng: np.random.Generator) -> np.ndarray:
    """Who lacks the value: more often older people with the event, and younger ones without it."""
    case = 1.0 * (df["event"] == 1).to_numpy()
    odds = 0.7 * case + (case - 0.5) * df["age"].to_numpy()
    shift = optimize.brentq(lambda shift: special.expit(odds + shift).mean() - MISSING, -9, 9)
    return rng.random(len(df)) < special.expit(odds + shift)


def outcome_of(df: pd.DataFrame, design: str) -> Outcome:
    if design == "binary outcome":
        return Outcome.binary(df["event"])
    return Outcome(df["time"], df["event"], entry=df.get("entry"), weight=df.get("weight"))


def fit(copies: list[pd.DataFrame], design: str) -> Pooled:
    """Fit the true model to each copy of the same people, and pool."""
    outcome, names = outcome_of(copies[0], design), list(TRUTH)
    steps = outcome.timeline.steps(stratum=np.array(copies[0]["site"]))
    fits = [
        fit_binary(x, outcome, names, None) if outcome.is_binary else CoxSolution(x, outcome, steps, names)
        for x in (np.column_stack([copy[name] for name in names]) for copy in copies)
    ]
    size = len(outcome) if outcome.is_binary else outcome.timeline.event.sum()
    return pool([one.coef[-3:] for one in fits], [one.se[-3:] for one in fits], size - len(fits[0].coef))


def analyses(design: str, seed: int) -> Iterator[Pooled]:
    """One cohort's fit after imputation, and to its complete rows."""
    rng = np.random.default_rng([DESIGNS.index(design), seed])
    df = simulate(design, rng)
    for name in ["marker", "smoker"] if design == "two incomplete columns" else ["marker"]:
        df[name] = df[name].mask(gaps(df, rng))
    skewed = design == "skewed marker"  # it is imputed as measured, and its logarithm is in the model
    measured = df.assign(marker=np.exp(df["marker"])) if skewed else df
    used = dict.fromkeys(TRUTH, False) | {"marker": design == "three-level marker"}
    copies = impute(measured, used, outcome_of(df, design), np.array(df["site"]), IMPUTATIONS, seed)
    yield fit([copy.assign(marker=np.log(copy["marker"])) for copy in copies] if skewed else copies, design)
    yield fit([df.dropna()], design)


def main(cohorts: int = 600) -> None:
    truth = np.array(list(TRUTH.values()))
    print(f"{cohorts:,} cohorts of each design. Each cell gives {', '.join(TRUTH)}.\n")
    print(
        "| Design | Imputed: bias, % | Coverage, % | Complete rows: bias, % | Coverage, % |\n|---|---|---|---|---|"
    )
    for design in DESIGNS:
        cells = [design]
        for fits in zip(*(analyses(design, seed) for seed in range(cohorts)), strict=True):
            bias = np.mean([one.estimate for one in fits], axis=0) / truth - 1
            covered = np.mean([(one.lower < truth) & (truth < one.upper) for one in fits], axis=0)
            cells += [
                ", ".join(f"{100 * b:+.1f}" for b in bias),
                ", ".join(f"{100 * c:.1f}" for c in covered),
            ]
        print(f"| {' | '.join(cells)} |".replace(" -", " −"), flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
