"""In Sphinx: the `riskbook-facade` directive documents every name in a module's `__all__`."""

import inspect
import textwrap
from collections.abc import Iterator
from importlib import import_module
from typing import Any, ClassVar

from docutils import nodes
from docutils.parsers.rst import directives
from docutils.statemachine import StringList
from sphinx.util.docutils import SphinxDirective


class Facade(SphinxDirective):
    """Use it inside `eval-rst`, as any directive of autodoc. `:no-index:` suits names that another page has too."""

    required_arguments = 1
    option_spec: ClassVar[dict[str, Any]] = {"no-index": directives.flag}

    def run(self) -> list[nodes.Node]:
        holder = nodes.Element()
        self.state.nested_parse(StringList(list(self._lines()), self.arguments[0]), 0, holder)
        return holder.children

    def _lines(self) -> Iterator[str]:
        module = import_module(self.arguments[0])
        yield from (f".. currentmodule:: {module.__name__}", "")
        for name in sorted(
            getattr(module, "__all__", ()), key=lambda name: (name.isupper(), name.casefold())
        ):
            value = getattr(module, name)
            if inspect.isclass(value):
                yield from (f".. autoclass:: {name}", "   :members:")
            elif callable(value):
                yield f".. autofunction:: {name}"
            else:
                yield from (f".. py:data:: {name}", f"   :value: {textwrap.shorten(repr(value), 120)}")
            yield from (*(f"   :{option}:" for option in self.options), "")
