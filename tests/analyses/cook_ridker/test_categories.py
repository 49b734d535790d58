import numpy as np
import pytest
from scipy.stats import chi2

from riskbook.analyses.cook_ridker import CUTS, Study, categories
from riskbook.analyses.cook_ridker.reclassification import cell_calibration


def test_one_cut_gives_the_changes_in_sensitivity_and_specificity(study):
    old, new = (1 - (1 - study.risk(name)) ** 1.25 >= 0.07 for name in ("age", "full"))
    case, control = study.outcome.case, study.outcome.control
    row = categories.nri_by_cut(study, "age", [0.07]).loc[0.07]
    assert row["ri_cases_pct"] == pytest.approx(100 * (new[case].mean() - old[case].mean()))
    assert row["ri_controls_pct"] == pytest.approx(100 * (old[control].mean() - new[control].mean()))


def test_misfit_uses_the_degrees_of_freedom_of_the_test(study):
    test = cell_calibration(study).loc["sbp"]
    df = test["rc_reduced"] / categories.misfit(study, CUTS)["sbp"]
    assert chi2.sf(test["rc_reduced"], df) == pytest.approx(test["rc_reduced_p"])


def test_a_womans_outcome_does_not_reach_her_held_out_risk(study):
    woman = np.flatnonzero(study.outcome.control)[0]
    changed = study.cohort.copy()
    changed.loc[woman, ["time", "event"]] = 0.5, 1
    before, after = (categories.held_out_risk(s, "full", 5, seed=1) for s in (study, Study(changed)))
    assert after[woman] == pytest.approx(before[woman], rel=1e-6)
    assert np.isclose(after, before, rtol=1e-6, atol=0).mean() == pytest.approx(1 / 5, abs=0.01)


def test_the_cross_validated_nri_is_that_of_the_held_out_risks(study):
    old, new = (
        np.digitize(1 - (1 - categories.held_out_risk(study, name, 5, seed=1)) ** 1.25, CUTS)
        for name in ("age", "full")
    )
    move = np.sign(new - old)
    expected = 100 * (move[study.outcome.case].mean() - move[study.outcome.control].mean())
    table = categories.cross_validated(study, 5, seed=1, predictors=["age"])
    assert table.loc["age", "nri_pct_cross_validated"] == pytest.approx(expected)
