import pandas as pd
import pytest

from riskbook.io.spreadsheet import without_formulas


@pytest.mark.parametrize(
    "text", ["=1+1", "@SUM(A1)", "-1+2", "+", "\t=A1", "\n -x", "\u00a0\u2003=A1", "-1\n=A1"]
)
def test_what_a_spreadsheet_would_evaluate_gets_an_apostrophe(text):
    safe = without_formulas(pd.DataFrame({text: [text, None, 3], "x": [-1.5, 0, 1]}))
    assert safe.to_dict("list") == {f"'{text}": [f"'{text}", None, "3"], "x": [-1.5, 0, 1]}


@pytest.mark.parametrize("text", ["-1", "+1,5", "-1.5e-3", "a=b", "a\n=b", "007", ""])
def test_numbers_and_other_text_are_left_alone(text):
    assert without_formulas(pd.DataFrame({text: [text]})).to_dict("list") == {text: [text]}
