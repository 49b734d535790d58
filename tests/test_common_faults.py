"""The ways in which evaluations of risk models go wrong, each tried on ten people.

Expected values come from R (survival, riskRegression, nricens) or from arithmetic by hand.
"""

import numpy as np
import pandas as pd
import pytest

import riskbook
from riskbook import InputError

COHORT = pd.DataFrame(
    {
        "time": [1.0, 2, 3, 3, 4, 5, 6, 7, 8, 9],
        "event": [1, 0, 1, 0, 1, 1, 0, 1, 0, 0],
        "old": [0.25, 0.05, 0.15, 0.08, 0.35, 0.12, 0.22, 0.10, 0.04, 0.18],
        "new": [0.40, 0.04, 0.32, 0.09, 0.28, 0.20, 0.09, 0.15, 0.11, 0.08],
        "x": [2, 0, 1, 1, 3, 0, 2, 1, 0, 1],
    },
    index=range(1, 11),
)
OUTCOME = {"time": "time", "event": "event"}
RISK = 1 - 9 / 10 * 7 / 8 * 5 / 6 * 4 / 5  # Kaplan–Meier by time 5: 0.475


def changed(**columns):
    """The cohort with whole columns replaced, or with the rows of a {row: value} mapping."""
    df = COHORT.copy()
    for name, values in columns.items():
        df[name] = pd.Series(values).combine_first(df[name]) if isinstance(values, dict) else values
    return df


def compare(df=COHORT, **options):
    models = {} if "old" in options else {"old_risk": "old", "new_risk": "new"}
    return riskbook.compare(
        df, **OUTCOME | {"horizon": 5, "cuts": [0.1, 0.3], "bootstrap": 0} | models | options
    )


def cox(df=COHORT, formula="x", **options):
    return riskbook.fit_cox(df, formula, **OUTCOME, **options)


def value(result, measure, model=None):
    return result.get(measure, model)["estimate"]


def observed(df=COHORT, **options):
    return compare(df, **options).participants.observed_risk


def notes(result):
    return " ".join(result.notes)


def near(expected):
    return pytest.approx(expected, abs=6e-5)


def test_the_unchanged_cohort():
    result = compare()
    assert (result.n, result.events) == (10, 4)
    assert value(result, "oe_ratio", "old") == near(RISK / 0.154)
    assert [value(result, name, "old") for name in ("c_harrell", "auc", "brier")] == near(
        [0.7407, 0.7434, 0.3068]
    )
    assert [value(result, name) for name in ("nri_km", "nri", "idi")] == near([0.4010, 0.4211, 0.1021])
    model = cox()
    assert [model.coef["x"], model.se["x"], model.predict_risk(COHORT, 5)[3]] == near(
        [0.5425, 0.4989, 0.4033]
    )


@pytest.mark.parametrize("words", [("no", "yes"), ("FALSE", "TRUE"), ("No", "YES"), (False, True)])
def test_event_written_in_words(words):
    assert observed(changed(event=[words[e] for e in COHORT.event])) == near(RISK)


def test_event_coded_one_and_two():
    df = changed(event=COHORT.event + 1)
    with pytest.raises(InputError, match=r"'event' holds 1, 2.*event_code="):
        compare(df)
    assert observed(df, event_code=2) == near(RISK)


def test_column_that_flags_censoring():
    df = changed(CNSR=1 - COHORT.event)
    with pytest.raises(InputError, match=r"'CNSR'.*event_code=0.*event_code=1"):
        compare(df, event="CNSR")
    assert observed(df, event="CNSR", event_code=0) == near(RISK)
    assert observed(df, event="CNSR", event_code=1) == near(0.2222)


def test_third_event_code():
    df = changed(event={2: 2, 4: 2})
    for options in ({}, {"event_code": 1}):
        with pytest.raises(InputError, match=r"0, 1, 2.*competing_code="):
            compare(df, **options)
    competing, censored = compare(df, competing_code=2), compare(df, event_code=1, censor_code=[0, 2])
    assert competing.participants.observed_risk == near(0.4)
    assert "2 as a competing event" in notes(competing)
    assert censored.participants.observed_risk == near(RISK)
    assert "0, 2 as censoring" in notes(censored)


def test_risks_in_percent():
    with pytest.raises(InputError, match=r"'old'.*percent.*row 1 \(25\)"):
        compare(changed(old=100 * COHORT.old))


def test_percentages_below_one_pass_the_range_check_but_draw_a_warning():
    rare = pd.DataFrame({"event": np.arange(1000) % 150 == 0, "p": np.resize([0.91, 0.59, 0.54], 1000)})
    assert "percent" in notes(riskbook.validate(rare, event="event", risk="p", bootstrap=0))
    assert "percent" not in notes(
        riskbook.validate(rare.assign(p=rare.p / 100), event="event", risk="p", bootstrap=0)
    )


