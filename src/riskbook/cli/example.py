"""`riskbook example`: a public cohort to try the commands on."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from riskbook.cli.app import app
from riskbook.cli.shared import Force


@app.command()
def example(
    name: Annotated[str, typer.Argument(help="flchain, rotterdam or gbsg.")],
    out: Annotated[Path, typer.Option(metavar="FILE.csv", help="The file to write.")],
    force: Force = False,
) -> None:
    """Write a real, public cohort as CSV."""
    from riskbook.io.output import write_table
    from riskbook.io.public_cohorts import load_example

    cohort = load_example(name)
    write_table(out, cohort, kind="public cohort", force=force)
    print(f"Wrote {len(cohort):,} rows to {out}, from R's survival package (LGPL).", file=sys.stderr)
