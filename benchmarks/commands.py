"""The command line: start-up, and how each command grows from 100,000 rows to 1,000,000."""

import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pyreadstat

import riskbook
from benchmarks.cohorts import whs_with_risks, women_for_gail
from benchmarks.timing import FULL, REDUCED, RISKBOOK, best, command, duration, table, verdict

OUTCOME = ("--time", "time", "--event", "event")
COMPARE = (*OUTCOME, "--horizon", 8, "--cuts", "0.04,0.08,0.16")
COLUMNS = (*COMPARE, "--old-risk", "old", "--new-risk", "new")
FORMULAS = (*COMPARE, "--old", REDUCED, "--new", FULL)


def start_up(folder: Path) -> Iterator[list[str]]:
    whs_with_risks(2000).to_csv(file := folder / "small.csv", index=False)
    runs = {
        '`python -c "import pandas"`': partial(command, sys.executable, "-c", "import pandas"),
        "`riskbook --help`": partial(command, RISKBOOK, "--help"),
        "A refused option": partial(
            command, RISKBOOK, "compare", file, *COLUMNS, "--bootstrap", -1, status=2
        ),
        "`compare`, 2,000 rows, no bootstrap": partial(
            command, RISKBOOK, "compare", file, *FORMULAS, "--bootstrap", 0
        ),
        "The same with 1,000 replicates": partial(command, RISKBOOK, "compare", file, *FORMULAS),
    }
    for name, run in runs.items():
        yield [name, duration(min(run().seconds for _ in range(4)))]
    first = runs["`compare`, 2,000 rows, no bootstrap"](NUMBA_CACHE_DIR=str(folder / "empty cache"))
    yield ["The first `compare` after installing, which compiles the kernels", duration(first.seconds)]


def growth(folder: Path) -> Iterator[list[str]]:
    def commands(n: int) -> dict[str, tuple[object, ...]]:
        whs_with_risks(n).to_csv(file := folder / f"{n}.csv", index=False)
        women_for_gail(n).to_csv(women := folder / f"women{n}.csv", index=False)
        model = folder / f"{n}.json"
        return {
            "`simulate whs`": ("simulate", "whs", "--n", n, "--out", "out.csv"),
            "`simulate nhs`": ("simulate", "nhs", "--n", n, "--out", "out.csv"),
            "`gail`": ("gail", women, "--out", "out.csv"),
            "`fit`": ("fit", file, *OUTCOME, "--formula", FULL, "--out", model),
            "`validate`, 20 replicates": (
                "validate",
                file,
                *OUTCOME,
                "--horizon",
                8,
                "--model",
                model,
                "--bootstrap",
                20,
            ),
            "`compare` columns, no bootstrap": ("compare", file, *COLUMNS, "--bootstrap", 0),
            "`compare` formulas, 20 replicates": ("compare", file, *FORMULAS, "--bootstrap", 20),
            "The same with `--report`": (
                "compare",
                file,
                *FORMULAS,
                "--bootstrap",
                20,
                "--report",
                "out.html",
            ),
        }

    smaller, larger = commands(100_000), commands(1_000_000)
    for name in smaller:
        small, large = command(RISKBOOK, *smaller[name]), command(RISKBOOK, *larger[name])
        slower, bigger = large.seconds / small.seconds, large.megabytes / small.megabytes
        met = slower <= 13 and bigger <= 11 and large.megabytes < 2000
        sizes = (f"{duration(run.seconds)}, {run.megabytes:.0f} MB" for run in (small, large))
        yield [name, *sizes, f"{slower:.1f}×, {bigger:.1f}×", verdict(met)]


def formats(folder: Path) -> Iterator[list[str]]:
    df = riskbook.simulate_whs(100_000)
    writers = {
        "csv": partial(df.to_csv, index=False),
        "parquet": df.to_parquet,
        "xlsx": partial(df.to_excel, index=False),
        "dta": partial(df.to_stata, write_index=False),
        "sav": partial(pyreadstat.write_sav, df),
        "xpt": partial(pyreadstat.write_xport, df),
    }
    for extension, write in writers.items():
        write(file := folder / f"cohort.{extension}")
        yield [extension, duration(best(partial(riskbook.read_table, file)))]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        table(["Start-up", "Time"], start_up(Path(name)))
        table(["Command", "100,000 rows", "1,000,000 rows", "Growth", "13×, 11×, 2 GB"], growth(Path(name)))
        table(["Format", "Reading 100,000 rows of 11 columns"], formats(Path(name)))
