"""The `riskbook` command. Each module beside this one adds its subcommands to `app`."""

import typer

app = typer.Typer(
    help="Judge risk models, and build the book that explains how.",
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
