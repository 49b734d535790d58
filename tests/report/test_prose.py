import pandas as pd

from riskbook.report.prose import how_many, in_years


def test_how_many():
    p = pd.Series([0.01, 0.2, 0.03])
    assert [how_many(p < level) for level in (0, 0.05, 1)] == [
        "none of the three",
        "two of the three",
        "all three",
    ]
    assert how_many([True] + [False] * 11) == "one of the 12"


def test_one_year_is_singular():
    assert [in_years(time) for time in (1, 1.0, 2.5)] == ["1 year", "1 year", "2.5 years"]
