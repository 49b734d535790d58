import json
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import riskbook

pytestmark = pytest.mark.filterwarnings("ignore::riskbook.errors.InputWarning")

COX = {"time": "time", "event": "event"}
CAUSES = {"time": "time", "event": "cause", "event_code": 1, "competing_code": 2}
QUICK = {"bootstrap": 0, "folds": 0}
EQUATION = "score: 1.3*x + 0.2*z\nsurvival: {2: 0.93, 5: 0.85}\n"


@pytest.fixture
def df(draw_cohort, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cox.yml").write_text(EQUATION)
    (tmp_path / "logit.yml").write_text("score: 1.5*x - 2\nlink: logit\nhorizon: 5\n")
    (tmp_path / "rates.csv").write_text("age_from,age_to,rate_per_100000\n20,59,5000\n60,99,9000\n")
    (tmp_path / "rates.yml").write_text("score: 0.4*x\nage: age\nrates: rates.csv\npopulation: sample.csv\n")
    there = draw_cohort(9, 300, ties=False)
    there.to_csv(tmp_path / "sample.csv")
    riskbook.save_model(riskbook.fit(there, "x + g", strata="z", **COX), "cox.json")
    riskbook.save_model(riskbook.fit(there, "x + u", **CAUSES), "causes.json")
    df = draw_cohort(1, 500, ties=False)
    return df.assign(age=50 + df.index % 20, rounded=df.new.round(1), early=df.new / 2, free=1 - df.new)


def calibration(df, model, **options):
    rows = riskbook.validate(df, model=model, bootstrap=0, **options).measures.set_index("measure")[
        "estimate"
    ]
    return rows[["oe_ratio"]], rows[["calibration_slope"]]


@pytest.mark.parametrize("slope", [False, True])
@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("cox.yml", COX | {"horizon": 5}),
        ("cox.yml", COX | {"horizon": [5, 2]}),
        ("cox.yml", CAUSES | {"horizon": 5}),
        ("cox.yml", COX | {"horizon": 5, "weights": "w"}),
        ("cox.yml", COX | {"horizon": 5, "entry": "entry"}),
        ("cox.yml", COX | {"horizon": 5, "landmark": 2}),
        ("cox.yml", COX | {"horizon": 5, "censoring": "u"}),
        ("logit.yml", {"event": "event"}),
        ("logit.yml", COX | {"horizon": 5}),
        ("cox.json", COX | {"horizon": [2, 5]}),
        ("cox.json", CAUSES | {"horizon": 5}),
        ("causes.json", CAUSES | {"horizon": [2, 5]}),
        ("rates.yml", COX | {"horizon": 5}),
        ("risk(rounded)", COX | {"horizon": 5}),
        ("risk(early, new)", COX | {"horizon": [2, 5]}),
        ("survival(free)", {"event": "event"}),
    ],
)
def test_a_saved_update_has_an_oe_of_1_in_its_cohort_and_with_slope_a_slope_of_1(df, model, options, slope):
    riskbook.save_model(riskbook.update(df, model, slope=slope, **QUICK, **options), "updated.json")
    oe, found = calibration(df, "updated.json", **options)
    assert_allclose(
        oe, 1, atol=1e-4 if "entry" in options else 1e-6
    )  # there, a risk that rounds to 1 moves a weight
    assert not slope or np.allclose(found, 1, atol=1e-4)


def test_the_update_follows_drop_out_that_depends_on_risk(df):
    lost = np.random.default_rng(1).exponential(14 * np.exp(-0.8 * df.x))
    df = df.assign(time=np.minimum(df.time, lost), event=df.event * (df.time < lost))
    updated = riskbook.update(df, "cox.yml", horizon=5, **QUICK, **COX)
    assert updated.result.censoring == {5: "risk"}
    assert_allclose(calibration(df, updated, horizon=5, **COX)[0], 1, atol=1e-6)


