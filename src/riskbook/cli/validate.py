"""`riskbook validate`: does a model hold in this cohort?"""

from pathlib import Path
from typing import Annotated

from riskbook.cli.app import app
from riskbook.cli.delivery import Output
from riskbook.cli.options import Analysis, Horizon, Outcome, Source, grouped, option


@app.command()
@grouped
def validate(
    *,
    risk: Annotated[str | None, option("COL", "Predicted risks by the horizon.")] = None,
    model: Annotated[Path | None, option("MODEL.json", "A model from `fit`, in place of --risk.")] = None,
    horizon: Horizon = None,
    outcome: Outcome,
    analysis: Analysis,
    output: Output,
    source: Source,
) -> None:
    """Judge one model on a cohort, from a column of risks or a saved model."""
    keywords = outcome.keywords_by(horizon) | analysis.keywords()
    output.deliver("validate", source, risk=risk, model=model, **keywords)
