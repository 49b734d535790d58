"""A code for "missing" is never read as a value."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st

import riskbook
from riskbook import InputError

DATED = {"time": None, "start": "start", "end": "end"}


@pytest.fixture
def dated(people):
    start = np.datetime64("2008-01-01") + people.index.to_numpy()
    return people.assign(
        start=start.astype(str), end=(start + (365 * people["time"].to_numpy()).astype(int)).astype(str)
    )


def first(df, name, value, count=12):
    """The table with `value` in the first rows of a column."""
    return df.assign(**{name: df[name].mask(df.index < count, value)})


@pytest.mark.parametrize("suffix", ["csv", "parquet", "dta"])
@pytest.mark.parametrize(
    ("name", "day"),
    [("start", "1900-01-01"), ("start", "1960-01-01"), ("end", "9999-12-31"), ("end", "2099-12-31")],
)
def test_a_placeholder_date(tmp_path, dated, judged, suffix, name, day):
    df, path = first(dated, name, day), tmp_path / f"a.{suffix}"
    df = df.assign(**{each: df[each].to_numpy("datetime64[D]").astype(object) for each in ("start", "end")})
    pyreadstat.write_dta(df, path) if suffix == "dta" else getattr(df, f"to_{suffix}")(path, index=False)
    with pytest.raises(InputError, match=f'missing="{name}={day}"'):
        judged(riskbook.read_table(path), **DATED)
    assert judged(riskbook.read_table(path), **DATED, missing={name: day}) == judged(dated[12:], **DATED)


def test_a_placeholder_date_in_text_with_a_time_or_in_another_order(dated, judged):
    stamped = first(dated, "start", "1900-01-01").assign(start=lambda df: df["start"] + " 00:00:00")
    assert judged(stamped, **DATED, missing="start=1900-01-01") == judged(dated[12:], **DATED)
    british = first(dated, "start", "1900-01-01")
    british["start"] = pd.to_datetime(british["start"]).dt.strftime("%d/%m/%Y")
    with pytest.raises(InputError, match='missing="start=01/01/1900"'):
        judged(british, **DATED)


def test_a_far_date_as_the_end_for_all_the_living_cannot_just_be_dropped(dated, judged):
    df = dated.assign(end=dated["end"].mask(dated["event"] == 0, "2099-12-31"))
    with pytest.raises(InputError, match="end=2099-12-31"):
        judged(df, **DATED)
    with pytest.raises(InputError, match="last contact"):
        judged(df, **DATED, missing="end=2099-12-31")


def test_dates_of_birth_and_shifted_dates_are_ordinary(dated, judged):
    births = (np.datetime64("1900-01-01") + 80 * dated.index.to_numpy()).astype(str)
    assert judged(dated.assign(start=births), **DATED, horizon=90)[0] == 300
    shifted = {name: dated[name].to_numpy("datetime64[D]") + 50_000 for name in ("start", "end")}
    assert judged(dated.assign(**shifted), **DATED)[0] == 300


@pytest.mark.parametrize(
    ("suffix", "code", "label"),
    [("dta", 999, "Missing"), ("sav", 99, "keine Angabe"), ("dta", -1, "ns/nc"), ("sav", 0, "Refused")],
)
def test_a_labelled_code_among_measurements(tmp_path, people, cox, suffix, code, label):
    path = tmp_path / f"a.{suffix}"
    getattr(pyreadstat, f"write_{suffix}")(
        first(people, "age", code), path, variable_value_labels={"age": {code: label}}
    )
    table = riskbook.read_table(path)
    with pytest.raises(InputError, match=f"'{code} = {label}'.*missing=\"age={code}\""):
        cox(table, "age")
    for declared in (code, label):
        assert cox(table, "age", missing={"age": declared}).coef.equals(cox(people[12:], "age").coef)


def test_a_labelled_top_value_and_a_label_that_nobody_has_are_ordinary(tmp_path, people, cox):
    labels = {"age": {79: "79 or older", 999: "Missing"}}
    pyreadstat.write_dta(people, tmp_path / "a.dta", variable_value_labels=labels)
    assert cox(riskbook.read_table(tmp_path / "a.dta"), "age").n == 300


@pytest.mark.parametrize(
    ("name", "code"), [("age", 999), ("age", -9), ("z", 9), ("x", 99.9), ("x", -99), ("time", 9999)]
)
def test_an_unlabelled_code_far_from_the_values(people, cox, name, code):
    df = first(people, name, code)
    with pytest.raises(InputError, match=f'missing="{name}={code}"'):
        cox(df, "age + x + z")
    assert cox(df, "age + x + z", missing={name: code}).n == 288
    assert cox(df, "age + x + z", missing={name: "blank"}).n == 300


@pytest.mark.parametrize("dtype", [str, "category", "Int64"])
def test_a_far_code_however_it_is_stored(people, cox, dtype):
    with pytest.raises(InputError, match="age=999"):
        cox(first(people, "age", 999).astype({"age": dtype}), "log(age)")


def test_several_codes_are_named_together(people, cox):
    with pytest.raises(InputError, match='missing="age=888,999"'):
        cox(first(first(people, "age", 999), "age", 888, 3), "age")


def test_a_code_cannot_meet_a_condition_as_a_number(people, cox):
    with pytest.raises(InputError, match="age=999"):
        cox(first(people, "age", 999), where="age >= 60")


@pytest.mark.parametrize(
    "values", [range(40, 100), range(-9, 9), range(10), [-1, 1], [0, 9], [0, 1, 2, 3, 5, 9], [-9, -4, 0, 5]]
)
def test_nines_among_their_neighbours_are_ordinary(people, cox, values):
    assert cox(people.assign(v=np.resize(values, 300)), "v").n == 300


@given(st.integers(0, 10_000))
def test_skewed_counts_are_ordinary(draw_cohort, seed):
    df = draw_cohort(0).assign(v=np.random.default_rng(seed).lognormal(1, 1.2, 150).round())
    assert riskbook.fit(df, "log1p(v)", event="event").n == 150


@pytest.mark.parametrize(
    ("answers", "code"),
    [
        (["no", "yes"], "[Not Available]"),
        (["no", "yes"], "Unknown"),
        (["F", "M"], "?"),
        (["I", "II", "III"], "NULL"),
    ],
)
def test_words_for_missing_are_not_one_more_level(people, cox, answers, code):
    clean = people.assign(v=np.resize(answers, 300))
    df = first(clean, "v", code)
    with pytest.raises(InputError, match=r"looks like a code for a missing value.*C\(v\)"):
        cox(df, "v")
    assert cox(df, "v", missing={"v": code.lower()}).coef.equals(cox(clean[12:], "v").coef)
    assert len(cox(df, "C(v)").coef) == len(answers)


@pytest.mark.parametrize(
    "levels", [["no", "yes", "former"], ["+", "-"], ["None", "Some"], ["A", "B", "C", "Unknown"]]
)
def test_other_levels_are_ordinary(people, cox, levels):
    assert len(cox(people.assign(v=np.resize(levels, 300)), "v").coef) == len(levels) - 1


@pytest.mark.parametrize("stored", ["dta", "parquet", "widened", "Float32"])
def test_single_precision_matches_what_was_typed(tmp_path, people, cox, stored):
    df = first(people, "x", 99.9).astype({"x": "float32"})
    if stored in ("dta", "parquet"):
        (df.to_stata if stored == "dta" else df.to_parquet)(tmp_path / f"a.{stored}")
        df = riskbook.read_table(tmp_path / f"a.{stored}")
    else:
        df = df.astype({"x": float if stored == "widened" else stored})
    assert cox(df, missing="x=99.9").n == 288


def test_single_precision_times_reach_the_horizon_and_risks_their_cut(tmp_path, people, judged):
    df = people.assign(time=people["time"].clip(upper=5.1), risk=people["risk"].round(2))
    df.astype({"time": "float32", "risk": "float32"}).to_stata(tmp_path / "a.dta")
    table = riskbook.read_table(tmp_path / "a.dta")
    assert judged(table, horizon=5.1) == judged(df, horizon=5.1)
    assert judged(table, where="risk >= 0.35") == judged(df[df["risk"] >= 0.35])
