import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import riskbook
from riskbook.measures.catalogue import MEASURES, PERSON_YEARS, Measure
from riskbook.report import contents, digits, paper
from riskbook.report.document import Grid, Plot
from riskbook.report.formats.terminal import plain_text

TIMED = {"time": "time", "event": "event", "horizon": 5, "time_unit": "years"}

# For each design: what its report must say, and what it must not.
WORDING = {
    "censored": (
        [
            "death within 5 years",
            "evaluated by cross-validation",
            "no clear error in calibration-in-the-large or the calibration slope",
            "inverse-probability-of-censoring weights",
            "averaged over 10 splits",
            "risks are too low. Risks are held out, in one split.",
            "Kaplan–Meier method",
            "Efron",
            "per cent of people changed category",
            "the second was widened by the spread between splits",
            "ranked by their place among the risks",
            "a variance that allows for censoring",
            "under the old model and the new model",
        ],
        ["Rubin", "Sampling", "competing", "time 5", "made elsewhere", "ause-specific"],
    ),
    "binary": (
        ["logistic regression", "Odds ratio"],
        ["ensor", "Kaplan", "Cox", "horizon", "ollow-up", "Hazard"],
    ),
    "competing": (
        [
            "Aalen–Johansen",
            "Cause-specific hazard ratio",
            "Fine–Gray model",
            "covers the event and the competing event together",
            "coefficients for the competing event",
        ],
        ["Kaplan–Meier method", "Hazard ratio", "S₀", "versions above"],
    ),
    "entry": (
        [
            "conditional on reaching 50 years",
            "People entered at a median",
            "follow-up from entry",
            "left-truncated",
            "Harrell's C over all the follow-up of those people was",
        ],
        ["from time 0", "within 55", "probability-of-censoring"],
    ),
    "weights": (
        [
            "Every estimate is weighted",
            "robust Wald test",
            "Counts and times are unweighted",
            "sandwich",
        ],
        ["likelihood-ratio"],
    ),
    "imputed": (
        [
            "x (10.0%) were imputed 2 times",
            "We imputed x in 50.",
            "Rubin's rules",
            "within each fold by itself",
            "Each imputation had one split of its own",
            "held out, in one split of each imputation",
            "gave no correction for optimism",
        ],
        ["had a missing value", "widened", "averaged over", "average over", "Corrected", "complete-case"],
    ),
    "complete rows": (
        ["50 had a missing value (x in 50), leaving 450", "Left out (n = 50)", "in a complete-case analysis"],
        ["Rubin"],
    ),
    "binary, weights, imputed": (
        ["Every estimate is weighted", "the sampling weights and the outcome"],
        ["ensor", "Nelson", "Kaplan"],
    ),
    "competing, weights, strata": (["each level of “z”", "Cumulative hazard", "robust Wald"], ["S₀"]),
    "apparent": (
        ["no verdict is drawn"],
        ["ranked people", "beat ", "no clear error", "are cross-validated", "between splits"],
    ),
    "column": (
        ["Performance of a fixed risk model", "held fixed", "were analytic"],
        ["NRI", "IDI", "cross-valid", "Cox regression", "optimism", "random seed", "Reclassif"],
    ),
    "constant": (["The AUC was 0.500"], ["slope was", "spline"]),
    "score": (["discrimination alone"], ["Calibration.", "Decisions.", "Net benefit"]),
    "each term": (
        ["All 4 models", "full model was compared with each", "to all the others gave P<0.001 for x"],
        ["Both", "without x", "People by their risk"],
    ),
    "horizons, subgroups": (
        ["also gives results within 3 years", "subgroups by “g”", "g: b − a", "whatever the horizon"],
        ["g=b"],
    ),
    "update": (
        ["Update of a risk model", "original model, the risks were too low", "with an intercept alone"],
        ["ranked"],
    ),
    "person-years": (
        ["person-years", "by decile of risk", "not for clinical use", "over the draws", "random seed"],
        ["Kaplan", "horizon", "AUC"],
    ),
    "person-years, weights": (["Counts are unweighted"], ["Person-years, weighted", "draws", "random seed"]),
    "landmark": (
        ["all follow-up after the landmark", "Median follow-up from the landmark", "no confidence intervals"],
        ["within 5 years"],
    ),
    "competing, entry": (
        ["Discrimination. It could not be measured", "still free of either event"],
        ["Fine–Gray"],
    ),
    "estimator": (["did not refit the new model", "held-out risks fixed, widened"], ["are not given"]),
    "estimator, apparent": (["did not refit the new model", "are not given"], ["held-out"]),
    "estimator, cuts": (
        [
            "Tests that involve the new model use held-out risks, in one split",
            "A formula's tests and measures of fit use the models as fitted to everyone",
        ],
        ["Risks are from the fit to everyone"],
    ),
    "clusters": (
        [
            "Each row is counted as a person, and the rows form 125 clusters",
            "Counts are of rows",
            "The coefficients have cluster-robust (sandwich) standard errors",
            "cross-validation of whole clusters",
            "Korn and Graubard's F test",
        ],
        ["stratified by outcome", "likelihood-ratio", "Its coefficients"],
    ),
    "folds by group": (["each of the 3 groups of “g” in turn", "Risks are held out."], ["split"]),
    "drop-out": (
        [
            "the estimates allow for that",
            "Harrell's C does not allow for that",
            "modelled separately in each subgroup",
        ],
        ["tested and modelled", "Observed risk was estimated by the Kaplan–Meier method"],
    ),
    "entry, landmark": (
        [
            "ended by the landmark, at 1 year, were left out",
            "a median of 1 year (",
            "Entry and censoring were assumed to be independent of risk",
            "not weighted for delayed entry",
        ],
        ["averaged over strata", "the estimates allow for that"],
    ),
    "entry by risk, landmark": (
        [
            "Observed risk was averaged over strata of a Cox model of entry or censoring",
            "given those, entry and censoring were independent",
            "Harrell's C does not allow for that dependence",
            "slope and curve allow for dependence only through the model's own risks",
        ],
        ["assumed to be independent of risk", "probability-of-censoring"],
    ),
    "internal-external": (
        [
            "estimated by internal–external cross-validation",
            "(REML), a Hartung–Knapp",
            "O/E on the log scale",
        ],
        ["stratified by outcome"],
    ),
    "survey": (
        [
            "125 clusters",
            "5 sampling strata of “region”",
            "Rao and Wu's",
            "120 degrees of freedom",
            "Cochran's Q",
        ],
        ["no allowance for clusters", "REML", "prediction interval", "internal–external"],
    ),
    "rare level": (
        ["in a resample or in the training folds, that fit had a weak ridge"],
        ["not be refitted"],
    ),
    "person-years, landmark, clusters": (
        ["from a landmark at 2 years", "follow-up after a landmark", "Counts are of rows", "t distribution"],
        ["time = 2", "Korn", "sandwich"],
    ),
}


