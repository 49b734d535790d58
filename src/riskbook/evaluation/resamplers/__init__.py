"""The ways to estimate performance. Each scores some samples of an `Analysis`, and adds what it finds to the table."""

from collections.abc import Callable

from riskbook.evaluation.analysis import Analysis
from riskbook.evaluation.resamplers.apparent import apparent
from riskbook.evaluation.resamplers.bootstrap import bootstrap
from riskbook.evaluation.resamplers.cross_validation import cross_validation
from riskbook.evaluation.scores import Table

Resampler = Callable[[Analysis, Table], None]

# They run in this order, and each sees the rows of those before it.
RESAMPLERS: list[Resampler] = [apparent, cross_validation, bootstrap]
