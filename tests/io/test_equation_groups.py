"""Equation files with groups, definitions, tables of points and optional predictors."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import expit

import riskbook

pytestmark = pytest.mark.filterwarnings("ignore::riskbook.InputWarning")
FIVE = {"time": "time", "event": "event", "horizon": 5, "bootstrap": 0, "censoring": "independent"}
GROUPED = """\
name: Example
define:
  half: x/2
  bent: pmax(half, 0)
horizon: 5
groups:
  - where: g == "a"
    score: >
      0.6*half   # per two units
      # and for the upper half
      + bent
    survival: {5: 0.8}
  - where: g == "b"
    define:
      points: (x > 0) + 2*z
    score: points
    risks:
      ≤0: 10%
      1 to 2: 0.3
      3+: 0.5
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("equations")


@pytest.fixture(scope="module")
def load(folder):
    def load(text):
        (folder / "model.yml").write_text(text, encoding="utf-8")
        return riskbook.load_model(folder / "model.yml")

    return load


@pytest.fixture
def df(draw_cohort):
    return draw_cohort(1, 900)


def test_each_group_has_its_own_score_and_risk(load):
    people = pd.DataFrame(
        {"g": [*"aabbbc", None], "x": [2, -2, -1, 1, 1, 0, 0], "z": [np.nan, 0, 0, 0, 1, 0, 0]}
    )
    expected = [1 - 0.8 ** np.exp(1.6), 1 - 0.8 ** np.exp(-0.6), 0.1, 0.3, 0.5, np.nan, np.nan]
    assert_allclose(load(GROUPED).predict_risk(people), expected)
    assert_allclose(riskbook.predict(people, load(GROUPED)).risk, expected)


def test_groups_share_what_is_at_the_top(load):
    model = load(
        "score: b*x\nlink: logit\ngroups:\n- {where: old, define: {b: 2}}\n- {where: not old, define: {b: -1}}"
    )
    assert_allclose(model.predict_risk(pd.DataFrame({"x": 1, "old": ["yes", "no"]})), expit([2, -1]))


def test_a_term_is_undefined_only_in_its_own_group(load):
    model = load("link: logit\ngroups:\n- {where: g == 1, score: log(x)}\n- {where: g == 2, score: x}")
    people = pd.DataFrame({"g": [2, 1, 1], "x": [0, 0, 1]})
    assert_allclose(riskbook.predict(people, model).risk, [0.5, np.nan, 0.5])


def test_a_row_in_no_group_is_left_out_of_every_model_and_counted(load, df):
    model, lost = load(GROUPED), (df.g == "c").sum()
    results = [
        riskbook.validate(df, model=model, **FIVE),
        riskbook.compare(df, old="x", new=model, **FIVE),
        riskbook.update(df, model, **FIVE).result,
    ]
    for result in results:
        assert result.n == len(df) - lost
        assert sum(f"{lost} rows were left out of every model: outside" in note for note in result.notes) == 1
    alone = riskbook.validate(df[df.g != "c"], model=model, **FIVE)
    assert results[0].get("auc").estimate == alone.get("auc").estimate


def test_a_row_in_two_groups_is_refused(load, df):
    model = load(GROUPED.replace('g == "b"', "x > 1"))
    for call in (lambda: riskbook.predict(df, model), lambda: riskbook.validate(df, model=model, **FIVE)):
        with pytest.raises(ValueError, match='meets two of the equation\'s groups: g == "a"; and x > 1'):
            call()


@pytest.mark.parametrize(
    ("first", "second", "values"),
    [
        ('"female"', '"male"', ["female", "male", "Female"]),
        ('"female"', '"male"', ["female", "male", "femal"]),
        ('"female"', '"male"', ["kvinna", "male"]),
        ('"female"', '"male"', ["female", "male", "[Not Available]"]),
        (1, 2, [0, 1]),
    ],
)
def test_another_spelling_or_code_does_not_drop_people(load, df, first, second, values):
    model = load(f"score: x\nsurvival: {{5: 0.8}}\ngroups:\n- where: s == {first}\n- where: s == {second}")
    with pytest.raises(ValueError, match="Column 's' has"):
        riskbook.validate(df.assign(s=np.resize(values, len(df))), model=model, **FIVE)


def test_a_group_may_be_empty(load, df):
    assert riskbook.validate(df.assign(g="a"), model=load(GROUPED), **FIVE).n == len(df)


def test_a_gap_costs_a_row_only_where_its_group_needs_the_value(load, df):
    gappy = df[df.g != "c"].assign(z=lambda rows: rows.z.mask(rows.index % 5 == 0))
    result = riskbook.validate(gappy, model=load(GROUPED), **FIVE)
    assert result.participants.missing == {"z": (gappy.z.isna() & (gappy.g == "b")).sum()}
    assert riskbook.validate(gappy, model=load(GROUPED), impute=2, **FIVE).n == len(gappy)


def test_stacked_imputations_may_differ_in_who_is_in_a_group(load, df):
    second = df.assign(g=df.g.mask(df.index < 40, "a"))
    stacked = pd.concat([df.assign(m=1), second.assign(m=2)], ignore_index=True)
    assert riskbook.validate(stacked, model=load(GROUPED), imputation="m", **FIVE).n == (df.g != "c").sum()


def test_a_score_that_the_table_lacks_is_never_guessed(load):
    model = load("score: 0.1*a + 0.2*b\nrisks: {0: 0, 0.3: 0.5, 0.5 to <1: 0.7}")
    people = pd.DataFrame({"a": [0, 1, 1, 5, 10, -1], "b": [0, 1, 0, 0, 0, 0]})
    assert_allclose(riskbook.predict(people, model).risk, [0, 0.5, np.nan, 0.7, np.nan, np.nan])
    with pytest.raises(ValueError, match=r"does not list the score.*row 2 \(0.1\)"):
        model.predict_risk(people)


