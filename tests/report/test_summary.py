import re
from dataclasses import replace

import numpy as np
import pytest

import riskbook
from riskbook.report import contents
from riskbook.report.formats.terminal import plain_text
from riskbook.report.summary.answer import answer
from riskbook.report.wording import Words

TIMED = {"time": "time", "event": "event", "horizon": 5}


def summary(result, lead=None):
    return " ".join(text for text, opening in answer(Words(result)) if lead in (None, opening))


def altered(result, measure, model, **values):
    measures = result.measures.copy()
    rows = (measures["measure"] == measure) & (measures["model"] == model)
    measures.loc[rows, list(values)] = list(values.values())
    return replace(result, measures=measures)


@pytest.mark.parametrize("design", ["censored", "competing", "weights", "imputed", "update", "person-years"])
def test_two_models_fit_a_screen_with_one_table(analysed, design):
    text = str(analysed(design))
    assert len(text.splitlines()) <= 60
    assert len(re.findall(r"^-+$", text, re.MULTILINE)) == 1


def test_a_narrow_terminal_needs_no_more(analysed):
    lines = plain_text(contents.brief(analysed("censored")), 80).splitlines()
    assert len(lines) <= 60
    assert max(map(len, lines)) <= 80


def test_the_rest_is_text_and_shows_itself_in_a_notebook(analysed):
    result = analysed("censored")
    full = result.full()
    assert all(note in full for note in result.notes)
    assert "Sensitivity" in repr(full) and "Sensitivity" not in repr(result)
    assert full._repr_html_().count("<table") > result._repr_html_().count("<table") == 1


@pytest.mark.parametrize(("design", "name"), [("censored", "hazard"), ("binary", "odds")])
def test_an_added_marker_has_its_ratio(analysed, cohort, design, name):
    outcome = {"event": "event"} | ({"time": "time"} if design == "censored" else {})
    terms = np.exp(riskbook.fit(cohort, "x + z + g", **outcome).summary[["coef", "lower", "upper"]])
    z, b = ("{:.2f} ({:.2f} to {:.2f})".format(*terms.loc[term]) for term in ("z", "g[b]"))
    assert f"adjusted {name} ratio was {z} for z (1 against 0), {b} for g “b” against “a”" in summary(
        analysed(design)
    )


def test_a_marker_beside_an_offset_has_its_ratio(analysed, cohort):
    coef = riskbook.fit(cohort, "offset(x) + u", time="time", event="event").coef["u"]
    said = re.search(r"ratio was (\S+) .* per standard deviation of u", summary(analysed("offset")))
    assert float(said[1]) == pytest.approx(np.exp(coef * cohort["u"].std()), abs=0.005)


def test_among_nested_models_each_has_the_ratios_that_it_is_first_to_add(analysed):
    sentences = re.findall(r"In the model “(.)”(.*?)\. ", summary(analysed("four models"), "Predictors."))
    quoted = {model: re.findall(r"(?:unit of|for) ([a-z]) ", f"{text} ") for model, text in sentences}
    assert quoted == {"b": ["x"], "c": ["z"], "d": ["g", "g"]}


@pytest.mark.parametrize("new", ["x + I(x^2)", "x + x:z", "x + rcs(u, 3)", "u + z"])
def test_no_ratio_is_quoted_that_cannot_be_read_alone_or_is_not_added(cohort, new):
    result = riskbook.compare(cohort, **TIMED, old="x", new=new, bootstrap=0, folds=0, measures=["auc"])
    assert "hazard ratio" not in summary(result)


def test_many_models_are_ranked_and_get_no_opposite_verdicts(analysed):
    result = analysed("four models")
    order = sorted(result.models, key=lambda name: -result.get("auc", name).estimate)
    assert re.findall("“(.)”", summary(result, "Discrimination."))[:4] == order
    result = altered(result, "benefit_over_all", order[0], estimate=0.02, lower=0.001, upper=0.04)
    result = altered(result, "benefit_over_all", order[1], estimate=0.02, lower=-0.001, upper=0.04)
    result = altered(result, "calibration_slope", order[1], lower=0.7, upper=0.99)
    text = summary(result)
    assert "beat both" in text and "too extreme" in text
    assert "not clearly beat" not in text and "no clear error" not in text


def test_a_model_that_does_harm_is_named_among_many(analysed):
    result = altered(analysed("four models"), "benefit_over_all", "a", lower=-0.2, upper=-0.1)
    assert "For the model “a”, acting on the risks did worse than treating everyone" in summary(result)


@pytest.mark.parametrize(
    ("test", "failing", "passing", "said"),
    [
        ("hl", 0.04, 0.06, "Hosmer–Lemeshow test found misfit for the new model (P=0.040)"),
        ("rc", 0.04, 0.06, "reclassification calibration test found misfit for the new model (P=0.040)"),
        ("ph_chisq", 0.004, 0.04, "evidence against proportional hazards for the new model (P=0.004)"),
    ],
)
def test_a_failed_test_is_mentioned(analysed, test, failing, passing, said):
    result = altered(analysed("censored"), test, "old", p=0.5)
    assert said in summary(altered(result, test, "new", p=failing))
    assert said.partition(" for ")[0] not in summary(altered(result, test, "new", p=passing))


def test_what_is_pooled_comes_first_with_its_prediction_interval(analysed):
    result = analysed("centres")
    row = result.heterogeneity.set_index("measure").loc["oe_ratio"]
    text, lead = answer(Words(result))[1]
    assert lead == "Across groups."
    assert "evidence that observed / expected differed" in text and f"I² of {row.i2:.0%}" in text
    assert (
        f"observed / expected was {row.estimate:.2f} ({row.lower:.2f} to {row.upper:.2f}), "
        f"prediction interval {row.prediction_lower:.2f} to {row.prediction_upper:.2f}"
    ) in text


def test_subgroups_cover_every_model(analysed):
    result = analysed("four models")
    text = summary(result, "Across groups.")
    for row in result.heterogeneity.query("measure == 'oe_ratio'").itertuples():
        assert f"P={row.p:.3f} for “{row.model}”" in text
        assert f"Pooled over the groups for “{row.model}”" in text


def test_groups_that_are_left_out_of_the_test_are_counted(analysed):
    result = analysed("centres")
    fewer = replace(result, heterogeneity=result.heterogeneity.assign(groups=33))
    assert "compared 33 of the 36 groups" in summary(fewer)
