"""The two cohorts side by side: risk factors (Tables 1 and 2) and incidence (Table 3)."""

import numpy as np
import pandas as pd

from riskbook.analyses.rosner.study import Study
from riskbook.measures.estimate import Estimate
from riskbook.measures.rate_ratio import log_rate_ratio
from riskbook.models.life_history import INCH, NONE, Histories, PersonYears

AGE_GROUPS = {"47_59": (47, 59), "60_74": (60, 74)}
BANDS = ("45-49", "50-54", "55-59", "60-64", "65-69", "70-74", "75-79", "80-87")
BAND_STARTS = np.array([int(band[:2]) for band in BANDS])


def risk_factors(study: Study) -> pd.DataFrame:
    """Return the mean of each risk factor (rows) by age at baseline, "47_59" or "60_74", and cohort."""
    cohorts = {cohort: _risk_factors(histories) for cohort, histories in study.histories.items()}
    means = {}
    for group, (youngest, oldest) in AGE_GROUPS.items():
        for cohort, women in cohorts.items():
            inside = women[women["age"].between(youngest, oldest)]
            means[group, cohort] = {"women": len(inside), **inside.mean()}
    return pd.DataFrame(means)


def age_band(age: np.ndarray) -> np.ndarray:
    """Number the `BANDS` from 0. The first and the last are open-ended."""
    return np.clip((age - BAND_STARTS[0]) * 0.2, 0, len(BANDS) - 1).astype(np.int64)


def incidence_by_age(years: PersonYears) -> pd.DataFrame:
    """Return cases, person-years and the rate per 100,000 in each band of attained age."""
    band = age_band(years.age)
    cases, exposure = (np.bincount(band, x, len(BANDS)) for x in (years.case, years.exposure))
    table = pd.DataFrame({"cases": cases, "person_years": exposure}, index=pd.Index(BANDS, name="age"))
    return table.assign(rate=1e5 * table["cases"] / table["person_years"])


def adjusted_log_rate_ratio(study: Study) -> Estimate:
    """Return the log of the CTS's incidence over the NHS's, adjusted for age."""
    cts, nhs = (incidence_by_age(study.years[cohort]) for cohort in ("cts", "nhs"))
    return log_rate_ratio(cts["cases"], cts["person_years"], nhs["cases"], nhs["person_years"])


def _risk_factors(h: Histories) -> pd.DataFrame:
    mother, user = h.parity > 0, h.current_hormones != NONE
    years_on = h.past_years.sum(axis=1)
    return pd.DataFrame(
        {
            "age": h.age,
            "menarche": h.menarche,
            "menopause": h.menopause,
            "surgical_pct": 100.0 * h.surgical,
            "nulliparous_pct": 100.0 * ~mother,
            "births": h.parity,
            "first_birth": np.where(mother, h.births[:, 0], np.nan),
            "current_hormones_pct": 100.0 * user,
            "past_hormones_pct": 100.0 * (~user & (years_on > 0)),
            "years_of_current_use": np.where(user, years_on, np.nan),
            "bmi": h.bmi,
            "height": h.inches * INCH,
            "alcohol_g_day": h.alcohol,
            "bbd_pct": 100 * h.bbd,
            "family_history_pct": 100 * h.family_history,
        }
    )