def read(result, notes=True):
    """The whole report as one line. The notes are the engine's."""
    document = paper.report(result)
    supplement = {title: blocks for title, blocks in document.supplement.items() if notes or title != "Notes"}
    captions = [block.caption for block in document.blocks if isinstance(block, Plot)]
    columns = [column for block in document.blocks for column in getattr(block, "columns", ())]
    captions += [text for column in columns for text in (*column.over, column.heading)]  # which may wrap
    return " ".join(
        " ".join(
            [document.title, plain_text(document._replace(supplement=supplement), 999), *captions]
        ).split()
    )


def table(result, caption):
    """The cells of a table, by the row's label and the column's heading."""
    (grid,) = (
        b for b in paper.report(result).blocks if isinstance(b, Grid) and b.caption.startswith(caption)
    )
    rows = [[text.replace("−", "-") for text in row.cells] for row in grid.rows]
    return pd.DataFrame(rows, [row.label for row in grid.rows], [column.heading for column in grid.columns])


@pytest.mark.parametrize("design", WORDING)
def test_the_wording_is_true_for_the_design(analysed, design):
    said, unsaid = WORDING[design]
    text = read(analysed(design), notes=False)
    assert [phrase for phrase in said if phrase not in text] == []
    assert [phrase for phrase in unsaid if phrase in text] == []


