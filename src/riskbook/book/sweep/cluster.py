"""Send runs to the workers of a Dask cluster, which need riskbook but none of this machine's files."""

import logging
import os
import sys
from collections.abc import Callable, Mapping
from concurrent.futures import CancelledError
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from riskbook.book.fingerprint import digest, quoted, source_digest
from riskbook.book.jobs import Job
from riskbook.book.parameters import Parameters, declared
from riskbook.book.sweep.one_run import Finished, Recorded, run_one
from riskbook.errors import InputError

if TYPE_CHECKING:
    from distributed import Client

CONNECT_SECONDS = 10
NUMERICAL = ("numpy", "scipy", "pandas", "numba", "lifelines")
RESUME = "Finished runs are kept, and the same command does the rest."


def on_cluster(chapter: Job, points: Mapping[int, Parameters], address: str) -> Finished:
    """Yield each numbered run as it ends. Dask gives a lost worker's runs to the others."""
    with _connect(address) as client:
        from distributed import KilledWorker, as_completed

        if not client.nthreads():
            print(f"Waiting for a worker. Start one with: dask worker {address}", file=sys.stderr)
        defaults, expected = declared(chapter.text), _versions(chapter)
        uploads: dict[str, Any] = {}
        futures = {}
        for number, point in points.items():
            names = _files_in(defaults | point)
            for name in names - uploads.keys():
                # As a task and not scattered data, so that it outlives the worker that holds it.
                uploads[name] = client.submit(bytes, Path(name).read_bytes())
            files = {name: uploads[name] for name in names}
            futures[client.submit(_run_on_worker, chapter, point, files, expected, pure=False)] = number
        for future in as_completed(futures):
            try:
                result = future.result()
            except KilledWorker:
                result = Recorded({}, "Every worker that took this run died. Is there enough memory?")
            except InputError:
                raise
            except (CancelledError, OSError) as error:
                raise InputError(f"The cluster at {address} was lost ({error}). {RESUME}") from None
            except Exception as error:
                raise InputError(
                    f"The cluster at {address} could not start a run ({error!r}). Install this version of "
                    f"riskbook for the scheduler and for every worker. {RESUME}"
                ) from None
            yield futures[future], result


def _connect(address: str) -> "Client":
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask. Install it with: pip install 'riskbook[cluster]'") from None
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # failures are raised, not logged
    try:
        return Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {address}: {error}. "
            "Give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786."
        ) from None


def _run_on_worker(
    chapter: Job, point: Parameters, files: dict[str, bytes], expected: dict[str, str]
) -> Recorded:
    from distributed import get_worker

    for name, found in _versions(chapter).items():
        if found != expected.get(name, found):
            raise InputError(
                f"The worker {get_worker().address} has another version of {name} ({found}, not "
                f"{expected[name]}), so its results could differ. Install the same one there. {RESUME}"
            )
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        copies = {name: Path(folder, str(number), Path(name).name) for number, name in enumerate(files)}
        for name, copy in copies.items():
            copy.parent.mkdir()
            copy.write_bytes(files[name])
        values = declared(chapter.text) | point
        here = _map_text(values, lambda text: str(copies.get(text, text)))
        moved = {name: value for name, value in here.items() if value != values[name]}
        return run_one(chapter, point | moved, threads=1)  # a worker runs as many as it has threads


def _versions(chapter: Job) -> dict[str, str]:
    """All that a run takes from the machine it is on. A file that is missing there fails the run itself."""
    modules = {file.name for file in Path().glob("*.py") if file.stem in chapter.text}
    files = (_files_in(quoted(chapter.text)) - _files_in(declared(chapter.text))) | modules
    return (
        {"riskbook": source_digest()}
        | {package: version(package) for package in NUMERICAL}
        | {f"the file {name}": digest(Path(name)) for name in files}
    )


def _files_in(value: Any) -> set[str]:
    texts: list[str] = []
    _map_text(value, texts.append)
    # Unlike Path.is_file, this does not fail on text that is too long to be a path.
    return {text for text in texts if Path(text).suffix and os.path.isfile(text)}  # noqa: PTH113


def _map_text(value: Any, function: Callable[[str], Any]) -> Any:
    if isinstance(value, dict):
        return {name: _map_text(item, function) for name, item in value.items()}
    if isinstance(value, list):
        return [_map_text(item, function) for item in value]
    return function(value) if isinstance(value, str) else value
