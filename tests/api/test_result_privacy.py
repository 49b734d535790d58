"""A result holds no row of anyone, whatever the kind of model."""

import pickle

import numpy as np
import pytest
from lifelines import CoxPHFitter, WeibullAFTFitter
from sklearn.ensemble import RandomForestClassifier

import riskbook

COX = {"time": "time", "event": "event"}
OUTCOME = COX | {"horizon": 5, "bootstrap": 0, "folds": 2, "measures": ["oe_ratio"]}
MODELS = {
    "lifelines Cox": lambda df: CoxPHFitter().fit(df, "time", "event", formula="x"),
    "lifelines Weibull": lambda df: WeibullAFTFitter().fit(df, "time", "event", formula="x"),
    "ours": lambda df: riskbook.fit(df, "x", **COX),
    "estimator": lambda df: (RandomForestClassifier(3), ["x"]),
    "column": lambda df: "risk(new)",
}


def held(result, values):
    """How many of the values are in the pickle, as numbers of either byte order."""
    pickled = pickle.dumps(result)
    return sum(each.tobytes() in pickled or each.tobytes()[::-1] in pickled for each in np.asarray(values))


@pytest.mark.parametrize("kind", MODELS)
def test_a_pickled_result_holds_nobody(draw_cohort, tmp_path, kind):
    there, here = draw_cohort(1, 200, ties=False), draw_cohort(2, 200, ties=False)
    model = MODELS[kind](there)
    results = [riskbook.validate(here, model=model, **OUTCOME)]
    if kind != "estimator":
        updated = riskbook.update(here, model, **OUTCOME)
        results += [updated.result, updated.shareable]
        results.append(riskbook.validate(draw_cohort(3, 200), model=updated, **OUTCOME))
        results[-1].to_html(tmp_path / "report.html")
        assert ", updated" in (tmp_path / "report.html").read_text(encoding="utf-8")
        assert riskbook.predict(here, updated).risk.notna().all()
    for result in results:
        for df in (there, here):  # a baseline shows when events occurred, but no censoring
            assert held(result, df.time[df.event == 0]) == held(result, df.x) == 0
