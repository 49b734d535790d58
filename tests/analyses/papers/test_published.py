import re

import numpy as np
import pandas as pd

from riskbook.analyses.papers.beside import NOT_COMPARABLE, beside_published
from riskbook.analyses.papers.published import keyed
from riskbook.analyses.papers.scoring import read_cohorts

PAPER = "cook-ridker-2009"


def body(table):
    rows = re.findall(r"<tr>(.*?)</tr>", table.html.split("</thead>")[1])
    return [re.findall(r">([^<]*)</t[hd]>", row) for row in rows]


def span(where, quantity, subject, form):
    values = read_cohorts(PAPER).loc[where, quantity, subject]
    return " to ".join(format(end, form) for end in np.percentile(values, [2.5, 97.5]))


def test_a_grid_has_each_line_at_the_printed_precision():
    ours = pd.DataFrame(
        {"lr_p": [None, 1e-9], "c_index": [0.81234, 0.7], "bic": [14000.04, 15000.0]}, index=["full", "age"]
    )
    assert body(beside_published(PAPER, keyed("Table 1", ours), True)) == [
        ["Full model", "published", "", "0.797", "14,416.8"],
        ["reproduced", "", "0.812", "14,000.0"],
        ["95% range", "", span("Table 1", "c_index", "full", ".3f"), span("Table 1", "bic", "full", ",.1f")],
        ["−\N{NO-BREAK SPACE}Age", "published", "&lt;0.001", "0.760", "14,664.3"],
        ["reproduced", "&lt;0.001", "0.700", "15,000.0"],
        ["95% range", "", span("Table 1", "c_index", "age", ".3f"), span("Table 1", "bic", "age", ",.1f")],
    ]


def test_only_a_value_outside_its_range_is_marked():
    ours = keyed("Table 2", pd.DataFrame({"nri_pct": [15.0, 3.0]}, index=["age", "hba1c"]))
    table = beside_published(PAPER, ours, True)
    assert [row[1] for row in body(table)[1:]] == ["19.5", "11.0†"]
    assert "† Outside" in table.html


def test_a_value_that_follows_by_arithmetic_has_no_range():
    ours = keyed("Figure 1", pd.DataFrame({"reclassified": [2022]}, index=["sbp"]))
    assert body(beside_published(PAPER, ours, True)) == [["Women reclassified", "2,022", "2,022"]]


def test_one_subject_makes_a_list_and_an_unprinted_value_has_a_dash():
    ours = keyed("text", pd.DataFrame({"events": [750], "median_age": [53.04]}, index=["cohort"]))
    assert body(beside_published(PAPER, ours, True)) == [
        ["Events in all follow-up", "766", "750", span("text", "events", "cohort", ".0f")],
        ["median age", "–", "53.0", ""],
    ]


def test_other_settings_are_declared():
    ours = keyed("text", pd.DataFrame({"events": [150]}, index=["cohort"]))
    warning = NOT_COMPARABLE.partition(":")[0]
    assert warning in beside_published(PAPER, ours, False).html
    assert warning not in beside_published(PAPER, ours, True).html


def test_a_quantity_that_the_paper_does_not_print_has_even_decimals():
    values = {
        ("Table 2", "mine", subject): value for subject, value in zip("abc", [40.4, 34, 0.541], strict=True)
    }
    html = beside_published("cook-ridker-2009", pd.Series(values), comparable=False).html
    assert all(f">{text}<" in html for text in ("40.40", "34.00", "0.54"))
