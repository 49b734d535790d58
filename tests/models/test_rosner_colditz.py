import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

from riskbook import InputError, simulate_cts, simulate_nhs
from riskbook.analyses.rosner.examples import woman
from riskbook.analyses.rosner.nhs_cts import mechanism
from riskbook.models.life_history import read_histories, read_person_years
from riskbook.models.rosner_colditz.log_incidence import (
    LogIncidence,
    coefficient_table,
    fit_log_incidence,
    person_year_design,
    terms_at_baseline,
)

SQUARE_METRES = (66 * 0.0254) ** 2
# Aged 60; menarche at 13, menopause at 50; 66 inches; BMI 23 and then 27; combined hormones from 50 to 53.
EXAMPLE = {
    "births": (20, 23, 26, 29),
    "height": 66 * 2.54,
    "weight_young": 23 * SQUARE_METRES,
    "weight_midlife": 23 * SQUARE_METRES,
    "weight": 27 * SQUARE_METRES,
    "alcohol_premenopause": 10,
    "alcohol": 10,
    "bbd": 1,
    "family_history": 1,
}


def flat(rate):
    coef = 0 * LogIncidence.from_table().coef
    coef["intercept"] = np.log(rate)
    return LogIncidence(coef)


def test_terms_of_a_history_worked_by_hand():
    expected = {
        "premenopause_years": 37,
        "natural_menopause_years": 10,
        "surgical_menopause_years": 0,
        "first_birth_delay": 7,
        "birth_index": 30 + 27 + 24 + 21,
        "bbd": 1,
        "bbd_x_menarche": 13,
        "bbd_x_premenopause_years": 37,
        "bbd_x_postmenopause_years": 10,
        "estrogen_years": 0,
        "combined_years": 4,
        "other_years": 0,
        "current_use": 0,
        "past_use": 1,
        "bmi1": 1.2 * 37 + 2.6 * 4,
        "bmi2": 2.6 * 6,
        "height1": 1.5 * 37 + 1.6 * 4,
        "height2": 1.6 * 6,
        "alcohol1": 10 * 32,
        "alcohol2": 10 * 4,
        "alcohol3": 10 * 6,
        "family_history": 1,
    }
    assert terms_at_baseline(woman(combined_years=4, **EXAMPLE)).iloc[0].to_dict() == pytest.approx(expected)


def test_a_planned_life_reaches_the_same_rate_as_one_looked_back_on():
    model = LogIncidence.from_table()
    planned = model.incidence(woman(age=25, future_hormones="combined", future_years=4, **EXAMPLE), 36)
    assert_allclose(planned[35], model.incidence(woman(combined_years=4, **EXAMPLE), 1)[0])


def test_future_use_runs_from_baseline_and_then_stops():
    history = woman(estrogen_years=3, future_hormones="estrogen", future_years=1.5, menopause_type="surgical")
    design, cases, exposure = person_year_design(history.assign(time=3.25, event=1))
    assert design["estrogen_years"].tolist() == [3, 4, 4.5, 4.5]
    assert design["current_use"].tolist() == [1, 1, 0, 0]
    assert design["past_use"].tolist() == [0, 0, 1, 1]
    assert design["surgical_menopause_years"].tolist() == [10, 11, 12, 13]
    assert (cases.tolist(), exposure.tolist()) == ([0, 0, 0, 1], [1, 1, 1, 0.25])


def test_a_birth_counts_only_once_it_has_happened():
    x = terms_at_baseline(pd.concat([woman((25, 35), age=age) for age in (24, 30)]))
    assert x[["first_birth_delay", "birth_index"]].to_numpy().tolist() == [[0, 0], [12, 5]]


@given(st.lists(st.floats(0.001, 14), min_size=1, max_size=20))
def test_person_years_add_up_to_each_womans_follow_up(times):
    years = read_person_years(pd.DataFrame({"age": 60, "time": times, "event": 1}))
    assert_allclose(np.bincount(years.woman, years.exposure), times)
    assert (np.bincount(years.woman, years.case) == 1).all()
    assert (years.exposure > 0).all()


