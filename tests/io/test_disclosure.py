"""What is shared of a model, as a file or inside a result, must not tell of single people."""

import json
import pickle
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import riskbook

COX = {"time": "time", "event": "event"}
ROTTERDAM = riskbook.load_example("rotterdam").rename(columns={"dtime": "time", "death": "event"})
GBSG = riskbook.load_example("gbsg").rename(columns={"rfstime": "time", "status": "event"})
FORMAT1 = Path(__file__).with_name("format1")


@pytest.fixture
def saved(tmp_path):
    def saved(model):
        riskbook.save_model(model, tmp_path / "model.json")
        return (tmp_path / "model.json").read_text(encoding="utf-8"), riskbook.load_model(
            tmp_path / "model.json"
        )

    return saved


def leavers(cumulative):
    """The attack: 1 / jump is the sum of exp(xβ) over those at risk, so two in a row differ by those who left."""
    return -np.diff(1 / np.diff(cumulative, prepend=0))


def recovered(times, cumulative, centre, coef):
    """How many of rotterdam's dead are given their own age, grade, treatment and day of death."""
    grid = np.array(list(product(range(20, 95), (0, 1), (0, 1))))
    relative = np.exp((grid - centre) @ coef)
    dead = ROTTERDAM[ROTTERDAM.event == 1]
    truth = set(zip(dead.time, dead.age, dead.grade - 2, dead.hormon, strict=True))
    guesses = grid[np.abs(leavers(cumulative)[:, None] - relative).argmin(axis=1)]
    return sum((time, *guess) in truth for time, guess in zip(times, guesses, strict=False))


def test_the_baseline_of_a_file_gives_back_nobody(saved):
    text, _ = saved(riskbook.fit(ROTTERDAM, "age + C(grade) + hormon", **COX))
    hazard = json.loads(text)["equations"][0]["event"]
    centre, coef = (np.array(list(hazard[key].values())) for key in ("centre", "coefficients"))
    baseline = hazard["baselines"][0]
    assert recovered(baseline["time"], baseline["cumulative_hazard"], centre, coef) <= 3  # lucky guesses


def test_the_attack_works_on_the_exact_model_and_fails_on_that_of_a_pickled_result():
    formula, days = "age + C(grade) + hormon", np.unique(ROTTERDAM.time[ROTTERDAM.event == 1])

    def attack(model):
        cumulative = model.baseline(days)[0, 0]
        rises = np.diff(cumulative, prepend=0) > 0
        return recovered(days[rises], cumulative[rises], model.centre.to_numpy(), model.coef.to_numpy())

    assert attack(riskbook.fit(ROTTERDAM, formula, **COX)) > 400
    for model in (formula, riskbook.fit(ROTTERDAM, formula, **COX)):
        result = riskbook.validate(ROTTERDAM[1:], model=model, horizon=1826, bootstrap=0, folds=0, **COX)
        assert attack(pickle.loads(pickle.dumps(result)).fits["new"]) <= 3
        assert result.fits["new"].conceal is None


@pytest.mark.parametrize("design", [{}, {"entry": "entry"}, {"weights": "w"}, {"ties": "breslow"}])
def test_not_even_a_yes_or_no_can_be_read_off_a_small_cohort(saved, design):
    right = total = 0
    for seed in range(10):
        rng = np.random.default_rng(seed)
        z = rng.integers(0, 2, 60)
        time = rng.exponential(np.exp(-z)).round(4) + 0.01
        df = pd.DataFrame({"z": z, "time": time, "event": 1, "entry": 0.0, "w": 1.0}).sort_values("time")
        hazard = json.loads(saved(riskbook.fit(df, "z", **COX, **design))[0])["equations"][0]["event"]
        baseline, coef = hazard["baselines"][0], hazard["coefficients"]["z"]
        midway = np.exp((np.array([0, 1]) - hazard["centre"]["z"]) * coef).mean()
        guess = (leavers(baseline["cumulative_hazard"]) > midway) == (coef > 0)
        truth = df.z.to_numpy()[np.searchsorted(df.time, np.array(baseline["time"][:-1]) - 1e-9)]
        right, total = right + (guess == truth).sum(), total + len(truth)
    assert right / total < 0.6


@pytest.mark.parametrize("df", [GBSG, ROTTERDAM], ids=["gbsg", "rotterdam"])
@pytest.mark.parametrize(
    "formula", ["age + C(grade) + hormon", "ns(age, df=3)*hormon + log1p(nodes) + ns(pgr, df=2)"]
)
def test_saved_risks_stay_close_to_the_exact_ones(saved, df, formula):
    model = riskbook.fit(df, formula, **COX)
    loaded, people = saved(model)[1], df[::5]
    for horizon in np.quantile(df.time, np.linspace(0.01, 0.9, 30)):
        assert_allclose(loaded.predict_risk(people, horizon), model.predict_risk(people, horizon), atol=0.003)


