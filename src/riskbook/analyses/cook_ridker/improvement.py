"""NRI and IDI: the right of Table 2, and their versions for censored data (chapter 4)."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from riskbook.analyses.cook_ridker.study import CUTS, PREDICTORS, Study
from riskbook.measures.discrimination import c_harrell
from riskbook.measures.reclassification import idi, idi_paper, nri, nri_free, nri_km, nri_paper
from riskbook.measures.table import ReclassificationTable
from riskbook.models.regression import Regression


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


def nri_table(study: Study, cuts: Sequence[float] = CUTS) -> pd.DataFrame:
    """Give `net_improvement` for each predictor."""
    return pd.DataFrame([net_improvement(study.table(name, cuts)) for name in PREDICTORS], index=PREDICTORS)


def idi_table(study: Study) -> pd.DataFrame:
    """Give each predictor's IDI and its P value, as the paper computes them."""
    values = [idi_paper(study.outcome, study.ranked(name), study.ranked()) for name in PREDICTORS]
    return pd.DataFrame([(100 * v.estimate, v.p) for v in values], PREDICTORS, ["idi_pct", "idi_p"])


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


def under_censoring(study: Study, cuts: Sequence[float] = CUTS) -> pd.DataFrame:
    """Set the paper's NRI and IDI beside those that keep women censored early, as fractions."""
    rows, edges = {}, study.at_horizon(cuts)
    for name in PREDICTORS:
        pair = study.outcome, study.ranked(name), study.ranked()
        rows[name] = {
            **{measure.__name__: measure(*pair, edges).estimate for measure in (nri_paper, nri, nri_km)},
            **{measure.__name__: measure(*pair).estimate for measure in (idi_paper, idi, nri_free)},
        }
    return pd.DataFrame(rows).T


def added_marker(
    study: Study, ratios: Sequence[float], seed: int, cuts: Sequence[float] = CUTS
) -> tuple[pd.DataFrame, dict[float, np.ndarray]]:
    """Add to the full model an invented marker of each strength, and measure what it gains.

    The marker is standard normal noise, shifted by ln(ratio) in women who go on to have an event. It is
    then unrelated to the other predictors given the outcome, and multiplies the odds by `ratio` per SD.

    Returns
    -------
    gains : DataFrame
        `c_gain`, `nri` and `idi` as fractions, by ratio.
    risks : dict
        The enlarged model's risks by the horizon, by ratio.
    """
    outcome, old = study.outcome, study.ranked()
    noise = np.random.default_rng([seed, 1]).standard_normal(len(outcome))  # not the cohort's own stream
    old_c = c_harrell(outcome, old).estimate
    gains, risks = {}, {}
    for ratio in ratios:
        marker = noise + np.log(ratio) * study.cohort["event"].to_numpy()
        model = Regression(np.vstack([study.x.T, marker]).T, [*PREDICTORS, "marker"], outcome)
        new = risks[ratio] = model.risk(model.fit)
        gains[ratio] = {
            "c_gain": c_harrell(outcome, new).estimate - old_c,
            "nri": nri(outcome, old, new, study.at_horizon(cuts)).estimate,
            "idi": idi(outcome, old, new).estimate,
        }
    return pd.DataFrame(gains).T, risks
