"""Every scored value of the paper, from one pair of synthetic cohorts and by the printed procedure."""

from functools import cache
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from riskbook.analyses.papers.published import KEY, printed
from riskbook.analyses.rosner.calibration import PrintedCalibration, calibrate_as_printed
from riskbook.analyses.rosner.description import (
    AGE_GROUPS,
    adjusted_log_rate_ratio,
    incidence_by_age,
    risk_factors,
)
from riskbook.analyses.rosner.examples import woman
from riskbook.analyses.rosner.imputation_checks import ever_use_c
from riskbook.analyses.rosner.imputed_model import ImputedModel
from riskbook.analyses.rosner.nhs_cts import COHORTS, N_NHS
from riskbook.analyses.rosner.paper_c import ALL, SUBGROUPS, c_statistics
from riskbook.analyses.rosner.study import IMPUTATIONS, PAPER, Study, pool_fits
from riskbook.io.model_choice import ModelChoice
from riskbook.models.published.rosner_colditz_model import RosnerColditz
from riskbook.models.rosner_colditz.log_incidence import LogIncidence, terms_at_baseline

# The four terms whose coefficients the paper's text gives, and their names among the published values.
QUOTED = {
    "birth_index": "beta_birth_index",
    "combined_years": "beta_ep_duration",
    "current_use": "beta_current_use",
    "bmi2": "beta_bmi2",
}
Values = dict[tuple[str, str, str], float]


def reproduce(
    seed: int, n_nhs: int = N_NHS, n_cts: int | None = None, imputations: int = IMPUTATIONS
) -> pd.Series:
    """Return the paper's values in their printed units, indexed by (where, quantity, subject)."""
    study = Study(seed, n_nhs, n_cts, imputations, as_printed=True)
    return pd.concat(
        [
            cohort_values(study),
            coefficient_values(study),
            imputation_values(study),
            discrimination_values(study),
            calibration_values(calibrate_as_printed(study.women["cts"], study.model, study.imputed["cts"])),
            exact_values(),
        ]
    )


def cohort_values(study: Study) -> pd.Series:
    """Return the sizes, risk factors and rates that describe the cohorts."""
    values: Values = {("Appendix 2", "women", "nhs"): len(study.women["nhs"])}
    for quantity, field in (("cases", "case"), ("person_years", "exposure")):
        values |= {
            ("text", quantity, cohort): getattr(study.years[cohort], field).sum() for cohort in COHORTS
        }
    means = risk_factors(study)
    for group in AGE_GROUPS:
        for factor in ("nulliparous_pct", "current_hormones_pct", "bmi", "alcohol_g_day"):
            quantity = factor.replace("_pct", f"_{group}_pct") if "_pct" in factor else f"{factor}_{group}"
            values |= {("text", quantity, cohort): means[group, cohort][factor] for cohort in COHORTS}
    values["text", "age_adjusted_rate_ratio", "cts/nhs"] = np.exp(adjusted_log_rate_ratio(study).estimate)
    rates = incidence_by_age(study.years["cts"])["rate"]
    return _keyed(
        values | {("Appendix 1", "cts_rate_per_100000", band): rate for band, rate in rates.items()}
    )


def coefficient_values(study: Study) -> pd.Series:
    """Return each cohort's pooled estimates of the `QUOTED` coefficients."""
    coef = {cohort: pool_fits(study.fits(cohort))["estimate"] for cohort in COHORTS}
    return _keyed(
        {("text", name, cohort): coef[cohort][term] for term, name in QUOTED.items() for cohort in COHORTS}
    )


def imputation_values(study: Study) -> pd.Series:
    """Return the c-statistic for any use. The paper gives one figure, so this is the mean of the two types."""
    return _keyed({("text", "imputation_ever_use_c", "nhs"): ever_use_c(study).mean()})


def discrimination_values(study: Study) -> pd.Series:
    """Return the c-statistics that the paper's text gives, with DeLong's standard errors.

    Its overall c for the NHS differs slightly between Tables 5 and 6; here one analysis stands for both.
    """
    models: dict[str, dict[str, ModelChoice]] = {
        "c_log_incidence": {cohort: ImputedModel(study.model, study.imputed[cohort]) for cohort in COHORTS},
        "c_gail": dict.fromkeys(COHORTS, "gail"),
        "c_updated_hormones": {"nhs": RosnerColditz(study.updated_fit)},
    }
    found = {
        (quantity, cohort): c_statistics(study.women[cohort], model)
        for quantity, by_cohort in models.items()
        for cohort, model in by_cohort.items()
    }
    found["c_imputed_hormones", "nhs"] = found["c_log_incidence", "nhs"]
    quoted, values = printed(PAPER)["text"].index, {}
    for quantity in ("c_log_incidence", "c_gail", "c_imputed_hormones", "c_updated_hormones"):
        for cohort, subgroup in product(COHORTS, SUBGROUPS):
            subject = cohort if subgroup == ALL else f"{cohort} {subgroup}"
            if (quantity, subject) in quoted:
                values["text", quantity, subject] = found[quantity, cohort].loc[subgroup, "estimate"]
    for cohort in COHORTS:
        values["text", "c_se", cohort] = found["c_log_incidence", cohort].loc[ALL, "se"]
    return _keyed(values)


def calibration_values(calibration: PrintedCalibration) -> pd.Series:
    """Return α, O/E, and the cases expected in the top decile over those in the bottom."""
    expected = calibration.deciles["expected"]
    values = {
        "alpha": calibration.alpha["estimate"],
        "alpha_se": calibration.alpha["se"],
        "oe_ratio": calibration.oe_ratio,
        "top_to_bottom_decile_ratio": expected.iloc[-1] / expected.iloc[0],
    }
    return _keyed({("text", quantity, "cts"): value for quantity, value in values.items()})


@cache
def exact_values() -> pd.Series:
    """Return what the model makes of the paper's worked examples, given only its quoted coefficients."""
    text, mother = printed(PAPER)["text"], woman(births=(20, 23, 26, 29))
    index = terms_at_baseline(mother)["birth_index"].item()
    values: Values = {("text", "birth_index", "births at 20 23 26 29; menopause 50"): index}
    on_hormones: dict[str, Any] = {
        "current_hormones": "combined",
        "future_hormones": "combined",
        "future_years": 1,
    }
    examples = {"rr_birth_index_102": mother}
    examples |= {f"rr_current_ep_{years}y": woman(combined_years=years, **on_hormones) for years in (5, 10)}
    for cohort in COHORTS:
        coef = 0 * LogIncidence.from_table().coef
        # The worked examples leave BMI aside.
        coef.update({term: float(text[name, cohort]) for term, name in QUOTED.items() if term != "bmi2"})
        for quantity, history in examples.items():
            values["text", quantity, cohort] = LogIncidence(coef).relative_risk(history, woman()).item()
    return _keyed(values)


def _keyed(values: Values) -> pd.Series:
    return pd.Series(values, dtype=float).rename_axis(KEY)