def test_survival_probability_given_as_risk_is_not_flipped():
    result = compare(changed(old=1 - COHORT.old))
    assert value(result, "c_harrell", "old") == near(0.2593)
    assert value(result, "oe_ratio", "old") == near(RISK / 0.846)
    assert "direction" in notes(result)


def test_linear_predictor_given_as_risk():
    with pytest.raises(InputError, match=r"'old'.*linear predictor.*row 2 \(-0.6\)"):
        compare(changed(old={2: -0.6}))


def test_risks_of_exactly_zero_and_one():
    result = compare(changed(old={1: 1.0, 9: 0.0}))
    assert list(result.table.persons.sum(axis=1)) == [3, 5, 2]
    assert [value(result, name, "old") for name in ("c_harrell", "brier")] == near([0.7778, 0.2503])
    assert "2 risks" in notes(result)


def test_horizon_beyond_follow_up():
    with pytest.raises(InputError, match=r"horizon=12 .* 1 to 9"):
        compare(horizon=12)
    assert "5 of 10 people were followed to the horizon, 5. With so few" in notes(compare())


def test_horizon_in_years_and_times_in_days():
    days = changed(time=365.25 * COHORT.time)
    with pytest.raises(InputError, match=r"no events by horizon=5.*365.25 to 3287.25.*unit"):
        compare(days)
    assert value(compare(days, horizon=1826.25), "nri_km") == near(0.4010)
    days.loc[1, "time"] = 3
    assert "same unit" in notes(compare(days))


def test_event_at_the_horizon_counts_and_curves_are_steps():
    assert observed(horizon=5) == near(RISK)
    assert observed(horizon=4.999) == near(0.34375)
    assert cox().predict_risk(COHORT, 4.5)[3] == near(0.2676)


def test_follow_up_already_cut_at_the_horizon():
    cut, whole = compare(changed(time=COHORT.time.clip(upper=5), event={8: 0})), compare()
    assert value(cut, "c_harrell", "old") == near(19 / 25)
    for name in ("oe_ratio", "c_uno", "auc", "brier", "nri", "nri_km", "idi"):
        assert value(cut, name) == pytest.approx(value(whole, name))


def test_five_calendar_years_reach_a_horizon_of_five():
    start = pd.Timestamp("2010-01-01")
    ends = [start + pd.DateOffset(years=int(min(years, 5))) for years in COHORT.time]
    result = compare(changed(first=start, last=ends, event={8: 0}), time=None, start="first", end="last")
    assert value(result, "nri") == near(0.4211)


def test_people_censored_early_are_dropped_only_under_the_papers_label():
    result = compare()
    assert [value(result, "nri"), value(result, "nri_paper")] == near([0.4211, 0.5])
    assert "2 people were censored before the horizon" in notes(result)


def test_tied_times():
    tied = changed(time={5: 3.0})
    assert cox(tied).coef["x"] == near(0.6437)
    assert cox(tied, ties="breslow").coef["x"] == near(0.5857)
    assert compare(tied, old="x", new="old", ties="breslow").fits["old"].coef["x"] == near(0.5857)


def test_times_that_differ_only_by_rounding_are_tied():
    df = changed(time=COHORT.time / 10)
    df.loc[[3, 4], "time"] = 0.1 + 0.2, 0.3
    assert observed(df, horizon=0.5) == near(RISK)


def test_time_zero_is_kept_with_a_warning():
    result = compare(changed(time={1: 0.0}))
    assert result.participants.observed_risk == near(RISK)
    assert "prevalent" in notes(result)


@pytest.mark.parametrize("time", [-1, np.inf])
def test_impossible_time(time):
    with pytest.raises(InputError, match=rf"'time'.*row 1 \({time}\)"):
        compare(changed(time={1: time}))


def test_risk_on_a_cut_goes_up_and_is_not_rounded_first():
    assert list(compare().table.persons.sum(axis=1)) == [3, 6, 1]
    assert list(compare(changed(old={8: 0.09999})).table.persons.sum(axis=1)) == [4, 5, 1]


@pytest.mark.parametrize("cuts", ["0.3,0.1", "0.1,0.1", "10,30"])
def test_malformed_cuts(cuts):
    with pytest.raises(InputError, match=rf"cuts={cuts}.*0\.05,0\.1"):
        compare(cuts=cuts)


@pytest.mark.parametrize("cuts", ["10%,30%", "0,0.1,0.3,1"])
def test_other_spellings_of_cuts(cuts):
    assert compare(cuts=cuts).table.cuts == (0.1, 0.3)


