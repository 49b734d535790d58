"""Options that are right alone, and must be right or refused together."""

import re

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter, KaplanMeierFitter
from scipy import special
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score

import riskbook
from riskbook import InputError, measures

pytestmark = pytest.mark.filterwarnings("ignore::riskbook.InputWarning")
OUTCOME = {"time": "t", "event": "e"}
QUICK = OUTCOME | {"horizon": 5, "bootstrap": 0}


def followed(seed, n, until=lambda x, rng: 9.0):
    """People whose true risk by 5 is `p`, each followed `until` some time."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=n)
    failure, end = rng.exponential(10 * np.exp(-0.8 * x)), until(x, rng)
    seen = {"t": np.minimum(failure, end), "e": 1 * (failure <= end), "case": failure <= 5}
    return pd.DataFrame(seen | {"x": x, "p": -np.expm1(-0.5 * np.exp(0.8 * x)), "g": rng.integers(2, size=n)})


def text(result):
    return " ".join(repr(result).split())


def page(result, folder):
    result.to_html(folder / "report.html")
    return re.sub(r"\s+", " ", re.sub(r"<[^>]+>", "", (folder / "report.html").read_text(encoding="utf-8")))


@pytest.mark.parametrize("direction", [1, -1])
def test_people_who_cannot_reach_the_horizon_are_refused_with_one_that_they_can(direction):
    df = followed(
        1, 4000, lambda x, rng: 1.5 + 9 * special.ndtr(direction * x + 0.3 * rng.normal(size=len(x)))
    )
    with pytest.raises(InputError, match="nobody was followed") as refusal:
        riskbook.validate(df, risk="p", **QUICK)
    horizon = float(re.search(r"at most ([\d.]+),", str(refusal.value))[1])
    result = riskbook.validate(df, risk=1 - (1 - df.p) ** (horizon / 5), **QUICK | {"horizon": horizon})
    assert result.get("oe_ratio").estimate == pytest.approx(1, abs=0.08)


def test_a_subgroup_that_cannot_reach_the_horizon_is_left_out_alone():
    df = followed(2, 8000)
    end = np.where(df.g == 1, 1.5 + 9 * special.ndtr(df.x), 9)
    df = df.assign(e=df.e * (df.t <= end), t=np.minimum(df.t, end))
    result = riskbook.validate(df, risk="p", by="g", **QUICK)
    assert set(result.measures.group) == {"all", "g=0"}
    assert result.get("auc").estimate == pytest.approx(roc_auc_score(df.case, df.p), abs=0.01)


@pytest.mark.parametrize("seed", range(5))
def test_a_study_that_ends_on_one_day_is_ordinary(seed):
    df = followed(seed, 300, lambda x, rng: rng.uniform(1, 6, len(x)))
    assert riskbook.validate(df, risk="p", **QUICK).censoring == {5: "independent"}


@pytest.mark.parametrize("seed", range(10))
def test_the_observed_risk_lies_between_the_cases_and_those_who_might_be(seed):
    df = followed(seed, 1500, lambda x, rng: 2 + 12 * special.ndtr(0.6 * x + rng.normal(size=len(x))))
    everyone = riskbook.validate(df, risk="p", **QUICK).groups[0]
    assert everyone.censoring == "risk"
    assert everyone.cases <= everyone.observed_risk * 1500 <= everyone.cases + everyone.censored_early


def test_the_summary_says_that_drop_out_depends_on_risk_and_gives_kaplan_meiers_figure():
    df = followed(3, 5000, lambda x, rng: rng.exponential(12 * np.exp(-x)))
    plain = 1 - KaplanMeierFitter().fit(df.t, df.e).predict(5)
    summary = text(riskbook.validate(df, risk="p", **QUICK)).split("Discrimination.")[0]
    assert f"Kaplan–Meier risk, which does not, was {plain:.1%}" in summary
    assert "competing_code=" in summary
    assert "competing_code=" not in text(riskbook.validate(df, risk="p", label={"e": "death"}, **QUICK))


def late_entrants(seed, n, sicker_later=0.0):
    df, rng = followed(seed, n), np.random.default_rng([seed, 1])
    df["entry"] = (6 * special.ndtr(rng.normal(size=n) + sicker_later * df.x) - 1.5).clip(0)
    return df[df.entry < df.t]


@pytest.mark.parametrize("sicker_later", [0, 0.7, -0.7])
def test_under_delayed_entry_a_model_gets_the_ratio_that_it_deserves(sicker_later):
    df = late_entrants(4, 40_000, sicker_later)
    options = QUICK | {"entry": "entry", "measures": ["oe_ratio"]}
    true, high = (
        riskbook.validate(df, risk=p, **options).get("oe_ratio") for p in (df.p, 1 - (1 - df.p) ** 1.3)
    )
    everyone = followed(4, 40_000).p
    assert true.estimate == pytest.approx(1, abs=0.025)
    assert high.estimate == pytest.approx(everyone.mean() / (1 - (1 - everyone) ** 1.3).mean(), abs=0.025)


def test_a_measure_that_is_called_directly_weighs_late_entrants_too():
    df = late_entrants(5, 40_000)
    outcome = riskbook.Outcome(df.t, df.e, horizon=5, entry=df.entry)
    assert measures.oe_ratio(outcome, df.p).estimate == pytest.approx(1, abs=0.025)


def test_a_level_of_risk_that_nobody_enters_early_at_is_refused_with_a_landmark():
    df = followed(6, 6000)
    df = df.assign(entry=3.0 * (df.x > 0.5)).query("entry < t")
    with pytest.raises(InputError, match=r"nobody entered before 3.*landmark=3"):
        riskbook.validate(df, risk="p", entry="entry", **QUICK)


@pytest.fixture
def registry(tmp_path):
    (tmp_path / "rates.csv").write_text("age_from,age_to,rate_per_100000\n30,,11000\n")
    (tmp_path / "model.yml").write_text("score: 0.8*x\nage: age\nrates: rates.csv\n")
    return OUTCOME | {"model": str(tmp_path / "model.yml")}


def test_a_landmark_over_person_years_is_delayed_entry_at_it(registry):
    df = followed(7, 3000).assign(age=50, two=2.0)
    found = riskbook.validate(df, landmark=2, **registry)
    pd.testing.assert_frame_equal(
        found.measures, riskbook.validate(df[df.t > 2], entry="two", **registry).measures
    )
    assert "from a landmark at 2 years" in text(found)
    assert found.to_dict()["bootstrap"] == found.resampling.used == 0


def test_a_small_count_of_cases_cannot_be_worked_out_from_crossed_bands(registry):
    df = followed(7, 600).assign(age=50 + np.arange(600) % 10)
    assert len(riskbook.validate(df, ages=58, periods=4, **registry).groups) == 9
    assert 0 < ((df.e == 1) & (df.t > 4) & (df.age + df.t <= 54.9)).sum() < 5
    assert len(riskbook.validate(df, ages=54.9, periods=4, **registry).groups) == 5


@pytest.mark.parametrize("horizon", [None, 5])
def test_a_registrys_rates_are_not_fitted_to_a_chosen_part_of_the_cohort(registry, horizon):
    df, options = (
        followed(8, 2000).assign(age=np.arange(2000) % 20 + 45),
        registry | {"horizon": horizon, "bootstrap": 0},
    )
    for condition in ("x > 0", "g == 1"):
        with pytest.raises(InputError, match="population: sample"):
            riskbook.validate(df, where=condition, **options)
    assert riskbook.validate(df, where="age < 55", **options).n == 1000
    assert riskbook.validate(df, where="g == 1", allow="case-mix", **options).n == df.g.sum()


def test_a_real_marker_keeps_most_of_its_gain_when_half_of_it_is_imputed():
    gains = []
    for seed in range(12):
        df, rng = followed(seed, 1000), np.random.default_rng([seed, 2])
        df = df.assign(proxy=df.x + 1.5 * rng.normal(size=1000), half=df.x.mask(rng.random(1000) < 0.5))
        options = QUICK | {"old": "proxy", "measures": ["auc"], "impute": 3}
        gains.append(
            [riskbook.compare(df, new=f"proxy + {x}", **options).get("auc").estimate for x in ("x", "half")]
        )
    whole, imputed = np.mean(gains, axis=0)
    assert 0.75 * whole < imputed < 1.05 * whole


def test_a_site_that_measured_nothing_can_be_held_out():
    df = followed(9, 900).assign(site=np.arange(900) % 3)
    df = df.assign(marker=df.x.mask(df.site == 0))
    result = riskbook.validate(df, model="marker", folds="site", by="site", impute=5, **QUICK)
    assert result.get("auc", group="site=0").estimate == pytest.approx(0.5, abs=0.07)
    assert result.get("auc", group="site=1").estimate > 0.68


def test_stacked_imputations_in_another_order_need_an_id_to_be_cross_validated():
    df = followed(10, 300).assign(key=np.arange(300))
    stack = pd.concat(
        [df.assign(m=1), df.assign(m=2, x=df.x.where(df.key > 50, -df.x)).sample(frac=1, random_state=1)]
    )
    with pytest.raises(InputError, match="id="):
        riskbook.validate(stack, model="x", imputation="m", **QUICK)
    assert riskbook.validate(stack, model="x", imputation="m", id="key", **QUICK).resampling.imputed_in_folds


@pytest.mark.parametrize(("columns", "rounds"), [(["x"], "1 round of"), (["x", "g"], "10 rounds of")])
def test_the_methods_give_the_rounds_that_ran(tmp_path, columns, rounds):
    df = followed(11, 300)
    df[columns] = df[columns].mask(np.random.default_rng(1).random((300, len(columns))) < 0.2)
    assert rounds in page(riskbook.validate(df, model="x + g", impute=2, **QUICK), tmp_path)


def test_replicates_are_reported_only_if_they_ran():
    result = riskbook.validate(followed(12, 300), risk="p", measures=["auc"], **QUICK | {"bootstrap": 500})
    assert result.resampling.used == result.to_dict()["bootstrap"] == 0


def test_a_forests_table_and_tests_are_of_its_held_out_risks():
    df = followed(13, 500).assign(noise=np.random.default_rng(1).normal(size=500))
    forest = RandomForestClassifier(30), ["x", "noise"]
    options = {"event": "case", "old": "x", "new": forest, "cuts": [0.3, 0.6], "bootstrap": 0}
    result = riskbook.compare(df, folds=3, **options)
    assert result.table.cases[:, -1].sum() < 0.6 * df.case.sum()
    assert result.get("nri_paper").estimate == pytest.approx(result.table.nri().estimate)
    assert result.get("nri_paper").estimate < 0.05
    assert {"hl", "nri_paper"} <= {
        each.measure for each in riskbook.compare(df, folds=0, **options).omissions
    }


def test_a_formulas_table_is_held_out_and_its_papers_rows_are_not():
    df = followed(14, 400).assign(fold=np.arange(400) % 4)
    options = QUICK | {"old": "g", "new": "g + x", "cuts": [0.3, 0.5]}
    held_out = {
        name: pd.concat(
            riskbook.fit(df[df.fold != k], options[name], **OUTCOME).predict_risk(df[df.fold == k], 5)
            for k in range(4)
        )
        for name in ("old", "new")
    }
    found, apparent = (riskbook.compare(df, folds=folds, **options) for folds in ("fold", 0))
    by_hand = riskbook.compare(
        df, old_risk=held_out["old"], new_risk=held_out["new"], cuts=[0.3, 0.5], **QUICK
    )
    assert (found.table.persons == by_hand.table.persons).all()
    assert found.get("nri_paper").estimate == apparent.get("nri_paper").estimate


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "x", "strata": "site", "folds": "site"}, "no baseline hazard"),
        ({"model": "x + C(site)", "folds": "site"}, "coefficient of site"),
        ({"model": "x + x:C(site)", "folds": "site"}, "coefficient of .*site"),
        ({"model": "x + first", "folds": "site"}, "coefficient of first"),
        ({"model": "x", "strata": "site", "cluster": "site"}, "no baseline hazard"),
        ({"model": "x", "folds": "g", "cluster": "site"}, "one cluster into different folds"),
        ({"model": "x", "folds": "many"}, "150 groups; the limit is 100"),
    ],
)
def test_folds_that_hold_out_what_a_model_needs_are_refused(options, message):
    df = followed(15, 1200).assign(site=np.arange(1200) % 12, many=np.arange(1200) % 150)
    with pytest.raises(InputError, match=message):
        riskbook.validate(df.assign(first=1 * (df.site == 0)), **QUICK, **options)


def test_a_site_may_be_held_out_when_a_term_only_describes_sites():
    df = followed(15, 1200).assign(site=np.arange(1200) % 12)
    result = riskbook.validate(df.assign(beds=df.site**2), model="x + beds", folds="site", **QUICK)
    assert result.resampling.folds == 12


@pytest.mark.parametrize(
    "options",
    [
        *({name: "e"} for name in ("strata", "by", "within", "folds", "cluster", "censoring")),
        *({name: "dead"} for name in ("strata", "by", "within", "folds")),
        {"by": "cut(t, 3)"},
        {"weights": "t"},
        {"where": "t > 1"},
        {"where": "e == 1 | t >= 5"},
    ],
    ids=str,
)
def test_the_outcome_cannot_be_used_to_evaluate_a_model_of_it(options):
    df = followed(16, 400, lambda x, rng: rng.uniform(2, 9, len(x)))
    with pytest.raises(InputError, match="outcome"):
        riskbook.validate(df.assign(dead=df.e.map({0: "no", 1: "yes"})), model="x", **QUICK, **options)


def test_those_who_were_never_at_risk_may_be_left_out():
    df = followed(17, 400)
    df.loc[:39, "t"] = [0, -9] * 20
    assert riskbook.validate(df, risk="p", where="g == 1 & t > 0", **QUICK).n == df.g[40:].sum()


@pytest.mark.parametrize("outcome", [QUICK, {"event": "e", "bootstrap": 0}], ids=["timed", "binary"])
@pytest.mark.parametrize(
    "key", [lambda n: 7 * np.arange(n), lambda n: [f"K{i}" for i in range(n)]], ids=["int", "text"]
)
def test_visits_are_noticed_by_their_repeated_outcome(outcome, key):
    df = followed(18, 300).assign(RANDKEY=key(300)).drop(columns="p")
    visits = pd.concat([df[: 300 - 100 * k].assign(visit=k, x=df.x + k) for k in range(3)], ignore_index=True)
    with pytest.raises(InputError, match=r"'RANDKEY'.*where=.*cluster="):
        riskbook.validate(visits, model="x", **outcome)
    for way_out, n in (({"where": "visit == 0"}, 300), ({"cluster": "RANDKEY"}, 600), ({"id": "none"}, 600)):
        assert riskbook.validate(visits, model="x", **outcome, **way_out).n == n


def test_tied_times_and_a_users_own_resample_are_no_repeated_people():
    df = followed(19, 3000)
    days = df.assign(t=np.ceil(df.t * 50) / 50, household=np.arange(3000) // 2)
    assert riskbook.validate(days.assign(weeks=days.t * 50), risk="p", **QUICK).n == 3000
    resample = df.sample(frac=1, replace=True, random_state=1, ignore_index=True)
    assert riskbook.validate(resample, risk="p", **QUICK).n == 3000


@pytest.mark.parametrize("people", [1, 2, 3])
def test_a_rare_level_costs_no_interval_and_its_column_is_named(people):
    df = followed(20, 300)
    df["ward"] = np.where(
        df.index.isin(df.index[df.e == 1][5 : 5 + people]), "Annex", np.where(df.g, "East", "West")
    )
    result = riskbook.validate(df, model="x + ward", **QUICK | {"bootstrap": 60})
    assert result.resampling[2:4] == (60, 0)
    assert result.get("auc").lower < result.get("auc").estimate < result.get("auc").upper
    assert "Annex" not in text(result)
    assert "a rare level of ward" in result.full()


@pytest.mark.parametrize("named", [{"cluster": "who"}, {"cluster": "site", "id": "who"}], ids=str)
def test_a_person_with_many_rows_is_still_too_few_to_name(named, tmp_path):
    people = followed(23, 300).assign(who=np.arange(300), site=np.arange(300) % 12)
    few = people.index.isin([people.t[people.e == kind].sort_values().index[20] for kind in (0, 1)])
    people = people.assign(
        job=np.where(few, "astronaut", np.where(people.g, "nurse", "teacher")), flag=1 * few
    )
    visits = pd.concat([people.assign(x=people.x + visit / 10) for visit in range(6)], ignore_index=True)

    result = riskbook.validate(visits, model="x + job", by="job", **named, **QUICK)
    riskbook.save_model(riskbook.fit(visits, "x + job", **named, **OUTCOME), tmp_path / "model.json")
    for shared in (page(result, tmp_path), str(result.to_dict()), (tmp_path / "model.json").read_text()):
        assert "teacher" in shared and "astronaut" not in shared
    assert "flag" not in riskbook.fit(visits, "x + flag", **named, **OUTCOME).shareable.coef
    assert riskbook.fit(visits, "x", strata="job", **named, **OUTCOME).shareable.strata_levels == [
        "nurse",
        "teacher",
    ]


def test_the_people_of_a_site_are_counted_one_by_one():
    df = followed(23, 600).assign(site=np.arange(600) % 12, flag=1 * (np.arange(600) % 25 == 0))
    assert "flag" in riskbook.fit(df, "x + flag", cluster="site", **OUTCOME).shareable.coef


def test_a_fit_with_clusters_has_the_sandwich_errors_of_lifelines():
    df = followed(21, 600).assign(site=np.arange(600) % 30)
    theirs = CoxPHFitter().fit(df, "t", "e", formula="x + g", cluster_col="site")
    ours = riskbook.fit(df, "x + g", cluster="site", **OUTCOME)
    assert ours.se.tolist() == pytest.approx(theirs.standard_errors_.to_numpy() * np.sqrt(30 / 29), rel=1e-3)
    assert (ours.df == 29).all()


def test_a_report_on_late_entrants_says_who_is_counted_and_from_when(tmp_path):
    df = followed(22, 3000).assign(entry=lambda rows: rows.t * np.random.default_rng(1).random(3000))
    options = {"entry": "entry", "landmark": 1, "censoring": "independent", "time_unit": "years"}
    said = page(riskbook.validate(df, risk="p", **QUICK, **options), tmp_path)
    assert f"{((df.t > 1) & (df.entry < 5)).sum():,} people who had entered by 5 years" in said
    assert "counting any earlier entry as at the landmark" in said
    assert "among those who had entered by the horizon" in said
