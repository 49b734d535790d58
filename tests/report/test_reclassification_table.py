import re

from riskbook.analyses.cook_ridker.crossing import figure1
from riskbook.analyses.cook_ridker.figures import cut_labels
from riskbook.report.prose import category_labels
from riskbook.report.reclassification_table import show_table, show_tables


def rows(table):
    body = re.findall(r"<tr>(.*?)</tr>", table.html.split("</thead>")[1])
    return [re.findall(r">([^<]*)</t[hd]>", row) for row in body]


def test_a_row_has_the_totals_and_shares_that_the_paper_prints():
    assert rows(show_table(figure1(), "SBP", "Figure 1"))[4] == [
        *["5 to &lt;10%", "Women", "635", "1,441", "307", "7"],
        *["2,390", "26.6%", "13.1%"],
    ]


def test_an_empty_cell_has_no_observed_risk():
    assert rows(show_table(figure1(), "SBP", ""))[3][:5] == ["Observed", "1.3%", "6.8%", "0.0%", "–"]


def test_two_tables_alternate():
    assert rows(show_tables(figure1(), figure1(), "SBP", ""))[1][:5] == ["Cases", "218", "218", "38", "38"]


def test_labels_follow_the_cuts():
    assert category_labels([0.075]) == ["<7.5%", "≥7.5%"]
    assert cut_labels([0.075, 0.3])["reclassified_7.5_30_pct"] == "Moved, % of 7.5 to <30%"
