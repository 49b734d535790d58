import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from riskbook import InputError, gail_risk
from riskbook.models.gail import COLUMNS, gail_log_odds, note_unknowns

WOMAN = dict(zip(COLUMNS, (45, 50, 1, 0, 12, 27, 1, 1), strict=True))


def risk(**changes):
    return gail_risk(pd.DataFrame([WOMAN | changes])).item()


@pytest.mark.parametrize(
    ("row", "expected"),  # from the R package BCRA 2.1.2
    [
        ((50, 55, 1, 0, 12, 25, 1, 1), 0.02247074907),
        ((49.5, 50.5, 2, 99, 13, 98, 1, 1), 0.007812937220),
        ((47.3, 58.6, 3, 1, 10, 33, 2, 2), 0.1359764041),
        ((48, 53, 2, 0, 11, 27, 2, 3), 0.01244115040),
        ((89.25, 90, 1, 0, 10, 20, 3, 4), 0.01384586098),
        ((38, 90, 0, 99, 15, 98, 99, 5), 0.08977457319),
        ((52, 57, 2, 1, 11, 35, 2, 6), 0.1244030035),
        ((20, 24, 0, 99, 13, 20, 0, 7), 2.700127160e-12),
        ((65, 86, 1, 99, 17, 20, 1, 8), 0.1002058763),
        ((66, 76, 4, 0, 13.5, 29.5, 2, 9), 0.2553354097),
        ((42, 47, 1, 0, 99, 29, 0, 10), 0.005030615011),
        ((73, 83, 3, 1, 14, 99, 1, 11), 0.06310755896),
    ],
)
def test_every_race_group_agrees_with_the_ncis_program(row, expected):
    assert_allclose(gail_risk(pd.DataFrame([row], columns=COLUMNS)), expected, rtol=1e-8)


def test_one_band_by_hand():
    relative = 0.93 * np.exp(0.5292641686 + 0.0940103059 + 2 * 0.2186262218 + 0.9583027845 - 2 * 0.1908113865)
    hazard, death = 0.001866 * 0.5788413 * relative, 0.002181
    assert_allclose(risk(), hazard / (hazard + death) * (1 - np.exp(-5 * (hazard + death))), rtol=1e-12)


def test_no_births_and_an_unknown_first_birth_differ():
    plain = {"N_Biop": 0, "HypPlas": 99, "N_Rels": 0}
    assert_allclose([risk(Age1st=98, **plain), risk(Age1st=99, **plain)], [0.00910, 0.00588], atol=5e-6)
    assert note_unknowns(pd.DataFrame([WOMAN | {"Age1st": 99}, WOMAN | {"Age1st": 98}]))[0].text.endswith(
        ": 1 in Age1st."
    )


def test_the_average_woman():
    assert_allclose(
        gail_risk(pd.DataFrame([WOMAN | {"T1": 50, "T2": 55}]), average=True), 0.01288555, rtol=1e-6
    )


def test_the_1989_relative_risks_for_first_birth_and_relatives():
    first_birth, relatives = np.meshgrid([18, 22, 27, 33], [0, 1, 2])
    log_odds = gail_log_odds(45, 14, first_birth, 0, relatives)
    published = [[1.00, 1.24, 1.55, 1.93], [2.61, 2.68, 2.76, 2.83], [6.80, 5.78, 4.91, 4.17]]
    assert_allclose(np.exp(log_odds - log_odds[0, 0]), published, atol=0.005)


def test_in_1989_a_biopsy_counts_for_less_from_50():
    effect = gail_log_odds([49, 50], 14, 18, 1, 0) - gail_log_odds([49, 50], 14, 18, 0, 0)
    assert_allclose(effect, [0.52926, 0.52926 - 0.28804])


@given(st.integers(1, 11), st.floats(27, 88), st.floats(0.01, 0.99))
def test_risk_grows_with_the_span_and_is_at_most_the_sum_of_its_parts(race, start, share):
    middle = start + share * (90 - start)
    first, second, whole = (
        risk(T1=a, T2=b, Race=race) for a, b in ((start, middle), (middle, 90), (start, 90))
    )
    assert 0 < first < whole < first + second


@pytest.mark.parametrize(
    "change",
    [
        {"T1": 19, "Age1st": 98},
        {"T2": 91},
        {"T2": 45},
        {"T2": np.nan},
        {"N_Biop": 1.5},
        {"N_Biop": -1},
        {"HypPlas": 2},
        {"HypPlas": 1, "N_Biop": 0},
        {"HypPlas": 0, "N_Biop": 99},
        {"AgeMen": 46, "Age1st": 98},
        {"AgeMen": 0},
        {"Age1st": 0, "AgeMen": 99},
        {"Age1st": 11},
        {"Age1st": 46, "Race": 2},
        {"N_Rels": -1},
        {"N_Rels": np.nan},
        {"Race": 12},
    ],
)
def test_an_invalid_row_is_refused_by_id_and_field(change):
    women = pd.DataFrame([WOMAN | {"ID": "fine"}, WOMAN | change | {"ID": "A7"}])
    with pytest.raises(InputError, match=rf"1 of 2 rows .*\n  ID A7: {next(iter(change))} is"):
        gail_risk(women)


def test_a_long_list_of_refusals_is_cut_short():
    with pytest.raises(InputError, match=r"row 19: Race.*\n.* and 80 more"):
        gail_risk(pd.DataFrame([WOMAN | {"Race": 0}] * 100))


def test_the_result_keeps_the_index():
    assert list(gail_risk(pd.DataFrame([WOMAN] * 3, index=[7, 7, 2])).index) == [7, 7, 2]
