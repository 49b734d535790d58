"""What a command costs besides its analysis: starting, compiling and reading."""

import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pyreadstat

import riskbook
from benchmarks.cohorts import awkward, write_csv
from benchmarks.timing import RISKBOOK, best, command, duration, table, verdict

README = ("--time", "futime", "--event", "death", "--horizon", 3652, "--cuts", "0.1,0.2,0.4")
README += ("--old", "age + sex", "--new", "age + sex + log(kappa + lambda)", "--report", "flchain.html")
SMALL = ("--time", "time", "--event", "event", "--horizon", 5, "--risk", "new")


def _start_up(folder: Path) -> Iterator[list[str]]:
    command(RISKBOOK, "example", "flchain", "--out", file := folder / "flchain.csv")
    compare = partial(command, RISKBOOK, "compare", file, *README)
    readme = partial(compare, NUMBA_CACHE_DIR=str(folder / "kernels"))
    first = readme().seconds
    write_csv(awkward(500, 8), small := folder / "small.csv")
    runs = [
        partial(command, sys.executable, "-c", "import pandas"),
        partial(command, RISKBOOK, "--help"),
        partial(compare, "--bootstrap", -1, status=2),
        partial(command, RISKBOOK, "validate", small, *SMALL),
        readme,
    ]
    rounds = [[run().seconds for run in runs] for _ in range(3)]
    pandas, helped, refused, validated, warm = map(min, zip(*rounds, strict=True))
    yield ['`python -c "import pandas"`', duration(pandas), "", ""]
    for name, seconds, target in (
        ("`riskbook --help`", helped, 1),
        ("A refused option", refused, 1),
        ("`validate` of a risk column in 500 rows", validated, 3),
        ("The README's `compare --report`", warm, 14),
        ("What compiling adds to its first run", first - warm, 10),
    ):
        ratio = seconds / pandas
        yield [name, duration(seconds), f"{ratio:.1f}×", f"at most {target}×, {verdict(ratio <= target)}"]


def _formats(folder: Path) -> Iterator[list[str]]:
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


def start_up() -> None:
    with tempfile.TemporaryDirectory() as name:
        table(["Whole process", "Time", "Ratio to the first", "Target"], _start_up(Path(name)))


def formats() -> None:
    with tempfile.TemporaryDirectory() as name:
        table(["Format", "Reading 100,000 rows of 11 columns"], _formats(Path(name)))