def test_every_measure_is_shown_by_its_label_and_none_by_its_code(any_result):
    text, brief = read(any_result), " ".join(str(any_result).split())
    catalogue = MEASURES if any_result.deciles is None else PERSON_YEARS
    assert not re.search(r"\b(nan|None(?! \(full)|inf)\b", text)
    assert not [name for name in MEASURES | PERSON_YEARS if "_" in name and name in text + brief]
    names = set(any_result.measures["measure"])
    for name in names - {"nri_km"} if "nri" in names else names:
        assert (catalogue[name].label in read(any_result, notes=False)) == (catalogue[name].topic != "paper")


def test_references_are_numbered_as_they_are_cited(any_result):
    cited = list(dict.fromkeys(map(int, re.findall(r" \[(\d+)\]", read(any_result)))))
    (references,) = paper.report(any_result).sections["References"]
    assert cited == list(range(1, len(references.items) + 1))


def test_a_new_measure_needs_nothing_of_the_report(analysed, monkeypatch):
    result = analysed("column")
    measure = Measure("gini", "Gini index", topic="inequality", phrase="the Gini index", citation="cox1972")
    monkeypatch.setitem(MEASURES, "gini", measure)
    row = result.measures.iloc[[0]].assign(measure="gini", estimate=0.4321)
    result = replace(result, measures=pd.concat([result.measures, row]))
    assert "Gini index 0.432" in " ".join(result.full().split())
    assert " and the Gini index [" in read(result)


@pytest.mark.parametrize(
    ("measure", "model", "ends", "verdict"),
    [
        ("auc", "difference", (0.01, 0.03), "ranked people better than the old"),
        ("auc", "difference", (-0.03, -0.01), "ranked people worse than the old"),
        ("auc", "difference", (-0.001, 0.2), "did not clearly rank people better or worse"),
        ("auc", "difference", (np.nan, np.nan), "From the old model to the new model, the difference"),
        ("oe_ratio", "new", (1.01, 1.5), "new model, the risks were too low on average"),
        ("oe_ratio", "new", (0.5, 0.99), "new model, the risks were too high on average"),
        (
            "calibration_slope",
            "new",
            (0.5, 0.99),
            "new model, the risks were too extreme (calibration slope below 1)",
        ),
        ("calibration_slope", "new", (1.01, 1.5), "were not extreme enough (calibration slope above 1)"),
        (
            "benefit_over_all",
            "new",
            (-0.2, -0.1),
            "new model, acting on the risks did worse than treating everyone",
        ),
        (
            "benefit_over_all",
            "new",
            (-0.001, 0.1),
            "new model, acting on the risks did not clearly beat treating everyone",
        ),
    ],
)
def test_a_verdict_follows_the_interval(analysed, measure, model, ends, verdict):
    result = analysed("censored")
    measures = result.measures.copy()
    measures.loc[(measures["measure"] == measure) & (measures["model"] == model), ["lower", "upper"]] = ends
    assert verdict in read(replace(result, measures=measures))


def test_only_the_resamples_that_were_used_are_counted(analysed):
    result = analysed("censored")
    text = read(replace(result, resampling=result.resampling._replace(used=31, failed=19)))
    assert "refitting in 31 bootstrap resamples" in text
    assert "In another 19 resamples a model could not be refitted" in text


def test_notes_name_models_and_groups_as_the_report_does(analysed, cohort):
    assert "The risks of the original model were held fixed" in read(analysed("update"))
    assert "only its discrimination is evaluated." in read(analysed("score"))
    assert "without cross-validation it has no intervals: the new model." in read(
        analysed("estimator, apparent")
    )
    df = cohort.assign(p=cohort["new"].where(cohort["g"] != "a", 0.3))
    notes = riskbook.validate(df, **TIMED, risk="p", by="g", label={"g": "Grade"}, bootstrap=0).notes
    assert any(note.endswith("(in “Grade: a”).") for note in notes)


