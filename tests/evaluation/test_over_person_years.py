"""Models that are carried by registry rates, through `predict`, `validate` and `compare`."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import riskbook
from riskbook import InputError
from riskbook.analyses.rosner.examples import woman
from riskbook.models.rosner_colditz.log_incidence import coefficient_table

OUTCOME = {"time": "time", "event": "event"}
RATES = "age_from,age_to,rate_per_100000\n20,59,1000\n60,89,3000\n"


@pytest.fixture
def model(tmp_path):
    """Write an equation in which everyone in the population has a score of 0, so the baseline is the rates."""

    def write(extra="population: sample.csv", rates=RATES):
        (tmp_path / "rates.csv").write_text(rates)
        (tmp_path / "deaths.csv").write_text(RATES)
        (tmp_path / "sample.csv").write_text("x\n0\n0\n")
        (tmp_path / "men.yml").write_text(f"score: 0.5*x\nage: age\nrates: rates.csv\n{extra}\n")
        return str(tmp_path / "men.yml")

    return write


@pytest.fixture(scope="module")
def men():
    rng = np.random.default_rng(1)
    df = pd.DataFrame(
        {"age": rng.uniform(30, 70, 2000), "x": rng.normal(size=2000), "site": rng.integers(0, 2, 2000)}
    )
    onset = rng.exponential(50 * np.exp(-0.5 * df["x"]))
    return df.assign(time=onset.clip(max=10), event=(onset < 10).astype(int))


@pytest.fixture(scope="module")
def teachers():
    return riskbook.simulate_cts(3000)


def hazard(df, start, stop):
    """By hand: the cumulative hazard of `model` between two ages."""
    cumulative = [0.01 * age + 0.02 * np.maximum(age - 60, 0) for age in (start, np.maximum(start, stop))]
    return (cumulative[1] - cumulative[0]) * np.exp(0.5 * df["x"])


def row(result, measure, group="all", model=None):
    rows = result.measures.query("measure == @measure and group == @group")
    return (rows if model is None else rows[rows["model"] == model]).iloc[0]


def test_each_group_has_its_own_observed_and_expected_cases(model, men):
    result = riskbook.validate(men, **OUTCOME, model=model(), by="site", ages=[45, 62], periods=[2.5])
    age, end, case = men["age"], men["age"] + men["time"], men["event"] == 1
    assert_allclose(row(result, "oe_ratio").estimate, case.sum() / hazard(men, age, end).sum())
    assert_allclose(row(result, "calibration_intercept").se, case.sum() ** -0.5)
    at = men["site"] == 1
    assert_allclose(
        row(result, "oe_ratio", "site=1").estimate, case[at].sum() / hazard(men, age, end)[at].sum()
    )
    expected = hazard(men, np.maximum(age + 2.5, 45), np.minimum(end, 62)).sum()
    observed = (case & (men["time"] > 2.5) & end.between(45, 62)).sum()
    assert_allclose(
        row(result, "oe_ratio", "follow_up=2.5-10, attained_age=45-61").estimate, observed / expected
    )
    assert [g.level for g in result.groups if g.by == "attained_age"] == ["30-44", "45-61", "62-79"]
    totals = result.deciles[["person_years", "observed", "expected"]].sum()
    assert_allclose(totals, [men["time"].sum(), case.sum(), hazard(men, age, end).sum()])


def test_delayed_entry_other_units_and_a_time_of_zero(model, men):
    df = men.assign(entry=men["time"] / 3)
    late = riskbook.validate(df, **OUTCOME, entry="entry", model=model())
    expected = hazard(df, df["age"] + df["entry"], df["age"] + df["time"]).sum()
    assert_allclose(row(late, "oe_ratio").estimate, df["event"].sum() / expected)
    df = men.assign(time=men["time"].mask(men.index < 30, 0))
    years = riskbook.validate(df, **OUTCOME, model=model())
    days = riskbook.validate(df.assign(time=df["time"] * 365.25), **OUTCOME, time_unit="days", model=model())
    assert_allclose(days.measures["estimate"], years.measures["estimate"], rtol=1e-6)
    assert sum(g.cases for g in years.groups if g.by == "follow_up") == df["event"].sum()


@pytest.mark.parametrize("extra", ["", "population: sample.csv"])
def test_whole_weights_estimate_what_repeated_rows_do_and_their_scale_changes_nothing(model, men, extra):
    df, wanted = men.assign(w=1 + men["site"]), ["c_age", "oe_ratio", "calibration_slope"]
    options = {**OUTCOME, "model": model(extra), "measures": wanted}
    weighted, scaled = (
        riskbook.validate(df.assign(w=k * df["w"]), weights="w", **options).measures for k in (1, 7)
    )
    repeated = riskbook.validate(df.loc[df.index.repeat(df["w"])].reset_index(drop=True), **options).measures
    assert_allclose(weighted["estimate"][:3], repeated["estimate"][:3], rtol=1e-6)
    assert_allclose(weighted[["estimate", "se"]], scaled[["estimate", "se"]], rtol=1e-6)


def test_risks_run_from_each_persons_own_age(model, men):
    df = men.assign(x=men["x"].mask(men.index == 3))
    risk = riskbook.predict(df, model(), horizon=7)["risk"]
    assert_allclose(risk, -np.expm1(-hazard(df, df["age"], df["age"] + 7)))


def test_deaths_count_by_a_horizon_only_if_the_outcome_has_them(model, men):
    both = model("population: sample.csv\ndeaths: deaths.csv")
    df = men.assign(
        event=men["event"].mask(men.index % 9 == 0, 2), time=men["time"] * 0.99 ** (men.index % 9 == 0)
    )
    df["crude"] = riskbook.predict(df, both, horizon=7)["risk"]
    df["net"] = -np.expm1(-hazard(df, df["age"], df["age"] + 7))
    options = {**OUTCOME, "horizon": 7, "event_code": 1, "bootstrap": 0, "measures": ["oe_ratio"]}
    for column, codes in (("crude", {"competing_code": 2}), ("net", {"censor_code": [0, 2]})):
        ours, given = (
            riskbook.validate(df, **options, **codes, **m) for m in ({"model": both}, {"risk": column})
        )
        assert_allclose(row(ours, "oe_ratio").estimate, row(given, "oe_ratio").estimate)


def test_what_cannot_work_is_refused(model, men):
    with pytest.raises(InputError, match=r"case mix is unknown.*population"):
        riskbook.predict(men, model(""), horizon=5)
    with pytest.raises(InputError, match=r"no rate in rates.csv for ages 90 to 94"):
        riskbook.predict(men, model(), horizon=25)
    with pytest.raises(InputError, match=r"no rate in rates.csv.*time_unit"):
        riskbook.validate(men.assign(time=men["time"] * 12), **OUTCOME, model=model())
    with pytest.raises(InputError, match=r"times the cases that rates.csv would give.*per 100,000"):
        riskbook.validate(
            men, **OUTCOME, model=model(rates=RATES.replace("000\n", "0\n").replace("1000\n", "100000\n"))
        )
    with pytest.raises(InputError, match=r"typical relative risk.*sample.csv"):
        riskbook.predict(men.assign(x=men["x"] + 10), model(), horizon=5)
    with pytest.raises(InputError, match="horizon"):
        riskbook.compare(men, **OUTCOME, models={"rates": model(), "formula": "x"})
    with pytest.raises(InputError, match="divides nothing"):
        riskbook.validate(men, **OUTCOME, model=model(), periods=[365])


def test_life_histories_give_the_papers_tables_and_lose_no_childless_woman(teachers):
    result = riskbook.compare(
        teachers, **OUTCOME, models={"gail": "gail", "rc": "rosner-colditz-illustrative"}
    )
    assert (result.n, len(result.deciles)) == (len(teachers), 20)
    crossed = [g.name for g in result.groups if g.by == "follow_up, attained_age"]
    assert (len(crossed), crossed[0]) == (4, "follow_up=0-5, attained_age=47-69")
    gail, rc, difference = (row(result, "c_age", model=name) for name in ("gail", "rc", "difference"))
    assert difference.estimate == pytest.approx(rc.estimate - gail.estimate)
    assert difference.se < np.hypot(gail.se, rc.se)
    assert all(words in " ".join(result.notes) for words in ("not for clinical use", "was imputed"))


def test_two_models_are_compared_on_the_same_draws(teachers):
    models = {"one": "rosner-colditz-illustrative", "other": "rosner-colditz-illustrative"}
    result = riskbook.compare(teachers, **OUTCOME, models=models, measures=["c_age"])
    assert row(result, "c_age", model="difference")[["estimate", "se"]].tolist() == [0, 0]


def test_a_handful_of_people_get_no_deciles_and_no_small_group_is_judged(model, men):
    result = riskbook.validate(men.head(45), **OUTCOME, model=model(), periods=[0.2])
    assert result.deciles.empty and "under 50 people" in result.full()
    assert "follow_up=0-0.2" not in set(result.measures["group"])


def test_gail_is_the_ncis_tool_on_either_layout():
    nci = {
        "T1": 43.5,
        "T2": 53.5,
        "N_Biop": 1,
        "HypPlas": 99,
        "AgeMen": 13,
        "Age1st": 27,
        "N_Rels": 1,
        "Race": 1,
    }
    nci, history = pd.DataFrame([nci]), woman(births=(27, 30), age=43.5, bbd=1, family_history=1, menarche=13)
    for df in (nci.drop(columns="T2"), history):
        assert_allclose(riskbook.predict(df, "gail", horizon=10)["risk"], riskbook.gail_risk(nci))


def test_a_womans_risk_depends_on_no_other_row_and_never_on_her_outcome(teachers):
    everyone = riskbook.predict(teachers, "rosner-colditz-illustrative", horizon=5)["risk"]
    assert_allclose(
        riskbook.predict(teachers[7:9], "rosner-colditz-illustrative", horizon=5)["risk"], everyone[7:9]
    )
    nurses = riskbook.simulate_nhs(2000)  # their recorded hormone use stops at diagnosis
    options = {
        **OUTCOME,
        "model": "rosner-colditz-illustrative",
        "horizon": 10,
        "bootstrap": 0,
        "measures": ["auc"],
    }
    recorded, absent = (
        riskbook.validate(df, **options) for df in (nurses, nurses.drop(columns="future_hormones"))
    )
    assert row(recorded, "auc").estimate == row(absent, "auc").estimate


def test_hormone_use_is_imputed_only_where_it_is_blank():
    plans = pd.concat(
        [woman(age=55, future_hormones="combined", future_years=5), woman(age=55)] * 2, ignore_index=True
    )
    plans.loc[2:, "future_hormones"] = None
    risk = riskbook.predict(plans, "rosner-colditz-illustrative", horizon=5)["risk"]
    assert risk[0] > risk[2] == risk[3] > risk[1]
    assert_allclose(risk[:2], riskbook.predict(plans[:2], "rosner-colditz-illustrative", horizon=5)["risk"])


def test_own_coefficients_are_validated_as_given(teachers, tmp_path):
    table = coefficient_table()
    table.assign(coefficient=2 * table["coefficient"]).to_csv(tmp_path / "mine.csv", index=False)
    (tmp_path / "mine.yml").write_text("coefficients: mine.csv\n")
    stated = teachers.assign(future_hormones="none", future_years=0)
    own, book = (
        riskbook.validate(stated, **OUTCOME, model=m)
        for m in (str(tmp_path / "mine.yml"), "rosner-colditz-illustrative")
    )
    assert row(own, "c_age").estimate == pytest.approx(row(book, "c_age").estimate)
    assert row(own, "calibration_slope").estimate < 0.7 * row(book, "calibration_slope").estimate
    assert not any("clinical use" in note or "imputed" in note for note in own.notes)
    table.assign(coefficient=1000 * table["coefficient"]).to_csv(tmp_path / "mine.csv", index=False)
    with pytest.raises(InputError, match="log relative risk per unit"):
        riskbook.validate(stated, **OUTCOME, model=str(tmp_path / "mine.yml"))


def test_own_rates_and_population_give_the_registrys_risk_and_leave_no_row_in_a_result(teachers, tmp_path):
    coefficient_table().to_csv(tmp_path / "mine.csv", index=False)
    (tmp_path / "rates.csv").write_text("age_from,age_to,rate_per_100000\n45,89,400\n")
    (tmp_path / "deaths.csv").write_text("age_from,age_to,rate_per_100000\n45,89,0\n")
    women = teachers.query("age == 55").assign(future_hormones="none", future_years=0)
    women.to_csv(tmp_path / "women.csv", index=False)
    path, keys = tmp_path / "mine.yml", "coefficients: mine.csv\nrates: rates.csv\ndeaths: deaths.csv\n"
    path.write_text(keys)
    with pytest.raises(InputError, match="case mix is unknown"):
        riskbook.predict(women, str(path), horizon=10)
    path.write_text(keys + "population: women.csv\n")
    risk = riskbook.predict(women, str(path), horizon=10)["risk"]
    assert risk.mean() == pytest.approx(1 - np.exp(-0.04), rel=0.02)
    result = riskbook.validate(teachers, **OUTCOME, model=str(path), horizon=5, bootstrap=0, measures=["auc"])
    assert women["height"].to_numpy().tobytes() not in pickle.dumps(result)


def test_young_women_are_counted_at_their_own_ages_and_not_dropped_for_a_blank_menopause(teachers):
    young = (
        pd.concat([woman(age=30, births=(25,))] * 20)
        .assign(time=10.0, event=0)
        .drop(columns="future_hormones")
    )
    df = pd.concat([teachers, young], ignore_index=True).drop(columns="id")
    result = riskbook.validate(df, **OUTCOME, model="rosner-colditz-illustrative")
    assert next(g.level for g in result.groups if g.by == "attained_age") == "30-69"
    with pytest.raises(InputError, match="menopause is blank, but must be the age to assume"):
        riskbook.validate(
            df.assign(menopause=df["menopause"].mask(df["age"] == 30)),
            **OUTCOME,
            model="rosner-colditz-illustrative",
        )
