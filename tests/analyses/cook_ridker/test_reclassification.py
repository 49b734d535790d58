import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from riskbook.analyses.cook_ridker import crossing
from riskbook.analyses.cook_ridker.protocol import CUTS, PAPER
from riskbook.analyses.cook_ridker.study import run_study
from riskbook.analyses.papers.published import printed

VALUES = printed(PAPER)


def test_figure_1_gives_the_sbp_row_of_table_2():
    ours = crossing.percentages(crossing.figure1(), CUTS)
    assert len(ours) == 4
    assert {name: f"{value:.1f}" for name, value in ours.items()} == {
        name: VALUES["Table 2", name, "sbp"] for name in ours
    }


def test_figure_1_merged_gives_the_shares_of_the_appendix_table():
    ours = crossing.percentages(crossing.figure1().merged([0.05, 0.2]), [0.05, 0.2])
    for name in ("reclassified_pct", "reclassified_5_20_pct"):
        assert f"{ours[name]:.1f}" == VALUES["Appendix Table", name, "sbp"]


def test_figure_1_has_the_published_totals():
    table = crossing.figure1()
    assert [table.persons.sum(), table.cases.sum(), table.controls.sum()] == [24558, 560, 23611]


def test_the_shares_of_the_categories_are_on_the_displayed_scale(study):
    shown = 1 - (1 - study.risk("full")) ** 1.25
    shares = crossing.category_shares(study)["full_model_share_pct"]
    assert shares["0-5"] == pytest.approx(100 * np.mean(shown < 0.05))
    assert shares["20+"] == pytest.approx(100 * np.mean(shown >= 0.2))


def test_too_few_cells_give_no_test(study):
    assert crossing.cell_calibration(run_study(study.cohort, [0.95], ["rc_paper"])).isna().all(axis=None)


@settings(derandomize=True, max_examples=8, deadline=None)
@given(st.lists(st.integers(1, 40), min_size=2, max_size=5, unique=True))
def test_removing_a_cut_never_moves_more_women(study, percents):
    cuts = np.sort(percents) / 100
    studies = (run_study(study.cohort, some, ["r2"]) for some in (cuts, cuts[1:]))
    more, fewer = (crossing.movement(one)["reclassified_pct"] for one in studies)
    assert (fewer <= more).all()
