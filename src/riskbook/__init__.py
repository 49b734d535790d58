"""Judge risk models: does a new predictor help, and does a model hold in another cohort?"""

from importlib import import_module
from typing import Any

# Imported on first use, so that the command line starts without NumPy or pandas.
_HOMES = {
    "InputError": "errors",
    "compare": "api.comparison",
    "validate": "api.validation",
    "concordance": "api.ranking",
    "fit": "api.fitting",
    "fit_cox": "api.fitting",
    "fit_logistic": "api.fitting",
    "load_model": "io.model_file",
    "save_model": "io.model_file",
    "read_table": "io.tables",
    "load_example": "io.examples",
    "gail_risk": "models.gail",
    "simulate_whs": "analyses.cook_ridker.whs",
    "simulate_nhs": "analyses.rosner.nhs_cts",
    "simulate_cts": "analyses.rosner.nhs_cts",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'riskbook' has no attribute {name!r}")
    return getattr(import_module(f"riskbook.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