def test_absolute_risk_with_and_without_competing_death():
    model, death = flat(0.004), 0.009439  # the NCI's rate at 60–64
    assert_allclose(model.absolute_risk(woman(), 4.5, competing_death=False), 1 - np.exp(-0.004 * 4.5))
    assert_allclose(
        model.absolute_risk(woman(), 4.5), 0.004 / (0.004 + death) * -np.expm1(-4.5 * (0.004 + death))
    )


def test_relative_risk_of_a_family_history():
    assert_allclose(LogIncidence.from_table().relative_risk(woman(family_history=1), woman()), np.exp(0.4))


def test_the_fit_matches_statsmodels():
    nhs = simulate_nhs(5000, seed=3)
    design, cases, exposure = person_year_design(nhs)
    theirs = sm.GLM(cases, sm.add_constant(design), sm.families.Poisson(), exposure=exposure).fit(tol=1e-12)
    ours = fit_log_incidence(nhs)
    assert_allclose(ours.coef, theirs.params, rtol=1e-5)
    assert_allclose(ours.se, theirs.bse, rtol=1e-5)


def test_a_term_without_data_is_refused_until_it_is_left_out():
    nhs = simulate_nhs(4000, seed=3).assign(other_years=0)
    with pytest.raises(InputError, match="other_years is constant"):
        fit_log_incidence(nhs)
    fit = fit_log_incidence(nhs, leave_out=["other_years"])
    design, cases, exposure = person_year_design(nhs)
    residual = cases - exposure * np.exp(fit.coef.iloc[0] + design @ fit.coef.iloc[1:])
    assert_allclose(residual @ design, 0, atol=0.01)  # the score equations hold
    assert fit.se.eq(0).tolist() == [name == "other_years" for name in fit.se.index]


def test_the_fit_recovers_the_generating_coefficients():
    fit = fit_log_incidence(simulate_nhs(100_000, seed=2))
    error = fit.coef - mechanism("nhs").model.coef
    assert error @ np.linalg.solve(fit.covariance, error) < stats.chi2.ppf(0.999, len(error))
    assert fit.se["current_use"] < 0.07  # so that the test can tell


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"births": (12,)}, "birth1 is 12, but must be no earlier than menarche"),
        ({"births": (25, 51)}, "birth2 is 51, but must be no later than menopause"),
        ({"births": (25, 22)}, "birth2 is 22"),
        ({"births": (np.nan, 22)}, "birth2 is 22, but must be blank"),
        ({"menopause": np.nan}, "menopause is blank"),
        ({"menarche": 20, "menopause": 19}, "menopause is 19"),
        ({"height": 64}, "height is 64, but must be from 110 to 220 cm"),
        ({"menopause_type": "early"}, "menopause_type is early"),
        ({"bbd": 9}, "bbd is 9"),
        ({"estrogen_years": 6, "combined_years": 5}, "combined_years is 5"),
        ({"age": 45, "current_hormones": "estrogen"}, "current_hormones is estrogen"),
        ({"future_years": 3}, "future_years is 3"),
        ({"future_hormones": "combined"}, "future_years is 0"),
    ],
)
def test_an_impossible_history_is_refused_by_woman_and_field(changes, field):
    with pytest.raises(InputError, match=f"id W9: {field}"):
        read_histories(woman(**changes).assign(id="W9"))


def test_a_prediction_needs_the_future_and_a_plausible_age():
    model = LogIncidence.from_table()
    with pytest.raises(InputError, match="impute"):
        model.absolute_risk(simulate_cts(5), 5)
    with pytest.raises(InputError, match="age is 60"):
        model.absolute_risk(woman(), 31)


def test_a_users_table_may_be_in_any_order_but_must_be_complete():
    table = coefficient_table()
    assert set(table["standing"]) == {"published", "illustrative", "tuned"}
    assert LogIncidence.from_table(table[::-1]).coef.equals(LogIncidence.from_table().coef)
    for faulty, message in [
        (table[:-1], "lack family_history"),
        (table.replace("bmi2", "bmi3"), "term is bmi3"),
        (pd.concat([table, table[-1:]]), "listed once"),
    ]:
        with pytest.raises(InputError, match=message):
            LogIncidence.from_table(faulty)
