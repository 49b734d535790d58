import json
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import riskbook
from riskbook.inference.meta_analysis import MetaAnalysis

OUTCOME = {"time": "time", "event": "event", "horizon": 5}


def centres(seed, k=8, size=400, spread=0.3):
    """Each centre's hazard is the model's times a factor of its own."""
    rng = np.random.default_rng(seed)
    site, x, m = np.repeat(np.arange(k), size), *rng.normal(size=(2, k * size))
    hazard = 0.05 * np.exp(0.7 * x + 0.4 * m)
    time = rng.exponential(np.exp(-spread * rng.normal(size=k))[site] / hazard)
    risks = {"p": -np.expm1(-5 * hazard), "q": -np.expm1(-0.27 * np.exp(0.7 * x))}
    df = pd.DataFrame({"site": site, "x": x, "m": m, "time": time.clip(0, 6), "event": time < 6, **risks})
    return df.assign(sex=rng.choice(["F", "M"], len(df)), race=rng.choice(["black", "white"], len(df)))


@pytest.fixture(scope="module")
def result():
    by = ["site", "sex", "sex:race"]
    return riskbook.compare(centres(1), old_risk="q", new_risk="p", by=by, bootstrap=0, **OUTCOME)


def row_of(result, **asked):
    rows = result.heterogeneity
    (row,) = rows[np.all([rows[name] == value for name, value in asked.items()], axis=0)].itertuples()
    return row


def test_two_groups_are_a_z_test_on_the_measures_own_scale(result):
    scales = {
        ("auc", "new"): lambda r: (special.logit(r.estimate), r.se / (r.estimate * (1 - r.estimate))),
        ("oe_ratio", "old"): lambda r: (np.log(r.estimate), r.se / r.estimate),
        ("calibration_slope", "new"): lambda r: (r.estimate, r.se),
        ("c_harrell", "difference"): lambda r: (r.estimate, r.se),
    }
    for (measure, model), scaled in scales.items():
        (a, sa), (b, sb) = (scaled(result.get(measure, model, group=f"sex={sex}")) for sex in "FM")
        row = row_of(result, by="sex", measure=measure, model=model)
        assert (row.groups, row.df) == (2, 1)
        assert row.p == pytest.approx(2 * stats.norm.sf(abs(a - b) / np.hypot(sa, sb)))


def test_only_five_groups_or_more_are_pooled(result):
    assert np.isnan(row_of(result, by="sex:race", measure="oe_ratio", model="new").estimate)
    each = pd.DataFrame([result.get("oe_ratio", "new", group=f"site={site}") for site in range(8)])
    pooled = MetaAnalysis(np.log(each.estimate.to_numpy()), np.diag((each.se / each.estimate) ** 2))
    row, expected = row_of(result, by="site", measure="oe_ratio", model="new"), pooled.random_effects()
    assert row.p < 0.001 and row.tau == pytest.approx(expected.tau)
    assert (row.estimate, row.prediction_upper) == pytest.approx(
        np.exp([expected.estimate, expected.prediction_upper])
    )


def test_it_reaches_the_json_and_survives_a_pickle(result):
    rows = json.loads(json.dumps(result.to_dict(), allow_nan=False))["heterogeneity"]
    assert len(rows) == len(pickle.loads(pickle.dumps(result)).heterogeneity) == 3 * (2 * 5 + 3)
    assert {("tau" in row, row["groups"]) for row in rows} == {(True, 8), (False, 2), (False, 4)}
    assert {(row["of"], row["against"]) for row in rows if row["model"] == "difference"} == {("new", "old")}


def test_a_crossing_is_the_column_that_joins_its_parts():
    df = centres(2, k=2).assign(**{"a:b": lambda df: df.sex})
    df.loc[:9, "race"] = None
    joined = df.assign(both=df.race + ":" + np.where(df.x < 0, "<0", ">=0"))
    options = {"risk": "p", "measures": "auc", "bootstrap": 0} | OUTCOME
    crossed = riskbook.validate(df, by=["race : cut(x, 0)", "a:b", '`a:b`:race == "black"'], **options)
    plain = riskbook.validate(joined, by="both", **options)
    assert [g[2:] for g in crossed.groups[:5]] == [g[2:] for g in plain.groups]
    assert [g.level for g in crossed.groups[5:]] == ["F", "M", "F:0", "F:1", "M:0", "M:1"]
    assert crossed.heterogeneity.q[0] == plain.heterogeneity.q[0]
    timed = df.assign(a=np.where(df.site, "1:2", "1"), b=np.where(df.site, "3", "2:3"))
    assert [g.level for g in riskbook.validate(timed, by="a : b", **options).groups[1:]] == [
        "1:'2:3'",
        "'1:2':3",
    ]
    with pytest.raises(ValueError, match="colour"):
        riskbook.validate(df, by="sex:colour", **options)


def test_folds_by_centre_evaluate_each_with_the_model_of_the_others():
    df = centres(3, k=5)
    result = riskbook.validate(df, model="x + m", folds="site", by="site", bootstrap=20, **OUTCOME)
    others = riskbook.fit(df[df.site != 2], "x + m", time="time", event="event")
    alone = riskbook.validate(df[df.site == 2], model=others, bootstrap=0, **OUTCOME)
    for measure in ("oe_ratio", "auc", "calibration_slope"):
        assert result.get(measure, group="site=2").estimate == pytest.approx(
            alone.get(measure).estimate, abs=1e-3
        )
    assert row_of(result, measure="oe_ratio").groups == 5


def test_centres_that_are_the_clusters_keep_their_own_intervals():
    df, options = centres(4, k=12, size=200), {"risk": "p", "by": "site", "bootstrap": 20} | OUTCOME
    plain, clustered = riskbook.validate(df, **options), riskbook.validate(df, cluster="site", **options)
    pd.testing.assert_frame_equal(clustered.heterogeneity, plain.heterogeneity)
    assert clustered.get("oe_ratio").se > 1.5 * plain.get("oe_ratio").se
    assert np.isnan(clustered.get("ici", group="site=0").se)  # a resample of centres cannot vary within one


def test_groups_that_cannot_be_compared_are_named():
    df = centres(5, k=6, size=100)
    df.loc[df.site == 0, ["time", "event"]] = 6.0, False
    result = riskbook.validate(df, risk="p", by="site", bootstrap=0, **OUTCOME)
    assert set(result.heterogeneity.groups) == {5} and result.has_note("partly_pooled")
    fitted = riskbook.validate(df, model="x", by="site", bootstrap=0, **OUTCOME)
    assert fitted.heterogeneity.empty and fitted.has_note("not_compared")


def test_the_test_holds_its_size_and_the_prediction_interval_covers_new_centres():
    options = {"risk": "p", "by": "site", "measures": "oe_ratio", "bootstrap": 0} | OUTCOME
    alike = [riskbook.validate(centres(seed, 6, 300, 0), **options).heterogeneity.p[0] for seed in range(60)]
    assert stats.kstest(alike, "uniform").pvalue > 0.01
    p = centres(0, 1, 4000).p.to_numpy()
    new = [
        np.mean(1 - (1 - p) ** np.exp(0.3 * z)) / p.mean() for z in stats.norm.ppf(np.arange(0.5, 200) / 200)
    ]
    rows = [row_of(riskbook.validate(centres(seed, 15, 300), **options), by="site") for seed in range(25)]
    assert (
        0.9
        < np.mean(
            [(row.prediction_lower < np.array(new)) & (np.array(new) < row.prediction_upper) for row in rows]
        )
        < 0.98
    )
