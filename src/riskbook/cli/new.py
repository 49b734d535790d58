"""`riskbook new`: an editable copy of the book."""

from pathlib import Path
from typing import Annotated

import typer

from riskbook.cli.app import app


@app.command()
def new(folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")]) -> None:
    """Copy the book's chapters and pages into a folder, to edit and build there."""
    from riskbook.book.source import Book
    from riskbook.resources import locate

    Book(locate()).copy_to(folder)
    print(
        f"The book is in {folder}. Edit chapters/ and book/ there, then run `riskbook build` in that folder."
    )
