import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import riskbook

COX = {"time": "time", "event": "event"}
GOOD = """\
# A comment
name: Example
score: >
  0.5*pmin(x, 1) + 0.2*(g == "b")

  − 0.3×(u > 0 & u <= 1)
  + 0.1
survival: {5: 0.8, 10: 0.6}
ranges:
  x: [-5, 5]
"""


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("equations") / "équation.yml"

    def load(text):
        path.write_text(text, encoding="utf-8")
        return riskbook.load_model(path)

    return load


def test_caps_bands_and_levels_by_hand(load):
    people = pd.DataFrame({"x": [3, 0, np.nan], "g": ["b", "a", "a"], "u": [1, 0, 0]})
    assert_allclose(load(GOOD).predict_risk(people, 10), 1 - 0.6 ** np.exp([0.5, 0.1, np.nan]))


def test_a_logistic_equation(load):
    model = load("score: +2*x + +0 + -1\nlink: logit")
    assert_allclose(model.predict_risk(pd.DataFrame({"x": [0.5, 1]})), [0.5, 1 / (1 + np.exp(-1))])


def test_the_terms_that_fit_prints_can_be_typed_as_an_equation(load, draw_cohort):
    df = draw_cohort(1, 300)
    fitted = riskbook.fit(df, "rcs(pmin(x, 2), c(-1, 0, 0.5, 1.5)) + I(z == 1)", **COX)
    score = " + ".join(f"{coef!r}*({term} - {fitted.centre[term]})" for term, coef in fitted.coef.items())
    model = load(f"score: {score}\nsurvival: {{5: {np.exp(-fitted.baseline(5).item())}}}")
    assert_allclose(model.predict_risk(df), fitted.predict_risk(df, 5))


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("survival:", "survivl:", 8, "Did you mean 'survival'"),
        ("survival: {5: 0.8, 10: 0.6}\n", "", 3, "no baseline"),
        ("0.8,", "80,", 8, "less than 1"),
        ("0.8,", "0.2,", 8, "must fall with time"),
        ("{5: 0.8, 10: 0.6}", "0.8", 8, "each horizon"),
        ("{5: 0.8, 10: 0.6}", "{5: 0.8, 5.0: 0.6}", 8, "given twice"),
        ("{5: 0.8, 10: 0.6}", "{5: 0.8", 8, "not YAML"),
        ("{5: 0.8, 10: 0.6}", "{}", 8, "give survival"),
        ("ranges:", "link: logit\nranges:", 9, "link does not go with survival"),
        ("ranges:", "name: Again\nranges:", 9, "name is given twice"),
        ("ranges:", "time_unit: weeks\nranges:", 9, "'years', 'months'"),
        ("ranges:", "levels: {g: [a, c]}\nranges:", 9, "level 'b' of g"),
        ("  x: [", "  X1: [", 10, "'X1', which the score does not use"),
        ("[-5, 5]", "[5, -5]", 10, "lowest, highest"),
        ("pmin", "min", 4, r"min\(x, 1\) is not allowed"),
        ("u > 0 & u", "0 < u", 6, "Join two comparisons"),
        ("+ 0.1", "+ 0.1 z", 7, "operators and brackets"),
        ("+ 0.1", "+ 0,1*z", 4, "decimal"),
        ("+ 0.1", "+ __import__('os').system('true')", 7, "cannot be read"),
        ("+ 0.1", "+ rcs(x, 4)[1]", 7, "rising knots"),
        ("survival: {5: 0.8, 10: 0.6}", "age: age\nrates: absent.csv", 9, "no file"),
    ],
)
def test_a_mistake_is_reported_with_its_line(load, old, new, line, message):
    with pytest.raises(riskbook.InputError, match=f"on line {line}: .*{message}"):
        load(GOOD.replace(old, new))


@given(st.integers(0, len(GOOD)), st.integers(0, 9), st.text(":-[]{}&*!|>#'\"\n 1x\x00", max_size=3))
def test_no_damage_gives_a_traceback(load, at, length, inserted):
    try:
        assert load(GOOD[:at] + inserted + GOOD[at + length :]).kind == "equation"
    except riskbook.InputError as error:
        assert "équation.yml" in str(error)


def test_a_cohort_that_the_equation_does_not_suit_is_refused_by_name(load, draw_cohort):
    df = draw_cohort(1)

    def validate(df, text=GOOD, horizon=5):
        return riskbook.validate(df, model=load(text), horizon=horizon, bootstrap=0, **COX)

    with pytest.raises(ValueError, match="gives risks by 5, 10, and none by 7"):
        validate(df, horizon=7)
    with pytest.raises(ValueError, match=r"x runs from .* made for -5 to 5"):
        validate(df.assign(x=df.x.mask(df.index < 30, 40)))
    with pytest.raises(ValueError, match="Nobody has the level 'b' of g"):
        validate(df[df.g != "b"])
    assert validate(df[df.g != "b"], GOOD + "levels: {g: [a, b, c]}").n == (df.g != "b").sum()
    with pytest.raises(ValueError, match="g has a level that the equation does not list"):
        validate(df, GOOD + "levels: {g: [a, b]}")
    assert any("x is outside" in note for note in validate(df.assign(x=df.x.mask(df.index == 3, 6))).notes)


def test_a_level_called_no_stays_a_word(load):
    model = load('score: (smoker == "yes")\nlink: logit\nlevels: {smoker: [no, yes]}')
    assert model.predict_risk(pd.DataFrame({"smoker": ["no"]})).item() == 0.5


def test_a_few_people_may_lack_a_level_but_not_have_it_under_another_name(load):
    model = load('score: (births == "1") + 2*(births == ">=2") + (sex == "female")\nlink: logit')
    few = pd.DataFrame({"births": [0, 1] * 10, "sex": ["male", "female"] * 10})
    for people in (few, few[:1]):
        assert riskbook.predict(people, model).risk[0] == 0.5
    for people in (
        few.assign(sex=["man", "woman"] * 10),
        few[:1].assign(sex="F"),
        few.assign(births=range(20)),
    ):
        with pytest.raises(ValueError, match=r"Nobody has the level|would not count as"):
            riskbook.predict(people, model)
