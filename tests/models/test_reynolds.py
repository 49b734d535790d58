import numpy as np
import pandas as pd
import pytest

import riskbook
from riskbook.resources import locate

WOMAN = {"age": 60, "sbp": 135, "tc": 220, "hdl": 45, "hscrp": 4, "smoker": 0, "parental_mi": 0, "hba1c": 7.5}
OUTCOME = {"time": "time", "event": "event", "horizon": 8, "bootstrap": 0}


def test_all_published_examples_to_the_printed_digit():
    women = pd.read_csv(locate("data", "reynolds", "examples.csv"))
    women = women.assign(age=50, sbp=155, tc=240, hdl=35, smoker=1, diabetes=0, hba1c=np.nan)
    risk = riskbook.predict(women, "reynolds", horizon=10).risk
    assert (100 * risk).round(1).tolist() == women["risk_pct"].tolist()


def test_hba1c_counts_only_with_diabetes():
    # From the paper's printed formula, whose coefficients have fewer digits.
    risk = riskbook.predict(pd.DataFrame(WOMAN | {"diabetes": [1, 0]}), "reynolds", horizon=10).risk
    assert risk.tolist() == pytest.approx([0.1066, 0.0404], rel=0.01)


def test_women_without_diabetes_need_no_hba1c_to_be_validated():
    women = riskbook.simulate_whs(3000)
    measured = women.assign(hba1c=women.hba1c.where(women.diabetes == 1))
    everyone, those = (riskbook.validate(df, model="reynolds", **OUTCOME) for df in (women, measured))
    assert (those.n, those.get("oe_ratio").estimate) == (3000, everyone.get("oe_ratio").estimate)


def test_cholesterol_in_millimoles_is_refused():
    with pytest.raises(ValueError, match="tc runs from"):
        riskbook.predict(pd.DataFrame(WOMAN | {"diabetes": [0], "tc": 5.7}), "reynolds", horizon=10)
