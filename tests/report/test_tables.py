import re

import numpy as np
import pandas as pd
import pytest

from riskbook.report.tables import format_p, format_value, show


@pytest.mark.parametrize(
    ("value", "form", "text"),
    [
        (0.12345, None, "0.123"),
        (24558, None, "24,558"),
        (14416.8, None, "14,417"),
        (-0.0072, ".1%", "−0.7%"),
        (-0.0001, "{:.1%}", "0.0%"),
        (np.nan, ".2f", "–"),
        ("1-2", ".2f", "1-2"),
        (0.0004, format_p, "<0.001"),
    ],
)
def test_format_value(value, form, text):
    assert format_value(value, form) == text


def test_text_stays_text():
    df = pd.DataFrame({"<b>": ["<script>"]}, index=pd.Index(["<5%"], name="<i>"))
    html = show(df, caption='"<u>', note="<em>").html
    assert not any(tag in html for tag in ("<b>", "<script>", "<5%", "<i>", "<u>", "<em>"))
    assert "&lt;script&gt;" in html


def test_columns_keep_their_own_formats_and_types():
    html = show(pd.DataFrame({"n": [1200], "risk": [0.05]}), formats={"risk": ".1%"}).html
    assert "<tbody><tr><td>1,200</td><td>5.0%</td></tr></tbody>" in html


def test_upper_column_levels_span_their_columns():
    columns = pd.MultiIndex.from_tuples([("old", "a"), ("old", "b"), ("new", "a")])
    html = show(pd.DataFrame([[1, 2, 3]], columns=columns)).html
    assert 'colspan="2">old<' in html
    assert 'colspan="1">new<' in html


@pytest.mark.parametrize(
    ("values", "texts"),
    [
        ([40.4, 34.0, 3.51, 0.541], ["40.40", "34.00", "3.51", "0.54"]),
        ([0.125, 0.0951, np.nan, 0], ["0.125", "0.095", "–", "0.000"]),
        ([1200.0, 3.0], ["1,200", "3"]),
        ([25000.5, 0.00012], ["25,000", "0.00012"]),
    ],
)
def test_a_columns_numbers_share_their_decimals(values, texts):
    assert re.findall("<td>(.*?)</td>", show(pd.DataFrame({"x": values})).html) == texts
