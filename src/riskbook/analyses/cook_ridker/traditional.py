"""Likelihood, discrimination and calibration: the paper's Table 1 (chapter 2)."""

from contextlib import suppress

import pandas as pd

from riskbook.analyses.cook_ridker.protocol import extrapolate
from riskbook.analyses.cook_ridker.study import MODELS, REDUCED, Study
from riskbook.errors import Undefined
from riskbook.measures.discrimination import c_harrell
from riskbook.measures.goodness_of_fit import hl_paper

BANDS = tuple(0.02 * k for k in range(1, 10))  # on the displayed scale; the last band is open


def overall_fit(study: Study) -> pd.DataFrame:
    """Give each predictor's likelihood-ratio test, and each model's R² and BIC."""
    ratios = study.gains("lr_chisq")
    columns = {
        "lr_chisq": ratios["estimate"],
        "lr_p": ratios["p"],
        "r2_pct": 100 * study.values("r2")["estimate"],
        "bic": study.values("bic")["estimate"],
    }
    return pd.DataFrame(columns, index=list(MODELS))


def discrimination(study: Study) -> pd.DataFrame:
    """Give each model's c-index, and the full model's gain over it with the paper's test."""
    # A result has no such test, since it holds the fitted risks fixed and so does not keep its size.
    c = {name: c_harrell(study.outcome, study.risk(name)) for name in MODELS}
    columns = {
        "c_index": study.values("c_harrell")["estimate"],
        "c_index_gain": study.gains("c_harrell")["estimate"],
        "c_index_gain_p": {name: (c["full"] - c[name]).p for name in REDUCED},
    }
    return pd.DataFrame(columns, index=list(MODELS))


def calibration(study: Study) -> pd.DataFrame:
    """Give each model's Hosmer–Lemeshow tests, over deciles and over bands of 2%; NaN with under three groups."""
    table = study.values("hl_paper")[["estimate", "p"]].set_axis(["hl_deciles", "hl_deciles_p"], axis=1)
    table[["hl_2pct", "hl_2pct_p"]] = float("nan")
    bands = extrapolate(BANDS, study.display_horizon, study.horizon).tolist()
    for name in MODELS:
        with suppress(Undefined):
            test = hl_paper(study.outcome, study.risk(name), bands)
            table.loc[name, ["hl_2pct", "hl_2pct_p"]] = test.estimate, test.p
    return table
