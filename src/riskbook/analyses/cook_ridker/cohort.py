"""The cohort and its model (chapter 1)."""

import numpy as np
import pandas as pd

from riskbook.analyses.cook_ridker.study import PREDICTORS, Study

MEASURED = {
    "age": "Age, years",
    "sbp": "Systolic pressure, mm Hg",
    "tc": "Total cholesterol, mg/dL",
    "hdl": "HDL cholesterol, mg/dL",
    "hscrp": "hsCRP, mg/L",
}
PRESENT = {"smoker": "Current smoker", "diabetes": "Diabetes", "parental_mi": "Parental MI before 60"}


def follow_up(study: Study) -> pd.DataFrame:
    """Count the women, and what had become of them by the horizon."""
    outcome, events = study.outcome, study.cohort["event"].sum()
    counts = {
        "women": len(outcome),
        "events": events,
        "mean_follow_up_years": study.cohort["time"].mean(),
        "cases_8y": outcome.case.sum(),
        "cases_8y_pct": 100 * outcome.case.sum() / events,
        "controls_8y": outcome.control.sum(),
        "censored_before_8y": outcome.censored_early.sum(),
    }
    return pd.DataFrame(counts, index=["cohort"])


def baseline(cohort: pd.DataFrame) -> pd.DataFrame:
    """Describe the women at entry, by later event: median (quartiles), or per cent."""

    def middle(values: pd.Series) -> str:
        digits = 1 if values.name in ("hscrp", "hba1c") else 0
        median, lower, upper = (f"{q:.{digits}f}" for q in values.quantile([0.5, 0.25, 0.75]))
        return f"{median} ({lower}–{upper})" if len(values) else "–"

    def describe(women: pd.DataFrame) -> dict[str, str]:
        return {
            "Women": f"{len(women):,}",
            **{label: middle(women[name]) for name, label in MEASURED.items()},
            **{label: f"{women[name].mean():.1%}" for name, label in PRESENT.items()},
            "HbA1c if diabetic, %": middle(women.loc[women["diabetes"] == 1, "hba1c"]),
        }

    had_event = cohort["event"] == 1
    groups = {"All": cohort, "No event": cohort[~had_event], "Event": cohort[had_event]}
    return pd.DataFrame({name: describe(women) for name, women in groups.items()})


def hazard_ratios(study: Study, steps: pd.Series) -> pd.DataFrame:
    """Give the full model's hazard ratio, and its 95% interval, for a rise of `steps` in each term."""
    solution = study.fit().solutions[0]
    log_ratio = pd.Series(solution.coef, PREDICTORS) * steps
    margin = 1.96 * pd.Series(solution.se, PREDICTORS) * steps.abs()
    logs = {"ratio": log_ratio, "lower": log_ratio - margin, "upper": log_ratio + margin}
    return np.exp(pd.DataFrame(logs).loc[steps.index])
