import pytest
from scipy.stats import chi2

from riskbook.analyses.cook_ridker import cell_calibration, misfit


def test_misfit_uses_the_degrees_of_freedom_of_the_test(study):
    test = cell_calibration(study).loc["sbp"]
    df = test["rc_reduced"] / misfit(study)["sbp"]
    assert df == pytest.approx(study.table("sbp").large.sum() - 2)
    assert chi2.sf(test["rc_reduced"], df) == pytest.approx(test["rc_reduced_p"])
