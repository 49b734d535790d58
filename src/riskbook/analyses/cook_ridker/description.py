"""The cohort and its model (chapter 1)."""

import numpy as np
import pandas as pd

from riskbook.analyses.cook_ridker import reynolds
from riskbook.analyses.cook_ridker.protocol import TERMS
from riskbook.models.fitted.model import Model
from riskbook.outcome import Outcome

MEASURED = {
    "age": "Age, years",
    "sbp": "Systolic pressure, mm Hg",
    "tc": "Total cholesterol, mg/dL",
    "hdl": "HDL cholesterol, mg/dL",
    "hscrp": "hsCRP, mg/L",
}
PRESENT = {"smoker": "Current smoker", "diabetes": "Diabetes", "parental_mi": "Parental MI before 60"}


def follow_up(cohort: pd.DataFrame, horizon: float) -> pd.DataFrame:
    """Count the women, and what had become of them by the horizon."""
    outcome, events = Outcome(cohort["time"], cohort["event"], horizon=horizon), cohort["event"].sum()
    counts = {
        "women": len(outcome),
        "events": events,
        "mean_follow_up_years": cohort["time"].mean(),
        "cases_8y": outcome.case.sum(),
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


def hazard_ratios(model: Model, steps: pd.Series) -> pd.DataFrame:
    """Give the full model's hazard ratio, its 95% interval, and the Reynolds score's, for `steps` up in each term."""
    logs = model.summary.loc[list(TERMS.values()), ["coef", "lower", "upper"]].set_axis(list(TERMS))
    logs = logs.rename(columns={"coef": "ratio"}).assign(reynolds=reynolds.coefficients())
    return np.exp(logs.loc[steps.index].mul(steps, axis=0))
