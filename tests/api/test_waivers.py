"""A way out lifts one check, and a report claims no more than its user has."""

import numpy as np
import pytest
from lifelines import CoxPHFitter

import riskbook

pytestmark = pytest.mark.filterwarnings("ignore::riskbook.errors.InputWarning")

COX = {"time": "time", "event": "event"}
OUTCOME = COX | {"horizon": 5, "bootstrap": 0, "measures": ["oe_ratio"]}
WAIVERS = {
    word: {"allow": word} for word in ("levels", "horizon", "units", "competing", "apparent", "incidence")
}
WAIVERS["ranges"] = {"extrapolate": True}


@pytest.fixture
def df(draw_cohort):
    df = draw_cohort(1, 400, ties=False)
    return df.assign(age=50.0, chol=(210 + 25 * df.u).round())


@pytest.fixture
def equation(tmp_path):
    def write(more="", score="0.7*x + 0.001*(chol - 210)"):
        (tmp_path / "e.yml").write_text(f"score: {score}\nsurvival: {{5: 0.55}}\n{more}")
        return tmp_path / "e.yml"

    return write


@pytest.mark.parametrize("check", WAIVERS)
def test_each_check_is_lifted_by_its_own_waiver_and_by_no_other(df, equation, tmp_path, check):
    if check == "ranges":
        model, problem = equation("ranges: {chol: [3, 8]}"), "chol runs from"
    elif check == "levels":
        model, problem = equation(score='0.7*x + (g == "d")'), "'d'"
    elif check == "horizon":
        model, problem = riskbook.fit(df[:200], "x", event="event"), "by what time"
    elif check == "units":
        df, model, problem = df.assign(time=df.time * 12), equation(), "different units"
    elif check == "competing":
        model, problem = equation("competing: true"), "competing events"
    elif check == "apparent":
        model, problem = CoxPHFitter().fit(df, "time", "event", formula="x"), "these very people"
    else:  # about ten times the registry's cases
        (tmp_path / "rates.csv").write_text("age_from,age_to,rate_per_100000\n0,99,1200\n")
        model, problem = tmp_path / "r.yml", "times the cases"
        model.write_text("score: 0.7*x\nage: age\nrates: rates.csv\n")
    others = {"allow": [word for word in WAIVERS if word not in (check, "ranges")]}
    with pytest.raises(ValueError, match=problem) as refusal:
        riskbook.validate(df, model=model, extrapolate=check != "ranges", **others, **OUTCOME)
    assert ("extrapolate=True" if check == "ranges" else f'allow="{check}"') in str(refusal.value)
    assert riskbook.validate(df, model=model, **WAIVERS[check], **OUTCOME).n == 400


def test_an_unknown_waiver_is_refused(df):
    with pytest.raises(ValueError, match=r"levels, horizon.*not 'all'"):
        riskbook.validate(df, risk="new", allow="all", **OUTCOME)


def test_an_update_waives_only_the_check_that_it_cures(df, equation):
    assert riskbook.update(df, equation("competing: true"), **OUTCOME).result.plan.allow == ()
    with pytest.raises(ValueError, match="different units"):
        riskbook.update(df.assign(time=df.time * 12), equation(), extrapolate=True, **OUTCOME)


@pytest.mark.parametrize("index", [np.arange(400), np.zeros(400, int)])
def test_one_value_far_outside_a_stated_range_costs_one_row(df, equation, index):
    model = equation("ranges: {chol: [130, 320]}")
    high = df.assign(chol=df.chol.mask(df.index == 7, 431)).set_axis(index)
    risks = riskbook.predict(high, model)
    assert np.flatnonzero(risks.risk.isna()).tolist() == [7]
    assert " 7 " in risks.attrs["notes"][0]
    assert "(431)" in risks.attrs["notes"][0]
    assert riskbook.predict(high, model, extrapolate=True).risk.notna().all()

    result, without = (riskbook.validate(rows, model=model, **OUTCOME) for rows in (high, df.drop(7)))
    assert (result.n, result.get("oe_ratio").estimate) == (399, without.get("oe_ratio").estimate)
    assert any("1 row was left out" in note for note in result.notes)
    assert "431" not in " ".join(result.notes)
    assert riskbook.validate(high, model=model, extrapolate=True, **OUTCOME).n == 400
    updated = riskbook.update(high, model, **OUTCOME)
    assert updated.n == riskbook.validate(high, model=updated, **OUTCOME).n == 399


def test_a_stray_code_or_a_second_laboratory_refuses_everyone(df, equation):
    with pytest.raises(ValueError, match="z runs from 1 to 2"):
        riskbook.predict(df.assign(z=1 + (df.index < 4)), equation("ranges: {z: [0, 1]}", "x + z"))
    with pytest.raises(ValueError, match="chol runs from"):
        riskbook.predict(
            df.assign(chol=df.chol.mask(df.index < 40, 5.2)), equation("ranges: {chol: [130, 320]}")
        )


def test_a_validation_is_external_only_on_the_users_word(df, tmp_path):
    def report(**options):
        riskbook.validate(df, **options, **OUTCOME).to_html(tmp_path / "report.html")
        return (tmp_path / "report.html").read_text(encoding="utf-8").lower()

    model = riskbook.fit(df, "x", **COX)
    text = report(model=model, where="x > -1")
    assert "external validation" not in text
    assert "made elsewhere" not in text
    assert "held fixed" in text
    assert "<title>external validation" in report(risk="new", external=True)
    assert "<title>apparent performance" in report(model=model, external=True)
    with pytest.raises(ValueError, match="external=True vouches for a fixed model"):
        riskbook.validate(df, model="x", external=True, **OUTCOME)
