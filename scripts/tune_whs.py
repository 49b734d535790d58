"""Tune the synthetic WHS to the `tune` values of data/published.csv, and rewrite data/whs/recipe.csv.

The script moves the recipe's `tuned` numbers until the mean over many cohorts is close to each published
value, in units of that value's spread between cohorts. It computes no `test` value.

    python scripts/tune_whs.py            # tune, then check on fresh seeds
    python scripts/tune_whs.py --check    # only check
"""

import argparse

import numpy as np
import pandas as pd

from riskbook.analyses.cook_ridker import whs
from riskbook.analyses.cook_ridker.protocol import CUTS, PAPER, WOMEN
from riskbook.analyses.cook_ridker.reproduction import TUNED, tuned_values
from riskbook.analyses.cook_ridker.study import run_study
from riskbook.analyses.papers.published import KEY, decimals, published
from riskbook.arrays import Floats
from riskbook.io.output import write_csv
from riskbook.progress import track

# Far from the small seeds that the book and the scorecard use.
SLOPE_SEEDS = range(1_000_000, 1_000_020)
TUNING_SEEDS = range(1_000_000, 1_000_150)
CHECK_SEEDS = range(2_000_000, 2_000_200)
ROUNDS = 3
NUDGE = 0.15  # on the log scale: large, because counts move in jumps
RATES = ["hazard", "hazard_growth", "loss"]  # free; every other tuned number multiplies a prior value
PRIOR_SD = 0.5  # of a multiplier's logarithm, which holds it near 1 where the targets say little
# The rates can meet the counts exactly. R² and BIC are printed for nine models, which move together.
WEIGHTS = {"events": 25, "cases_8y": 25, "censored_before_8y": 25, "r2_pct": 1 / 3, "bic": 1 / 9}

TARGETS = published(PAPER).query("role == 'tune'").set_index(KEY)["value"]
ROUNDING = 0.5 * 10.0 ** -TARGETS.map(decimals)


def cohorts(tuned: pd.Series, seeds: range) -> pd.DataFrame:
    """Return the `tune` values of one cohort for each seed, a column each."""
    recipe = {**whs.recipe(), **tuned}
    studies = (run_study(whs.draw(recipe, WOMEN, np.random.default_rng(seed)), CUTS, TUNED) for seed in seeds)
    return pd.concat([tuned_values(study) for study in studies], axis=1).loc[TARGETS.index]


def slopes(tuned: pd.Series) -> Floats:
    """Differentiate each mean value by the log of each tuned number, on common random numbers."""
    start = cohorts(tuned, SLOPE_SEEDS).mean(axis=1)
    nudged = (tuned * np.exp(NUDGE * (tuned.index == name)) for name in tuned.index)
    return np.column_stack([(cohorts(one, SLOPE_SEEDS).mean(axis=1) - start) / NUDGE for one in nudged])


def tune(tuned: pd.Series) -> pd.Series:
    """Take Gauss–Newton steps on the log scale."""
    weight = np.array([WEIGHTS.get(quantity, 1) for _, quantity, _ in TARGETS.index])
    restraint = np.diag(~tuned.index.isin(RATES) / PRIOR_SD)
    for _ in track(range(ROUNDS), ROUNDS, "Tuning"):
        values = cohorts(tuned, TUNING_SEEDS)
        precision = np.sqrt(weight) / np.hypot(values.std(axis=1), ROUNDING).to_numpy()
        miss = np.r_[precision * (TARGETS.astype(float) - values.mean(axis=1)), -restraint @ np.log(tuned)]
        step = np.linalg.lstsq(np.vstack([precision[:, None] * slopes(tuned), restraint]), miss)[0]
        tuned = tuned * np.exp(step)
    return tuned.map(lambda value: float(f"{value:.3g}"))


def check(tuned: pd.Series) -> None:
    """Print each published value beside the central 95% range of fresh cohorts."""
    values = cohorts(tuned, CHECK_SEEDS)
    lower, upper = values.quantile([0.025, 0.975], axis=1).to_numpy()
    table = pd.DataFrame({"published": TARGETS, "mean": values.mean(axis=1), "lower": lower, "upper": upper})
    table["inside"] = TARGETS.astype(float).between(lower - ROUNDING, upper + ROUNDING)
    print(table.to_string(float_format="{:.3f}".format))
    print(f"{table['inside'].sum()} of {len(table)} inside")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--check", action="store_true", help="leave the recipe as it is")
    only_check = parser.parse_args().check

    rows = pd.read_csv(whs.RECIPE, index_col="name", dtype=str, encoding="utf-8")
    tuned = rows.loc[rows["standing"] == "tuned", "value"].astype(float)
    if not only_check:
        tuned = tune(tuned)
        rows.loc[tuned.index, "value"] = tuned.map("{:g}".format)
        write_csv(whs.RECIPE, rows.reset_index())
        print(tuned.to_string())
    check(tuned)


if __name__ == "__main__":
    main()