def with_rare(first):
    """Two of gbsg's women, one of whom relapsed, are set apart in several ways."""
    few = GBSG.index.isin([GBSG.index[GBSG.event == 1][9], GBSG.time.idxmax()])
    level = np.where(few, "Aardvark" if first else "Zebra", np.where(GBSG["size"] > 25, "large", "small"))
    return GBSG.assign(g=level, flag=1 * few, usual=1 * ~few, odd=GBSG.age.mask(few, 123.4567)), few


@pytest.mark.parametrize("first", [True, False])
@pytest.mark.parametrize(
    ("formula", "design"),
    [
        ("age + g", COX),
        ("age + g", {"event": "event"}),
        ("g:nodes", COX),
        ("age", COX | {"strata": "g"}),
        ("age + flag", COX),
        ("age + usual", {"event": "event"}),
        ("age + usual", COX),
        ("cut(odd, 50, 100)", COX),
    ],
)
def test_what_rests_on_two_people_has_no_name_coefficient_centre_or_curve(saved, formula, design, first):
    df, few = with_rare(first)
    model, horizon = riskbook.fit(df, formula, **design), 1500 if "time" in design else None
    text, loaded = saved(model)
    assert not any(word in text for word in ("Aardvark", "Zebra", ">=100"))
    assert not {"flag", "usual"} & set(loaded.coef.index)
    assert any("withheld" in note for note in loaded.notes)
    assert_allclose(loaded.predict_risk(df[~few], horizon), model.predict_risk(df[~few], horizon), atol=0.003)
    with pytest.raises(ValueError, match=r"withholds as rare|fewer than 5"):
        loaded.predict_risk(df[few], horizon)


def test_a_result_names_no_rare_level_even_where_refits_fail():
    df, _ = with_rare(True)
    result = riskbook.compare(df, old="age", new="age + g", horizon=1500, cuts=[0.5], bootstrap=40, **COX)
    assert any("a rare level" in note for note in result.notes)
    assert b"Aardvark" not in pickle.dumps(result)


def test_a_rare_reference_is_refused_and_a_cohort_of_rare_levels_is_not_saved(saved):
    with pytest.raises(ValueError, match="reference that fewer than 5 people have"):
        riskbook.fit(with_rare(True)[0], 'C(g, ref="Aardvark")', **COX)
    few = pd.DataFrame({"time": range(1, 9), "event": 1, "g": list("abababba")})
    with pytest.raises(ValueError, match="cannot be saved: every level of g"):
        saved(riskbook.fit(few, "g", **COX))


def test_no_centre_knot_range_or_last_time_is_a_count_or_one_persons_value(saved):
    df = with_rare(True)[0].assign(time=GBSG.time + 0.123456)
    df["odd"] = df.age.mask(df.index == df.index[0], 93.4567).mask(df.index == df.index[1], 17.6543)
    text, loaded = saved(riskbook.fit(df, "ns(odd, df=3) + hormon + C(grade)", **COX))
    assert not any(digits in text for digits in ("93.45", "17.65", ".123456"))
    assert {json.loads(text)["equations"][0]["event"]["centre"][t] for t in ("hormon", "grade[3]")} <= {
        0,
        1,
    }
    assert loaded.last_time == 2660
    assert 17.6543 < loaded.ranges["odd"].low < loaded.ranges["odd"].high < 93.4567


@pytest.mark.parametrize("kind", ["cox", "rare", "competing", "logistic", "imputed"])
def test_format_1_gives_its_old_risks_and_is_made_safe_by_saving(saved, kind):
    people, horizon = pd.read_csv(FORMAT1 / "risks.csv"), None if kind == "logistic" else 5
    old = riskbook.load_model(FORMAT1 / f"{kind}.json")
    assert_allclose(old.predict_risk(people, horizon), people[kind], rtol=1e-12)
    text, new = saved(old)
    assert json.loads(text)["version"] == 3
    assert not any(word in text for word in ("zanzibar", "Timbuktu", "83.4567"))
    assert_allclose(new.predict_risk(people, horizon), people[kind], atol=0.005)
    assert saved(new)[0] == text
    if horizon:
        steps = json.loads(text)["equations"][0]["event"]["baselines"][0]["cumulative_hazard"]
        assert (leavers(steps) <= 0).mean() > 0.3  # an exact baseline's risk sets never grow