def test_empty_and_tiny_cells():
    result = compare()
    table = result.to_dict()["table"]
    assert table["persons"] == [[2, 1, 0], [2, 2, 2], [0, 1, 0]]
    assert table["observed"][0][2] is None
    assert not {"rc", "rc_paper"} & set(result.measures["measure"])
    assert "not estimable" in notes(result)


def test_group_in_which_nobody_reaches_the_horizon_is_flagged():
    result = compare(changed(new={4: 0.12, 9: 0.03}))
    assert result.table.carried[0, 1]
    assert not result.table.carried[1, 2]  # both had the event, so the risk is known to be 1
    assert result.table.observed[1, 2] == 1
    assert "before the horizon" in result.get("nri_km")["caveat"]
    assert pd.isna(compare().get("nri_km")["caveat"])


def test_no_events():
    with pytest.raises(InputError, match="'event' has no events"):
        compare(changed(event=0))


def test_only_events():
    result = compare(changed(event=1))
    assert result.participants.observed_risk == near(0.6)
    assert "coding" in notes(result)
    no_controls = compare(changed(event=1), horizon=9)
    assert not {"nri", "idi", "auc"} & set(no_controls.measures["measure"])
    assert "no controls" in notes(no_controls)


def test_identical_models():
    result = compare(changed(new=COHORT.old), bootstrap=20)
    for name in ("nri", "idi", "c_harrell"):
        assert value(result, name) == 0
        assert pd.isna(result.get(name)["p"])
    assert "identical" in notes(result)


def test_constant_risk():
    result = compare(changed(old=0.2))
    assert value(result, "c_harrell", "old") == 0.5
    assert "calibration_slope" not in set(result.measures["measure"])
    assert "too few values" in notes(result)
    assert (result.curves.deciles["model"] == "old").sum() == 1


def test_missing_values_leave_both_models_on_the_same_rows():
    df = changed(z=[np.nan, 1, 0, 1, 1, 1, 0, 0, np.nan, 1], unused=np.nan)
    result = compare(df, old="x", new="x + z")
    assert (result.n, result.participants.all_events) == (8, 4)
    assert result.participants.missing == {"z": 2}
    assert result.fits["old"].coef["x"] == near(0.1332)
    assert value(result, "lr_chisq") == pytest.approx(0.019, abs=5e-4)
    declared = compare(df.fillna(-9), old="x", new="x + z", missing={"z": -9})
    assert value(declared, "lr_chisq") == value(result, "lr_chisq")


@pytest.mark.parametrize(
    ("z", "message"),
    [(1, r"\bz\b.*constant"), (2 * COHORT.x, r"\bz\b.*\bx\b"), ([0, 1, 0, 1, 0, 0, 0, 0, 1, 0], r"\bz\b")],
    ids=["constant", "collinear", "separating"],
)
def test_covariate_that_cannot_be_fitted(z, message):
    with pytest.raises(InputError, match=message):
        cox(changed(z=z), "x + z")


def test_bootstrap_refits_that_need_a_penalty_are_counted():
    result = compare(changed(z=[1, 0, 0, 0, 0, 0, 0, 0, 1, 0]), old="x", new="x + z", bootstrap=40)
    assert "refits a coefficient had no finite estimate, most often that of z" in notes(result)


@pytest.mark.parametrize(("scale", "shift"), [(1e6, 0), (1e-6, 0), (1, 1e6)])
def test_badly_scaled_covariate(scale, shift):
    df = changed(x=scale * COHORT.x + shift)
    model = cox(df)
    assert model.coef["x"] * scale == near(0.5425)
    assert model.predict_risk(df, 5)[3] == near(0.4033)


def test_factor_levels_at_prediction():
    model = cox(changed(g=list("abcabcabca")), "g")
    assert model.predict_risk(pd.DataFrame({"g": ["b"]}), 5).item() == near(0.5716)
    with pytest.raises(InputError, match=r"\bg\b.*'d'"):
        model.predict_risk(pd.DataFrame({"g": ["d"]}), 5)
    coded = cox(changed(g=np.resize([1, 2, 3], 10)), "C(g)")
    assert coded.predict_risk(pd.DataFrame({"g": [2.0]}), 5).item() == near(0.5716)


