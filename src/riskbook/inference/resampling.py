"""The bootstrap and cross-validation, as vectors of counts over rows that never move."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from riskbook.arrays import Floats, Ints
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

    return in_parallel(replicate, replicates, n, jobs, "Bootstrap")


def stratified_folds(status: np.ndarray, folds: int, seed: Seed) -> Ints:
    """Deal rows in time order into folds, so that each has its share of every kind of ending, early and late."""
    folds, rng = min(folds, len(status)), np.random.default_rng(seed)
    hands = rng.permuted(np.tile(np.arange(folds), (-(-len(status) // folds), 1)), axis=1)
    fold = np.empty(len(status), np.int64)
    fold[np.argsort(status, kind="stable")] = hands.ravel()[: len(status)]
    return fold


def in_parallel(task: Callable[[int], T], count: int, n: int, jobs: int | None, label: str) -> list[T]:
    """Return `task(0)`, `task(1)` and so on, each of which works on `n` rows."""
    workers = jobs or (default_jobs() if n >= FEWEST_ROWS else 1)
    if workers == 1 or not count:
        return list(track(map(task, range(count)), count, label))
    with threadpool_limits(1):
        threads = ThreadPoolExecutor(workers)
        try:
            return list(track(threads.map(task, range(count)), count, label))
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