def test_a_binary_update_is_the_logistic_regression_on_the_score(df):
    updated = riskbook.update(df, "logit.yml", event="event", slope=True, **QUICK)
    fitted = riskbook.fit(df, "I(1.5*x - 2)", event="event")
    assert_allclose(updated.summary.to_numpy()[0], fitted.coef, atol=1e-5)
    assert_allclose(riskbook.predict(df, updated).risk, fitted.predict_risk(df), atol=1e-5)


def test_after_is_cross_validated_and_before_is_the_model_as_it_was(df):
    updated = riskbook.update(df, "cox.yml", horizon=5, slope=True, bootstrap=30, **COX)
    result = pickle.loads(pickle.dumps(updated)).result
    before, after = (result.get("oe_ratio", name) for name in ("before", "after"))
    assert before.estimate == pytest.approx(calibration(df, "cox.yml", horizon=5, **COX)[0].item())
    assert before.lower > 1
    assert after.apparent == pytest.approx(1)
    assert result.get("brier", "after").estimate > result.get("brier", "after").apparent
    assert after.lower < 1 < after.upper


def test_an_update_can_be_updated_and_carried_to_another_unit(df):
    first = riskbook.update(df[:250], "cox.yml", horizon=5, time_unit="years", **QUICK, **COX)
    days = df.assign(time=df.time * 365.25)
    riskbook.save_model(
        riskbook.update(days, first, horizon=1826, time_unit="days", **QUICK, **COX), "again.json"
    )
    risk = riskbook.predict(df, "again.json", horizon=5, time_unit="years").risk
    assert risk.mean() == pytest.approx(riskbook.Outcome(days.time, df.event, horizon=1826).observed_risk)
    with pytest.raises(ValueError, match="gives risks by 1826 days, and none by 700"):
        riskbook.predict(df, "again.json", horizon=700)


def test_a_shipped_model_is_saved_by_name(df):
    rng = np.random.default_rng(1)
    women = pd.DataFrame({"T1": rng.integers(40, 70, 3000), "N_Rels": rng.integers(0, 2, 3000), "Race": 1})
    women = women.assign(
        N_Biop=0, HypPlas=99, AgeMen=13, Age1st=25, time=rng.exponential(150, 3000).clip(0.1, 6)
    )
    women["event"] = 1 * (women.time < 6)
    riskbook.save_model(riskbook.update(women, "gail", horizon=5, **QUICK, **COX), "gail.json")
    assert_allclose(calibration(women, "gail.json", horizon=5, **COX)[0], 1, atol=1e-6)


def test_an_exact_model_inside_an_update_is_saved_safe(df):
    updated = riskbook.update(df[:300], riskbook.fit(df[300:], "x + z", **COX), horizon=5, **QUICK, **COX)
    riskbook.save_model(updated, "updated.json")
    with open("updated.json") as file:  # noqa: PTH123
        assert json.load(file)["base"]["equations"][0]["event"]["centre"] == {
            "x": 0,
            "z": pytest.approx(0.5, abs=0.5),
        }
    assert_allclose(riskbook.predict(df, "updated.json"), riskbook.predict(df, updated), atol=0.003)


@pytest.mark.parametrize(
    ("model", "change", "options", "message"),
    [
        ("x + z", {}, {"horizon": 5}, "no fixed risks to update"),
        ("score(x)", {}, {"horizon": 5}, "no fixed risks to update"),
        ("cox.yml", {}, {}, "Give horizon="),
        ("cox.yml", {"x": lambda df: -df.x}, {"horizon": 5, "slope": True}, "would turn the model around"),
        ("cox.json", {"x": lambda df: 50 + df.x}, {"horizon": 5}, "x runs from"),
        ("cox.json", {"time": lambda df: 365 * df.time}, {"horizon": 10}, "different units"),
    ],
)
def test_what_an_update_cannot_cure_is_refused(df, model, change, options, message):
    with pytest.raises(ValueError, match=message):
        riskbook.update(df.assign(**change), model, **QUICK, **COX, **options)
