"""The bootstrap and cross-validation, as vectors of counts over rows that never move."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from riskbook.arrays import Floats
from riskbook.errors import InputError
from riskbook.progress import track

T = TypeVar("T")
Seed = int | tuple[int, ...]
FEWEST_ROWS = 10_000  # with fewer, threads spend longer waiting for the interpreter than they save
MOST_THREADS = 8  # by default; each holds its own copies of the row-length arrays


def bootstrap(
    statistic: Callable[[Floats], T], n: int, replicates: int, seed: Seed, jobs: int | None = None
) -> list[T]:
    """Call `statistic(counts)` for each resample of `n` rows; `counts[i]` is how often row `i` was drawn.

    Each replicate has its own random stream, so the result is the same for any number of `jobs`.
    """

    def replicate(number: int) -> T:
        rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(number,)))
        return statistic(np.bincount(rng.integers(n, size=n), minlength=n).astype(float))

    if not replicates:
        return []
    with threadpool_limits(1):
        threads = ThreadPoolExecutor(jobs or (default_jobs() if n >= FEWEST_ROWS else 1))
        try:
            return list(track(threads.map(replicate, range(replicates)), replicates, "Bootstrap"))
        finally:
            threads.shutdown(cancel_futures=True)


def cross_validate(predict: Callable[[Floats], Floats], n: int, folds: int, seed: Seed) -> Floats:
    """Return each row's prediction from a fit that left out its fold.

    `predict(counts)` fits to the rows whose count is 1 and predicts for all `n`, along its last axis.
    """
    if not 2 <= folds <= n:
        raise InputError(f"folds={folds} cannot split {n} rows. Choose a number from 2 to {n}.")
    held_out = np.float64(0)
    for left_out in _folds(n, folds, seed):
        held_out = np.where(left_out, predict(1.0 - left_out), held_out)  # type: ignore[assignment]
    return np.asarray(held_out)


def _folds(n: int, folds: int, seed: Seed) -> Iterator[np.ndarray]:
    fold = np.random.default_rng(seed).permutation(n) % folds
    return (fold == number for number in range(folds))


def default_jobs() -> int:
    """Use every core, unless OMP_NUM_THREADS says that this process shares them with others."""
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    return max(int(allowed), 1) if allowed.isdigit() else min(os.cpu_count() or 1, MOST_THREADS)
