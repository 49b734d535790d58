"""Options in, text or JSON out. Subcommands import the library only when they run."""

import atexit
import gc
import io
import os
import pkgutil
import sys
from importlib import import_module
from typing import NoReturn

from typer import Typer

from riskbook.cli.app import app
from riskbook.errors import InputError, command_line


def load_commands() -> Typer:
    """Import every module here, each of which adds its subcommands to the app."""
    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    return app


def main() -> None:
    """Run the command. Bad input, a full disk and a lack of memory exit with 2 and a short message."""
    # The libraries' objects last as long as the process. Searching them for garbage takes a fifth of a short run.
    gc.set_threshold(10_000, 10, 100)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    with command_line():
        try:
            try:
                load_commands()(prog_name="riskbook")
            finally:
                _flush()
        except InputError as error:
            _fail(str(error))
        except OSError as error:
            where = f" for {error.filename}" if error.filename else ""
            _fail(f"The system refused to read or write{where}: {error.strerror or error}.")
        except MemoryError:
            _fail("There is not enough memory. Save only the rows and columns that you need, or allow more.")


def _flush() -> None:
    """Send what was printed, so that a full disk is found here, and not while Python exits."""
    try:
        sys.stdout.flush()
    except OSError as error:
        # Otherwise Python would try again, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):  # as after `| head`, which is no fault
            raise


def _fail(message: str) -> NoReturn:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(2)
