import math
import threading
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from riskbook.inference.intervals import Z, interval
from riskbook.inference.resampling import bootstrap_batches, in_parallel


def test_bootstrap_recovers_the_error_of_a_mean_with_any_number_of_threads():
    x = np.random.default_rng(0).normal(size=200)
    one, three = (
        list(np.hstack(bootstrap_batches(lambda counts: counts @ x / 200, np.arange(200), 2000, 7, jobs)))
        for jobs in (1, 3)
    )
    assert one == three
    assert np.std(one) == pytest.approx(x.std() / math.sqrt(200), rel=0.05)


def test_intervals_are_symmetric_on_the_scale_of_their_range():
    assert interval(2, 0.5, 0, math.inf) == pytest.approx(2 * np.exp([-Z / 4, Z / 4]))
    assert interval(0.9, 0.09, 0, 1) == pytest.approx(stats.logistic.cdf(math.log(9) + np.array([-Z, Z])))
    assert interval(0.5, 0.1, -math.inf, 1) == pytest.approx(1 - 0.5 * np.exp([Z / 5, -Z / 5]))
    assert interval(1, 1, -math.inf, math.inf) == pytest.approx([1 - Z, 1 + Z])


@given(st.floats(0, 1), st.floats(0, 100))
def test_an_interval_holds_its_estimate_and_stays_in_range(estimate, se):
    lower, upper = interval(estimate, se, 0, 1)
    assert 0 <= lower <= estimate + 1e-12 <= upper + 2e-12 <= 1 + 2e-12


def test_a_replicate_is_the_same_in_a_batch_of_any_size():
    few, many = (np.vstack(bootstrap_batches(np.copy, np.arange(50), count, 3, 2)) for count in (5, 300))
    assert (many.sum(axis=1) == 50).all() and len(many) == 300
    np.testing.assert_array_equal(few, many[:5])


def test_an_interruption_starts_no_further_task_and_leaves_no_thread():
    started, threads = [], threading.active_count()

    def task(number):
        started.append(number)
        if not number:
            raise KeyboardInterrupt
        time.sleep(0.01)

    with pytest.raises(KeyboardInterrupt):
        in_parallel(task, [1] * 1000, 10, 2, "Work")
    assert len(started) < 1000 and threading.active_count() == threads
