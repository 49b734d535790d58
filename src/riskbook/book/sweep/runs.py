"""Run one chapter for many sets of parameters, each in a kernel of its own, keeping every result."""

import json
import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import as_completed
from contextlib import closing
from pathlib import Path

from riskbook.book.fingerprint import digest, run_digest
from riskbook.book.jobs import Job
from riskbook.book.kernel import cores, side_by_side
from riskbook.book.parameters import Parameters
from riskbook.book.runner import MAX_WORKERS
from riskbook.book.sweep.cluster import on_cluster
from riskbook.book.sweep.one_run import Finished, Recorded, run_one
from riskbook.errors import InputError
from riskbook.io.output import write_text
from riskbook.progress import track


def run_many(
    chapter: Job,
    points: Sequence[Parameters],
    kept: Path,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    cache: bool = True,
) -> list[Recorded]:
    """Return a result for each of `points`, in their order.

    Parameters
    ----------
    chapter : Job
        The chapter, with a digest of all but its parameters that decides a result.
    points : sequence of dict
        The parameters of each run.
    kept : Path
        The folder in which each successful run is kept as soon as it ends, so that none is done twice.
    jobs : int, optional
        How many runs go side by side on this machine. By default, one a core.
    scheduler : str, optional
        The address of a Dask scheduler, whose workers then do the runs.
    cache : bool
        Whether to use what `kept` already holds.
    """
    if jobs and scheduler:
        raise InputError("Give --jobs or --scheduler, not both. On a cluster, the workers set the pace.")
    files = [kept / f"{digest(chapter.digest, run_digest(chapter.text, point))}.json" for point in points]
    results = {number: result for number, file in enumerate(files) if cache and (result := _read(file))}
    waiting = {number: point for number, point in enumerate(points) if number not in results}
    print(f"Runs: {len(waiting)} to do, {len(results)} kept from before", file=sys.stderr)
    finished = (
        on_cluster(chapter, waiting, scheduler) if scheduler else _on_this_machine(chapter, waiting, jobs)
    )

    try:
        kept.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot keep the runs in {kept}: {error.strerror}. Choose another place.") from None
    try:
        with closing(finished):
            for number, result in track(finished, len(waiting), "Runs") if waiting else ():
                if result.error:
                    setting = ", ".join(f"{name}={value}" for name, value in points[number].items())
                    print(f"Run {number + 1} ({setting}) failed: {result.error}", file=sys.stderr)
                else:
                    write_text(files[number], json.dumps(result.values))
                results[number] = result
    except KeyboardInterrupt:
        done = sum(not result.error for result in results.values())
        advice = "The same command" + ("" if cache else ", without --no-cache,")
        print(f"Stopped with {done} of {len(points)} runs kept. {advice} does the rest.", file=sys.stderr)
        raise
    return [results[number] for number in range(len(points))]


def _on_this_machine(chapter: Job, points: Mapping[int, Parameters], jobs: int | None) -> Finished:
    workers = min(len(points), jobs or min(cores(), MAX_WORKERS))
    threads = max(1, cores() // workers)
    with side_by_side(lambda number: run_one(chapter, points[number], threads), points, workers) as futures:
        for future in as_completed(futures):
            yield futures[future], future.result()


def _read(file: Path) -> Recorded | None:
    try:
        return Recorded(json.loads(file.read_bytes()))
    except (OSError, ValueError):
        return None
