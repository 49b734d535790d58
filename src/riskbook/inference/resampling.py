"""The bootstrap and cross-validation, as vectors of counts over rows that never move."""

import math
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from riskbook.arrays import Floats, Ints
from riskbook.progress import track

T = TypeVar("T")
Seed = int | tuple[int, ...]
FEWEST_ROWS = 10_000  # in a task; with fewer, threads spend longer waiting for the interpreter than they save
MOST_THREADS = 8  # by default; each holds its own copies of the row-length arrays
BATCH_ROWS, MOST_IN_BATCH = 2**18, 128  # enough to hide the interpreter, few enough for the processor's cache


def in_batches(count: int, n: int) -> list[Ints]:
    """Split the numbers below `count` into batches of equal size, for work on `n` rows."""
    batches = math.ceil(count / min(max(BATCH_ROWS // n, 1), MOST_IN_BATCH))
    batches += batches % 2 * (batches > 1)  # an even number keeps two cores busy to the end
    return np.array_split(np.arange(count), min(batches, count)) if count else []


def bootstrap_batches(
    statistic: Callable[[Floats], T], n: int, replicates: int, seed: Seed, jobs: int | None = None
) -> list[T]:
    """Call `statistic(counts)` for batches of resamples; `counts[b, i]` is how often resample `b` drew row `i`.

    Each replicate has its own random stream, and the batches do not depend on `jobs`, so nor does the result.
    Arithmetic raises no warning: a replicate that has no value gets NaN.
    """
    batches = in_batches(replicates, n)

    def batch(number: int) -> T:
        counts = np.empty((len(batches[number]), n))
        for row, replicate in zip(counts, batches[number], strict=True):
            rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(replicate,)))
            row[:] = np.bincount(rng.integers(n, size=n), minlength=n)
        with np.errstate(all="ignore"):
            return statistic(counts)

    # Once it has freed a block this large, glibc keeps smaller ones for reuse, and does not map them afresh.
    np.empty(31 * 2**20, np.uint8)
    return in_parallel(batch, list(map(len, batches)), n, jobs, "Bootstrap")


def bootstrap(
    statistic: Callable[[Floats], T], n: int, replicates: int, seed: Seed, jobs: int | None = None
) -> list[T]:
    """The same resamples, for a `statistic` that takes one vector of counts at a time."""
    batches = bootstrap_batches(
        lambda counts: list(map(statistic, counts)), n, replicates, seed, _workers(n, jobs)
    )
    return [value for batch in batches for value in batch]


def stratified_folds(status: np.ndarray, folds: int, seed: Seed) -> Ints:
    """Deal rows in time order into folds, so that each has its share of every kind of ending, early and late."""
    folds, rng = min(folds, len(status)), np.random.default_rng(seed)
    hands = rng.permuted(np.tile(np.arange(folds), (-(-len(status) // folds), 1)), axis=1)
    fold = np.empty(len(status), np.int64)
    fold[np.argsort(status, kind="stable")] = hands.ravel()[: len(status)]
    return fold


def in_parallel(
    task: Callable[[int], T], sizes: Sequence[int], n: int, jobs: int | None, label: str
) -> list[T]:
    """Return `task(0)`, `task(1)` and so on. Each does `sizes[k]` pieces of work on `n` rows.

    At Ctrl-C or an error, the tasks under way finish and no other starts.
    """
    workers, numbers = min(_workers(n * max(sizes, default=0), jobs), len(sizes)), range(len(sizes))
    found: list[T] = []

    def pieces(results: Iterator[T]) -> Iterator[int]:
        for result, size in zip(results, sizes, strict=True):
            found.append(result)
            yield from range(size)

    with one_blas_thread():
        threads = ThreadPoolExecutor(max(workers, 1))
        try:
            results = threads.map(task, numbers) if workers > 1 else map(task, numbers)
            list(track(pieces(results), sum(sizes), label))
        finally:
            threads.shutdown(cancel_futures=True)
    return found


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep BLAS from using threads of its own, which cost more than they save here, and change the rounding."""
    with _libraries().limit(limits=1, user_api="blas"):
        yield


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()  # finding them takes milliseconds


def _workers(n: int, jobs: int | None) -> int:
    return jobs or (default_jobs() if n >= FEWEST_ROWS else 1)


def default_jobs() -> int:
    """Use every core, unless OMP_NUM_THREADS says that this process shares them with others."""
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    return max(int(allowed), 1) if allowed.isdigit() else min(os.cpu_count() or 1, MOST_THREADS)