def test_a_measure_that_is_lost_at_one_threshold_is_not_said_to_be_left_out_of_all(cohort):
    def note(thresholds):
        df = cohort.assign(p=0.2 + cohort["new"] / 2)
        notes = riskbook.validate(df, **TIMED, risk="p", thresholds=thresholds, bootstrap=0).notes
        return next(note for note in notes if "under the threshold" in note)

    assert note([0.1]).endswith(": Negative predictive value.")
    assert note([0.1, 0.4]).endswith(": Negative predictive value, in some places.")


def test_ratios_with_intervals_are_not_said_to_have_none(cohort):
    text = read(riskbook.compare(cohort, **TIMED, old="x", new="x + z", bootstrap=0))
    assert re.search(r"hazard ratio was \S+ \(\S+ to \S+\)", text)
    assert "The estimates of performance have no confidence intervals" in text


@pytest.mark.parametrize(("term", "is_told"), [("log(w)", True), ("ln(w)", True), ("cloglog(new)", False)])
def test_a_unit_of_a_logarithm_is_explained_only_where_there_is_one(cohort, term, is_told):
    text = read(riskbook.validate(cohort, **TIMED, model=term, bootstrap=0, folds=0))
    assert ("2.72-fold rise" in text) == is_told


def test_a_printed_model_has_no_double_minus_and_no_plural_of_one(cohort):
    df, options = cohort.assign(x=cohort["x"] - 3), TIMED | {"horizon": 1}
    text = read(riskbook.validate(df, **options, model="scale(x)", bootstrap=0, folds=0))
    assert float(re.search(r"scale\(x\) is \(x \+ ([\d.]+)\)", text)[1]) == pytest.approx(3, abs=0.2)
    assert "By 1 year 0." in text


def test_a_large_intercept_needs_no_step(cohort):
    model = riskbook.fit(cohort.assign(x=cohort["x"] + 100), "x", event="event")
    assert abs(model.summary["coef"].iloc[0]) > 10
    assert " per " not in plain_text(contents.model_document(model))


def test_a_saved_model_is_validated_externally_unless_it_was_fitted_here(cohort, draw_cohort, tmp_path):
    riskbook.save_model(riskbook.fit(cohort, "x + z", time="time", event="event"), tmp_path / "saved.json")
    options = TIMED | {"model": tmp_path / "saved.json", "bootstrap": 0, "external": True}
    text = read(riskbook.validate(draw_cohort(2, n=200), **options))
    assert text.startswith("External validation")
    assert "from the file “saved.json”" in text
    assert "Fitted to 500 people" in text
    assert str(tmp_path) not in text
    with pytest.warns(UserWarning, match="these very people"):
        text = read(riskbook.validate(cohort, **options))
    assert text.startswith("Apparent performance")
    assert "is an external validation" not in text


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"event": "death", "horizon": 1826, "time_unit": "days"}, "was death within 5 years."),
        ({"event": "death", "horizon": 1825, "time_unit": "days"}, "was death within 5 years."),
        ({"event": "death", "horizon": 1800, "time_unit": "days"}, "was death within 1800 days."),
        ({"event": "death", "horizon": 1826}, "was death by days = 1826."),
        ({"event": "death", "event_code": 0, "horizon": 1826}, "was the event (“death”) by"),
        ({"event": "fate", "event_code": "Relapse", "horizon": 1826}, "was Relapse by"),
        (
            {"event": "fate", "event_code": "Relapse", "horizon": 1826, "label": {"fate": "a relapse"}},
            "was a relapse by",
        ),
    ],
)
@pytest.mark.filterwarnings("ignore::riskbook.errors.InputWarning")
def test_the_outcome_is_in_the_users_words(cohort, options, words):
    df = cohort.assign(
        days=365 * cohort["time"], death=cohort["event"], fate=np.where(cohort["event"], "Relapse", "Well")
    )
    assert words in read(riskbook.validate(df, time="days", risk="new", bootstrap=0, **options))


