"""The cardiovascular equations that ship with riskbook."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import riskbook

TEN_YEARS = {"time": "time", "event": "event", "horizon": 10, "bootstrap": 0}
REGIONS = ["low", "moderate", "high", "very-high"]
MG_PER_MMOL = 38.67


def people(**columns):
    return pd.DataFrame({"treated": 0, "smoker": 0, "diabetes": 0, **columns})


def in_mmol(df):
    return df.assign(tc=df.tc / MG_PER_MMOL, hdl=df.hdl / MG_PER_MMOL)


def percent(df, model):
    return 100 * riskbook.predict(df, model).risk


@pytest.fixture(scope="module")
def cohort():
    return riskbook.simulate_cvd(3000)


def test_the_pooled_cohort_equations_give_the_guidelines_example():
    sex, race = np.repeat(["female", "male"], 3), ["white", "black", "other"] * 2
    risks = riskbook.predict(people(sex=sex, race=race, age=55, tc=213, hdl=50, sbp=120), "pce")
    assert_allclose(100 * risks.risk, [2.05, 3.03, 2.05, 5.38, 6.07, 5.38], atol=0.005)
    assert risks.attrs["notes"] == [
        "People whose race is other were given the white equations, as in the guideline."
    ]


@pytest.mark.parametrize(
    ("sex", "race", "treated", "smoker", "diabetes"),
    [
        ("female", "white", 2.019 - 1.957, 7.574 - 1.665 * np.log(55), 0.661),
        ("female", "black", 29.291 - 27.820 - (6.432 - 6.087) * np.log(55), 0.691, 0.874),
        ("male", "white", 1.797 - 1.764, 7.837 - 1.795 * np.log(55), 0.658),
        ("male", "black", 1.916 - 1.809, 0.549, 0.645),
    ],
)
def test_each_flag_has_its_published_hazard_ratio(sex, race, treated, smoker, diabetes):
    flags = dict(zip(["treated", "smoker", "diabetes"], np.eye(4)[1:], strict=True))
    risk = percent(people(sex=sex, race=race, age=55, tc=213, hdl=50, sbp=120, **flags), "pce") / 100
    log_hazard = np.log(-np.log1p(-risk))
    assert_allclose(log_hazard[1:] - log_hazard[0], [treated * np.log(120), smoker, diabetes])


def test_framingham_gives_the_papers_examples():
    two = people(sex=["female", "male"], age=[61, 53], tc=[180, 161], hdl=[47, 55], sbp=[124, 125])
    two = two.assign(smoker=[1, 0], treated=[0, 1], diabetes=[0, 1])
    assert_allclose(percent(two, "framingham"), [10.48, 15.62], atol=0.005)


def test_score2_gives_the_papers_example():
    two = people(sex=["female", "male"], age=50, smoker=1, sbp=140, tc=6.3, hdl=1.4)
    assert_allclose(percent(two, "score2-low"), [4.3, 6.3], atol=0.05)


@pytest.mark.parametrize(
    ("region", "u", "v"),
    [
        ("low", [-0.7380, -0.5699], [0.7019, 0.7476]),
        ("moderate", [-0.3143, -0.1565], [0.7701, 0.8009]),
        ("high", [0.5710, 0.3207], [0.9369, 0.9360]),
        ("very-high", [0.9412, 0.5836], [0.8329, 0.8294]),
    ],
)
def test_a_region_rescales_the_baseline_of_someone_at_the_centre(region, u, v):
    two = people(sex=["female", "male"], age=60, sbp=120, tc=6, hdl=1.3)
    expected = 1 - np.exp(-np.exp(u) * (-np.log([0.9776, 0.9605])) ** v)
    assert_allclose(percent(two, f"score2-{region}"), 100 * expected)


@pytest.mark.parametrize("model", ["pce", "framingham", *(f"score2-{region}" for region in REGIONS)])
def test_other_units_and_codes_are_refused(cohort, model):
    right, wrong = (in_mmol(cohort), cohort) if "score2" in model else (cohort, in_mmol(cohort))
    for df in (wrong, wrong.query("age < 70 and diabetes == 0")[:1]):
        with pytest.raises(ValueError, match=r"tc runs from .* Check the units"):
            riskbook.predict(df, model)
    for flag in ("smoker", "diabetes"):
        with pytest.raises(ValueError, match=flag):
            riskbook.validate(right.assign(**{flag: 2 - right[flag]}), model=model, **TEN_YEARS)


def test_common_spellings_are_read_but_not_beside_an_unknown_one(cohort):
    expected = percent(cohort, "pce")
    for female, male in (("F", "M"), ("Female", "male"), ("woman", "man")):
        spelt = cohort.assign(
            sex=np.where(cohort.sex == "female", female, male), race=cohort.race.str.title()
        )
        assert_allclose(percent(spelt, "pce"), expected)
    for female, male in (("M", "H"), (2, 1)):  # mujer and hombre
        with pytest.raises(ValueError, match="sex has a level that the equation does not list"):
            percent(cohort.assign(sex=np.where(cohort.sex == "female", female, male)), "pce")


@pytest.mark.filterwarnings("ignore::riskbook.InputWarning")
def test_people_whom_score2_was_not_made_for_get_no_risk(cohort):
    df, old, diabetic = in_mmol(cohort), cohort.age >= 70, cohort.diabetes == 1
    risks = riskbook.predict(df, "score2-high")
    assert risks.risk.isna().equals(old | diabetic)
    assert any(
        note.startswith(f"{(diabetic & ~old).sum()} rows have no risk") for note in risks.attrs["notes"]
    )
    extrapolated = riskbook.predict(df, "score2-high", extrapolate=True)
    assert extrapolated.risk.isna().equals(diabetic.rename("risk"))
    assert f"extrapolated to the others here ({(old & ~diabetic).sum()})" in extrapolated.attrs["notes"][-1]


def test_validation_by_sex_finds_the_simulated_truth():
    df = riskbook.simulate_cvd(30_000)
    result = riskbook.validate(df, model="pce", by="sex", **TEN_YEARS)
    known = df.dropna()
    stated = percent(known, "pce") / 100
    for sex, times in (("female", 0.6), ("male", 0.9)):
        true = 1 - (1 - stated) ** (times * (known.crp / 2) ** 0.3)
        row = result.get("oe_ratio", "new", group=f"sex={sex}")
        assert abs(row.estimate - true[known.sex == sex].sum() / stated[known.sex == sex].sum()) < 3 * row.se
    assert pickle.loads(pickle.dumps(result)).fits["new"].description == "Pooled Cohort Equations"


def test_scoring_other_ages_keeps_the_check_of_units():
    df = riskbook.simulate_cvd(300).assign(age=lambda df: df.age + 5)
    assert riskbook.predict(df, "pce", allow="population").risk.notna().all()
    in_mmol = df.assign(tc=df.tc / 38.67)
    with pytest.raises(ValueError, match="tc runs from"):
        riskbook.predict(in_mmol, "pce", allow="population")
    with pytest.raises(ValueError, match=r"tc runs from.*riskbook\.predict"):
        riskbook.load_model("pce").predict_risk(in_mmol)


def test_the_first_screen_counts_those_whom_the_equation_leaves_out():
    df = riskbook.simulate_cvd(3000).assign(age=lambda df: df.age + 5)
    result = riskbook.validate(df, model="pce", time="time", event="event", horizon=10, bootstrap=0)
    shown = " ".join(str(result).split())
    assert f"{(df.age >= 80).sum()} rows were left out" in shown and "given the white equations" in shown
