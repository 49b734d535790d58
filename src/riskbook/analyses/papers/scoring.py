"""The scorecard's former home."""

from riskbook.analyses.scorecard.scoring import (  # noqa: F401
    FIRST_SEED,
    PAPERS,
    read_cohorts,
    reproduce,
    score,
    scored,
)