@pytest.mark.parametrize(("time", "words"), [("time", "by time = 5."), ("time * 2 / 2", "by time 5.")])
def test_a_horizon_with_no_unit_names_a_column_but_no_expression(cohort, time, words):
    assert words in read(
        riskbook.validate(cohort, time=time, event="event", horizon=5, risk="new", bootstrap=0)
    )


def test_predictors_go_by_their_labels_and_a_yes_is_named(cohort):
    df = cohort.assign(smoker=np.where(cohort["z"], "Yes", "No"), year=np.round(1986 + 3 * cohort["u"]))
    result = riskbook.validate(df, **TIMED, model="x + smoker + year", bootstrap=0, label={"x": "Marker, mg"})
    assert list(table(result, "Model: coefficients").index) == ["Marker, mg", "smoker", "year"]
    assert "smoker is 1 for “Yes”" in read(result)
    assert table(result, "Characteristics").loc["year"].iloc[0].startswith("1986 (")


def test_the_flow_accounts_for_everyone():
    df = pd.DataFrame({"time": [1, 2, 3, 4, 5, 6, 7, 8], "cause": [1, 0, 2, 1, 0, 1, 0, 0]})
    df["p"] = [0.5, 0.1, 0.2, 0.4, 0.1, 0.3, 0.2, np.nan]
    options = TIMED | {"event": "cause", "event_code": 1, "competing_code": 2}
    with pytest.warns(UserWarning):
        text = read(riskbook.validate(df, risk="p", bootstrap=0, **options))
    assert "Of 8 people, 1 had a missing value (p in 1), leaving 7." in text
    assert (
        "there were 2 with the event (cases), 1 with a competing event first (controls), 3 still free of either "
        "event (controls) and 1 censored earlier; the observed risk was 31.4%."  # 1/7 + (6/7)(4/5)(1/4)
    ) in text


@pytest.mark.parametrize("design", ["censored", "imputed", "complete rows", "weights"])
def test_totals_agree_between_tables(analysed, design):
    result = analysed(design)
    totals = table(result, "People by their risk")["Total"]
    people, cases = (totals[name].astype(float).sum() for name in ("People", "Cases"))
    assert list(table(result, "Characteristics"))[:2] == [
        f"Analysed (n = {people:g})",
        f"Cases (n = {cases:g})",
    ]
    assert f"there were {cases:g} with the event" in read(result)


def test_follow_up_is_counted_from_entry(analysed, cohort):
    median = re.search(r"follow-up from entry.*? was ([\d.]+) years", read(analysed("entry")))[1]
    assert float(median) == pytest.approx((cohort["time"] - cohort["entry"]).median(), abs=0.02)


@pytest.mark.parametrize("strata", [None, "g"])
def test_a_reader_can_compute_the_risks_from_the_printed_model(cohort, strata):
    df = cohort.assign(year=2000 + 3 * cohort["x"])
    result = riskbook.validate(df, **TIMED, strata=strata, model="z + year", bootstrap=0, folds=0)
    terms = table(result, "Model: coefficients")[["Coefficient", "Centre"]].astype(float)
    score = (df[terms.index] - terms["Centre"]) @ terms["Coefficient"]
    survival = table(result, "Model: baseline").iloc[:, 0].astype(float).to_numpy()
    own = survival[df["g"].map({"a": 0, "b": 1, "c": 2})] if strata else survival[0]
    exact = riskbook.fit(df, "z + year", time="time", event="event", strata=strata).predict_risk(df, 5)
    np.testing.assert_allclose(1 - own ** np.exp(score), exact, atol=0.005)


