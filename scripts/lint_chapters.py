"""Check each chapter's imports and what a reader sees of its code, then run ruff on its cells and its roles."""

import subprocess
import symtable
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import jupytext
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from riskbook.book.imports import MOST_IMPORTS, import_statements, undocumented_names
from riskbook.book.roles import expressions_of

ROOT = Path(__file__).resolve().parents[1]
WIDEST = 88  # characters of code that fit the page on a laptop
FOLDED, REMOVED = {"hide-input", "hide-cell"}, {"remove-input", "remove-cell"}
BOOKKEEPING = {"answer_key", "record", "require"}


def import_faults(text: str) -> Iterator[str]:
    if (count := len(import_statements(text))) > MOST_IMPORTS:
        yield f"imports riskbook {count} times, and the limit is {MOST_IMPORTS}."
    for name in undocumented_names(text):
        yield f"uses {name}, which is in no facade's __all__."


def global_names(code: str) -> tuple[set[str], set[str]]:
    """The global names that `code` defines, other than by importing them, and those that it reads."""
    module = symtable.symtable(code, "cell", "exec")
    defined = {symbol.get_name() for symbol in module.get_symbols() if symbol.is_assigned()}
    read, scopes = set(), [module]
    for scope in scopes:
        scopes += scope.get_children()
        read |= {s.get_name() for s in scope.get_symbols() if s.is_referenced() and s.is_global()}
    return defined, read


def reading_faults(notebook: NotebookNode) -> Iterator[str]:
    """What would stop a reader who follows only the code in view."""
    hidden, visible = set(), set()
    for cell in notebook.cells:
        if cell.cell_type != "code":
            continue
        tags = set(cell.metadata.get("tags", []))
        defined, read = global_names(cell.source)
        if not tags & REMOVED:
            for line in cell.source.splitlines():
                if len(line) > WIDEST:
                    yield f"has a line of code over {WIDEST} characters long: {line.strip()}"
        if tags & (FOLDED | REMOVED):
            hidden |= defined
            continue
        visible |= defined
        for name in sorted(read & hidden - visible):
            yield f"uses {name} in a visible cell, but only a hidden one defines it."
        for name in sorted(read & BOOKKEEPING):
            yield f"calls {name} in a visible cell. Move it to a hidden one."


def ruff_passes(notebooks: dict[str, NotebookNode]) -> bool:
    # Ruff can read cells only in notebooks.
    with tempfile.TemporaryDirectory() as folder:
        for name, notebook in notebooks.items():
            roles = [f"{role}  # noqa: E501" for cell in notebook.cells for role in expressions_of(cell)]
            notebook.cells.append(new_code_cell("\n".join(roles)))
            jupytext.write(notebook, Path(folder, f"{name}.ipynb"))
        # Imports follow the parameters, a cell ends in what it shows, and names and layout suit a printed page.
        ignored = "ANN,B018,C408,E402,E741,I001,RUF100,SIM108"
        command = ["ruff", "check", "--config", str(ROOT / "pyproject.toml"), "--ignore", ignored, folder]
        return not subprocess.run([sys.executable, "-m", *command], cwd=ROOT, check=False).returncode


def main() -> bool:
    notebooks, faulty = {}, False
    for chapter in sorted((ROOT / "chapters").glob("*.md")):
        notebook = notebooks[chapter.stem] = jupytext.read(chapter)
        for fault in (*import_faults(chapter.read_text(encoding="utf-8")), *reading_faults(notebook)):
            print(chapter.name, fault)
            faulty = True
    return not ruff_passes(notebooks) or faulty


if __name__ == "__main__":
    sys.exit(main())
