import pytest
from lifelines.utils import concordance_index

import riskbook


@pytest.fixture
def df(draw_cohort):
    return draw_cohort(1, ties=False)


def test_series_are_paired_by_their_index(df):
    expected = concordance_index(df["time"], -df["new"], df["event"])
    found = riskbook.concordance(df["time"], df["event"][::-1], df["new"].sort_values())
    assert found.estimate == pytest.approx(expected)
    weighted = riskbook.concordance(df["time"], df["event"], df["new"], weights=df["w"])
    assert riskbook.concordance(df["time"], df["event"], df["new"], weights=df["w"][::-1]).se == weighted.se


def test_series_that_cannot_be_paired_are_refused(df):
    ordered = df["new"].sort_values()
    for event, risk in (
        (df["event"], df["new"].rename(lambda row: row + 1)),
        (df["event"].to_numpy(), ordered),
    ):
        with pytest.raises(riskbook.InputError, match="time and risk have different indexes"):
            riskbook.concordance(df["time"], event, risk)


def test_arrays_and_equal_indexes_are_paired_by_position(df):
    same = df.set_axis([7] * len(df))
    expected = riskbook.concordance(df["time"], df["event"], df["new"]).estimate
    assert riskbook.concordance(same["time"], list(same["event"]), same["new"]).estimate == expected
