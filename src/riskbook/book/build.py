"""Build the book: run its chapters, render its pages, and only then replace the last build."""

import sys
from collections.abc import Collection, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from riskbook.book.build_folder import building_in
from riskbook.book.fingerprint import digest
from riskbook.book.jobs import jobs_for
from riskbook.book.source import Book
from riskbook.errors import InputError

EDITIONS = ("reader", "student", "teacher")


def build(
    book: Book,
    out: Path,
    settings: Mapping[str, Any] | None = None,
    *,
    only: Collection[str] = (),
    edition: str = "reader",
    pdf: bool = False,
    cache: bool = True,
) -> None:
    """Write `html/`, `notebooks/`, `results.json` and, if asked, `book.pdf` into `out`.

    Parameters
    ----------
    book : Book
        The source folder, usually ``Book.find()``.
    out : Path
        The folder to write to. After a failure it holds what it held before.
    settings : mapping, optional
        Parameter values, each passed to the chapters that declare it.
    only : collection of str
        The chapters to run and render. By default, the whole book.
    edition : {"reader", "student", "teacher"}
        Whether solutions are folded, absent, or open with notes for the teacher.
    pdf : bool
        Whether to print the book as well, with Chromium.
    cache : bool
        Whether to reuse what the last build in `out` computed from the same inputs.
    """
    if edition not in EDITIONS:
        raise InputError(f"There is no edition {edition!r}. Choose from: {', '.join(EDITIONS)}.")
    for source in (book.root / "book", book.root / "chapters", book.root / "data"):
        if out.resolve().is_relative_to(source.resolve()):
            raise InputError(
                f"--out {out} is inside the book's own {source.name}/. Choose a folder outside it."
            )
    only = {Path(name).name.removesuffix(".md") for name in only}
    jobs, toc = jobs_for(book, settings or {}, only), book.contents(only)
    numbers = book.chapter_numbers()
    for file in book.unlisted_pages():
        print(f"{file} is left out, as _toc.yml does not list it. Add it there.", file=sys.stderr)
    pages = [book.root / "book", book.root / "_config.yml"]
    left_out = [book.chapter(name) for name in book.chapters if only]  # they give references their numbers
    inputs = digest([job.digest for job in jobs], pages, left_out, numbers, toc, edition, pdf)
    with building_in(out, edition) as folder:
        if cache and folder.holds(inputs):
            print("Nothing has changed.", file=sys.stderr)
            return
        notebook_files = {name: f"notebooks/{name}.ipynb" for name in book.chapters}
        folder.claim(["html/index.html", "results.json", *(notebook_files[job.name] for job in jobs)])
        if pdf:
            folder.claim(["book.pdf"])
        before = [name for name, file in notebook_files.items() if (out / file).exists()]
        print(f"Building {book.description}", file=sys.stderr)

        # These take a second to import, which a refusal or an unchanged book should not wait for.
        from riskbook.book.publishing.products import Products
        from riskbook.book.runner import run_all

        products = Products(book, toc, edition, pdf=pdf)
        notebooks = run_all(jobs, edition, folder.cache, reuse=cache)
        with TemporaryDirectory(dir=folder.workspace) as scratch:
            folder.replace_with(products.make(notebooks, Path(scratch).resolve()), inputs)
    if only and (dropped := sum(name not in only for name in before)):
        print(
            f"{out} no longer holds {dropped} other chapters. To bring them back, build without --only.",
            file=sys.stderr,
        )
