"""`riskbook build`: run the chapters and render the book."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from riskbook.cli.app import app


@app.command()
def build(
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The folder to write to. By default, _build.")
    ] = None,
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Set a parameter to a YAML value. Repeatable."),
    ] = None,
    params: Annotated[
        Path | None, typer.Option(metavar="FILE.yml", help="Read parameters from a file. --set wins.")
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="CHAPTER", help="Build just this chapter, such as 04-nri-idi. Repeatable."),
    ] = None,
    edition: Annotated[
        Literal["reader", "student", "teacher"],
        typer.Option(help="Solutions folded, absent, or open with notes for the teacher."),
    ] = "reader",
    pdf: Annotated[bool, typer.Option("--pdf", help="Print book.pdf too. Needs Chromium or Chrome.")] = False,
    no_cache: Annotated[bool, typer.Option("--no-cache", help="Run every chapter, changed or not.")] = False,
) -> None:
    """Run the chapters and render the book.

    Builds the book that the current folder is in, if there is one, else the one that comes with riskbook.
    """
    from riskbook.book.build import build
    from riskbook.book.faults import BuildError
    from riskbook.book.parameters import read_settings
    from riskbook.book.source import Book

    settings = read_settings(params, assignments or [])
    book = Book.find()
    out = out or book.default_out
    try:
        build(book, out, settings, only=only or (), edition=edition, pdf=pdf, cache=not no_cache)
    except BuildError as error:
        print(f"Error: {error}", file=sys.stderr)
        raise typer.Exit(1) from None
    print(out / "html" / "index.html")
    if pdf:
        print(out / "book.pdf")
