"""The whole book: cold, unchanged, and against the same build with chapters that only import."""

import ast
import tempfile
from collections.abc import Iterator
from pathlib import Path

import jupytext
import nbformat

from benchmarks.timing import RISKBOOK, command, duration, table, verdict


def keep_only_imports(chapter: Path) -> None:
    """Reduce a chapter to its title, its parameters and its import statements."""
    notebook = jupytext.read(chapter)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    statements = [node for cell in code for node in ast.parse(cell.source).body]
    imports = [ast.unparse(node) for node in statements if isinstance(node, ast.Import | ast.ImportFrom)]
    title = nbformat.v4.new_markdown_cell(f"# {chapter.stem}")
    notebook.cells = [title, *code[:2], nbformat.v4.new_code_cell("\n".join(imports))]
    jupytext.write(notebook, chapter)


def _builds(folder: Path) -> Iterator[list[str]]:
    for name in ("whole", "imports"):
        command(RISKBOOK, "new", folder / name)
    for chapter in (folder / "imports" / "chapters").glob("*.md"):
        keep_only_imports(chapter)
    floor = command(RISKBOOK, "build", folder=folder / "imports")
    cold, again = (command(RISKBOOK, "build", folder=folder / "whole") for _ in range(2))
    slower, share = cold.seconds / floor.seconds, again.seconds / cold.seconds
    yield ["Chapters that only import", duration(floor.seconds), ""]
    yield ["The whole book, cold", duration(cold.seconds), f"{slower:.1f}× that; 2× {verdict(slower <= 2)}"]
    yield [
        "Again, nothing changed",
        duration(again.seconds),
        f"{share:.1%} of that; 2% {verdict(share <= 0.02)}",
    ]
    yield ["Largest process", f"{cold.megabytes:.0f} MB", f"2 GB {verdict(cold.megabytes < 2000)}"]


def builds() -> None:
    with tempfile.TemporaryDirectory() as name:
        table(["Build", "Measured", "Against the target"], _builds(Path(name)))


def sweep() -> None:
    with tempfile.TemporaryDirectory() as name:
        (grid := Path(name, "grid.yml")).write_text("seed: [1, 2, 3, 4, 5, 6]\n", encoding="utf-8")
        words = RISKBOOK, "sweep", "04-nri-idi", "--grid", grid, "--out", "rows.csv", "--no-cache", "--jobs"
        table(
            ["Jobs", "A sweep of 6 runs"],
            ([jobs, duration(command(*words, jobs).seconds)] for jobs in (1, 2)),
        )
