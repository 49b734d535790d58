"""`riskbook validate`: does a model hold in this cohort?"""

from typing import Annotated

import riskbook
from riskbook.cli.app import app
from riskbook.cli.delivery import Output
from riskbook.cli.shared import MODEL, DataFlags, PlanFlags, Source, grouped, option


@app.command()
@grouped
def validate(
    *,
    risk: Annotated[str | None, option("COL", "Predicted risks: a column for each horizon.")] = None,
    model: Annotated[str | None, option("[NAME=]MODEL", f"In place of --risk. {MODEL}")] = None,
    data: DataFlags,
    plan: PlanFlags,
    output: Output,
    source: Source,
) -> None:
    """Evaluate one model on a cohort: a fixed one as it is, and a formula by cross-validation."""
    keywords = data | plan
    output.check(source)
    output.deliver(riskbook.validate(source.read(), risk=risk, model=model, **keywords))
