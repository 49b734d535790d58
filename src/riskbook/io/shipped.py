"""The models that come with riskbook, by name."""

from typing import TYPE_CHECKING

from riskbook.errors import InputError
from riskbook.resources import locate

if TYPE_CHECKING:  # the command line starts without NumPy
    from riskbook.models.fixed import FixedModel

ILLUSTRATIVE, NEEDS_COEFFICIENTS = "rosner-colditz-illustrative", "rosner-colditz"
_SCORE2 = [f"score2-{region}" for region in ("low", "moderate", "high", "very-high")]
_FOLDERS = {"reynolds": "reynolds", **dict.fromkeys(["pce", "framingham", *_SCORE2], "cardiovascular")}
_BY_RATES = ("gail", ILLUSTRATIVE)
NAMES = (*_FOLDERS, *_BY_RATES)


def load_shipped(name: str) -> "FixedModel":
    """The model called one of `NAMES`."""
    if name == NEEDS_COEFFICIENTS:
        raise InputError(
            "Most coefficients of the Rosner–Colditz model do not come with riskbook. To use that model, give an "
            "equation file that names your table of them, as coefficients: coefficients.csv. The book's version, "
            f"which is for teaching and is no evidence about the real one, is {ILLUSTRATIVE}."
        )
    # The readers are slow to import, and most commands need only the names.
    if name in _FOLDERS:
        from riskbook.io.equation_file import read_equation

        return read_equation(locate("data", _FOLDERS[name], f"{name}.yml"))
    from riskbook.io.rates import SHIPPED

    if name not in SHIPPED:
        raise ValueError(f"no model called {name!r} comes with riskbook")
    return SHIPPED[name]()


def shipped_name(model: "FixedModel") -> str | None:
    """The name of a model that is carried by rates, if it is one that comes with riskbook."""
    if model.kind != "rates" or model.source is not None:
        return None
    return next((name for name in _BY_RATES if type(load_shipped(name)) is type(model)), None)
