import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from riskbook.analyses.papers.scoring import read_cohorts, scored
from riskbook.analyses.scorecard.assumptions import inputs, standings
from riskbook.analyses.scorecard.scoring import (
    FIRST_SEED,
    PAPERS,
    positions,
    reproduce,
    score,
    scores_of_cohorts,
    tally,
    too_wide,
)
from riskbook.resources import locate

PAPER = "rosner-2013"
OE = ("text", "oe_ratio", "cts")  # printed as 0.96


def cohorts_around_published(offsets):
    value = scored(PAPER)["value"].astype(float)
    return pd.DataFrame(value.to_numpy()[:, None] + offsets, value.index)


@pytest.mark.parametrize(
    ("lower", "upper", "inside"),
    [(0.9, 1.0, True), (0.964, 1.0, True), (0.966, 1.0, False), (0.9, 0.956, True), (0.9, 0.954, False)],
)
def test_inside_allows_for_printed_rounding_and_no_more(lower, upper, inside):
    cohorts = cohorts_around_published(np.zeros(41))
    cohorts.loc[OE] = [-5, *np.linspace(lower, upper, 39), 5]  # the outer 2.5% are one cohort each
    card = score(PAPER, cohorts, cohorts[0])
    row = card.query("quantity == 'oe_ratio'").iloc[0]
    assert (row["lower"], row["upper"], row["inside"]) == (pytest.approx(lower), pytest.approx(upper), inside)
    found, total = tally(card)
    assert total - found == (not inside)


def test_a_value_that_no_cohort_defines_is_a_miss():
    cohorts = cohorts_around_published(np.zeros(3))
    cohorts.loc[OE] = np.nan
    assert score(PAPER, cohorts, cohorts[0]).query("not inside")["quantity"].tolist() == ["oe_ratio"]


@given(st.integers(0, 1000))
def test_a_position_is_within_one_exactly_when_inside(seed):
    rng = np.random.default_rng(seed)
    cohorts = cohorts_around_published(rng.normal(rng.normal(0, 0.1), 0.03, 50))
    card = score(PAPER, cohorts, cohorts[0])
    assert ((positions(card, cohorts).abs() <= 1) == card["inside"]).all()


def test_independent_cohorts_score_as_their_ranks_imply():
    # Of 41 others the range runs from the 2nd to the 40th, which holds a new draw with chance 38/42.
    cohorts = cohorts_around_published(np.random.default_rng(1).normal(0, 1e6, (len(scored(PAPER)), 42)))
    total = (scored(PAPER)["role"] == "test").sum()
    assert scores_of_cohorts(PAPER, cohorts).mean() == pytest.approx(total * 38 / 42)


@pytest.mark.parametrize("paper", PAPERS)
class TestTheStoredCohorts:
    def test_they_cover_every_value_with_unpicked_seeds(self, paper):
        cohorts = read_cohorts(paper)
        assert cohorts.index.equals(scored(paper).index)
        assert cohorts.shape[1] >= 200
        assert list(cohorts) == list(range(FIRST_SEED, FIRST_SEED + cohorts.shape[1]))

    def test_exact_values_agree_and_so_do_95_per_cent_of_tuned_ones(self, paper):
        cohorts = read_cohorts(paper)
        inside = score(paper, cohorts, cohorts[FIRST_SEED]).groupby("role")["inside"].mean()
        assert inside["exact"] == 1 and inside["tune"] >= 0.95

    @pytest.mark.parametrize("column", [0, -1])
    def test_the_library_still_gives_them(self, paper, column):
        cohorts = read_cohorts(paper)
        stored, now = cohorts.iloc[:, column], reproduce(paper, int(cohorts.columns[column]))
        # Room for a solver's tolerance and for the six stored digits, but for no change of method.
        tolerance = 0.02 * cohorts.std(axis=1) + 1e-5 * stored.abs()
        same = ((now - stored).abs() <= tolerance) | (now.isna() & stored.isna())
        assert same.all(), (
            f"{(~same).sum()} values have changed, such as {(~same).idxmax()}. If that is meant, run "
            f"`riskbook scorecard --paper {paper} --cohorts 200 --save data/scorecard`, "
            "and give the reason and both scores in the commit."
        )


def test_every_input_has_a_known_standing():
    tables = inputs()
    counts = standings(tables)
    assert list(counts) == ["published", "illustrative", "tuned"]
    assert counts.loc["breast-cancer/rosner_colditz.csv", "published"] == 4
    assert counts.sum(axis=1).to_dict() == {name: len(table) for name, table in tables.items()}


@pytest.mark.parametrize("paper", PAPERS)
def test_the_readme_quotes_the_score(paper):
    cohorts = read_cohorts(paper)
    card, readme = score(paper, cohorts, cohorts.iloc[:, 0]), locate("README.md").read_text(encoding="utf-8")
    inside, tested = tally(card)
    assert f"**{inside} of {tested}** ({paper[-4:]})" in readme
    wide = (too_wide(card) & card["inside"] & (card["role"] == "test")).sum()
    assert f" {wide} " in readme.partition("Of those hits,")[2].partition("have a range")[0]


@pytest.mark.parametrize(
    ("quantity", "value", "width", "wide"),
    [
        ("nri_pct", "4.0", 4.1, True),
        ("nri_pct", "-4.0", 3.9, False),
        ("c_gail", "0.547", 0.05, True),
        ("c_gail", "0.547", 0.04, False),
        ("c_index_gain", "0.002", 0.003, True),
        ("oe_ratio", "0.96", 0.1, True),
    ],
)
def test_a_range_is_too_wide_if_it_exceeds_the_distance_from_no_effect(quantity, value, width, wide):
    card = pd.DataFrame({"quantity": [quantity], "value": value, "lower": 0.0, "upper": width})
    assert too_wide(card).item() == wide
