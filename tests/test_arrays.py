import numba
import pytest

from riskbook.arrays import kernel


@pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled, so nothing is cached")
def test_a_kernel_that_cannot_be_cached_still_runs_and_says_why(capsys):
    double = eval("lambda x: 2 * x")  # with no source file, numba finds nowhere to keep it
    assert kernel(double)(21) == 42
    assert "NUMBA_CACHE_DIR" in capsys.readouterr().err
