"""A race between riskbook and a peer: the same data, warm, in interleaved rounds."""

import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.cohorts import write_csv
from benchmarks.timing import Run, call, duration, verdict

HEADER = ["Work", "Rows", "riskbook", "Peer", "Its time", "Ratio", "Target"]
BUDGET, MOST_ROUNDS = 6.0, 9  # seconds for the rounds of one race


class Absent(Exception):
    """A peer is not installed."""


def race(
    work: str,
    rows: int,
    ours: Callable[[], Any],
    name: str,
    peer: Callable[[], Run],
    target: float,
    agree: float | None = None,
    per: tuple[int, int] = (1, 1),
) -> list[str]:
    """Compare the best times, each divided `per` its replicates. `agree` is how far apart the answers may be."""
    mine, theirs = [call(ours)], []
    with suppress(Absent):
        theirs.append(peer())
        if agree is not None:
            np.testing.assert_allclose(mine[0].answer, theirs[0].answer, agree, 1e-6, err_msg=work)
    # A peer that takes longer than the budget gains nothing from being warm, and runs once.
    while len(mine) < 2 or (len(mine) < MOST_ROUNDS and sum(run.seconds for run in mine[1:]) < BUDGET / 2):
        mine.append(call(ours))
        if theirs and sum(run.seconds for run in theirs) < BUDGET:
            theirs.append(peer())
    fast = min(run.seconds for run in mine) / per[0]
    if not theirs:
        return [work, f"{rows:,}", duration(fast), name, "not installed", "", f"{target:g}×, not measured"]
    slow = min(run.seconds for run in theirs) / per[1]
    outcome = f"{target:g}×, {verdict(slow / fast >= target)}"
    return [work, f"{rows:,}", duration(fast), name, duration(slow), f"{slow / fast:.1f}×", outcome]


@contextmanager
def served(*command: object) -> Iterator[Callable[[str], Run]]:
    """Start a program that answers a job's name with a line of seconds and answers."""
    arguments = list(map(str, command))

    def absent(job: str) -> Run:
        raise Absent

    if not shutil.which(arguments[0]):
        yield absent
        return
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as peer:

        def ask(job: str) -> Run:
            with suppress(BrokenPipeError):
                peer.stdin.write(f"{job}\n".encode())
            if not (line := peer.stdout.readline()):  # it has stopped, and said why on standard error
                raise Absent
            seconds, *answer = map(float, line.split())
            return Run(seconds, answer=answer)

        yield ask


@contextmanager
def r_session(
    df: pd.DataFrame, replicates: int, *formulas: str
) -> Iterator[Callable[[str], Callable[[], Run]]]:
    """Give, for the name of a job in peers.R, the peer that runs it."""
    with tempfile.TemporaryDirectory() as folder:
        write_csv(df, file := Path(folder, "cohort.csv"))
        with served("Rscript", Path(__file__).with_name("peers.R"), file, replicates, *formulas) as ask:
            yield partial(partial, ask)
