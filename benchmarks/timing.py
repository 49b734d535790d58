"""Measuring time and memory, and printing what was measured."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

RISKBOOK = str(Path(sys.executable).with_name("riskbook"))
FULL = "age + diabetes:hba1c + smoker + log(sbp) + log(hdl) + log(tc) + log(hscrp) + parental_mi"
REDUCED = FULL.replace(" + log(sbp)", "")
CUTS = (0.04, 0.08, 0.16)


class Run(NamedTuple):
    seconds: float
    megabytes: float = float("nan")
    answer: Any = None


def call(work: Callable[[], Any]) -> Run:
    started = time.perf_counter()
    answer = work()
    return Run(time.perf_counter() - started, answer=answer)


def best(work: Callable[[], Any], budget: float = 1.0) -> float:
    """The shortest of the calls that fit in `budget` seconds. There are at least two, as the first may compile."""
    times: list[float] = []
    while len(times) < 2 or sum(times) < budget:
        times.append(call(work).seconds)
    return min(times)


def command(*arguments: object, status: int = 0, folder: Path | None = None, **environment: str) -> Run:
    """Time a command, and find the peak resident memory of its largest process. Needs Linux."""
    # A child inherits its parent's peak, so a fresh small process launches the command and reports.
    launcher = (
        "import resource, subprocess, sys, time; t = time.perf_counter(); "
        "code = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode; "
        "print(time.perf_counter() - t, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, code)"
    )
    with tempfile.TemporaryDirectory() as scratch:
        done = subprocess.run(
            [sys.executable, "-c", launcher, *map(str, arguments)],
            cwd=folder or scratch,
            env=os.environ | environment,
            capture_output=True,
            text=True,
            check=True,
        )
    seconds, kilobytes, code = map(float, done.stdout.split())
    if code != status:
        raise RuntimeError(f"{arguments} exited with {code:.0f}:\n{done.stderr}")
    return Run(seconds, kilobytes / 1e3)


def duration(seconds: float) -> str:
    return f"{seconds * 1e3:.3g}\xa0ms" if seconds < 0.9995 else f"{seconds:.3g}\xa0s"


def verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def table(header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """Print a Markdown table, each row as soon as it is measured."""
    header = list(header)
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