@pytest.mark.filterwarnings("ignore::riskbook.errors.InputWarning")
def test_nothing_singles_out_a_rare_level_or_stratum(cohort, tmp_path):
    df = cohort.assign(site="north")
    cases = df.index[(df["event"] == 1) & (df["time"] < 5)]
    late = df.index[df["time"] > 6]
    df.loc[cases[:2], "g"], df.loc[[*cases[2:4], late[0]], "site"], df.loc[0, "u"] = (
        "astronaut",
        "lighthouse",
        4.32187,
    )
    result = riskbook.compare(
        df,
        **TIMED,
        strata="site",
        old="x",
        new="x + g + ns(u, df=2)",
        by=["g", "site"],
        folds=0,
        bootstrap=30,
    )
    result.save_tables(tmp_path)
    text = read(result) + result.full() + "".join(path.read_text("utf-8") for path in tmp_path.iterdir())
    assert "north" in text
    assert not re.search(r"astronaut|lighthouse|4\.32", text)
    terms = table(result, "New model: coefficients")
    assert terms.loc[terms.index.str.startswith("g["), "Centre"].to_dict() == {"g[b]": "0", "g[c]": "0"}


@pytest.mark.filterwarnings("ignore::riskbook.errors.InputWarning")
def test_a_subgroup_with_few_cases_does_not_give_their_number(cohort):
    cases, others = (
        cohort.index[(cohort["event"] == 1) & (cohort["time"] < 5)],
        cohort.index[cohort["time"] > 6],
    )
    df = cohort.copy()
    df.loc[[*cases[:2], *others[:20]], "g"] = "d"
    shown = table(riskbook.validate(df, **TIMED, risk="new", by="g", bootstrap=0), "Subgroups")
    assert shown.loc["d"].tolist() == ["22", "withheld", ""]
    assert (shown["Cases"] == "withheld").sum() == 2


@pytest.mark.parametrize(("scale", "step"), [(1e6, "1,000,000"), (1e-6, "1e-06"), (1, None)])
def test_a_hazard_ratio_is_readable_on_any_scale(scale, step):
    # R's coxph gives 0.695 (0.544 to 0.888) for hormonal treatment.
    gbsg = riskbook.load_example("gbsg")
    model = riskbook.fit(gbsg.assign(x=gbsg["hormon"] * scale), "x", time="rfstime", event="status")
    grid = contents.model_document(model).blocks[1]
    cells = dict(zip((column.heading for column in grid.columns), grid.rows[0].cells, strict=True))
    assert cells["Hazard ratio (95% CI)"] == "0.695 (0.544 to 0.888)" + (f" per {step}" if step else "")


def test_a_logistic_model_has_odds_ratios_but_none_for_its_intercept(cohort):
    (a, b), (c, d) = pd.crosstab(cohort["z"], cohort["event"]).to_numpy()
    intercept, z = contents.model_document(riskbook.fit(cohort, "z", event="event")).blocks[1].rows
    assert (intercept.cells[0], z.cells[0].parts[0]) == ("", f"{a * d / (b * c):.3f}")


def test_a_model_with_competing_events_prints_both_causes(cohort):
    model = riskbook.fit(cohort, "x + u", time="time", event="cause", event_code=1, competing_code=2)
    rival = riskbook.fit(cohort.assign(other=cohort["cause"] == 2), "x + u", time="time", event="other")
    text = " ".join(plain_text(contents.model_document(model), 999).split())
    coef, se = re.search(r"for the competing event.*? u .*?\) (\S+) (\S+)", text).groups()
    assert (float(coef), float(se)) == pytest.approx((rival.coef["u"], rival.se["u"]), abs=1e-4)
    assert "(Nagelkerke's), of both causes' models together" in text


def test_an_equation_is_printed_as_it_was_typed():
    model = riskbook.load_model("reynolds")
    text = " ".join(plain_text(contents.model_document(model), 999).split())
    assert " ".join(model.score.text.split()) in text
    assert "Risk by 10 years 1 − 0.98634^exp(score)" in text


@pytest.mark.parametrize(
    ("values", "texts"),
    [
        ([1984, 1986, 1990], "1984 1986 1990"),
        ([0.96, 1.27, 12.5], "1.0 1.3 12.5"),
        ([7.38, 7.401, 7.42], "7.38 7.40 7.42"),
    ],
)
def test_quartiles_have_even_decimals(values, texts):
    assert digits.measurements(values) == texts.split()
