"""A model that is carried to another cohort gives the right risks there, or is refused."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import riskbook

COX = {"time": "time", "event": "event"}
CAUSES = {"time": "time", "event": "cause", "event_code": 1, "competing_code": 2}
PER_YEAR = {"years": 1, "months": 12, "days": 365.25, "hours": 8766}


@pytest.fixture
def cohorts(draw_cohort):
    """Two cohorts from one population, in years."""

    def draw(seed):
        df = draw_cohort(seed, 600, ties=False)
        return df.assign(age=(55 + 6 * df.x).round(), chol=(210 + 35 * df.u).round())

    return draw(1), draw(2)


def oe(df, model, horizon=5, outcome=COX, **options):
    result = riskbook.validate(df, model=model, horizon=horizon, bootstrap=0, **outcome, **options)
    return result.get("oe_ratio").estimate


def counted_in(unit, df):
    return df.assign(time=df.time * PER_YEAR[unit])


@pytest.mark.parametrize(
    ("own", "other"), [("days", "years"), ("months", "years"), ("years", "months"), ("hours", "days")]
)
def test_another_unit_of_time_is_converted_if_stated_and_else_refused(cohorts, tmp_path, own, other):
    expected = oe(cohorts[1], riskbook.fit(cohorts[0], "x", **COX))
    there, here = counted_in(own, cohorts[0]), counted_in(other, cohorts[1])
    for stated in (None, own):
        riskbook.save_model(riskbook.fit(there, "x", time_unit=stated, **COX), tmp_path / "model.json")
        with pytest.raises(ValueError, match="different units"):
            oe(here, tmp_path / "model.json", PER_YEAR[other])
    found = oe(here, tmp_path / "model.json", 5 * PER_YEAR[other], time_unit=other)
    assert found == pytest.approx(expected, rel=0.003)


def test_short_follow_up_in_the_same_unit_is_not_refused(cohorts):
    assert 0.7 < oe(cohorts[1], riskbook.fit(cohorts[0], "x", **COX), 1, censor_at=1) < 1.4


def test_an_equation_in_years_is_refused_on_months(cohorts, tmp_path):
    (tmp_path / "e.yml").write_text("score: 0.7*x\nsurvival: {5: 0.55}\ntime_unit: years\n")
    months = counted_in("months", cohorts[1])
    with pytest.raises(ValueError, match="different units"):
        oe(months, tmp_path / "e.yml")
    assert oe(months, tmp_path / "e.yml", 60, time_unit="months") == pytest.approx(
        oe(cohorts[1], tmp_path / "e.yml")
    )


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("chol", lambda v: v / 38.67),  # mmol/L
        ("age", lambda v: v * 12),  # months
        ("age", lambda v: v - 55),  # centred
        ("age", lambda v: v // 10),  # bands
        ("z", lambda v: v + 1),  # coded 1 and 2
        ("chol", lambda v: v.where(v.index % 4 > 0, v / 38.67)),  # one laboratory in four
    ],
)
def test_a_predictor_on_another_scale_is_refused_with_both_ranges(cohorts, tmp_path, name, change):
    riskbook.save_model(riskbook.fit(cohorts[0], "age + log(chol) + z", **COX), tmp_path / "model.json")
    here = cohorts[1].assign(**{name: change(cohorts[1][name])})
    with pytest.raises(
        ValueError, match=rf"{name} runs from \S+ to .* made for \d+ to \d+.*extrapolate=True"
    ):
        oe(here, tmp_path / "model.json")
    with pytest.raises(ValueError, match=f"{name} runs from"):
        riskbook.predict(here, tmp_path / "model.json", horizon=5)
    assert oe(here, tmp_path / "model.json", extrapolate=True) > 0


@pytest.mark.parametrize("older", [-10, 5, 12])
def test_a_somewhat_older_or_younger_cohort_is_fine(cohorts, older):
    assert oe(cohorts[1].assign(age=cohorts[1].age + older), riskbook.fit(cohorts[0], "age", **COX)) > 0


def test_the_two_breast_cancer_cohorts_accept_each_others_models():
    gbsg = riskbook.load_example("gbsg").rename(columns={"rfstime": "time", "status": "event"})
    rotterdam = riskbook.load_example("rotterdam").rename(columns={"rtime": "time", "recur": "event"})
    for there, here in ((gbsg, rotterdam), (rotterdam, gbsg)):
        assert oe(here, riskbook.fit(there, "age + nodes + grade + pgr + er + hormon", **COX), 1826) > 0.5


@pytest.mark.parametrize("outcome", [COX, CAUSES])
def test_a_stratum_whose_follow_up_ends_early_is_refused_by_name(cohorts, tmp_path, outcome):
    df = cohorts[0]
    cut = (df.g == "b") & (df.time > 2)
    df = df.assign(time=df.time.mask(cut, 2), event=df.event.mask(cut, 0), cause=df.cause.mask(cut, 0))
    model = riskbook.fit(df, "x", strata="g", **outcome)
    riskbook.save_model(model, tmp_path / "model.json")
    for attempt in (
        lambda: model.predict_risk(df, 5),
        lambda: oe(cohorts[1], tmp_path / "model.json", outcome=outcome),
        lambda: riskbook.compare(
            df, old="x", new="x + z", strata="g", horizon=5, cuts=[0.3], bootstrap=0, **outcome
        ),
        lambda: riskbook.predict(df, model, horizon=[1, 5]),
    ):
        with pytest.raises(ValueError, match="ends at 2 in 'b'"):
            attempt()
    assert model.predict_risk(df, 2).notna().all()
    assert model.predict_risk(df[df.g != "b"], 5).notna().all()


def test_a_stratum_of_one_person_survives_cross_validation(cohorts):
    df = cohorts[0].assign(g=cohorts[0].g.mask(cohorts[0].time == cohorts[0].time.max(), "alone"))
    assert 0.9 < oe(df, "x", strata="g") < 1.1


def test_competing_events_must_be_the_same_on_both_sides(cohorts):
    for fitted, judged, problem in ((COX, CAUSES, "ignores"), (CAUSES, COX, "allows for")):
        model = riskbook.fit(cohorts[0], "x", **fitted)
        with pytest.raises(ValueError, match=f"{problem} competing events.*allow=.competing."):
            oe(cohorts[1], model, outcome=judged)
        with pytest.warns(UserWarning, match=f"{problem} competing events"):
            oe(cohorts[1], model, outcome=judged, allow="competing")


def test_an_overfitted_model_is_not_validated_in_its_own_people(cohorts):
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(600, 20))).add_prefix("v")
    df = cohorts[0].join(noise)
    for outcome, horizon in ((COX, 5), ({"event": "event"}, None)):
        with pytest.raises(ValueError, match=r"these very people.*cross-validated"):
            oe(df, riskbook.fit(df, " + ".join(noise), **outcome), horizon, outcome)
        with pytest.warns(UserWarning, match="apparent performance"):
            oe(df, riskbook.fit(df, "x", **outcome), horizon, outcome)


@pytest.mark.filterwarnings("error")
def test_equal_counts_alone_do_not_make_them_the_same_people(cohorts):
    other = cohorts[0].assign(x=cohorts[0].x + cohorts[1].x)
    assert oe(other, riskbook.fit(cohorts[0], "x", **COX)) > 0


def test_from_a_landmark_risks_are_conditional(cohorts):
    model, later = riskbook.fit(cohorts[0], "x", **COX), cohorts[1][cohorts[1].time > 2]
    risk = 1 - (1 - model.predict_risk(later, 5)) / (1 - model.predict_risk(later, 2))
    by_hand = oe(later.assign(p=risk, time=later.time - 2), "risk(p)", 3)
    assert oe(cohorts[1], model, landmark=2) == pytest.approx(by_hand)
    with pytest.raises(ValueError, match="Give landmark=2"):
        oe(cohorts[1], riskbook.fit(cohorts[0], "x", landmark=2, **COX))


@pytest.mark.filterwarnings("ignore:.*these very people")
def test_from_a_landmark_the_null_model_of_competing_events_is_still_aalen_johansen(cohorts):
    null = riskbook.fit(cohorts[0], "1", **CAUSES)
    assert oe(cohorts[0], null, outcome=CAUSES, landmark=2) == pytest.approx(1)


def test_a_logistic_model_serves_one_horizon(cohorts):
    with pytest.raises(ValueError, match="cannot serve several horizons"):
        oe(cohorts[1], riskbook.fit(cohorts[0], "x", event="event"), [2, 5], allow="horizon")


def test_a_label_that_is_spelt_otherwise_here_is_refused(cohorts):
    model = riskbook.fit(cohorts[0], 'x + I(g == "a")', **COX)
    with pytest.raises(ValueError, match=r"Nobody has the level 'a' of g.*Did you mean 'A'"):
        oe(cohorts[1].assign(g=cohorts[1].g.str.upper()), model)
    assert_allclose(
        riskbook.predict(cohorts[1][:1], model, horizon=5).risk, model.predict_risk(cohorts[1][:1], 5)
    )
