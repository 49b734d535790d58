import warnings

import numpy as np
import pytest

import riskbook


@pytest.fixture
def people(draw_cohort):
    """300 people with follow-up in years, a competing `cause`, and a column of risks by 5."""
    df = draw_cohort(1, 300, ties=False)[["time", "cause", "event", "x", "z", "g", "new"]]
    return df.rename(columns={"new": "risk"}).assign(
        time=df["time"].round(2) + 0.01, age=np.arange(300) % 45 + 35
    )


@pytest.fixture
def judged():
    """Validate the risks, and return the people, the events, Harrell's C and O/E."""

    def judge(df, **options):
        defaults = {"time": "time", "event": "event", "horizon": 5, "risk": "risk", "bootstrap": 0}
        with warnings.catch_warnings(
            action="ignore", category=UserWarning
        ):  # of few events, in a small table
            result = riskbook.validate(df, **defaults | options)
        estimates = [round(result.get(name)["estimate"], 9) for name in ("c_harrell", "oe_ratio")]
        return result.n, result.events, *estimates

    return judge


@pytest.fixture
def cox():
    return lambda df, formula="x", **options: riskbook.fit(
        df, formula, **{"time": "time", "event": "event"} | options
    )
