"""Every pair of options gives what a simulation knows to be true, or is refused by name."""

import inspect
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import riskbook

pytestmark = pytest.mark.filterwarnings("ignore::riskbook.InputWarning")

# Without these, the model is an equation, the outcome is timed, and nobody drops out.
FITTED, FIXED = ["formula", "offset", "classifier", "lifelines"], ["column", "saved", "registry", "groups"]
OUTCOMES = ["binary", "person-years"]
DROP_OUT = ["constant drop-out", "drop-out by risk", "drop-out by date", "named drop-out"]
OPTIONS = ["competing", "weights", "strata", "entry", "landmark", "censor_at", "impute", "imputation"]
OPTIONS += ["cluster", "sampling strata", "by", "within", "folds", "where", "breslow", "days"]

ALTERNATIVES = [FITTED + FIXED, OUTCOMES, ["binary", *DROP_OUT]]
PAIRS = [
    pair
    for pair in combinations(FITTED + FIXED + OUTCOMES + DROP_OUT + OPTIONS, 2)
    if not any(set(pair) <= set(alternatives) for alternatives in ALTERNATIVES)
]

# What the refusal of each of these pairs must name.
REFUSED = {
    **{("binary", name): name for name in ("competing", "strata", "entry", "landmark", "censor_at")},
    ("binary", "days"): "time_unit",
    ("registry", "binary"): "time=",
    ("lifelines", "binary"): "binary outcome",
    **{(kind, "person-years"): "horizon" for kind in (*FITTED, "column", "saved", "groups")},
    ("person-years", "named drop-out"): "censoring=",
    ("impute", "imputation"): "imputation=",
    ("classifier", "strata"): "strata",
    ("classifier", "entry"): "entry",
    ("lifelines", "strata"): "strata",
    ("lifelines", "entry"): "entry",
    ("lifelines", "competing"): "competing",
    ("competing", "landmark"): "landmark",  # of an equation, which cannot say who is left by then
}
STRIDE = 13
ACCEPTED = [pair for pair in PAIRS if pair not in REFUSED]

# These keywords choose the models, say how a file is written or what to show, or set the resampling's size.
NOT_A_DESIGN = {"df", "models", "reference", "each_term", "old", "new", "old_risk", "new_risk"}
NOT_A_DESIGN |= {
    "event",
    "time",
    "event_code",
    "censor_code",
    "start",
    "end",
    "date_format",
    "time_zone",
    "missing",
    "id",
}
NOT_A_DESIGN |= {"horizon", "cuts", "thresholds", "measures", "ages", "periods", "label"}
NOT_A_DESIGN |= {"bootstrap", "seed", "jobs", "extrapolate", "allow", "external"}


def over(pairs):
    """The quick tests take one pair in `STRIDE`, and the slow ones the rest."""
    marked = [
        pytest.param(pair, marks=[pytest.mark.slow] * bool(at % STRIDE), id=" + ".join(pair))
        for at, pair in enumerate(pairs)
    ]
    return pytest.mark.parametrize("pair", marked)


def without(*switches):
    return [pair for pair in ACCEPTED if set(pair).isdisjoint(switches)]


def validate(study, df=None, **changes):
    measures = ["auc", "c_harrell", "c_age", "oe_ratio", "calibration_slope", "net_benefit"]
    options = {"measures": measures, "bootstrap": 0, "folds": 2} | study.options | changes
    if "risk" not in options:
        options["model"] = study.model()
    if not study.has("person-years"):
        options["thresholds"] = 0.25
    return riskbook.validate(study.cohort if df is None else df, **options)


def numbers(result, group="all"):
    rows = result.measures[result.measures.measure.isin(result.plan.measures)]
    return rows[rows.group == group].set_index("measure")[["estimate", "se"]]


def test_a_new_option_must_join_the_simulation(switched_keywords):
    assert set(inspect.signature(riskbook.compare).parameters) - NOT_A_DESIGN == switched_keywords


@pytest.mark.parametrize("pair", REFUSED, ids=" + ".join)
def test_a_pair_that_cannot_be_right_is_refused_by_name(simulate, pair):
    with pytest.raises(riskbook.InputError, match=REFUSED[pair]):
        validate(simulate(pair, 500))


