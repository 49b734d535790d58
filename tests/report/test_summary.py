import numpy as np
import pytest

import riskbook
from riskbook.measures.table import ReclassificationTable
from riskbook.report.cohort import summary, terminal

GBSG = riskbook.load_example("gbsg")
OUTCOME = {"time": "rfstime", "event": "status"}
ODD = "<b>[red]\x1b[2J"


@pytest.fixture(scope="module")
def result():
    df = GBSG.rename(columns={"nodes": ODD})
    return riskbook.compare(
        df, **OUTCOME, horizon=1800, cuts=[0.4, 0.6], old="size", new=f"size + log(`{ODD}`)", bootstrap=10
    )


def test_every_estimate_is_shown_once_and_the_papers_are_apart(result):
    sections = {section.title: section.table for section in summary.sections(result)}
    del sections["People by category of risk"]
    assert sum((table != "").sum().sum() for table in sections.values()) == len(result.measures)
    for title, table in sections.items():
        assert {label.endswith("_paper") for label in table.index} == {title == summary.PAPER}
    row = result.get("auc", "new")
    expected = f"{row.estimate:.3f} [{row.corrected:.3f}]\n{row.lower:.3f} to {row.upper:.3f}"
    assert sections[summary.PERFORMANCE].loc["AUC\nauc", "New"] == expected


def test_empty_cells_are_dashes_and_short_follow_up_is_marked():
    counts = [[1200, 0], [3, 2]], [[0, 0], [2, 2]], [[1200, 0], [0, 0]]
    table = ReclassificationTable.from_counts([0.075], *counts, [[0, np.nan], [2 / 3, 1]])
    table.carried[1, 0] = True
    section = summary.reclassification(table)
    assert list(section.table.columns) == ["<7.5%", "≥7.5%"]
    assert section.table.to_numpy().tolist() == [["1,200 (0)\n0.0%", "–"], ["3 (2)\n66.7%*", "2 (2)\n100.0%"]]
    assert "* Nobody" in section.note


@pytest.mark.parametrize(("scale", "step"), [(1e6, "\nper 1e+06"), (1e-6, "\nper 1e-06"), (1, "")])
def test_hazard_ratio_is_readable_on_any_scale(scale, step):
    # R's coxph gives 0.695 (0.544 to 0.888) for hormonal treatment.
    model = riskbook.fit(GBSG.assign(x=GBSG.hormon * scale), "x", **OUTCOME)
    assert summary.coefficients(model).table.iloc[0, 2] == "0.695 (0.544 to 0.888)" + step


def test_logistic_model_shows_odds_ratios_but_none_for_the_intercept():
    (a, b), (c, d) = GBSG.groupby(["hormon", "status"]).size().unstack().to_numpy()
    ratios = summary.coefficients(riskbook.fit(GBSG, "hormon", event="status")).table["Odds ratio (95%)"]
    assert ratios.iloc[0] == ""
    assert ratios.iloc[1].startswith(f"{a * d / (b * c):.3f} (")


def test_names_stay_text_in_a_notebook(result):
    page = result._repr_html_()
    assert "&lt;b&gt;[red]" in page
    assert "<b>" not in page
    assert "&lt;40%" in page


@pytest.mark.parametrize("columns", [40, 80, 200])
def test_names_stay_text_and_no_number_is_cut_in_a_terminal(result, capsys, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    terminal.print_result(result)
    printed = capsys.readouterr().out
    assert "<b>[red]?[2J" in printed
    assert "\x1b" not in printed
    for section in summary.sections(result):
        for line in "\n".join(section.table.to_numpy().ravel()).splitlines():
            assert line.replace("−", "-") in printed
