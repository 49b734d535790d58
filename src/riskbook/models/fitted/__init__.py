"""Cox and logistic regressions of a formula: fitting them, predicting from them, and making them fit to share."""

from riskbook.models.fitted.model import Model

__all__ = ["Model"]
