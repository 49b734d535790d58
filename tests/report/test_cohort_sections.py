import io
import re
from html import unescape

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import riskbook
from riskbook.api.result import LABELS
from riskbook.evaluation.characteristics import describe
from riskbook.report import curves
from riskbook.report.cohort import findings
from riskbook.report.cohort.methods import methods
from riskbook.report.cohort.participants import characteristics_table, flow_table
from riskbook.report.cohort.specification import specification

TIMED = {"time": "time", "event": "event", "horizon": 5}
FORMULAS = {"old": "x", "new": "x + z + g", "cuts": [0.3, 0.5], "bootstrap": 0}
COLUMNS = {"old_risk": "old", "new_risk": "new", "cuts": [0.3, 0.5], "bootstrap": 0}
COMPETING = TIMED | {"event": "cause", "event_code": 1, "competing_code": 2}

# For each design: its keywords, what the methods must say, and what they must not.
DESIGNS = {
    "formulas": (
        TIMED | FORMULAS | {"bootstrap": 10, "ties": "breslow", "strata": "z", "new": "x + g"},
        [
            "Breslow",
            "level of “z”",
            "likelihood-ratio",
            "10 bootstrap resamples, refitting",
            "Kaplan–Meier method",
        ],
        ["Efron", "Rubin", "weights", "competing"],
    ),
    "columns": (
        TIMED | COLUMNS,
        ["taken as given", "were analytic"],
        ["Cox regression", "optimism", "apparent"],
    ),
    "binary": (
        {"event": "event"} | FORMULAS,
        ["logistic regression", "no intervals"],
        ["Cox", "ensor", "Uno"],
    ),
    "competing": (COMPETING | FORMULAS, ["Aalen–Johansen", "cause-specific", "Fine–Gray"], ["Hosmer"]),
    "weights": (
        TIMED | FORMULAS | {"weights": "w"},
        ["Sampling weights", "robust Wald"],
        ["likelihood", "Hosmer"],
    ),
    "entry": (
        TIMED | COLUMNS | {"entry": "entry"},
        ["left-truncated"],
        ["AUC", "Brier", "inverse prob", "IDI"],
    ),
    "imputed": (TIMED | FORMULAS | {"imputation": "copy"}, ["2 imputations", "Rubin's rules"], ["weights"]),
    "constant": (TIMED | COLUMNS | {"old_risk": "flat", "new_risk": "flat"}, ["AUC"], ["slope", "spline"]),
}


def words(shown):
    return unescape(re.sub(r"<style>.*?</style>|<.*?>", " ", shown._repr_html_(), flags=re.DOTALL))


def rows(shown, caption):
    """The body of the table with this caption, as {label: cells}."""
    table = unescape(shown._repr_html_()).split(f"<caption>{caption}")[1].split("</table>")[0]
    found = [
        re.findall(r"<t[hd][^>]*>(.*?)</t[hd]>", row) for row in table.split("<tbody>")[1].split("<tr>")[1:]
    ]
    return {label.strip(): [cell.replace("−", "-") for cell in cells] for label, *cells in found}


@pytest.mark.parametrize("design", DESIGNS)
def test_every_design_is_laid_out_and_its_methods_are_true(draw_cohort, design):
    options, said, unsaid = DESIGNS[design]
    df = draw_cohort(1, n=300).assign(flat=0.2)
    if design == "imputed":
        df = pd.concat([df.assign(copy=1), df.assign(copy=2, x=df["x"] + df["u"] / 4)])
    result = riskbook.compare(df, **options)

    text = words(methods(result))
    assert [phrase for phrase in said if phrase not in text] == []
    assert [phrase for phrase in unsaid if phrase in text] == []

    cohort = describe(df, result.options, result.fits["new"].columns if result.fits else {"new": False})
    parts = [
        show(result) for show in (findings.abstract, findings.crossed_table, findings.moves_table, flow_table)
    ]
    parts += [findings.gaps_table(result), findings.topic_tables(result, *findings.TOPICS)]
    parts += [characteristics_table(cohort, result), specification(result, result.fits, cohort.rare)]
    page = " ".join(map(words, parts))
    assert not re.search(r"\b(nan|None|inf)\b", page)
    assert all(f" {measure} " in page for measure in result.measures["measure"])
    for plot in (
        curves.roc_plot,
        curves.calibration_plot,
        curves.decision_plot,
        curves.reclassification_plot,
    ):
        shown = findings.figure_or_reason(plot, result)
        if isinstance(shown, Figure):
            shown.savefig(io.BytesIO(), dpi=20)
        else:
            assert (design, plot) == ("entry", curves.roc_plot) or plot is curves.reclassification_plot


def test_each_measure_has_one_topic():
    assert sorted(name for names in findings.TOPICS.values() for name in names) == sorted(LABELS)


def test_the_flow_accounts_for_everyone():
    df = pd.DataFrame({"time": [1, 2, 3, 4, 5, 6, 7, 8], "cause": [1, 0, 2, 1, 0, 1, 0, 0]})
    df["p"] = [0.5, 0.1, 0.2, 0.4, 0.1, 0.3, 0.2, np.nan]
    flow = rows(flow_table(riskbook.validate(df, risk="p", bootstrap=0, **COMPETING)), "Participants")
    assert {label: cells[0] for label, cells in flow.items()} == {
        "People in the data": "8",
        "Left out for a missing value": "1",
        "missing p": "1",
        "Analysed": "7",
        "cases: event by the horizon": "2",
        "controls: competing event first": "1",
        "controls: event-free at the horizon": "3",
        "censored before the horizon": "1",
        "Events over all follow-up": "3",
        "Observed risk by the horizon": "31.4%",  # 1/7 + (6/7)(4/5)(1/4)
    }


@pytest.mark.parametrize("strata", [None, "g"])
def test_a_reader_can_compute_the_risks_from_the_printed_model(draw_cohort, strata):
    df = draw_cohort(2, n=300).assign(year=lambda d: 2000 + 3 * d["x"])
    result = riskbook.compare(df, strata=strata, **TIMED, **FORMULAS | {"old": "z", "new": "z + year"})
    shown = specification(result, result.fits, {})

    terms = rows(shown, "New model: z + year")
    score = sum(float(cells[0]) * (df[term] - float(cells[4])) for term, cells in terms.items())
    baseline = {label: float(cells[-1]) for label, cells in rows(shown, "New model: baseline").items()}
    survival = ("g: " + df["g"]).map(baseline) if strata else baseline["Everyone"]
    np.testing.assert_allclose(
        1 - survival ** np.exp(score), result.fits["new"].predict_risk(df, 5), atol=1e-3
    )


def test_rare_levels_and_extreme_values_stay_out_of_the_model(draw_cohort):
    df = draw_cohort(3, n=300, ties=False).assign(site="north")
    cases = df.index[df["event"] == 1]
    df.loc[cases[:2], "g"], df.loc[cases[2:5], "site"], df.loc[0, "u"] = "astronaut", "lighthouse", 4.32187
    result = riskbook.compare(df, strata="site", **TIMED, **FORMULAS | {"new": "x + g + ns(u, df=2)"})
    cohort = describe(df, result.options, result.fits["new"].columns)

    page = words(specification(result, result.fits, cohort.rare)) + words(
        characteristics_table(cohort, result)
    )
    assert "g[rare level" in page
    assert "site: north" in page
    assert not re.search(r"astronaut|lighthouse|4\.32", page)
