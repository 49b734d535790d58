"""The models that come with riskbook, by name."""

from riskbook.models.fixed import FixedModel
from riskbook.resources import locate

NAMES = ("reynolds", "gail", "rosner-colditz")


def load_shipped(name: str) -> FixedModel:
    """The model called one of `NAMES`."""
    # The readers are slow to import, and most commands need only the names.
    if name == "reynolds":
        from riskbook.io.equation_file import read_equation

        return read_equation(locate("data", "reynolds", "reynolds.yml"))
    from riskbook.io.rates import SHIPPED

    if name not in SHIPPED:
        raise ValueError(f"no model called {name!r} comes with riskbook")
    return SHIPPED[name]()


def shipped_name(model: FixedModel) -> str | None:
    """The name of a model that is carried by rates, if it is one that comes with riskbook."""
    if model.kind != "rates" or model.source is not None:
        return None
    return next((name for name in NAMES[1:] if type(load_shipped(name)) is type(model)), None)
