import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.special import ndtr

from riskbook.analyses.pitfalls import simulations as misleading
from riskbook.analyses.pitfalls.monte_carlo import Claim, repeat
from riskbook.book.execution import run_chapter
from riskbook.book.source import Book
from riskbook.measures.discrimination import auc
from riskbook.resources import locate


def test_true_risk_is_bayes_rule():
    x = np.array([[-1.0, 0.3], [2.0, 1.0]])
    case, control = 0.1 * stats.norm.pdf(x, [1.7, 0.6]).prod(1), 0.9 * stats.norm.pdf(x).prod(1)
    np.testing.assert_allclose(misleading.true_risk(x, [1.7, 0.6]), case / (case + control))


def test_the_population_has_the_binormal_auc_and_nri():
    outcome, truth = misleading.population()
    assert auc(outcome, truth).estimate == pytest.approx(ndtr(1.7 / np.sqrt(2)), abs=2e-3)
    found = misleading.changes(outcome, truth, misleading.stretched(truth, 1.05))
    assert found["nri_free"] == pytest.approx(4 * ndtr(0.85) - 2, abs=1e-4)


@pytest.mark.parametrize("stretch", [0.5, 1.05, 3])
def test_the_brier_score_loses_the_mean_squared_error_of_the_risks(stretch):
    outcome, truth = misleading.population()
    wrong = misleading.stretched(truth, stretch)
    found = misleading.changes(outcome, truth, wrong)
    assert found["brier"] == pytest.approx(np.average((wrong - truth) ** 2, weights=outcome.mass), rel=1e-4)
    assert found["net_benefit"] < 0


def test_both_follow_up_risks_are_calibrated():
    time, old, new = misleading.draw_follow_up(np.random.default_rng(1), 400_000)
    for risk in (old, new):
        for group in (risk < 0.1, risk >= 0.1):
            assert (time[group] <= 1).mean() == pytest.approx(risk[group].mean(), abs=0.004)


def test_the_likelihood_ratio_test_is_statsmodels():
    case, markers = misleading.draw(np.random.default_rng(2), 1000, [1.7, 0, 0.3])
    old, new = (sm.Logit(case, sm.add_constant(markers[:, :k])).fit(disp=0).llf for k in (1, 3))
    found = misleading.nested_study(np.random.default_rng(2), shifts=[0, 0.3])
    assert found["lr_chisq"] == pytest.approx(stats.chi2.sf(2 * (new - old), 2), rel=1e-5)


def test_with_nobody_leaving_no_method_errs():
    found = misleading.censoring_study(np.random.default_rng(1), losses=[1e-12])
    errors = [value for (quantity, *_), value in found.items() if quantity != "rejects"]
    np.testing.assert_allclose(errors, np.zeros(6), atol=1e-9)


def test_the_continuous_nri_of_a_real_marker_is_known():
    values = repeat(misleading.category_study, 100, 5, categories=[2], shift=1.0)["free"]
    assert Claim("", values, near=4 * ndtr(0.5) - 2).verdict == "consistent"


@pytest.mark.slow
def test_the_chapter_owns_up_to_too_few_simulations():
    run = run_chapter(Book(locate()).chapter("11-when-measures-mislead"), {"simulations": 10, "seed": 7})
    assert any("This run has only 10 studies" in cell.source for cell in run.notebook.cells)
    assert "too few runs" in str([cell.get("outputs") for cell in run.notebook.cells])
