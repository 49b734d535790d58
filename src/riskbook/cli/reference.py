"""A Sphinx extension: the `riskbook-commands` directive prints each command's help in the manual."""

from typing import Any

from riskbook.cli import load_commands


def setup(sphinx: Any) -> dict[str, bool]:
    from docutils import nodes
    from docutils.parsers.rst import Directive
    from typer.main import get_group

    class Commands(Directive):
        def run(self) -> list[nodes.Node]:
            sections: list[nodes.Node] = []
            for name, command in get_group(load_commands()).commands.items():
                context = command.context_class(command, info_name=f"riskbook {name}", terminal_width=84)
                usage = nodes.literal_block(text=command.get_help(context), language="text")
                sections.append(nodes.section("", nodes.title(text=name), usage, ids=[f"command-{name}"]))
            return sections

    sphinx.add_directive("riskbook-commands", Commands)
    return {"parallel_read_safe": True}
