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
from riskbook.outcome import Outcome
from riskbook.outcome.sampling import Sampling
from riskbook.progress import track

T = TypeVar("T")
Seed = int | tuple[int, ...]
FEWEST_ROWS = 10_000  # in a task; with fewer, threads spend longer waiting for the interpreter than they save
MOST_THREADS = 8  # by default; each holds its own copies of the row-length arrays
BATCH_ROWS, MOST_IN_BATCH = 2**18, 256  # enough to hide the interpreter, few enough for the processor's cache


def in_batches(count: int, n: int) -> list[Ints]:
    """Split the numbers below `count` into batches of equal size, for work on `n` rows."""
    batches = math.ceil(count / min(max(BATCH_ROWS // n, 1), MOST_IN_BATCH))
    batches += batches % 2 * (batches > 1)  # an even number keeps two cores busy to the end
    return np.array_split(np.arange(count), min(batches, count)) if count else []


def sampling_units(outcome: Outcome) -> Ints:
    """Number what stays whole in a split: each row's cluster, or else the row."""
    if outcome.cluster is None:
        return np.arange(len(outcome))
    return np.unique(outcome.cluster, return_inverse=True)[1]


def bootstrap_batches(
    statistic: Callable[[Floats], T],
    units: Sampling | Ints,
    replicates: int,
    seed: Seed,
    jobs: int | None = None,
) -> list[T]:
    """Call `statistic(counts)` for batches of resamples; `counts[b, i]` is how often resample `b` drew row `i`.

    `units` is the sampling design; or, for a simple sample, each row's number in an order that does not change.
    Each replicate has its own random stream, and the batches do not depend on `jobs`, so nor does the result.
    Arithmetic raises no warning: a replicate that has no value gets NaN.
    """
    n = len(units.unit if isinstance(units, Sampling) else units)
    if not (batches := in_batches(replicates, n)):
        return []

    def resample(rng: np.random.Generator) -> np.ndarray:
        if isinstance(units, Sampling):
            return units.resample(rng)
        return np.bincount(rng.integers(n, size=n), minlength=n).take(units)

    def batch(number: int) -> T:
        counts = np.empty((len(batches[number]), n))
        for row, replicate in zip(counts, batches[number], strict=True):
            row[:] = resample(np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(replicate,))))
        with np.errstate(all="ignore"):
            return statistic(counts)

    # Once it has freed a block this large, glibc keeps smaller ones for reuse, and does not map them afresh.
    np.empty(31 * 2**20, np.uint8)
    return in_parallel(batch, list(map(len, batches)), n, jobs, "Bootstrap")


def stratified_folds(outcome: Outcome, folds: int, seed: Seed) -> Ints:
    """Deal rows in time order into folds, so that each has its share of every kind of ending, early and late.

    Clusters are dealt whole, in order of the mean of their rows' places in that sequence. Sampling strata are dealt
    one after another, so that each is spread over the folds.
    """
    status, sampling, cluster = outcome.timeline.status, outcome.sampling, outcome.cluster
    sequence = np.argsort(status, kind="stable")
    if sampling is not None and cluster is not None:
        units, cluster = np.unique(cluster, return_inverse=True)
        place = np.bincount(cluster[sequence], np.arange(len(status))) / np.bincount(cluster)
        sequence = np.lexsort((place, sampling.stratum[units]))
    elif sampling is not None:
        sequence = np.lexsort((sampling.stratum[sampling.unit], status))
    folds, rng = min(folds, len(sequence)), np.random.default_rng(seed)
    hands = rng.permuted(np.tile(np.arange(folds), (-(-len(sequence) // folds), 1)), axis=1)
    fold = np.empty(len(sequence), np.int64)
    fold[sequence] = hands.ravel()[: len(sequence)]
    return fold if cluster is None else fold[cluster]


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
