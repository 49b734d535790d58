"""`riskbook predict`: each person's risk, from a fixed model."""

from pathlib import Path
from typing import Annotated, Any

import typer

from riskbook.cli.app import app
from riskbook.cli.delivery import print_notes
from riskbook.cli.shared import DATA_OPTIONS, Force, Source, flags, grouped, option
from riskbook.errors import InputError
from riskbook.evaluation.plan import PLAN_OPTIONS, make_plan
from riskbook.io.output import check_output, write_table
from riskbook.io.shipped import NAMES


@app.command()
@grouped
def predict(
    *,
    model: Annotated[
        str,
        typer.Option(
            "--model",
            metavar="MODEL",
            help=f"A model or equation file, or one of {', '.join(NAMES)}.",
        ),
    ],
    out: Annotated[
        Path, option("FILE.csv", "The file to write: the input's rows and columns, then the risks.")
    ],
    plan: Annotated[dict[str, Any], flags(PLAN_OPTIONS, "horizon", "extrapolate", "allow"), make_plan],
    data: Annotated[dict[str, Any], flags(DATA_OPTIONS, "landmark", "time_unit", "missing"), dict],
    name: Annotated[str, option("COL", "The new column; with several horizons, COL_5, COL_10.")] = "risk",
    force: Force = False,
    source: Source,
) -> None:
    """Give each row's risk, as a fraction. A row that cannot be scored gets a blank, and is counted."""
    check_output(out, source.file, model)
    if out.suffix.lower() != ".csv":
        raise InputError(f"--out {out} would be written as CSV. Give a name that ends in .csv.")
    from riskbook.api.prediction import read_fixed, risks_and_notes
    from riskbook.columns import fold, has_column
    from riskbook.io.spreadsheet import without_formulas

    fixed = read_fixed(model)
    predictors = set(map(fold, fixed.columns | fixed.optional_columns))
    people = source.read(text=lambda column: fold(column) not in predictors)
    risks, notes = risks_and_notes(people, fixed, **plan, **data)
    for column, risk in risks.items():
        if has_column(people, new := name + str(column).removeprefix("risk")):
            raise InputError(
                f"{source.file} already has a column {new}. Call the new one something else, with --name."
            )
        people[new] = risk.to_numpy()
    write_table(out, without_formulas(people), source.file, model, kind="predict", force=force)
    print_notes(notes)
    scored = int(risks.notna().all(axis=1).sum())
    typer.echo(f"Wrote {out}, with a risk for {scored:,} of its {len(people):,} rows.", err=True)
