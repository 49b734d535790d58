import numpy as np
import pytest
from numpy.testing import assert_allclose

from riskbook.evaluation.folds import fit_each
from riskbook.formula.parser import parse
from riskbook.models.fitted.formula_model import FormulaModel
from riskbook.models.fitted.regression import Regression
from riskbook.outcome import Outcome, Role


@pytest.mark.parametrize("design", ["binary", "strata", "competing"])
def test_a_batch_of_refits_equals_each_alone_and_names_a_penalised_term(draw_cohort, design):
    df = draw_cohort(2, 200)
    events = df.cause if design == "competing" else df.event
    outcome = Outcome.binary(events) if design == "binary" else Outcome(df.time, events, weight=df.w)
    exposed = 1.0 * (np.arange(200) < 60)
    stratum = np.arange(200) % 2 if design == "strata" else None
    with_offset = np.column_stack([df.u, exposed, df.old])
    model = Regression(with_offset, ["u", "exposed"], outcome, stratum, horizons=[2, 5])
    counts = 1.0 * np.random.default_rng(2).poisson(1, (3, 200))
    counts[1, (exposed == 1) & (events == 1)] = 0

    first, penalised, last = fit_each(FormulaModel(parse("u")), model, outcome, counts, Role.REPLICATE)
    assert_allclose(
        [first.risks, last.risks], [model(outcome.replicate(counts[b])) for b in (0, 2)], rtol=1e-9
    )
    assert (first.problem, penalised.problem) == ("", "exposed")
    assert np.isfinite(penalised.risks).all()
