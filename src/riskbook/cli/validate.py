"""`riskbook validate`: does a model hold in this cohort?"""

from typing import Annotated

import riskbook
from riskbook.cli.analysis import MODEL, Analysis
from riskbook.cli.app import app
from riskbook.cli.delivery import Output
from riskbook.cli.shared import OutcomeFlags, Source, grouped, option


@app.command()
@grouped
def validate(
    *,
    risk: Annotated[str | None, option("COL", "Predicted risks: a column for each horizon.")] = None,
    model: Annotated[str | None, option("[NAME=]MODEL", f"In place of --risk. {MODEL}")] = None,
    outcome: OutcomeFlags,
    analysis: Analysis,
    output: Output,
    source: Source,
) -> None:
    """Judge one model on a cohort: a fixed one as it is, and a formula by cross-validation."""
    keywords = outcome.keywords() | analysis.keywords()
    output.check(source)
    output.deliver(riskbook.validate(source.read(), risk=risk, model=model, **keywords))
