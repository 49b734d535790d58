"""Judge risk models: does a new predictor help, and does a model hold in another cohort?"""

from importlib import import_module
from typing import Any

# Imported on first use, so that the command line starts without NumPy or pandas.
_HOMES = {
    "InputError": "errors",
    "compare": "analyses.cohort.comparison",
    "validate": "analyses.cohort.validation",
    "concordance": "analyses.cohort.ranking",
    "fit": "analyses.cohort.fitting",
    "fit_cox": "analyses.cohort.fitting",
    "fit_logistic": "analyses.cohort.fitting",
    "load_model": "io.model_file",
    "save_model": "io.model_file",
    "read_table": "io.tables",
    "load_example": "cohorts.examples",
    "gail_risk": "models.gail",
    "simulate_whs": "cohorts.whs",
    "simulate_nhs": "cohorts.nhs_cts",
    "simulate_cts": "cohorts.nhs_cts",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'riskbook' has no attribute {name!r}")
    return getattr(import_module(f"riskbook.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
