"""How a running chapter accepts its parameters, or refuses them."""

from typing import Any

from riskbook.book.checking import remember_start
from riskbook.book.narrow_figure import attach_narrow_copies
from riskbook.book.parameters import checked, literal_assignments, refuse_unknown, spelt_out
from riskbook.errors import InputError
from riskbook.report.style import use_style

_INJECTED = "# Parameters"  # how papermill heads the cell that it adds


def start(namespace: dict[str, Any]) -> None:
    """Check the chapter's parameters, parse those that arrived as text, and apply the figure style.

    papermill only warns of a misspelt name, and passes ``-p cuts "[0.1, 0.3]"`` as a string.

    Parameters
    ----------
    namespace : dict
        The notebook's ``globals()``. Call this in the first cell after the parameters.
    """
    injected: dict[str, Any] = {}
    for code in reversed(namespace.get("In", [])):
        values = literal_assignments(code)
        if values and code.startswith(_INJECTED + "\n") and not injected:
            injected = values
        elif values:
            refuse_unknown(injected, values)
            if not injected:
                _refuse_overwritten(namespace)
            parameters = checked({name: namespace[name] for name in values}, values)
            namespace.update(parameters)
            remember_start(parameters)
            break

    use_style()
    attach_narrow_copies()


def _refuse_overwritten(namespace: dict[str, Any]) -> None:
    """With no cell tagged `parameters`, papermill puts its values first of all, and the defaults then replace them."""
    first = namespace["In"][1]  # IPython counts cells from 1
    injected = literal_assignments(first) if first.startswith(_INJECTED + "\n") else None
    if lost := {name: value for name, value in (injected or {}).items() if namespace[name] != value}:
        raise InputError(
            f"The chapter has replaced {spelt_out(lost)} with its own default. Tag its cell of defaults `parameters`."
        )


class Refusal(InputError):
    """A chapter's own refusal of its parameters, as opposed to the library's refusal of some data."""


def require(condition: Any, reason: str, /, **parameters: Any) -> None:
    """Refuse the `parameters` by name unless `condition` holds.

    Parameters
    ----------
    condition : bool
        What the rest of the chapter needs, such as ``cases >= 30``.
    reason : str
        What is wrong and the way out. It follows "With n_whs=3000 and horizon=1, ".
    **parameters
        Those to blame, with their values.
    """
    if not condition:
        raise Refusal(f"With {spelt_out(parameters)}, {reason}")
