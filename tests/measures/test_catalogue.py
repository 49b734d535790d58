"""Properties that every measure in the list must have."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from riskbook.evaluation.comparison import Comparison
from riskbook.evaluation.groups import Subgroup
from riskbook.evaluation.plan import make_plan
from riskbook.evaluation.sample import Sample
from riskbook.evaluation.targets import Horizon, Prediction
from riskbook.measures.catalogue import MEASURES
from riskbook.models.given import Given
from riskbook.outcome import Outcome

PLAN = make_plan(cuts=(0.3, 0.5), thresholds=0.3)
RESAMPLED = [name for name in MEASURES if not name.startswith(("hl", "rc"))]  # χ² tests are not
DESIGNS = {
    "plain": lambda df: Outcome(df.time, df.event, horizon=5),
    "competing": lambda df: Outcome(df.time, df.cause, horizon=5),
    "weighted": lambda df: Outcome(df.time, df.event, horizon=5, weight=df.w),
    "delayed": lambda df: delayed(df),
    "delayed by risk": lambda df: delayed(df).with_censoring_strata(1 * (df.u.to_numpy() > 0)),
    "drop-out": lambda df: Outcome(df.time, df.event, horizon=5).with_censoring_strata(
        1 * (df.u.to_numpy() > 0)
    ),
    "binary": lambda df: Outcome.binary(df.event),
}
seeds, designs = st.integers(0, 10_000), st.sampled_from(list(DESIGNS))


def delayed(df):
    weight = np.exp(df.entry * df.new / 5).to_numpy()
    return Outcome(df.time, df.event, horizon=5, entry=df.entry).with_entry_weights(weight)


def everything(outcome, df, old="old", new="new", within=None, plan=PLAN):
    target = Horizon(Subgroup("all"), None, 0, outcome, within)
    predictions = {"old": Prediction([df[old]]), "new": Prediction([df[new]])}
    models = dict.fromkeys(predictions, Given("risk", ("p",)))
    sample = Sample(Comparison(None, models, [("new", "old")], plan, MEASURES), [target], predictions)
    is_batch = outcome.count.ndim > 1 or np.ndim(df[old]) > 1
    keys = sample.keys()
    return {
        score.key: score for score in sample.score(keys, with_se=() if is_batch else keys) if not score.reason
    }


def assert_same(first, second):
    assert first.keys() == second.keys()
    assert len(first) >= 14
    for key, found in first.items():
        expected = second[key]
        assert (found.value, found.se, found.df) == pytest.approx(
            (expected.value, expected.se, expected.df), abs=1e-6, nan_ok=True
        ), key


@given(seeds, designs)
def test_counts_equal_repeated_rows_in_any_order(draw_cohort, seed, design):
    df = draw_cohort(seed, 300)
    counts = np.random.default_rng(seed).integers(0, 4, len(df))
    rows = df.loc[df.index.repeat(counts)].sample(frac=1, random_state=seed)
    assert_same(
        everything(DESIGNS[design](df).resampled(counts), df), everything(DESIGNS[design](rows), rows)
    )


@pytest.mark.parametrize("within", [False, True])
@pytest.mark.parametrize("design", DESIGNS)
def test_a_batch_gives_each_replicate_its_own_value_or_nan(draw_cohort, design, within):
    df = draw_cohort(5, 150)
    rng = np.random.default_rng(5)
    counts = rng.poisson(1, (4, 150)) * np.array([df.event < 9, df.event < 9, df.event == 0, df.index < 12])
    risks = {name: df[name].to_numpy() ** rng.uniform(0.7, 1.4, (4, 150)) for name in ("old", "new")}
    risks["new"][1] = 0.2
    outcome, bands = DESIGNS[design](df), df.g.to_numpy() if within else None
    ask = partial(everything, within=bands, plan=make_plan(cuts=(0.3, 0.5), measures=RESAMPLED))
    for counted, evaluated in ((counts, risks), (counts, df), (counts[0], risks)):
        with np.errstate(all="ignore"):
            batch = ask(outcome.resampled(counted), evaluated)
        for b, own in enumerate(np.broadcast_to(counted, (4, 150))):
            alone = ask(
                outcome.resampled(own), {n: np.broadcast_to(evaluated[n], (4, 150))[b] for n in risks}
            )
            found = {key: each.value[b] for key, each in batch.items() if not np.isnan(each.value[b])}
            assert found == pytest.approx({key: each.value for key, each in alone.items()}, abs=1e-7)


@given(seeds, st.sampled_from([1e-4, 7.0, 1e5]))
def test_the_scale_of_sampling_weights_changes_nothing(draw_cohort, seed, scale):
    df = draw_cohort(seed, 300)
    weighted = DESIGNS["weighted"]
    assert_same(everything(weighted(df), df), everything(weighted(df.assign(w=df.w * scale)), df))


@given(seeds, designs)
def test_swapping_the_models_negates_every_difference(draw_cohort, seed, design):
    df = draw_cohort(seed, 300)
    outcome = DESIGNS[design](df)
    forward, backward = everything(outcome, df), everything(outcome, df, "new", "old")
    for key, found in forward.items():
        low, high = MEASURES[key.measure].range_of(key.model)
        assert low <= found.value <= high
        if key.model == "difference" and key.measure != "reclassified":
            assert found.value == pytest.approx(-backward[key].value)


@given(seeds)
def test_without_censoring_the_papers_versions_are_the_plain_ones(draw_cohort, seed):
    df = draw_cohort(seed, 300)
    found = {key[:2]: each.value for key, each in everything(Outcome.binary(df.event), df).items()}
    for plain, paper in (("nri", "nri_paper"), ("nri_km", "nri_paper"), ("idi", "idi_paper")):
        assert found[plain, "difference"] == pytest.approx(found[paper, "difference"])
    assert found["rc", "new"] == pytest.approx(found["rc_paper", "new"])


def test_a_design_leaves_out_what_it_cannot_define(draw_cohort):
    df = draw_cohort(1, 600)
    names = {design: {key.measure for key in everything(make(df), df)} for design, make in DESIGNS.items()}
    assert names["plain"] == names["drop-out"] == {n for n, m in MEASURES.items() if m.rule != "likelihood"}
    assert names["plain"] - names["competing"] == {"hl", "rc"}
    assert names["plain"] - names["binary"] == {"c_harrell", "c_uno"}
    assert names["plain"] - names["weighted"] == {"hl", "rc", *(n for n in MEASURES if n.endswith("_paper"))}
    assert names["delayed"] == {
        "c_harrell",
        "oe_ratio",
        "calibration_slope",
        "calibration_intercept",
        "ici",
        "e50",
        "e90",
        "benefit_over_all",
        "nri_km",
        "net_benefit",
        "reclassified",
    }


@given(seeds, designs)
def test_counts_equal_repeated_rows_within_groups(draw_cohort, seed, design):
    df = draw_cohort(seed, 300)
    counts = np.random.default_rng(seed).integers(0, 4, len(df))
    rows = df.loc[df.index.repeat(counts)]
    assert_same(
        everything(DESIGNS[design](df).resampled(counts), df, within=df.g.to_numpy()),
        everything(DESIGNS[design](rows), rows, within=rows.g.to_numpy()),
    )


@given(seeds, st.sampled_from(["plain", "competing", "weighted"]))
def test_one_stratum_of_censoring_gives_the_plain_weights(draw_cohort, seed, design):
    df = draw_cohort(seed, 300)
    outcome = DESIGNS[design](df)
    plain, modelled = (
        everything(outcome, df),
        everything(outcome.with_censoring_strata(np.zeros(300, int)), df),
    )
    for key, found in plain.items():
        if not key.measure.startswith(
            ("hl", "rc", "net_", "benefit", "nri_km")
        ):  # which weigh, and take no curve
            assert modelled[key].value == pytest.approx(found.value, abs=1e-9), key


@pytest.mark.parametrize("design", ["plain", "competing", "delayed", "delayed by risk", "drop-out"])
def test_analytic_errors_are_the_infinitesimal_jackknife(draw_cohort, design):
    df = draw_cohort(3, 120, ties=False)
    outcome, step = DESIGNS[design](df), 1e-6
    names = ["oe_ratio", "calibration_intercept"] + ["auc", "brier", "sensitivity", "npv"] * (
        "delayed" not in design
    )
    for measure in map(MEASURES.get, names):
        given = (df.new, *[0.3][: "threshold" in measure.takes])
        found = measure.function(outcome, *given)
        nudged = [measure.function(outcome.resampled(1 + step * row), *given).estimate for row in np.eye(120)]
        assert found.se == pytest.approx(
            np.linalg.norm(np.subtract(nudged, found.estimate)) / step, rel=0.01
        ), measure.name
