import numpy as np
import pytest

import riskbook
from riskbook.analyses.pitfalls.miscalibration import miscalibrated


@pytest.mark.parametrize("factor", [0.5, 2])
def test_the_shifted_curve_is_the_one_that_a_new_fit_gives(draw_cohort, factor):
    df = draw_cohort(1, n=400, ties=False)
    validated = riskbook.validate(df, time="time", event="event", horizon=5, risk="new", bootstrap=0)
    result, shifted = miscalibrated(df, "new", validated, factor)

    refitted = result.curves.calibration.query("model == 'new'")
    expected = np.interp(shifted["predicted"], refitted["predicted"], refitted["observed"])
    np.testing.assert_allclose(shifted["observed"], expected, atol=2e-3)
    assert result.get("auc")["estimate"] == pytest.approx(0, abs=1e-12)
    assert (result.get("oe_ratio", "new")["estimate"] > result.get("oe_ratio", "old")["estimate"]) == (
        factor < 1
    )
