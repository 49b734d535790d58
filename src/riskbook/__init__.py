"""Evaluate risk models: does a new predictor help, and does a model hold in another cohort?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# Imported on first use, so that the command line starts without NumPy or pandas.
_HOMES = {
    "InputError": "errors",
    "InputWarning": "errors",
    "Outcome": "outcome",
    "Result": "api.result",
    "compare": "api.comparison",
    "validate": "api.validation",
    "concordance": "api.ranking",
    "fit": "api.fitting",
    "fit_cox": "api.fitting",
    "fit_logistic": "api.fitting",
    "predict": "api.prediction",
    "update": "api.updating",
    "load_model": "io.model_file",
    "save_model": "io.model_file",
    "read_table": "io.reading",
    "load_example": "io.public_cohorts",
    "gail_risk": "models.gail",
    "simulate_whs": "analyses.cook_ridker.whs",
    "simulate_cvd": "analyses.cardiovascular",
    "simulate_nhs": "analyses.rosner.nhs_cts",
    "simulate_cts": "analyses.rosner.nhs_cts",
}

__all__ = [
    "InputError",
    "InputWarning",
    "Outcome",
    "Result",
    "compare",
    "concordance",
    "fit",
    "fit_cox",
    "fit_logistic",
    "gail_risk",
    "load_example",
    "load_model",
    "measures",
    "predict",
    "read_table",
    "save_model",
    "simulate_cts",
    "simulate_cvd",
    "simulate_nhs",
    "simulate_whs",
    "update",
    "validate",
]

if TYPE_CHECKING:
    from riskbook import measures
    from riskbook.analyses.cardiovascular import simulate_cvd
    from riskbook.analyses.cook_ridker.whs import simulate_whs
    from riskbook.analyses.rosner.nhs_cts import simulate_cts, simulate_nhs
    from riskbook.api.comparison import compare
    from riskbook.api.fitting import fit, fit_cox, fit_logistic
    from riskbook.api.prediction import predict
    from riskbook.api.ranking import concordance
    from riskbook.api.result import Result
    from riskbook.api.updating import update
    from riskbook.api.validation import validate
    from riskbook.errors import InputError, InputWarning
    from riskbook.io.model_file import load_model, save_model
    from riskbook.io.public_cohorts import load_example
    from riskbook.io.reading import read_table
    from riskbook.models.gail import gail_risk
    from riskbook.outcome import Outcome
else:

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module 'riskbook' has no attribute {name!r}")
        module = import_module(f"riskbook.{_HOMES.get(name, name)}")
        return getattr(module, name) if name in _HOMES else module


def __dir__() -> list[str]:
    return __all__
