import numpy as np
import pytest
from numpy.testing import assert_allclose

from riskbook.analyses.rosner.nhs_cts import mechanism, read_recipe, simulate_cts, simulate_nhs
from riskbook.analyses.rosner.study import pool_fits
from riskbook.models.hormone_use import (
    Coefficients,
    UseModels,
    fit_use_models,
    impute,
    impute_with_outcome,
    predictors,
)
from riskbook.models.life_history import COMBINED, ESTROGEN, NONE, read_histories, read_person_years
from riskbook.models.rosner_colditz.log_incidence import fit_person_years


def fixed(log_odds, years):
    """Use models with one idle predictor, and almost no spread in duration."""
    use = [Coefficients(np.array([value, 0.0]), np.zeros((2, 2))) for value in log_odds]
    duration = [Coefficients(np.array([np.log(value), 0, -20]), np.zeros((3, 3))) for value in years]
    return UseModels(use, duration)


@pytest.mark.parametrize(
    ("log_odds", "years", "kind", "duration"),
    [
        ((-50, -50), (3, 5), NONE, 0),
        ((50, -50), (3, 5), ESTROGEN, 3),
        ((-50, 50), (3, 20), COMBINED, 12),
        ((50, 50), (3, 5), COMBINED, 5),
        ((50, 50), (30, 20), ESTROGEN, 12),
        ((50, 50), (20, 30), COMBINED, 12),
    ],
)
def test_the_cap_and_the_rule_for_both_types(log_odds, years, kind, duration):
    drawn = fixed(log_odds, years).courses(np.zeros((1, 1)), np.random.default_rng(1))
    assert (drawn[0].item(), drawn[1].item()) == (kind, pytest.approx(duration))


def test_the_share_of_users_is_the_predicted_probability_not_its_complement():
    kind, _ = fixed((np.log(0.2 / 0.8), -50), (3, 3)).courses(np.zeros((20_000, 1)), np.random.default_rng(1))
    assert (kind == ESTROGEN).mean() == pytest.approx(0.2, abs=0.01)


def test_allowing_for_censoring_restores_the_years_of_use():
    nhs = simulate_nhs(20_000, seed=1)
    histories, time, rng = read_histories(nhs), nhs["time"].to_numpy(), np.random.default_rng(1)

    def mean_years(models):
        return impute(models, histories, 1, rng, proper=False)[0].future_years.mean()

    true = mean_years(mechanism("nhs").use_models)
    assert mean_years(fit_use_models(histories, time)) == pytest.approx(true, rel=0.05)
    assert mean_years(fit_use_models(histories, time, censoring=False)) < 0.9 * true


def test_proper_imputations_also_carry_the_uncertainty_of_the_parameters():
    nhs, cts = simulate_nhs(1500, seed=1), read_histories(simulate_cts(15_000, seed=1), future=False)
    models, rng = fit_use_models(read_histories(nhs), nhs["time"].to_numpy()), np.random.default_rng(1)
    proper, improper = (
        np.std([h.future_years.mean() for h in impute(models, cts, 30, rng, proper=proper)])
        for proper in (True, False)
    )
    assert proper > 2 * improper


def test_the_chances_of_each_course_are_those_of_the_draws():
    nhs = simulate_nhs(3000)
    models = fit_use_models(read_histories(nhs), nhs["time"].to_numpy())
    x = np.repeat(predictors(read_histories(nhs))[:20], 5000, axis=0)
    kind, years = models.courses(x, np.random.default_rng(1))
    chances = list(models.chances(x[::5000], span=6))
    assert_allclose(sum(chance for *_, chance in chances), 1)
    for one, length, chance in chances:
        drawn = (kind == one) & (np.ceil(years).clip(max=6) == np.ceil(length))
        assert_allclose(chance, drawn.reshape(20, -1).mean(axis=1), atol=0.025)


@pytest.mark.slow
def test_pooled_intervals_cover_with_the_outcome_and_fail_without_it():
    recipe = read_recipe()["nhs"].copy()
    recipe["intercept"] += 2  # so that a small cohort has several hundred cases
    truth = mechanism("nhs", recipe)
    hormones = ["estrogen_years", "combined_years", "current_use", "past_use"]
    covered, errors = {"with": [], "without": []}, {"with": [], "without": []}
    for seed in range(100):
        source, target = truth.simulate(5000, 2 * seed), truth.simulate(1500, 2 * seed + 1)
        models, rng = (
            fit_use_models(read_histories(source), source["time"].to_numpy()),
            np.random.default_rng(seed),
        )
        histories, years = read_histories(target, future=False), read_person_years(target)
        fits = {
            "with": [fit for _, fit in impute_with_outcome(models, histories, years, 5, rng)],
            "without": [fit_person_years(h, years) for h in impute(models, histories, 5, rng)],
        }
        for method, table in ((method, pool_fits(fits[method])) for method in fits):
            covered[method].append(truth.model.coef.between(table["lower"], table["upper"])[hormones])
            errors[method].append(table.loc["current_use", "estimate"] / recipe["current_use"] - 1)

    # 100 cohorts give each rate a standard error of 0.02.
    assert np.mean(covered["with"], axis=0).min() >= 0.88
    assert 0.91 <= np.mean(covered["with"]) <= 0.985
    assert abs(np.mean(errors["with"])) < 0.15
    assert np.mean(covered["without"], axis=0)[hormones.index("current_use")] < 0.6
    assert np.mean(errors["without"]) < -0.4
