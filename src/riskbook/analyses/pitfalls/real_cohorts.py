"""What the chapters on real cohorts share."""

import numpy as np
import pandas as pd

from riskbook.io.public_cohorts import load_example
from riskbook.report.tables import format_value

SIZES = ["<=20", "20-50", ">50"]


def breast_cohorts() -> tuple[pd.DataFrame, pd.DataFrame]:
    """The Rotterdam tumour bank and the German trial, aligned as chapter 14 derives.

    Both have `years` to relapse or death, `event`, `size` in three bands, and `grade3`.
    """
    rotterdam, trial = load_example("rotterdam").query("nodes > 0"), load_example("gbsg")
    died_in_view = (rotterdam["death"] == 1) & (rotterdam["dtime"] <= rotterdam["rtime"])
    rotterdam = rotterdam.assign(
        event=((rotterdam["recur"] == 1) | died_in_view).astype(int), years=rotterdam["rtime"] / 365.25
    )
    trial = trial.assign(
        event=trial["status"],
        years=trial["rfstime"] / 365.25,
        size=pd.cut(trial["size"], [0, 20, 50, np.inf], labels=SIZES),
    )
    first, second = (
        cohort.assign(grade3=(cohort["grade"] == 3).astype(int)) for cohort in (rotterdam, trial)
    )
    return first, second


def with_interval(row: pd.Series, form: str = ".3f") -> str:
    """A row of a result in words: "0.012 (95% interval 0.008 to 0.016)"."""
    estimate, lower, upper = (format_value(row[name], form) for name in ("estimate", "lower", "upper"))
    return estimate if pd.isna(row["lower"]) else f"{estimate} (95% interval {lower} to {upper})"
