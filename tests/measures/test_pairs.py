import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from riskbook.measures.pairs import Side, compare_with_later


@given(st.integers(0, 1000), st.integers(0, 60), st.sampled_from([1, 14, 15, 16, 254, 255, 4094, 4095, 5000]))
def test_the_tree_counts_what_a_table_of_pairs_does_whatever_levels_the_others_span(seed, n, span):
    rng = np.random.default_rng(seed)
    lowest = rng.choice([0, 5000 - span, rng.integers(5001 - span)])

    def side(size, low, high):
        level = np.r_[low, high - 1, rng.integers(low, high, size)][:size]
        return Side(np.arange(size), np.sort(1.0 * rng.integers(20, size=size)), level.astype(np.int32))

    these, others, weight = side(30, 0, 5000), side(n, lowest, lowest + span), rng.random(n)
    later = weight * (others.time > these.time[:, None])
    net, total = compare_with_later(these, others, weight, 5000)
    assert_allclose(net, (later * np.sign(these.level[:, None] - others.level)).sum(axis=1), atol=1e-12)
    assert_allclose(total, later.sum(axis=1), atol=1e-12)
