import numpy as np
import pytest
from lifelines import CoxPHFitter

from riskbook.analyses.cook_ridker.protocol import CUTS, TERMS
from riskbook.analyses.cook_ridker.study import run_study


def lifelines_risk(training, testing):
    model = CoxPHFitter().fit(training, "time", "event")
    hazard = model.baseline_cumulative_hazard_.loc[:8].iloc[-1, 0] * model.predict_partial_hazard(testing)
    return 1 - np.exp(-hazard.to_numpy())


def category(risk):
    return np.digitize(1 - (1 - risk) ** 1.25, CUTS)


@pytest.mark.parametrize("predictor", ["hba1c", "sbp", "parental_mi"])
def test_a_model_is_named_after_what_it_lacks(study, terms, predictor):
    reduced = terms.drop(columns=predictor)
    assert study.risk(predictor) == pytest.approx(lifelines_risk(reduced, reduced), rel=2e-3)


@pytest.mark.parametrize("predictor", TERMS)
def test_converting_the_cuts_is_converting_the_risks(study, predictor):
    cell = 4 * category(study.risk(predictor)) + category(study.risk())
    assert study.table(predictor).persons.ravel().tolist() == np.bincount(cell, minlength=16).tolist()


def test_the_cross_validated_nri_is_that_of_lifelines_held_out_risks(study, terms):
    fold = np.arange(len(terms)) % 2
    old, new = np.empty((2, len(terms)))
    for risk, women in ((old, terms.drop(columns="age")), (new, terms)):
        for k in (0, 1):
            risk[fold == k] = lifelines_risk(women[fold != k], women[fold == k])
    move = np.sign(category(new) - category(old))
    expected = move[study.outcome.case].mean() - move[study.outcome.control].mean()

    row = run_study(study.cohort.assign(fold=fold), CUTS, ["nri_paper"], "fold").gains("nri_paper").loc["age"]
    assert row["held_out"] == pytest.approx(expected, abs=5e-4)
    assert row["estimate"] != pytest.approx(expected, abs=5e-4)
