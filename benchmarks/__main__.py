"""Time riskbook and print Markdown tables. `peers` needs R with survival, rms and riskRegression."""

import argparse
from importlib import import_module

from riskbook import progress

PARTS = ("peers", "features", "commands", "book")

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("parts", nargs="*", help=f"some of {', '.join(PARTS)}; by default all")
parts = parser.parse_args().parts or PARTS
if unknown := set(parts) - set(PARTS):
    parser.error(f"there is no part {unknown.pop()}")

progress.QUIET_SECONDS = float("inf")
for part in parts:
    import_module(f"benchmarks.{part}").main()
