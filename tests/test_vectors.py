import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from riskbook.vectors import argsort, dot, pick, sums_by

NEIGHBOURS = st.builds(
    lambda x, k: x * (1 + k * 2.0**-52), st.sampled_from([-1, 0.0, -0.0, 0.3]), st.integers(0, 200)
)


@given(arrays(float, st.integers(0, 200), elements=st.floats(allow_nan=False) | NEIGHBOURS))
def test_the_order_is_numpys_stable_one(values):
    np.testing.assert_array_equal(argsort(values), np.argsort(values, kind="stable"))


def test_dot_takes_a_mask():
    assert dot(np.array([1.5, 2, 4]), np.array([True, False, True])) == 5.5


def test_each_replicate_of_a_batch_is_sorted_and_summed_alone():
    values = np.array([[3.0, 1, 2], [1 + 2.0**-52, 1, -5]])
    assert pick(values, argsort(values)).tolist() == np.sort(values).tolist()
    assert sums_by([[0, 0, 1], [2, 1, 2]], values[0], 3).tolist() == [[4, 2, 0], [0, 1, 5]]


@given(st.integers(1, 40), st.integers(0, 100))
def test_sums_by_few_groups_or_many_are_bincounts(groups, n):
    group, values = np.random.default_rng(n).integers(groups, size=n), np.arange(n, dtype=float)
    assert sums_by(group, values, groups).tolist() == np.bincount(group, values, groups).tolist()
