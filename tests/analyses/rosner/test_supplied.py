import pandas as pd
import pytest

from riskbook import InputError
from riskbook.analyses.rosner import coefficient_table, supplied_model, supplied_rates
from riskbook.models.rates.registry import seer_table


@pytest.fixture
def written(tmp_path):
    def write(table):
        table.to_csv(tmp_path / "mine.csv", index=False)
        return str(tmp_path / "mine.csv")

    return write


def scaled(table, column, by):
    return table.assign(**{column: by * table[column]})


def test_coefficients_are_read_in_any_order(written):
    table = scaled(coefficient_table(), "coefficient", 2)
    assert supplied_model(written(table[::-1])).coef.tolist() == pytest.approx(table["coefficient"].tolist())


@pytest.mark.parametrize(
    ("by", "message"), [(0, "all get the same risk"), (5, "standard deviation"), (1000, "log")]
)
def test_coefficients_that_cannot_be_judged_are_refused_by_the_parameter(by, message, written):
    with pytest.raises(InputError, match=f"coefficients=.*{message}"):
        supplied_model(written(scaled(coefficient_table(), "coefficient", by)))


def test_rates_may_have_other_bands_in_any_order(written):
    table = pd.DataFrame({"age_from": [60, 0], "age_to": [None, 59], "rate_per_100000": [200, 90]})
    assert supplied_rates(written(table))["rate_per_100000"].tolist() == [90, 200]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (seer_table()[1:], "Age 47 has no rate"),
        (seer_table().drop(index=3), "Age 60 has no rate"),
        (seer_table()[:-1], "Age 80 has no rate"),
        (scaled(seer_table(), "rate_per_100000", 0.01), "0.01 times SEER's"),
        (seer_table().drop(columns="age_to"), "no column 'age_to'"),
    ],
)
def test_faulty_rates_are_refused_by_the_parameter(table, message, written):
    with pytest.raises(InputError, match=f"seer_rates=.*{message}"):
        supplied_rates(written(table))
