"""Conditions, follow-up from an expression, `censor_at`, `landmark` and `impute`."""

import re

import numpy as np
import pytest
from lifelines import KaplanMeierFitter

import riskbook
from riskbook import InputError


@pytest.fixture
def aged(people):
    """On the scale of age. The youngest has the event before anyone else has entered."""
    df = people.assign(age_in=people["age"] + 0.3)
    df.loc[0, ["age_in", "time", "event"]] = 20, 1, 1
    return df.assign(age_out=df["age_in"] + df["time"])


def test_conditions_choose_rows_before_anything_is_checked(people, judged, cox):
    df = people.assign(time=people["time"].mask(people["g"] == "c", -1), z=people["z"].mask(people.index < 9))
    chosen = df[(df["g"] != "c") & (df["z"] == 1)]
    assert judged(df, where="g != 'c' & z == 1") == judged(df, where=["g != 'c'", "z == 1"]) == judged(chosen)
    assert "9 of them for a missing value" in " ".join(
        cox(df.assign(time=people["time"]), where="z == 1").notes
    )


def test_a_condition_sees_declared_codes_as_missing(people, cox):
    df = people.assign(age=people["age"].mask(people.index < 9, 999))
    assert cox(df, where="age > 60", missing="age=999").n == (people["age"][9:] > 60).sum()


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("age > 200", "None of the 300 rows"),
        ("agee > 1", "'age'"),
        ("age", "not a condition"),
        (3, "in text"),
        ("open('a')", "open"),
    ],
)
def test_a_condition_that_cannot_work(people, cox, where, message):
    with pytest.raises(InputError, match=message):
        cox(people, where=where)


def test_follow_up_as_an_expression(aged, judged):
    with pytest.raises(InputError, match='time="age_out - age_in"'):
        judged(aged, entry="age_in", time="age_out")
    assert judged(aged, time="age_out - age_in") == judged(aged)
    assert judged(aged.assign(days=365.25 * aged["time"]), time="days / 365.25") == judged(aged)


def test_a_column_whose_name_looks_like_an_expression_is_that_column(people, judged):
    assert judged(people.assign(**{"age - z": people["time"]}), time="age - z") == judged(people)


def test_the_outcome_is_not_predicted_from_its_own_columns(aged, cox):
    assert cox(aged, "age_in", time="age_out - age_in").n == 300
    assert cox(aged, "age_in", time="age_in + time", entry="age_in").n == 300
    for formula, time in (
        ("age_out", "age_out - age_in"),
        ("log(TIME)", "12 * time"),
        ("x + time", "pmin(age, time)"),
    ):
        with pytest.raises(InputError, match="part of the outcome"):
            cox(aged, formula, time=time)


@pytest.mark.parametrize("design", [{}, {"event": "cause", "competing_code": 2}, {"strata": "g"}])
def test_censoring_at_a_time_equals_cutting_by_hand(people, cox, design):
    end = people["time"][people["event"] == 1].sort_values().iloc[70]  # an event at the cut still counts
    within = people["time"] <= end
    cut = people.assign(
        time=people["time"].clip(upper=end), event=people["event"] * within, cause=people["cause"] * within
    )
    assert cox(people, censor_at=end, **design).coef.equals(cox(cut, **design).coef)


def test_those_who_enter_after_follow_up_is_cut_are_left_out(aged, cox):
    assert cox(aged, time="age_out", entry="age_in", censor_at=60).n == (aged["age_in"] < 60).sum()


def test_an_event_while_one_person_is_at_risk_does_not_decide_the_observed_risk(aged):
    options = {
        "time": "age_out",
        "entry": "age_in",
        "event": "event",
        "risk": "risk",
        "horizon": 50,
        "bootstrap": 0,
    }
    with pytest.raises(InputError, match=r"At time 21 .* only 1 of .* landmark="):
        riskbook.validate(aged, **options)
    result = riskbook.validate(aged, **options, landmark=40)
    kept = aged[aged["age_out"] > 40]
    curve = KaplanMeierFitter().fit(
        kept["age_out"], kept["event"], entry=kept["age_in"].clip(lower=40) + 1e-9
    )
    assert result.to_dict()["participants"]["observed_risk"] == pytest.approx(1 - curve.predict(50))
    entered = kept[kept["age_in"] < 50]
    assert f"{(entered['age_out'] >= 50).sum()} of {len(entered)} people were followed" in " ".join(
        result.notes
    )


def test_a_landmark_equals_starting_the_clock_there_by_hand(people, judged):
    later = people[people["time"] > 2]
    assert judged(people, landmark=2, horizon=7) == judged(later.assign(time=later["time"] - 2))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"landmark": 6}, "horizon=11"),
        ({"censor_at": 4}, "after censor_at=4"),
        ({"censor_at": -1}, "positive"),
        ({"landmark": 3, "censor_at": 2}, "must come before"),
        ({"landmark": 500, "horizon": 600}, "Nobody is at risk"),
        ({"impute": 1}, "from 2 to 200"),
        ({"impute": 5, "imputation": "z"}, "Give one"),
    ],
)
def test_options_that_contradict_each_other(people, judged, options, message):
    with pytest.raises(InputError, match=message):
        judged(people, **options)


@pytest.mark.parametrize(
    "design",
    [
        {},
        {"time": None},
        {"event": "cause", "competing_code": 2},
        {"strata": "z"},
        {"weights": "age"},
        {"entry": "entry"},
    ],
)
def test_imputation_fills_predictors_in_every_design_and_never_the_outcome(people, cox, design):
    df = people.assign(entry=people["time"] * (people.index % 2) / 3)
    whole = cox(df[4:], "x + g", **design)
    df = df.assign(x=df["x"].mask(df.index % 6 == 0), g=df["g"].mask(df.index % 11 == 0))
    df.loc[:3, ["event", "cause"]] = np.nan
    assert re.search("impute.20", " ".join(cox(df, "x + g", **design).notes))
    model = cox(df, "x + g", impute=5, **design)
    assert model.n == 296
    assert "x (49, 16.6%), g (27, 9.1%) were imputed 5 times" in " ".join(model.notes)
    assert abs(model.coef["x"] - whole.coef["x"]) < model.se["x"]
    assert model.coef.equals(cox(df, "x + g", impute=5, **design).coef)


def test_a_small_loss_does_not_point_to_imputation_and_no_gap_needs_none(people, cox):
    assert "impute" not in " ".join(cox(people.assign(x=people["x"].mask(people.index < 9))).notes)
    assert cox(people, impute=5).se.equals(cox(people).se)


@pytest.mark.parametrize("rare", [0, 1])
def test_a_binary_outcome_with_few_of_either_kind_draws_a_warning(people, cox, rare):
    df = people.assign(event=np.where(people.index < 3, rare, 1 - rare))
    assert "are few (3)" in " ".join(cox(df, time=None).notes)
    assert "few" not in " ".join(cox(people, time=None).notes)
