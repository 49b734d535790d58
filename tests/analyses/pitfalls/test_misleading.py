import numpy as np
import pytest
from scipy.special import ndtr

from riskbook import measures
from riskbook.analyses.pitfalls.population import population, stretched
from riskbook.book.execution import run_chapter
from riskbook.book.source import Book
from riskbook.resources import locate


def test_the_population_has_the_binormal_auc_and_nri():
    outcome, truth = population()
    assert measures.auc(outcome, truth).estimate == pytest.approx(ndtr(1.7 / np.sqrt(2)), abs=2e-3)
    found = measures.nri_free(outcome, truth, stretched(truth, 1.05))
    assert found.estimate == pytest.approx(4 * ndtr(0.85) - 2, abs=1e-4)


@pytest.mark.parametrize("stretch", [0.5, 1.05, 3])
def test_the_brier_score_loses_the_mean_squared_error_of_the_risks(stretch):
    outcome, truth = population()
    wrong = stretched(truth, stretch)
    loss = measures.brier(outcome, wrong).estimate - measures.brier(outcome, truth).estimate
    assert loss == pytest.approx(np.average((wrong - truth) ** 2, weights=outcome.mass), rel=1e-4)


@pytest.mark.slow
def test_the_simulations_bear_out_what_the_chapter_says_of_the_long_run():
    found = run_chapter(Book(locate()).chapter("12-when-measures-mislead"), {}).values

    def errors_from(value, study, result):
        return (found[study]["mean"][result] - value) / found[study]["se"][result]

    for study in ("noise", "stretch"):
        assert errors_from(0, study, "Category-free NRI") > 3
        assert errors_from(0, study, "Change in Brier score") > 3
        assert errors_from(0, study, "Change in net benefit at 20%") < -3
    assert errors_from(0, "noise", "Change in AUC") < -3
    assert errors_from(0, "noise", "Change in the real coefficient") > 3
    assert min(errors_from(0, "stretch", name) for name in ("NRI, three cuts", "IDI")) > 3

    assert abs(errors_from(0.05, "2% leave", "Binomial variance")) < 3
    assert errors_from(0.25, "70% leave", "Binomial variance") > 3
    assert abs(errors_from(0.05, "70% leave", "Allowing for censoring")) < 3

    assert abs(errors_from(0.05, "size", "Likelihood ratio")) < 3
    assert min(errors_from(0.05, "size", name) for name in ("Category-free NRI", "IDI")) > 3
    assert (
        errors_from(0.25, "power", "Change in AUC") < -3 < 3 < errors_from(0.4, "power", "Likelihood ratio")
    )
    assert found["covers"]["mean"]["apparent"] < 0.7 < 0.85 <= found["covers"]["mean"]["estimate"]
