"""The `riskbook` command. Each module beside this one adds its subcommands to `app`."""

import sys
from collections import Counter
from typing import Any

import typer
from typer.core import TyperGroup

from riskbook.errors import InputError


class _Commands(TyperGroup):
    """What every subcommand does alike."""

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        """Refuse an option that is given twice, unless both count. Left alone, the last would win unnoticed."""
        name, command, rest = super().resolve_command(ctx, args)
        if command is not None:
            parser = command.make_parser(command.context_class(command, parent=ctx, info_name=name))
            for option, count in Counter(parser.parse_args(list(rest))[2]).items():
                if count > 1 and not (option.multiple or getattr(option, "is_flag", False)):
                    commas = ", with commas between the values" if "," in (option.metavar or "") else ""
                    raise InputError(f"{option.opts[0]} is given {count} times. Give it once{commas}.")
        return name, command, rest

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:  # Typer would exit in silence
            print("Interrupted.", file=sys.stderr)
            raise


app = typer.Typer(
    cls=_Commands,
    help="Evaluate risk models, and build the book that explains how.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # they would print local variables, which hold patients' rows
)


@app.callback(invoke_without_command=True)
def options(version: bool = typer.Option(False, "--version", help="Show the version and exit.")) -> None:
    if version:
        from importlib import metadata

        print("riskbook", metadata.version("riskbook"))
        raise typer.Exit
