import math

import pytest

from riskbook.analyses.papers.labels import LABELS
from riskbook.analyses.papers.published import published
from riskbook.analyses.rosner import PAPER
from riskbook.analyses.rosner.exhibits import PUBLISHED_LABELS, with_se


@pytest.mark.parametrize(
    ("estimate", "se", "text"),
    [(-0.004312, 0.000714, "−0.00431 (0.00071)"), (0.368, 0.12, "0.37 (0.12)"), (math.nan, math.nan, "–")],
)
def test_an_estimate_is_as_precise_as_its_error(estimate, se, text):
    assert with_se(estimate, se).split() == text.split()


def test_every_scored_quantity_has_a_label():
    assert set(published(PAPER).query("role != 'input'")["quantity"]) <= {*LABELS, *PUBLISHED_LABELS}
