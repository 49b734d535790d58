"""`riskbook example`: a public cohort to try the commands on."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from riskbook.cli.app import app


@app.command()
def example(
    name: Annotated[str, typer.Argument(help="flchain, rotterdam or gbsg.")],
    out: Annotated[Path, typer.Option(metavar="FILE.csv", help="The file to write.")],
) -> None:
    """Write a real, public cohort as CSV."""
    from riskbook.io.examples import load_example
    from riskbook.io.output import write_csv

    cohort = load_example(name)
    write_csv(out, cohort)
    print(f"Wrote {len(cohort):,} rows to {out}, from R's survival package (LGPL).", file=sys.stderr)
