import numpy as np
import pytest

import riskbook
from riskbook.analyses.cook_ridker import Study
from riskbook.models import reynolds


@pytest.mark.parametrize("model", ["full", *reynolds.TERMS])
def test_each_model_is_the_one_its_formula_gives(study, model):
    fitted = riskbook.fit_cox(study.cohort, reynolds.formula(model), time="time", event="event")
    assert study.risk(model) == pytest.approx(fitted.predict_risk(study.cohort, 8).to_numpy(), rel=1e-6)


def test_ten_year_cuts_at_eight_years(study):
    assert study.at_horizon([0.05, 0.1, 0.2]) == pytest.approx([0.040204, 0.080834, 0.163488], abs=5e-7)


def test_converting_the_cuts_is_converting_the_risks(study):
    category = np.digitize(1 - (1 - study.risk()) ** 1.25, [0.05, 0.1, 0.2])
    assert study.table("sbp").persons.sum(axis=0).tolist() == np.bincount(category).tolist()


def test_only_the_papers_settings_are_comparable(study):
    cohort = riskbook.simulate_whs()
    assert Study(cohort).comparable([0.05, 0.1, 0.2])
    assert not Study(cohort).comparable([0.05, 0.2])
    assert not Study(cohort, horizon=5).comparable()
    assert not Study(cohort, display_horizon=8).comparable()
    assert not study.comparable()
