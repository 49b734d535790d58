import pandas as pd

from riskbook.report.prose import how_many


def test_how_many():
    p = pd.Series([0.01, 0.2, 0.03])
    assert [how_many(p < level) for level in (0, 0.05, 1)] == [
        "none of the three",
        "two of the three",
        "all three",
    ]
    assert how_many([True] + [False] * 11) == "one of the 12"
    assert [how_many(flags) for flags in ([True], [False], [True, True])] == ["the one", "none", "both"]
