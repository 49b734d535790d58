"""Give a function that takes `**options` their keywords: in its signature, in `help()`, and as a check."""

import functools
import inspect
import re
import textwrap
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

from riskbook.errors import InputError, did_you_mean
from riskbook.evaluation.plan import PLAN_OPTIONS
from riskbook.io.options import OutcomeOptions
from riskbook.options import REQUIRED, Option, options_of

F = TypeVar("F", bound=Callable[..., Any])

DATA_OPTIONS = options_of(OutcomeOptions)
OPTIONS = DATA_OPTIONS | PLAN_OPTIONS


def with_options(*names: str) -> Callable[[F], F]:
    """Let `**options` stand for the named options. Their entries take its place in the docstring."""

    def decorate(function: F) -> F:
        signature, options = inspect.signature(function), {name: OPTIONS[name] for name in names}
        *own, _ = signature.parameters.values()
        full = signature.replace(parameters=[*own, *(_parameter(*each) for each in options.items())])

        @functools.wraps(function)
        def checked(*arguments: Any, **keywords: Any) -> Any:
            for name in keywords.keys() - full.parameters.keys():
                raise InputError(
                    f"{function.__name__} takes no {name}=.{did_you_mean(name, full.parameters)}"
                )
            return function(*arguments, **keywords)

        checked.__signature__ = full  # type: ignore[attr-defined]
        checked.__doc__ = inspect.cleandoc(function.__doc__ or "").replace("**options", _entries(options))
        return cast(F, checked)

    return decorate


def among(keywords: Mapping[str, Any], options: Mapping[str, Option]) -> dict[str, Any]:
    """The keywords that belong to one group of options."""
    return {name: value for name, value in keywords.items() if name in options}


def _parameter(name: str, option: Option) -> inspect.Parameter:
    default = inspect.Parameter.empty if option.default is REQUIRED else option.default
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=option.accepts)


def _entries(options: Mapping[str, Option]) -> str:
    lines = []
    for name, option in options.items():
        accepts = re.sub(r"[\w.]+\.| \| None", "", inspect.formatannotation(option.accepts))
        default = {REQUIRED: "", None: ", optional"}.get(option.default, f", default {option.default!r}")
        lines += [f"{name} : {accepts}{default}", textwrap.indent(textwrap.fill(option.help, 100), "    ")]
    return "\n".join(lines)
