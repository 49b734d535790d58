import pandas as pd
import pytest

from riskbook.analyses.cook_ridker import PAPER
from riskbook.analyses.cook_ridker.reproduction import exact_values, reproduce, tuned_values
from riskbook.analyses.papers.published import KEY, decimals, published

ROWS = published(PAPER).set_index(KEY)


@pytest.mark.parametrize(("key", "value"), list(ROWS.loc[ROWS["role"] == "exact", "value"].items()))
def test_figure_1_gives_each_exact_value(key, value):
    assert f"{exact_values()[key]:.{decimals(value)}f}" == value


def test_every_published_row_is_reproduced_and_a_seed_repeats():
    values = reproduce(seed=1)
    assert values.index.equals(ROWS.index)
    assert values.notna().all()
    pd.testing.assert_series_equal(values, reproduce(seed=1))


def test_tuning_sees_every_tune_value_and_no_test_value(study):
    seen = ROWS.index.isin(tuned_values(study).index)
    assert seen.tolist() == (ROWS["role"] == "tune").tolist()