@given(st.lists(st.integers(-20, 20), min_size=2, max_size=6, unique=True).map(sorted), st.integers(-25, 25))
def test_bands_of_points_are_read_as_a_reader_would(load, cuts, points):
    bands = [f"<{cuts[0]}", *(f"{a}–<{b}" for a, b in pairwise(cuts)), f"≥ {cuts[-1]}"]
    model = load("score: x\nrisks:\n" + "".join(f"  {band}: {at}%\n" for at, band in enumerate(bands)))
    assert (
        model.predict_risk(pd.DataFrame({"x": [points]})).item() == sum(points >= cut for cut in cuts) / 100
    )


def test_an_optional_predictor_costs_no_row_and_keeps_its_gaps_under_imputation(load, df):
    model = load("score: ifelse(is.na(u), -1, u) + 0.5*x\nsurvival: {5: 0.8}")
    gappy = df.assign(u=df.u.mask(df.index % 3 == 0))
    by_hand = gappy.assign(p=1 - 0.8 ** np.exp(gappy.u.fillna(-1) + 0.5 * gappy.x))
    expected = riskbook.validate(by_hand, risk="p", **FIVE).get("oe_ratio").estimate
    alone = riskbook.validate(gappy, model=model, impute=2, **FIVE)
    beside = riskbook.compare(gappy, old=model, new="u", impute=2, **FIVE)
    assert (alone.participants.imputed, beside.participants.imputed) == ({}, {"u": 300})
    assert_allclose([alone.get("oe_ratio").estimate, beside.get("oe_ratio", "old").estimate], expected)


def test_it_survives_an_update_and_a_file_and_is_written_out(load, df, folder):
    updated = riskbook.update(df, load(GROUPED), slope=True, **FIVE)
    riskbook.save_model(updated, folder / "updated.json")
    again = riskbook.load_model(folder / "updated.json")
    assert_allclose(riskbook.predict(df, again).risk, riskbook.predict(df, updated).risk)
    assert riskbook.predict(df, again).risk.isna().equals((df.g == "c").rename("risk"))
    updated.result.to_html(folder / "report.html")
    for text in (repr(again.base), (folder / "report.html").read_text(encoding="utf-8")):
        for part in ("pmax(half, 0)", "0.6*half + bent", "0.8^exp(score)", "≤0: 10%; 1 to 2: 30%; 3+: 50%"):
            assert part in text


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("+ bent", "+ bent z", 11, "operators and brackets"),
        ("pmax(half", "max(half", 4, "is not allowed"),
        ("x/2", "bent/2", 4, "half uses bent before it is defined"),
        ("x/2", "scale(x)", 3, r"scale\(\) learns"),
        ("points: (x", "half: (x", 15, "already defined"),
        ("score: points", "score: is.na(points)", 16, "only a column"),
        ('where: g == "b"\n    define', "define", 13, "who is in it"),
        ('g == "b"', 'g = "b"', 13, "compare with =="),
        ("    score: points\n", "", 13, "no score"),
        ("    survival: {5: 0.8}\n", "", 8, "no baseline"),
        ("survival:", "survivl:", 12, "Did you mean 'survival'"),
        ("survival: {5: 0.8}", "time_unit: years", 12, "Move it to the top"),
        ("{5: 0.8}", "{5: 0.8}\n    link: logit", 13, "link does not go with survival"),
        ("{5: 0.8}", "{5: 0.8}\n    survival: {5: 0.7}", 13, "given twice"),
        ("{5: 0.8}", "{10: 0.8}", 5, "other horizons"),
        ("horizon: 5\n", "", 12, "same horizons"),
        ("3+", "2+", 20, "overlap"),
        ("3+", "many", 20, "not a number of points"),
        ("10%", "<1%", 18, "not a risk"),
        ("10%", "10", 18, "not a risk"),
        ("horizon: 5", "rates: rates.csv", 5, "rates does not go with groups"),
        ("horizon: 5", "include: model.yml", 5, "in its turn"),
    ],
)
def test_a_mistake_is_reported_with_its_line(load, old, new, line, message):
    with pytest.raises(riskbook.InputError, match=f"on line {line}: .*{message}"):
        load(GROUPED.replace(old, new))


def test_an_included_file_gives_its_keys_and_owns_its_mistakes(load, folder):
    (folder / "shared.yml").write_text("link: logit\ndefine: {twice: 2*x}")
    assert load("include: shared.yml\nscore: twice").predict_risk(pd.DataFrame({"x": [1]})).item() == expit(2)
    with pytest.raises(
        ValueError, match=r"model\.yml has a mistake on line 2: link is given in shared\.yml too"
    ):
        load("include: shared.yml\nlink: probit")
    (folder / "shared.yml").write_text("link: logit\ndefine: {twice: 2x}")
    with pytest.raises(ValueError, match=r"shared\.yml has a mistake on line 2"):
        load("include: shared.yml\nscore: twice")


def test_definitions_cannot_grow_without_limit(load):
    doubling = "".join(f"  d{k + 1}: d{k} + d{k}\n" for k in range(60))
    with pytest.raises(ValueError, match="over 10,000 parts"):
        load(f"score: d60\nlink: logit\ndefine:\n{doubling}")


@given(st.integers(0, len(GROUPED)), st.integers(0, 9), st.text(":-[]{}&*!|>#'\"\n 1x", max_size=3))
def test_no_damage_gives_a_traceback(load, at, length, inserted):
    try:
        assert repr(load(GROUPED[:at] + inserted + GROUPED[at + length :]))
    except riskbook.InputError as error:
        assert "model.yml" in str(error)