@over(ACCEPTED)
def test_the_true_model_is_calibrated_and_ranks_as_if_nobody_were_censored(simulate, pair):
    study = simulate(pair, 10_000 if "lifelines" in pair else 30_000)
    result, everyone = validate(study), study.population
    groups = {"all": everyone} | ({"group=1": everyone[everyone.group == 1]} if "by" in pair else {})
    for name, people in groups.items():
        found, noise = numbers(result, name).estimate, np.sqrt(30_000 / len(people))
        assert found["oe_ratio"] == pytest.approx(1, abs=0.04 * noise)
        if pair != ("competing", "entry"):  # which has no slope, and says so
            assert found["calibration_slope"] == pytest.approx(1, abs=0.07 * noise)
        if "person-years" in pair:
            continue
        benefit = np.mean((people.p >= 0.25) * (people.case - 0.25) / 0.75)
        assert found["net_benefit"] == pytest.approx(benefit, abs=0.008 * noise)
        if "entry" not in pair:  # which has no AUC
            assert found["auc"] == pytest.approx(roc_auc_score(people.case, people.p), abs=0.01 * noise)


@over(
    [pair for pair in without("formula", "offset", *FIXED, "person-years") if pair != ("competing", "entry")]
)
def test_noise_that_is_fitted_and_cross_validated_gains_nothing(simulate, pair):
    measure, found = "c_harrell" if "entry" in pair else "auc", []
    slow = not set(pair).isdisjoint(FITTED)
    for seed in range(3 if slow else 8):
        study = simulate(pair, 600, seed=seed, signal=0)
        noise = ["n0", "n1", "n2"]
        models = {"x": ["x"], "more": ["x", *noise], "noise": noise}
        result = riskbook.compare(
            study.cohort,
            models={name: study.fitted_here(columns) for name, columns in models.items()},
            **{"measures": [measure], "bootstrap": 0, "folds": 2 if slow else 5} | study.options,
        )
        found.append([result.get(measure, "noise").estimate, result.get(measure, of="more").estimate])
    alone, gain = np.mean(found, axis=0)
    assert alone == pytest.approx(0.5, abs=0.11 / np.sqrt(len(found)))
    assert gain < 0.02 / np.sqrt(len(found))


@over(without(*FITTED))
def test_a_fixed_model_is_the_same_in_a_subgroup_as_in_its_rows_alone(simulate, pair):
    study = simulate(pair, 6000)
    grouped = numbers(validate(study, by="group"), "group=1")
    where = [*filter(None, [study.options.get("where")]), "group == 1"]
    alone = numbers(validate(study, where=where, by=None))
    if "impute" in pair:  # the draws differ
        assert not ((grouped.estimate - alone.estimate).abs() > 1.5 * alone.se).any()
    else:
        pd.testing.assert_frame_equal(grouped, alone, rtol=1e-6)


@over(without(*FITTED, "column", "person-years", "impute"))  # predict needs a horizon, and fills no gap
def test_a_fixed_model_is_the_same_as_the_column_that_it_predicts(simulate, pair):
    study = simulate(pair, 3000)
    options = {
        name: study.options[name] for name in {"horizon", "landmark", "time_unit"} & set(study.options)
    }
    risk = riskbook.predict(study.cohort, study.model(), **options).risk
    pd.testing.assert_frame_equal(numbers(validate(study, risk=risk)), numbers(validate(study)), rtol=1e-6)


@over(without(*FITTED, "person-years"))
def test_an_update_is_right_on_average_in_the_population(simulate, pair):
    study = simulate(pair, 30_000)
    options = {"measures": ["oe_ratio"], "bootstrap": 0, "folds": 0} | study.options
    updated = riskbook.update(study.cohort, study.model(times=2), **options)
    risk = riskbook.predict(study.population, updated).risk
    assert study.population.case.mean() / risk.mean() == pytest.approx(1, abs=0.035)


@over(without("cluster"))
def test_rows_that_are_repeated_as_a_cluster_count_once(simulate, pair):
    study, fitted = simulate(pair, 2500), not set(pair).isdisjoint(FITTED)
    options = {"bootstrap": 30 if fitted else 0} | ({"impute": 10} if "impute" in pair else {})
    once = numbers(validate(study, **options))
    twice = numbers(
        validate(study, pd.concat([study.cohort] * 2, ignore_index=True), cluster="person", **options)
    )
    assert twice.index.equals(once.index)
    once, twice = once.dropna(), twice[once.se.notna()]
    drawn = not set(pair).isdisjoint(["impute", "imputation"])
    assert ((twice.estimate - once.estimate).abs() < (1.0 if drawn else 0.3) * once.se).all()
    assert twice.se.tolist() == pytest.approx(once.se.tolist(), rel=0.3 if drawn or fitted else 0.12)
