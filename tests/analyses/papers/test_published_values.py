import pytest
from scipy.stats import chi2

from riskbook.analyses.papers.published import decimals, printed, published
from riskbook.errors import InputError


@pytest.mark.parametrize("paper", ["cook-ridker-2009", "rosner-2013"])
def test_each_value_has_one_key_and_a_role(paper):
    assert printed(paper).index.is_unique
    assert set(published(paper)["role"]) <= {"input", "exact", "tune", "test"}


def test_trailing_zeros_are_kept():
    value = printed("cook-ridker-2009")["Table 1", "c_index", "age"]
    assert (value, decimals(value)) == ("0.760", 3)


@pytest.mark.parametrize(
    ("where", "test", "df"),
    [("Table 1", "hl_deciles", 8), ("Table 1", "hl_2pct", 8), ("Appendix Table", "rc_full", 5)],
)
def test_transcribed_p_values_follow_from_their_statistics(where, test, df):
    values = printed("cook-ridker-2009")[where]
    expected = chi2.sf(values[test].astype(float), df)
    assert values[f"{test}_p"].astype(float).to_numpy() == pytest.approx(expected, abs=0.008)


def test_an_unknown_paper_is_refused():
    with pytest.raises(InputError, match="Choose from cook-ridker-2009, rosner-2013"):
        published("cook")
