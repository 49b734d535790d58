import numpy as np
import pytest
from lifelines import CoxPHFitter, KaplanMeierFitter
from lifelines.utils import concordance_index
from scipy.stats import chi2

from riskbook.analyses.cook_ridker import Study, traditional


def test_overall_fit_agrees_with_lifelines(study, terms):
    full, reduced = (CoxPHFitter().fit(df, "time", "event") for df in (terms, terms.drop(columns="hdl")))
    ratio = 2 * (full.log_likelihood_ - reduced.log_likelihood_)
    row = traditional.overall_fit(study).loc["hdl"]
    assert row["lr_chisq"] == pytest.approx(ratio, abs=1e-4)
    assert row["lr_p"] == pytest.approx(chi2.sf(ratio, 1), rel=1e-3)
    assert row["bic"] == pytest.approx(-2 * reduced.log_likelihood_ + 7 * np.log(terms["event"].sum()))


def test_discrimination_agrees_with_lifelines(study):
    full, reduced = (
        concordance_index(study.cohort["time"], -study.risk(name), study.cohort["event"])
        for name in ("full", "age")
    )
    row = traditional.discrimination(study).loc["age"]
    assert [row["c_index"], row["c_index_gain"]] == pytest.approx([reduced, full - reduced], abs=1e-6)


def test_the_bands_are_two_per_cent_of_displayed_risk(study):
    women = study.cohort.assign(p=study.risk())
    band = np.minimum((1 - (1 - women["p"]) ** 1.25) // 0.02, 9)
    statistic = 0
    for _, group in women.groupby(band):
        observed, p = 1 - KaplanMeierFitter().fit(group["time"], group["event"]).predict(8), group["p"].mean()
        statistic += len(group) * (observed - p) ** 2 / (p * (1 - p))
    row = traditional.calibration(study).loc["full"]
    assert [row["hl_2pct"], row["hl_2pct_p"]] == pytest.approx([statistic, chi2.sf(statistic, 8)])


def test_with_nearly_everyone_in_one_band_there_is_no_test_over_bands(study):
    tests = traditional.calibration(Study(study.cohort, study.result, display_horizon=0.01))
    assert tests["hl_2pct"].isna().all() and tests["hl_deciles"].notna().all()
