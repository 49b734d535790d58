"""Clusters and sampling strata, against R's survey 4.1 and against simulated truths."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special

import riskbook
from riskbook.outcome.sampling import Sampling

DESIGN = {"cluster": "psu", "sampling_strata": "s", "weights": "w"}


@pytest.fixture(scope="module")
def survey():
    """Real patients, dealt into 12 strata of two or three units."""
    df = riskbook.load_example("gbsg")
    df = df.assign(s=df.pid % 12, w=1 + df.pid % 5, p=special.expit(-1 + 0.5 * np.log(df.nodes)))
    return df.assign(psu=df.pid // 12 % (2 + (df.s == 0)))


def validate(df, **options):
    return riskbook.validate(df, **{"risk": "p", "event": "status", "bootstrap": 0} | DESIGN | options)


def test_coefficients_have_the_errors_of_svycoxph_and_of_svyglm_in_a_domain(survey):
    cox = riskbook.fit(survey, "age + log(nodes)", time="rfstime", event="status", **DESIGN)
    assert (*cox.se, *cox.df) == pytest.approx([0.0077900717, 0.0686039357, 13, 13], rel=1e-5)
    old = riskbook.fit(
        survey, "log(nodes)", event="status", where="age > 66", **DESIGN
    )  # two units have nobody
    assert (*old.se, *old.df) == pytest.approx([0.52365239, 0.39980859, 11, 11], rel=1e-5)


def test_measures_have_the_errors_of_svyratio_and_svymean(survey):
    result = validate(survey, by="grade")
    assert (result.get("oe_ratio").se, result.get("brier").se) == pytest.approx([0.053939471, 0.0056306103])
    assert result.heterogeneity.set_index("measure").p["oe_ratio"] == pytest.approx(
        0.058514953
    )  # svyby's covariance
    assert validate(survey, cluster=None).get("oe_ratio").se == pytest.approx(0.050138877)


@given(st.lists(st.integers(2, 5), min_size=1, max_size=6), st.booleans(), st.integers(0, 99))
def test_the_rescaled_bootstrap_has_the_variance_of_the_formula(sizes, two_phase, seed):
    rng, stratum = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    fraction = rng.uniform(0.1, 0.3, len(sizes)) if two_phase else None
    sampling = Sampling(rng.permutation(np.tile(np.arange(len(stratum)), 2)), stratum, True, True, fraction)
    values = rng.normal(size=len(sampling.unit)) + 1
    counts = np.array([sampling.resample(rng) for _ in range(1500)])
    assert counts.mean(axis=0) == pytest.approx(1, abs=0.2)
    assert (counts @ values).std() == pytest.approx(np.linalg.norm(sampling.totals(values)), rel=0.12)


def test_two_units_in_a_stratum_are_enough_for_the_bootstrap(survey):
    """With one threshold as the only cut, the NRI among cases is the gain in sensitivity, which has a formula."""
    df = survey.assign(low=0.3)
    result = riskbook.compare(
        df, old_risk="low", new_risk="p", event="status", cuts=0.4, bootstrap=600, **DESIGN
    )
    assert result.get("nri_events").se == pytest.approx(result.get("sensitivity", "new").se, rel=0.1)


def test_a_case_cohort_sample_has_the_errors_of_both_phases():
    """Strata of cases and others, taken as fixed in size, would miss most of the variance of O/E."""
    found = []
    for seed in range(150):
        rng = np.random.default_rng(seed)
        p = special.expit(-3 + 0.7 * rng.normal(size=4000))
        df = pd.DataFrame({"p": p, "status": rng.random(4000) < p})
        cases, others = df[df.status], df[~df.status]
        sample = pd.concat(
            [cases.assign(w=1.0), others.sample(400, random_state=rng).assign(w=len(others) / 400)]
        )
        result = validate(
            sample, cluster=None, sampling_strata="status", measures=["oe_ratio", "brier", "auc"]
        )
        found.append(result.measures[["estimate", "se"]].to_numpy())
    estimates, errors = np.transpose(found)
    assert errors.mean(axis=1) == pytest.approx(estimates.std(axis=1), rel=0.15)
    assert result.has_note("two_phase")
    scaled = validate(sample.assign(w=sample.w * 1e3), cluster=None, sampling_strata="status")
    assert scaled.get("oe_ratio").se == pytest.approx(result.get("oe_ratio").se)
    with pytest.raises(ValueError, match="case-cohort study, give weights="):
        validate(sample, cluster=None, sampling_strata="status", weights=None)


def test_rows_outside_the_sample_are_not_its_units(survey):
    padded = pd.concat([survey, survey.assign(w=0, pid=-survey.pid)])
    assert validate(padded, cluster=None, where="w > 0").get("oe_ratio").se == pytest.approx(0.050138877)


def test_units_numbered_in_each_stratum_or_across_them_are_one_design(survey):
    expected, unique = validate(survey).get("auc").se, survey.assign(psu=survey.s * 10 + survey.psu)
    assert validate(unique).get("auc").se == pytest.approx(expected)
    assert validate(survey, cluster="s:psu").get("auc").se == pytest.approx(expected)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda df: df[(df.s != 5) | (df.psu == 0)], "only one cluster in stratum 5"),
        (lambda df: df[df.s.between(1, 4)], "makes 8 clusters"),
        (lambda df: df.assign(psu=df.pid % 31), "lie in several strata.*s:psu"),
    ],
)
def test_a_design_that_gives_no_variance_is_refused_by_name(survey, change, message):
    with pytest.raises(ValueError, match=message):
        validate(change(survey))


def test_a_unit_that_a_condition_empties_is_still_a_unit(survey):
    assert validate(survey, where="s != 5 | psu == 0").get("oe_ratio").se > 0


def test_folds_spread_each_stratum_and_keep_its_units_whole():
    from riskbook.inference.resampling import stratified_folds

    unit = np.arange(400) % 20
    outcome = riskbook.Outcome.binary(np.arange(400) % 3 == 0)
    fold = stratified_folds(outcome.with_sampling(Sampling(unit, np.arange(20) // 2, True, True)), 10, 1)
    assert (pd.Series(fold).groupby(unit).nunique() == 1).all()
    assert (pd.Series(fold).groupby(unit // 2).nunique() == 2).all()