def test_saved_model_keeps_the_reference_of_its_baseline(tmp_path):
    riskbook.save_model(cox(), tmp_path / "model.json")
    people = pd.DataFrame({"x": [0, COHORT.x.mean(), 1]})
    expected = [1 - 0.7407, 1 - 0.5798, 0.4033]
    assert list(cox().predict_risk(people, 5)) == near(expected)
    saved = riskbook.load_model(tmp_path / "model.json").predict_risk(people, 5)
    assert list(saved) == pytest.approx(
        expected, abs=0.02
    )  # a file's baseline is rounded, coarsely for ten people
    cut = cox(changed(time=COHORT.time.clip(upper=5), event={8: 0}))
    assert [cut.coef["x"], cut.predict_risk(people, 5)[2]] == near([0.4841, 0.4115])


@pytest.mark.parametrize("index", [[7] * 10, list("jihgfedcba"), range(100, 0, -10)])
def test_shuffled_rows_with_an_odd_index(index):
    df = COHORT.sample(frac=1, random_state=0).set_axis(index)
    assert value(compare(df), "nri_km") == near(0.4010)
    risks = cox(df).predict_risk(df, 5)
    assert risks.index.equals(df.index)
    assert list(risks[df.x.to_numpy() == 1]) == near([0.4033] * 4)


@pytest.mark.parametrize(
    ("name", "formula"), [("HDL (mg/dL)", "`HDL (mg/dL)`"), ("hs.crp", "hs.crp"), ("C", "C")]
)
def test_odd_column_name(name, formula):
    assert cox(COHORT.rename(columns={"x": name}), formula).coef.item() == near(0.5425)


def test_unknown_or_repeated_column():
    with pytest.raises(InputError, match="Did you mean 'new'"):
        compare(new_risk="neww")
    with pytest.raises(InputError, match="2 columns called 'x'"):
        cox(COHORT.rename(columns={"old": "x"}))


def test_sampling_weights():
    df = changed(w=[1, 2, 1, 2, 1, 1, 2, 1, 2, 2])
    assert observed(df, weights="w") == near(0.3346)
    model = cox(df, weights="w")
    assert [model.coef["x"], model.se["x"]] == near([0.6429, 0.4385])
    df.loc[4, "w"] = -2
    with pytest.raises(InputError, match=r"weights.*'w'.*row 4 \(-2\)"):
        compare(df, weights="w")


def test_delayed_entry():
    df = changed(entry=[0] * 6 + [3] * 4)
    assert observed(df, entry="entry") == near(0.5833)
    model = cox(df, entry="entry")
    assert model.coef["x"] == near(0.4312)
    # Each event by time 5 adds 1 / (the summed hazard ratios of those who have entered and not left).
    ratio = np.exp(0.4312 * (df.x - 1))
    hazard = sum(1 / ratio[(df.entry < t) & (df.time >= t)].sum() for t in (1, 3, 4, 5))
    assert model.predict_risk(df, 5)[3] == near(1 - np.exp(-hazard))


def test_entry_at_exit_and_repeated_people():
    with pytest.raises(InputError, match=r"'entry' has entry at or after.*row 7 \(6\)"):
        compare(changed(entry=[0] * 6 + [6] * 4), entry="entry")
    with pytest.raises(InputError, match=r"'id' repeats.*row 10 \('a'\)"):
        compare(changed(id=list("abcdefghia")), id="id")


def test_stacked_imputations_are_not_repeated_people():
    stacked = pd.concat([changed(id=range(10), m=m) for m in (1, 2)], ignore_index=True)
    result = compare(stacked, id="id", imputation="m")
    assert (result.n, value(result, "nri")) == (10, near(0.4211))
    with pytest.raises(InputError, match="different numbers of rows: 9, 10"):
        compare(stacked[1:], imputation="m")


def test_apparent_performance_on_noise_is_labelled_and_corrected():
    rng = np.random.default_rng(0)
    names = list("abcdefghij")
    rows = []
    for _ in range(12):
        df = pd.DataFrame(rng.normal(size=(100, 10)), columns=names)
        df = df.assign(time=rng.exponential(size=100), event=np.arange(100) < 30)
        result = compare(
            df,
            old="a",
            new="+".join(names),
            horizon=1,
            bootstrap=30,
            measures=["c_harrell", "lr_chisq", "nri", "idi", "auc"],
        )
        rows.append(result.get("c_harrell", "new"))
    apparent, corrected = (np.mean([row[name] for row in rows]) for name in ("apparent", "corrected"))
    assert apparent == pytest.approx(0.67, abs=0.04)  # the truth is 0.5
    assert 0.45 < corrected < apparent - 0.07
    assert np.mean([row["estimate"] for row in rows]) == pytest.approx(0.5, abs=0.05)  # cross-validated
    assert [pd.isna(result.get(name)["p"]) for name in ("lr_chisq", "nri", "idi", "auc")] == [
        False,
        True,
        True,
        True,
    ]
    assert "held fixed" in notes(compare())
