"""No value falls on the wrong side of a condition unseen, and an equation is used only at its own horizon."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

import riskbook

COX = {"time": "time", "event": "event"}
OUTCOME = COX | {"horizon": 5, "bootstrap": 0, "folds": 0, "measures": ["oe_ratio"]}
BY_SEX = 'ifelse(sex == "female", x, x + 1)'


@pytest.fixture
def df(draw_cohort):
    df = draw_cohort(1, 200, ties=False)
    return df.assign(sex=np.where(df.index % 2, "male", "female"), smoker=np.where(df.z, "yes", "no"))


@pytest.fixture
def equation(tmp_path):
    def write(score, more="survival: {5: 0.6}"):
        (tmp_path / "e.yml").write_text(f"score: >\n  {score}\n{more}\n")
        return tmp_path / "e.yml"

    return write


def with_value(df, name, value, rows=(0, 2, 4)):
    return df.assign(**{name: df[name].mask(df.index.isin(rows), value)})


@pytest.mark.parametrize("spelling", ["Female", "FEMALE", "woman", "F"])
def test_another_spelling_of_a_level_is_refused_everywhere(df, equation, spelling):
    mixed, fitted = with_value(df, "sex", spelling), riskbook.fit(df, 'I(sex == "female")', **COX)
    for attempt in (
        lambda: riskbook.predict(mixed, equation(BY_SEX)),
        lambda: riskbook.predict(mixed[:1], equation(BY_SEX)),
        lambda: riskbook.load_model(equation(BY_SEX)).predict_risk(mixed),
        lambda: riskbook.predict(mixed, fitted, horizon=5),
        lambda: riskbook.fit(mixed, 'I(sex == "female")', **COX),
        lambda: riskbook.validate(mixed, risk="new", where='sex == "female"', **OUTCOME),
        lambda: riskbook.validate(mixed, risk="new", by='sex == "female"', **OUTCOME),
        lambda: riskbook.validate(mixed, model=f"score({BY_SEX})", **OUTCOME),
    ):
        with pytest.raises(ValueError, match=f"'{spelling}', which would not count as 'female'"):
            attempt()
    both = equation(f'ifelse(sex %in% c("female", "{spelling}"), x, x + 1)')
    assert_allclose(riskbook.predict(mixed, both), riskbook.predict(df, equation(BY_SEX)))


def test_an_unnamed_level_is_the_reference_only_if_something_vouches_for_it(df, equation):
    for people in (df[1:2], df[df.sex == "male"]):
        assert_allclose(riskbook.predict(people, equation(BY_SEX)).risk, 1 - 0.6 ** np.exp(people.x + 1))
    for people in (df[:1].assign(sex="Frau"), with_value(df, "sex", "femal")):
        with pytest.raises(ValueError, match="never names"):
            riskbook.predict(people, equation(BY_SEX))
    assert "such as 'a', 'b'," in riskbook.predict(df, equation('(g == "c")')).attrs["notes"][0]
    smoking, score = df.assign(g=df.g.map({"a": "never", "b": "former", "c": "current"})), '(g == "current")'
    for slip in ("curent", "Current smoker"):
        with pytest.raises(ValueError, match=f"'{slip}'.*never names"):
            riskbook.predict(with_value(smoking, "g", slip), equation(score))
    other = with_value(df, "sex", "other")
    listed = equation(BY_SEX, "survival: {5: 0.6}\nlevels: {sex: [female, male, other]}")
    assert_allclose(
        riskbook.predict(other, listed), riskbook.predict(other, equation(BY_SEX), allow="levels")
    )


@pytest.mark.parametrize("condition", ["ifelse(z, 1, 0)", "(z & x > 0)", "(z | x > 0)", "(!z)"])
def test_a_condition_is_0_or_1(df, equation, condition):
    one_two = df.assign(z=2 - df.z)
    for attempt in (
        lambda: riskbook.validate(
            one_two, model=equation(condition), extrapolate=True, allow="levels", **OUTCOME
        ),
        lambda: riskbook.predict(one_two[:10], equation(condition)),
        lambda: riskbook.fit(one_two, f"I({condition})", **COX),
        lambda: riskbook.fit(one_two, "x", where=condition, **COX),
        lambda: riskbook.fit(one_two, "x", time=f"time + {condition}", event="event"),
    ):
        with pytest.raises(ValueError, match="z is used as a condition, which is 0 or 1, but it is 2"):
            attempt()
    compared = riskbook.predict(one_two, equation(condition.replace("z", "(z == 1)")))
    assert_allclose(compared, riskbook.predict(df, equation(condition)))


def test_codes_that_are_not_the_equations_are_refused(df, equation):
    one_two = df.assign(z=2 - df.z)
    for people, score, problem in ((one_two, "0.5*z", "only 1 and 2"), (df, "(z == 2)", "tests for 2")):
        with pytest.raises(ValueError, match=problem):
            riskbook.predict(people, equation(score))
        stated = riskbook.predict(people, equation(score, "survival: {5: 0.6}\nranges: {z: [0, 2]}"))
        assert_allclose(stated, riskbook.predict(people, equation(score), allow="levels"))


@pytest.mark.parametrize("word", ["[Not Available]", "Unknown", "N/A", "."])
def test_a_word_for_missing_is_not_read_as_no(df, equation, word):
    gaps, term = with_value(df, "smoker", word), 'I(smoker == "yes")'
    models = [term, equation(term), riskbook.fit(df[100:], term, **COX), f"risk(0.2 + 0.1*{term})"]
    for model in models:
        with pytest.raises(ValueError, match="looks like a code for a missing value"):
            riskbook.validate(gaps, model=model, **OUTCOME)
        assert riskbook.validate(gaps, model=model, missing={"smoker": word}, **OUTCOME).n == 197
    assert riskbook.predict(gaps, equation(term)).risk.isna().sum() == 3
    with pytest.raises(ValueError, match="looks like a code for a missing value"):
        riskbook.fit(gaps, "x", where='smoker != "yes"', **COX)
    assert riskbook.fit(gaps, "x", where='smoker == "yes"', **COX).n == (gaps.smoker == "yes").sum()
    many = with_value(df, "smoker", word, range(40))
    assert riskbook.fit(many, f'{term} + I(smoker == "{word}")', **COX).n == 200


def test_with_follow_up_an_equation_states_its_horizon(df, equation):
    for use in (riskbook.validate, riskbook.update):
        with pytest.raises(ValueError, match="horizon: 10"):
            use(df, model=equation("x", "link: logit"), **OUTCOME)
        with pytest.raises(ValueError, match="gives risks by 10, and none by 5"):
            use(df, model=equation("x", "link: logit\nhorizon: 10"), **OUTCOME)
    model = equation("x", "link: logit\nhorizon: 60\ntime_unit: months")
    found = riskbook.validate(df, model=model, time_unit="years", **OUTCOME)
    expected = riskbook.validate(df, risk=expit(df.x), **OUTCOME)
    assert found.get("oe_ratio").estimate == pytest.approx(expected.get("oe_ratio").estimate)
    found.to_html(model.with_suffix(".html"))
    assert "Risk by 60 months" in model.with_suffix(".html").read_text(encoding="utf-8")
    assert riskbook.validate(df, model=model, event="event", bootstrap=0).n == 200
    assert_allclose(riskbook.predict(df, model).risk, expit(df.x))
    with pytest.raises(ValueError, match="none by 1"):
        riskbook.validate(df, model=model, time_unit="years", landmark=1, **OUTCOME)


def test_a_saved_equation_keeps_its_horizon(df, equation, tmp_path):
    riskbook.save_model(riskbook.load_model(equation("x", "link: logit\nhorizon: 10")), tmp_path / "m.json")
    with pytest.raises(ValueError, match="none by 5"):
        riskbook.predict(df, tmp_path / "m.json", horizon=5)


def stored_update(path, base):
    """As format 2 has it, with a shift that changes nothing."""
    shifts = [{"horizon": 5, "intercept": 0, "slope": 1, "margin": 1e-9}]
    fields = {"kind": "update", "n": 100, "events": 10, "shifts": shifts, "base": base}
    path.write_text(json.dumps({"format": "riskbook model", "version": 2} | fields))
    return path


def test_a_stored_update_of_an_equation_with_no_horizon_still_gives_its_risks(df, tmp_path):
    stored = stored_update(tmp_path / "m.json", {"kind": "equation", "score": "x", "link": "logit"})
    assert_allclose(riskbook.predict(df, stored).risk, expit(df.x))
    assert riskbook.validate(df, model=stored, **OUTCOME).n == 200


def test_the_illustrative_model_does_not_pass_for_the_real_one(tmp_path):
    women = riskbook.simulate_cts(50)
    for attempt in (
        lambda: riskbook.validate(women, model="rosner-colditz", **COX),
        lambda: riskbook.predict(women, "rosner-colditz", horizon=5),
        lambda: riskbook.load_model("rosner-colditz"),
    ):
        with pytest.raises(ValueError, match=r"coefficients: .*rosner-colditz-illustrative"):
            attempt()
    stored = stored_update(tmp_path / "m.json", {"kind": "shipped", "name": "rosner-colditz"})
    expected = riskbook.predict(women, "rosner-colditz-illustrative", horizon=5)
    pd.testing.assert_frame_equal(riskbook.predict(women, stored), expected)


def test_gail_does_not_take_women_of_a_stated_race_for_white():
    women = riskbook.simulate_cts(20)
    white = riskbook.predict(women.assign(race="White"), "gail", horizon=5).risk
    assert_allclose(white, riskbook.predict(women, "gail", horizon=5).risk)
    with pytest.raises(ValueError, match="rates depend on race"):
        riskbook.predict(women.assign(race="Black"), "gail", horizon=5)
    assert (riskbook.predict(women.assign(race="Black", Race=2), "gail", horizon=5).risk != white).all()
