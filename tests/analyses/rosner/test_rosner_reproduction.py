import pickle

import numpy as np
import pytest

from riskbook import InputError, compare, validate
from riskbook.analyses.papers.published import KEY, decimals, published
from riskbook.analyses.rosner import (
    PAPER,
    ImputedModel,
    LogIncidence,
    Strata,
    Study,
    Truth,
    discrimination_values,
    exact_values,
    gail_score,
    rosner_glynn,
)
from riskbook.analyses.rosner.exhibits import c_by_group
from riskbook.analyses.rosner.paper_c import c_statistics
from riskbook.analyses.rosner.reproduction import reproduce

ROWS = published(PAPER).set_index(KEY)


@pytest.fixture(scope="module")
def study():
    return Study(seed=2, n_nhs=8000, n_cts=5000, imputations=2)


def test_the_exact_values_come_out_to_the_printed_digit():
    printed, ours = ROWS.loc[ROWS["role"] == "exact", "value"], exact_values()
    assert {key: f"{ours[key]:.{decimals(text)}f}" for key, text in printed.items()} == printed.to_dict()


def test_every_scored_value_is_reproduced_and_a_seed_repeats():
    values = reproduce(3, n_nhs=6000, n_cts=4000, imputations=2)
    assert sorted(values.index) == sorted(ROWS.index[ROWS["role"] != "input"])
    assert np.isfinite(values).all()
    assert values.equals(reproduce(3, n_nhs=6000, n_cts=4000, imputations=2))


def test_a_subgroups_c_equals_a_count_of_its_pairs(study):
    score, years, wins, cases = gail_score(study, "cts"), study.years["cts"], 0, 0
    for first, last in ((70, 74), (75, 79), (80, 87)):
        inside = (years.year >= 5) & (years.age >= first) & (years.age <= last)
        gaps = np.subtract.outer(score[inside & (years.case == 1)], score[inside & (years.case == 0)])
        wins, cases = wins + len(gaps) * (np.sign(gaps).mean() + 1) / 2, cases + len(gaps)
    found = c_statistics(study.women["cts"], "gail").loc["late 70-87", "estimate"]
    assert found == pytest.approx(wins / cases, rel=1e-9)


def test_the_engine_agrees_with_the_papers_subgroups_and_its_variance(study):
    years, scores, gail = study.years["cts"], study.log_rates("cts"), gail_score(study, "cts")
    models = {"gail": "gail", "ours": ImputedModel(study.model, study.imputed["cts"])}
    found = c_by_group(compare(study.women["cts"], time="time", event="event", models=models))
    early, older, band = years.year < 5, years.age >= 70, years.age // 5
    cells = [early & ~older, early & older, ~early & ~older, ~early & older]
    assert found["cases", "ours"].tolist() == [years.case.sum(), *(years.case[cell].sum() for cell in cells)]
    young = Strata(years.case, np.where(cells[0], band, -1), years.woman)
    assert found["estimate", "ours"]["Years 1–5, age 47–69"] == pytest.approx(
        np.mean([young.c(score).estimate for score in scores])
    )
    binormal = rosner_glynn(Strata(years.case, band, years.woman), scores, gail)
    for field, tolerance in (("estimate", 0.005), ("se", 0.003)):
        ours = found.loc["All", field][["ours", "gail", "difference"]]
        assert binormal[field].tolist() == pytest.approx(ours.tolist(), abs=tolerance)


def test_a_users_coefficients_are_validated_in_place_of_the_fit(study):
    values = discrimination_values(Study(2, 8000, 5000, 2, model=LogIncidence(0 * study.model.coef)))
    assert values["text", "c_log_incidence", "cts"] == pytest.approx(0.5)


def test_a_study_refuses_a_users_tables_and_names_the_call_for_them(study):
    with pytest.raises(InputError, match=r"riskbook\.validate"):
        Study(*study.women.values(), imputations=2)


@pytest.mark.parametrize("cohort", ["nhs", "cts"])
def test_a_cohort_too_small_to_fit_is_refused_by_its_parameter(cohort):
    small = Study(**{"n_nhs": 3000, "n_cts": 3000, f"n_{cohort}": 60})
    with pytest.raises(InputError, match=f"With n_{cohort}=60 .* Raise n_{cohort}"):
        small.fits(cohort)


def test_more_futures_than_memory_holds_are_refused_at_once():
    with pytest.raises(InputError, match="imputations=200, n_nhs=1000000"):
        Study(n_nhs=1_000_000, imputations=200)


def test_a_result_does_not_keep_the_imputed_histories(study):
    futures = study.imputed["cts"]
    result = validate(
        study.women["cts"], model=ImputedModel(study.model, futures), time="time", event="event"
    )
    assert futures[0].age[:20].tobytes() in pickle.dumps(futures)
    assert futures[0].age[:20].tobytes() not in pickle.dumps(result)


def test_imputed_futures_are_refused_for_other_women_and_for_a_horizon(study):
    model, outcome = ImputedModel(study.model, study.imputed["cts"]), {"time": "time", "event": "event"}
    for women, horizon in ((study.women["cts"][::-1], None), (study.women["cts"], 5)):
        with pytest.raises(InputError, match="whose futures it holds"):
            validate(women, model=model, horizon=horizon, **outcome)


def test_without_noise_the_true_histories_give_the_true_coefficients(study):
    truth = Truth("nhs", 8000, seed=2)
    assert np.array_equal(truth.years.case, study.years["nhs"].case)
    assert np.allclose(truth.noise_free_fit(truth.histories).coef, truth.model.coef)
    assert (
        truth.noise_free_fit(study.imputed["nhs"][0]).coef["current_use"]
        < 0.7 * truth.model.coef["current_use"]
    )
