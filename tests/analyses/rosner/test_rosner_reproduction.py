import numpy as np
import pytest

from riskbook.analyses.papers.published import KEY, decimals, published
from riskbook.analyses.rosner import PAPER, Study, reproduce
from riskbook.analyses.rosner.discrimination import Ranking
from riskbook.analyses.rosner.reproduction import exact_values
from riskbook.analyses.rosner.truth import Truth
from riskbook.models.rosner_colditz import LogIncidence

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
    ranking, years = Ranking(study, "cts"), study.years["cts"]
    score, wins, cases = ranking.gail[0], 0, 0
    for first, last in ((70, 74), (75, 79), (80, 87)):
        inside = (years.year >= 5) & (years.age >= first) & (years.age <= last)
        gaps = np.subtract.outer(score[inside & (years.case == 1)], score[inside & (years.case == 0)])
        wins, cases = wins + len(gaps) * (np.sign(gaps).mean() + 1) / 2, cases + len(gaps)
    assert ranking.c("gail", "late 70-87")[0].estimate == pytest.approx(wins / cases)


def test_the_subgroups_divide_the_cases_and_the_two_variances_agree(study):
    ranking = Ranking(study, "cts")
    table = ranking.comparison("log_incidence", "gail")
    assert (
        table["cases", "count"].iloc[1:].sum()
        == table["cases", "count"]["all"]
        == study.women["cts"]["event"].sum()
    )
    other = ranking.rosner_glynn("log_incidence", "gail")
    for name in other.index:
        assert other.loc[name, "estimate"] == pytest.approx(table.loc["all", (name, "estimate")])
        assert other.loc[name, "se"] == pytest.approx(table.loc["all", (name, "se")], rel=0.15)


def test_a_users_coefficients_are_validated_in_place_of_the_fit(study):
    useless = LogIncidence(0 * study.model.coef)
    ranking = Ranking(Study(2, 8000, 5000, 2, model=useless), "cts")
    assert [c.estimate for c in ranking.c("log_incidence")] == pytest.approx([0.5, 0.5])


def test_without_noise_the_true_histories_give_the_true_coefficients(study):
    truth = Truth("nhs", 8000, seed=2)
    assert np.array_equal(truth.years.case, study.years["nhs"].case)
    assert np.allclose(truth.noise_free_fit(truth.histories).coef, truth.model.coef)
    assert (
        truth.noise_free_fit(study.imputed["nhs"][0]).coef["current_use"]
        < 0.7 * truth.model.coef["current_use"]
    )
