import json
from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import riskbook

COX = {"time": "time", "event": "event"}
DESIGNS = {
    "cox": COX,
    "strata": COX | {"strata": "z", "weights": "w", "entry": "entry", "ties": "breslow"},
    "competing": COX | {"event": "cause", "event_code": 1, "competing_code": 2, "strata": "z"},
    "logistic": {"event": "event"},
    "imputed": COX | {"imputation": "z"},
}


@pytest.fixture
def saved(draw_cohort, tmp_path):
    path = tmp_path / "modèle 1.json"
    riskbook.save_model(riskbook.fit(draw_cohort(1, 300), "rcs(x) + C(g)", **COX), path)
    return path


@pytest.mark.parametrize("design", DESIGNS)
def test_a_loaded_model_predicts_the_same_risks(draw_cohort, tmp_path, design):
    df, elsewhere = draw_cohort(1, 400).assign(z=[0, 1] * 200), draw_cohort(2)
    model = riskbook.fit(df, "rcs(x, 4) + g*u", **DESIGNS[design])
    riskbook.save_model(model, tmp_path / "model.json")
    loaded, horizon = riskbook.load_model(tmp_path / "model.json"), None if design == "logistic" else 5
    assert_allclose(
        loaded.predict_risk(elsewhere, horizon), model.predict_risk(elsewhere, horizon), atol=0.002
    )
    pd.testing.assert_frame_equal(loaded.summary, model.summary)


def test_a_version_1_file_written_by_hand_gives_the_risk_by_hand(tmp_path):
    hazard = {
        "coefficients": {"age": 0.1},
        "centre": {"age": 50},
        "baselines": [{"time": [1, 3], "cumulative_hazard": [0.1, 0.25]}],
    }
    document = {
        "format": "riskbook model",
        "version": 1,
        "kind": "cox",
        "formula": "age",
        "levels": {},
        "knots": {},
    }
    document |= {"ties": "efron", "last_time": 5, "n": 10, "events": 2, "loglik": -4.0}
    document |= {"uncertainty": {"age": {"se": 0.05}}, "equations": [{"event": hazard}]}
    (tmp_path / "model.json").write_text(json.dumps(document), encoding="utf-8")
    risk = riskbook.load_model(tmp_path / "model.json").predict_risk(pd.DataFrame({"age": [50, 60]}), 4)
    assert_allclose(risk, [0.2211992, 0.4931653], atol=1e-7)  # 1 - exp(-0.25), 1 - exp(-0.25 e)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda d: d.update(version=99, novelty=1), "format version 99.*Upgrade"),
        (lambda d: d.pop("format"), "not a model"),
        (lambda d: d.pop("equations"), "equations: Field required"),
        (lambda d: d.update(formula="x + open('f')"), "cannot be read"),
        (lambda d: d["knots"]["rcs(x)"].pop(), "knots of rcs"),
        (lambda d: d["levels"]["C(g)"].reverse(), "terms differ"),
        (lambda d: d["equations"][0]["event"]["coefficients"].update(x=float("nan")), "finite"),
        (lambda d: d["equations"][0]["event"]["baselines"][0]["time"].reverse(), "must rise"),
        (lambda d: d["equations"][0]["event"]["baselines"].clear(), "one baseline for each stratum"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(saved, damage, message):
    document = json.loads(saved.read_text(encoding="utf-8"))
    damage(document)
    saved.write_text(json.dumps(document), encoding="utf-8")
    with pytest.raises(riskbook.InputError, match=message):
        riskbook.load_model(saved)


def test_a_truncated_or_absent_file_is_refused(saved):
    saved.write_bytes(saved.read_bytes()[:500])
    with pytest.raises(riskbook.InputError, match="damaged"):
        riskbook.load_model(saved)
    with pytest.raises(riskbook.InputError, match="cannot be read"):
        riskbook.load_model(saved.with_name("absent.json"))


@pytest.mark.parametrize("name", ["cox", "logistic", "competing", "update", "update-of-link"])
def test_a_file_of_format_2_gives_the_risks_that_it_gave(name):
    folder, women = Path(__file__).parent / "format2", riskbook.load_example("gbsg").head(6)
    found = riskbook.predict(women, folder / f"{name}.json", horizon=None if name == "logistic" else 1000)
    assert found.risk.tolist() == pytest.approx(pd.read_csv(folder / "risks.csv")[name].tolist(), rel=1e-12)
