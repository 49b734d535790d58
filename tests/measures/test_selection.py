import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from riskbook.measures.selection import values_past

VALUES = st.one_of(st.floats(-1e300, 1e300), st.floats(0, 1), st.sampled_from([0.0, 5e-324, 0.1, 1.0]))


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.tuples(VALUES, st.integers(0, 3)), min_size=1, max_size=60))
def test_they_are_the_order_statistics_of_the_repeated_rows(rows):
    values, counts = map(np.array, zip(*rows, strict=True))
    repeated = np.sort(np.repeat(values, counts))
    found = values_past(values, 1.0 * counts, np.arange(len(repeated)) + 0.5)
    np.testing.assert_array_equal(found, repeated)


def test_a_replicate_with_no_values_spoils_no_other():
    values = np.array([[np.nan] * 4, [4.0, 1.0, 3.0, 2.0]])
    assert values_past(values, np.ones(4), np.array([1.5]))[1] == 2
