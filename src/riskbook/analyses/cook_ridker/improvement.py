"""NRI and IDI: the right of Table 2, and their versions for censored data (chapter 4)."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from riskbook.analyses.cook_ridker.protocol import FORMULA, TERMS
from riskbook.analyses.cook_ridker.study import Study
from riskbook.api.comparison import compare
from riskbook.arrays import Floats
from riskbook.measures.table import ReclassificationTable


def moves(table: ReclassificationTable) -> dict[str, float]:
    """Count the cases and the controls who move up and down, and give each count in per cent."""
    values: dict[str, float] = {}
    for who, counts in (("cases", table.cases), ("controls", table.controls)):
        for way, sign in (("up", 1), ("down", -1)):
            moved = counts[table.direction == sign].sum()
            values |= {f"{who}_{way}": moved, f"{who}_{way}_pct": 100 * moved / counts.sum()}
    return values


def net_improvement(table: ReclassificationTable) -> dict[str, float]:
    """Give the NRI, its two parts and its P value, from a table's counts."""
    (cases, controls), total = table.nri_parts(), table.nri()
    return {
        "ri_cases_pct": 100 * cases.estimate,
        "ri_controls_pct": 100 * controls.estimate,
        "nri_pct": 100 * total.estimate,
        "nri_p": np.nan if total.p is None else total.p,
    }


def nri_table(study: Study) -> pd.DataFrame:
    """Give `net_improvement` for each predictor."""
    return pd.DataFrame([net_improvement(study.table(name)) for name in TERMS], index=list(TERMS))


def idi_table(study: Study) -> pd.DataFrame:
    """Give each predictor's IDI and its P value, as the paper computes them."""
    rows = study.gains("idi_paper")
    return pd.DataFrame({"idi_pct": 100 * rows["estimate"], "idi_p": rows["p"]})


def yates_slopes(study: Study, predictor: str = "sbp") -> pd.DataFrame:
    """Give the mean risk by the horizon of cases and of controls, and the gap, without and with a predictor."""
    risks = 100 * pd.DataFrame({name: study.risk(name) for name in (predictor, "full")})
    cases, controls = risks[study.outcome.case].mean(), risks[study.outcome.control].mean()
    return pd.DataFrame(
        {
            "mean_risk_cases_pct": cases,
            "mean_risk_controls_pct": controls,
            "yates_slope_pct": cases - controls,
        }
    )


def added_marker(
    study: Study, ratios: Sequence[float], seed: int
) -> tuple[pd.DataFrame, dict[float, Floats]]:
    """Add to the full model an invented marker of each strength, and measure what it gains.

    The marker is standard normal noise, shifted by ln(ratio) in women who go on to have an event. It is
    then unrelated to the other predictors given the outcome, and multiplies the odds by `ratio` per SD.

    Returns
    -------
    gains : DataFrame
        `c_harrell`, `nri` and `idi` as fractions, by ratio.
    risks : dict
        The enlarged model's risks by the horizon, by ratio.
    """
    noise = np.random.default_rng([seed, 1]).standard_normal(len(study.cohort))  # not the cohort's own stream
    measures = ["c_harrell", "nri", "idi"]
    gains, risks = {}, {}
    for ratio in ratios:
        women = study.cohort.assign(marker=noise + np.log(ratio) * study.cohort["event"])
        result = compare(
            women,
            time="time",
            event="event",
            horizon=study.horizon,
            old=FORMULA,
            new=f"{FORMULA} + marker",
            cuts=study.result.plan.cuts,
            measures=measures,
            censoring="independent",
            folds=0,
            bootstrap=0,
        )
        gains[ratio] = {name: result.get(name, "difference")["estimate"] for name in measures}
        risks[ratio] = result.fits["new"].predict_risk(women, study.horizon).to_numpy()
    return pd.DataFrame(gains).T, risks
