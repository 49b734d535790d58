"""Likelihood, discrimination and calibration: the paper's Table 1 (chapter 2)."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import special

from riskbook.analyses.cook_ridker.study import MODELS, PREDICTORS, Study
from riskbook.arrays import Floats
from riskbook.inference.resampling import bootstrap
from riskbook.measures.discrimination import c_harrell
from riskbook.measures.goodness_of_fit import hl_paper
from riskbook.measures.risk import Risk
from riskbook.solvers.newton import Unfittable

BANDS = tuple(0.02 * k for k in range(1, 10))  # on the displayed scale; the last band is open


def overall_fit(study: Study) -> pd.DataFrame:
    """Give each predictor's likelihood-ratio test, and each model's R² and BIC."""
    ratios = pd.Series({name: study.fit().lr_chisq(study.fit(name)) for name in PREDICTORS})
    columns = {
        "lr_chisq": ratios,
        "lr_p": special.chdtrc(1, ratios),
        "r2_pct": {name: 100 * study.fit(name).r2 for name in MODELS},
        "bic": {name: study.fit(name).bic for name in MODELS},
    }
    return pd.DataFrame(columns, index=MODELS)


def discrimination(study: Study) -> pd.DataFrame:
    """Give each model's c-index, and the full model's gain over it with a test that holds risks fixed."""
    c = {name: c_harrell(study.outcome, study.ranked(name)) for name in MODELS}
    gains = {name: c["full"] - c[name] for name in PREDICTORS}
    columns = {
        "c_index": {name: value.estimate for name, value in c.items()},
        "c_index_gain": {name: gain.estimate for name, gain in gains.items()},
        "c_index_gain_p": {name: gain.p for name, gain in gains.items()},
    }
    return pd.DataFrame(columns, index=MODELS)


def calibration(study: Study) -> pd.DataFrame:
    """Give each model's Hosmer–Lemeshow tests, over deciles and over bands of 2%."""
    columns: dict[str, list] = {}
    for quantity, cuts in (("hl_deciles", None), ("hl_2pct", study.at_horizon(BANDS))):
        tests = [hl_paper(study.outcome, study.ranked(name), cuts) for name in MODELS]
        columns |= {quantity: [test.estimate for test in tests], f"{quantity}_p": [test.p for test in tests]}
    return pd.DataFrame(columns, index=MODELS)


def optimism(study: Study, replicates: int, seed: int, models: Sequence[str] = MODELS) -> pd.DataFrame:
    """For each resample and model, give the refitted model's c-index there less that in the cohort.

    The mean of a column is Harrell's estimate of optimism. A refit that fails is NaN.
    """

    def overstatement(counts: Floats) -> list[float]:
        resampled, gaps = study.outcome.resampled(counts), []
        for name in models:
            try:
                risk = Risk(study.refitted_risk(name, resampled))
                gaps.append(c_harrell(resampled, risk).estimate - c_harrell(study.outcome, risk).estimate)
            except Unfittable:
                gaps.append(np.nan)
        return gaps

    for name in models:
        study.fit(name)  # before the threads, which all start from it
    return pd.DataFrame(bootstrap(overstatement, len(study.outcome), replicates, seed), columns=list(models))
