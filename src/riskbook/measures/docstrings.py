"""The entries that the measures' docstrings share, written once."""

import inspect
from collections.abc import Callable
from typing import Any

_ENTRIES = {
    "outcome": """outcome : Outcome
    Follow-up of n people, which must reach the horizon τ; or a binary outcome. `riskbook.Outcome` defines cases,
    controls, the observed risk and the censoring weights w = 1/G. Censoring is assumed to be independent of
    both the predicted risk and the time of the event.""",
    "risk": """risk : array_like, shape (n,)
    Each person's predicted risk p of the event by τ, {scale}.""",
    "old": """old : array_like, shape (n,)
    Each person's predicted risk of the event by τ under the old model, {scale}.""",
    "new": """new : array_like, shape (n,)
    The same under the new model.""",
    "cuts": """cuts : sequence of float{optional}
    Rising boundaries of the risk categories, from 0 to 1. A risk equal to a cut is in the category above it.""",
    "threshold": """threshold : float
    The value t of `risk` at or above which a person is positive, or treated.""",
    "within": """within : riskbook.measures.within.Within{optional}
    `Within(outcome, labels)` counts only pairs with the same label. Each group has its own censoring weights.""",
}


def with_parameters(function: Callable[..., Any], probabilities: bool) -> str:
    """Return a measure's docstring, with the shared entries of its parameters in place of `{parameters}`."""
    scale = "from 0 to 1" if probabilities else "or any score that rises with it"
    entries = [
        _ENTRIES[name].format(scale=scale, optional=", optional" if parameter.default is None else "")
        for name, parameter in inspect.signature(function).parameters.items()
        if name in _ENTRIES
    ]
    return inspect.cleandoc(function.__doc__ or "").replace("{parameters}", "\n".join(entries))
