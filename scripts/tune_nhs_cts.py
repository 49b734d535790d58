"""Tune the synthetic NHS and CTS to the `tune` values of Rosner et al. (2013), on average over seeds.

    python scripts/tune_nhs_cts.py            # rewrites the rows of standing "tuned" in data/
    python scripts/tune_nhs_cts.py --check    # only shows how the tune values lie, on other seeds

Each step draws new cohorts, analyses them by the printed procedure, and moves every setting a little
towards its own target (stochastic approximation). The mean of the later steps is kept. No `test` value is read.
"""

import argparse

import numpy as np
import pandas as pd

from riskbook.analyses.papers.published import KEY, decimals, published
from riskbook.analyses.rosner import PAPER, Study
from riskbook.analyses.rosner.description import BAND_STARTS, incidence_by_age
from riskbook.analyses.rosner.imputed_model import ImputedModel
from riskbook.analyses.rosner.nhs_cts import COHORTS, N_NHS, mechanism, read_recipe
from riskbook.analyses.rosner.paper_c import ALL, c_statistics
from riskbook.analyses.rosner.reproduction import QUOTED, coefficient_values, cohort_values, imputation_values
from riskbook.io.output import write_csv
from riskbook.models.life_history import read_histories, read_person_years
from riskbook.models.rosner_colditz.log_incidence import LogIncidence, coefficient_table
from riskbook.progress import track
from riskbook.resources import locate

TUNING_SEEDS, CHECKING_SEEDS = range(100_000, 100_160), range(200_000, 200_040)
SETTLING = 40  # steps that are left out of the mean
GAIN = 0.15
PRINTED = published(PAPER).query("role == 'tune'").set_index(KEY)["value"]
TARGETS = PRINTED.astype(float)


def analyse(recipe: pd.DataFrame, seed: int, imputations: int) -> tuple[Study, pd.Series]:
    """Return a study drawn from `recipe`, and its `tune` values."""
    study = Study(seed, imputations=imputations, as_printed=True, recipe=recipe)
    values = pd.concat([cohort_values(study), coefficient_values(study), imputation_values(study)])
    model = ImputedModel(study.model, study.imputed["nhs"])
    c = c_statistics(study.women["nhs"], model).loc[ALL, "estimate"]
    values["text", "c_log_incidence", "nhs"] = values["text", "c_imputed_hormones", "nhs"] = c
    return study, values[TARGETS.index]


def step(recipe: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Move each tuned setting by a share of its miss, over a rough guess at how strongly it acts."""
    study, values = analyse(recipe, seed, imputations=1)  # one imputation has the same mean as five
    miss = (TARGETS - values).sort_index()["text"]
    log_miss = np.log((TARGETS / values).sort_index()["text"][["cases", "person_years"]])
    moved = recipe.copy()
    moved.loc["predictability"] += GAIN * miss["imputation_ever_use_c", "nhs"] / 0.2
    moved.loc["spread"] += GAIN * miss[["c_log_incidence", "c_imputed_hormones"]].mean() / 0.1
    moved.loc[["age_slope", "age_curvature"], "cts"] += GAIN * age_curve_miss(study)
    for cohort in COHORTS:
        moved.loc["loss", cohort] -= GAIN * log_miss["person_years", cohort] / 6
        for term, quantity in QUOTED.items():
            attenuation = 0.6 if term == "current_use" else 1
            moved.loc[term, cohort] += GAIN * miss[quantity, cohort] / attenuation
        # Take back what the other moves did to the mean rate, so that the intercept alone sets it.
        before, after = (
            mechanism(cohort, version[cohort]).rate(study.imputed[cohort][0], study.years[cohort]).mean()
            for version in (recipe, moved)
        )
        rate_miss = log_miss["cases", cohort] - log_miss["person_years", cohort]
        moved.loc["intercept", cohort] += GAIN * rate_miss + np.log(before / after)
    return moved


def age_curve_miss(study: Study) -> np.ndarray:
    """Return the slope and curvature of the CTS's relative misses by age, weighted by precision."""
    table = incidence_by_age(study.years["cts"])
    target = TARGETS.sort_index()["Appendix 1", "cts_rate_per_100000"][table.index]
    decades = (BAND_STARTS + 2 - 65) / 10
    precision = np.sqrt(target * table["person_years"])
    return np.polynomial.polynomial.polyfit(decades, 1 - table["rate"] / target, 2, w=precision)[1:]


def tune() -> None:
    """Rewrite the tuned rows of the recipe, and the intercept of the book's table of coefficients."""
    table = read_recipe()
    recipe, visited = table[list(COHORTS)], []
    for seed in track(TUNING_SEEDS, len(TUNING_SEEDS), "Tuning"):
        recipe = step(recipe, seed)
        visited.append(recipe)
    mean = sum(visited[SETTLING:]) / len(visited[SETTLING:])
    table[list(COHORTS)] = mean.map("{:.5g}".format)
    write_csv(locate("data", "nhs-cts", "recipe.csv"), table.reset_index())

    # The book's coefficients get the intercept at which they predict the NHS's published rate.
    nhs = mechanism("nhs").simulate(10 * N_NHS, TUNING_SEEDS[0])
    years, coefficients = read_person_years(nhs), coefficient_table()
    rate = np.exp(
        LogIncidence.from_table(coefficients).log_rate(read_histories(nhs), years.woman, years.year)
    )
    target = TARGETS["text", "cases", "nhs"] / TARGETS["text", "person_years", "nhs"]
    coefficients.loc[coefficients["term"] == "intercept", "coefficient"] += np.log(
        target / np.average(rate, weights=years.exposure)
    )
    coefficients["coefficient"] = coefficients["coefficient"].map("{:.4g}".format)
    write_csv(locate("data", "breast-cancer", "rosner_colditz.csv"), coefficients)


def check() -> None:
    """Print each `tune` value beside the central 95% range of cohorts that took no part in the tuning."""
    recipe = read_recipe()
    seeds = track(CHECKING_SEEDS, len(CHECKING_SEEDS), "Checking")
    runs = pd.concat([analyse(recipe, seed, imputations=5)[1] for seed in seeds], axis=1)
    rounding = 0.5 * 10.0 ** -PRINTED.map(decimals)
    lower, upper = runs.quantile(0.025, axis=1), runs.quantile(0.975, axis=1)
    inside = TARGETS.between(lower - rounding, upper + rounding)
    table = {
        "published": PRINTED,
        "mean": runs.mean(axis=1),
        "lower": lower,
        "upper": upper,
        "inside": inside,
    }
    print(pd.DataFrame(table).droplevel("where").to_string(float_format="{:.6g}".format))
    print(f"{inside.sum()} of {len(inside)} tune values lie inside.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--check", action="store_true", help="change nothing")
    if not parser.parse_args().check:
        tune()
    check()
