"""`riskbook fit`: develop a model, to be validated elsewhere."""

from pathlib import Path
from typing import Annotated

import typer

import riskbook
from riskbook.cli.app import app
from riskbook.cli.delivery import print_model
from riskbook.cli.shared import Force, OutcomeFlags, Source, grouped, option
from riskbook.io.output import check_output


@app.command()
@grouped
def fit(
    *,
    formula: Annotated[
        str, typer.Option("--formula", metavar="FORMULA", help='Such as "age + log(sbp) + C(grade)".')
    ],
    out: Annotated[Path, option("MODEL.json", "The model file to write. It holds no patient's row.")],
    outcome: OutcomeFlags,
    seed: Annotated[int, option("S", "For --impute: the same seed gives the same model.")] = 1,
    force: Force = False,
    source: Source,
) -> None:
    """Fit a Cox model, or a logistic one to a binary outcome, and save it."""
    keywords = outcome.keywords()
    check_output(out, source.file, kind="model", force=force)
    model = riskbook.fit(source.read(), formula, seed=seed, **keywords)
    riskbook.save_model(model, out)
    print_model(model)
    typer.echo(f"Wrote {out}.", err=True)
