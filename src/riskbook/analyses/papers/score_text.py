"""The scorecard's former home."""

from riskbook.analyses.scorecard.text import as_text  # noqa: F401
