"""Options in, text or JSON out. Subcommands import the library only when they run."""

import io
import pkgutil
import sys
from importlib import import_module

from typer import Typer

from riskbook.cli.app import app
from riskbook.errors import InputError, command_line


def load_commands() -> Typer:
    """Import every module here, each of which adds its subcommands to the app."""
    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    return app


def main() -> None:
    """Run the command. Bad input exits with 2 and its message."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    with command_line():
        try:
            load_commands()(prog_name="riskbook")
        except InputError as error:
            print(f"Error: {error}", file=sys.stderr)
            sys.exit(2)
