import numpy as np
import pytest

import riskbook
from riskbook.analyses.cook_ridker import improvement
from riskbook.analyses.cook_ridker.crossing import figure1
from riskbook.analyses.cook_ridker.protocol import CUTS
from riskbook.analyses.cook_ridker.study import run_study


def test_figure_1_gives_the_moves_in_the_text():
    moves = improvement.moves(figure1())
    assert [moves[name] for name in ("cases_up", "cases_down", "controls_up", "controls_down")] == [
        99,
        40,
        992,
        821,
    ]
    assert improvement.net_improvement(figure1())["nri_pct"] == pytest.approx(100 * (59 / 560 - 171 / 23611))


def test_the_idi_is_the_gain_in_yates_slope(study):
    slopes = improvement.yates_slopes(study, "smoker")["yates_slope_pct"]
    assert improvement.idi_table(study).loc["smoker", "idi_pct"] == pytest.approx(
        slopes["full"] - slopes["smoker"]
    )


def test_with_nobody_censored_early_the_versions_agree(study):
    versions = ["nri", "nri_km", "nri_paper"]
    complete = run_study(study.cohort[~study.outcome.censored_early], CUTS, versions)
    from_counts = improvement.nri_table(complete)["nri_pct"]
    for name in versions:
        np.testing.assert_allclose(100 * complete.gains(name)["estimate"], from_counts, atol=1e-9)


def test_an_invented_marker_has_the_stated_strength():
    study = run_study(riskbook.simulate_whs(100_000, seed=2), CUTS, ["r2"])
    gains, risks = improvement.added_marker(study, [1.0, 1.5], seed=2)
    assert gains.loc[1.0].abs().max() < 0.005
    assert (gains.loc[1.5] > gains.loc[1.0]).all()
    # The log hazard shifts by about ln(ratio) for each SD.
    assert np.log(np.log1p(-risks[1.5]) / np.log1p(-study.risk())).std() == pytest.approx(
        np.log(1.5), abs=0.06
    )
