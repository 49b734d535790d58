"""What needs the repository: a contributor's wait for the tests, and the scorecard beside release 0.1.0's."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import command, duration, table, verdict

ROOT, FIRST_RELEASE = Path(__file__).parents[1], "7ff095e"
COHORTS = """
import importlib, sys, timeit
reproduce = importlib.import_module(f"riskbook.analyses.{sys.argv[1]}.reproduction").reproduce
print(min(timeit.timeit(lambda: reproduce(seed), number=1) for seed in range(int(sys.argv[2]))))
"""


def _clone(folder: Path, commit: str) -> Path:
    subprocess.run(["git", "clone", "--quiet", ROOT, folder], check=True)
    subprocess.run(["git", "-C", folder, "checkout", "--quiet", commit], check=True)
    return folder


def _cohort(source: Path, paper: str, rounds: int) -> float:
    """The best time on one core, as each of the scorecard's workers has."""
    environment = os.environ | {"PYTHONPATH": str(source / "src"), "OMP_NUM_THREADS": "1"}
    words = [sys.executable, "-c", COHORTS, paper, str(rounds)]
    return float(subprocess.run(words, env=environment, capture_output=True, check=True).stdout)


def scorecard() -> None:
    with tempfile.TemporaryDirectory() as name:
        first = _clone(Path(name), FIRST_RELEASE)
        times = {
            title: [_cohort(source, paper, rounds) for source in (ROOT, first)]
            for title, paper, rounds in (("2009 paper", "cook_ridker", 8), ("2013 paper", "rosner", 4))
        }
    times["Both"] = list(map(sum, zip(*times.values(), strict=True)))
    table(
        ["One cohort of the scorecard", "Now", "Release 0.1.0", "Ratio", "At most"],
        (
            [
                title,
                duration(now),
                duration(then),
                f"{now / then:.1f}×",
                f"1.5×, {verdict(now <= 1.5 * then)}",
            ]
            for title, (now, then) in times.items()
        ),
    )


def tests() -> None:
    with tempfile.TemporaryDirectory() as name:
        clone = _clone(Path(name), "HEAD")
        book, test = (command("make", target, folder=clone).seconds for target in ("book", "test"))
    row = [duration(book), duration(test), f"{test / book:.1f}×", f"2×, {verdict(test <= 2 * book)}"]
    table(["`make book`, in a fresh clone", "Then `make test`", "Ratio", "At most"], [row])
