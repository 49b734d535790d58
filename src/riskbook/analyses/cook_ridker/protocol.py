"""The paper's design: its predictors, horizons and cuts, and how far a chapter may depart from them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from riskbook.arrays import Floats

PAPER = "cook-ridker-2009"
WOMEN = 24_558
HORIZON, DISPLAY_HORIZON = 8, 10
CUTS = (0.05, 0.1, 0.2)
FEWEST_CASES = 20  # by the horizon
FEWEST_EVENTS = 5  # in each group that has a coefficient of its own

# Each predictor's term in a formula, in the order of the paper's tables.
TERMS = {
    "age": "age",
    "hba1c": "diabetes:hba1c",
    "smoker": "smoker",
    "sbp": "log(sbp)",
    "hdl": "log(hdl)",
    "tc": "log(tc)",
    "hscrp": "log(hscrp)",
    "parental_mi": "parental_mi",
}
FORMULA = " + ".join(TERMS.values())


def without(predictor: str) -> str:
    """Return the formula of the model that lacks one predictor."""
    return " + ".join(term for name, term in TERMS.items() if name != predictor)


def extrapolate(risk: ArrayLike, start: float, end: float) -> Floats:
    """Turn a risk by `start` into a risk by `end`, assuming a constant hazard: 1 − (1 − p)^(end/start)."""
    return 1 - (1 - np.asarray(risk, float)) ** (end / start)


def at_paper_settings(
    n_whs: int, horizon: float, display_horizon: float = DISPLAY_HORIZON, cuts: Sequence[float] = CUTS
) -> bool:
    """Say whether these are the paper's settings. Leave out those that a table does not depend on."""
    return (n_whs, horizon, display_horizon, tuple(cuts)) == (WOMEN, HORIZON, DISPLAY_HORIZON, CUTS)


def fewest_events(cohort: pd.DataFrame) -> int:
    """Count the events among women with diabetes, smokers, or those with a parental MI, whoever have fewest."""
    return int(cohort.loc[cohort["event"] == 1, ["diabetes", "smoker", "parental_mi"]].sum().min())


def enough_cases(cohort: pd.DataFrame, horizon: float) -> tuple[bool, str]:
    """Return the condition and the reason with which a chapter can `require` enough events to fit and measure."""
    cases, events = int(cohort["event"][cohort["time"] <= horizon].sum()), fewest_events(cohort)
    if events < FEWEST_EVENTS:
        return (
            False,
            f"women with one of the risk factors have {events} of the {FEWEST_EVENTS} events needed. Raise n_whs.",
        )
    return (
        cases >= FEWEST_CASES,
        f"the cohort has {cases} of the {FEWEST_CASES} cases needed by the horizon. Raise either.",
    )


def usable_cuts(edges: ArrayLike) -> tuple[bool, str]:
    """Return the condition and the reason with which a chapter can `require` cuts that survive conversion."""
    reason = "a cut becomes a risk of 0 or 1 at the horizon. Choose cuts that are less extreme."
    return bool(np.all(np.diff(np.r_[0, edges, 1]) > 0)), reason
