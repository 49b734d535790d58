"""Check each chapter's imports of riskbook, then run ruff on its code cells and on the roles in its prose."""

import subprocess
import sys
import tempfile
from pathlib import Path

import jupytext
from nbformat.v4 import new_code_cell

from riskbook.book.imports import MOST_IMPORTS, import_statements, undocumented_names
from riskbook.book.roles import expressions_of

ROOT = Path(__file__).resolve().parents[1]

faults = []
for chapter in sorted((ROOT / "chapters").glob("*.md")):
    text = chapter.read_text(encoding="utf-8")
    if (count := len(import_statements(text))) > MOST_IMPORTS:
        faults.append(f"{chapter.name} imports riskbook {count} times, and the limit is {MOST_IMPORTS}.")
    faults += [
        f"{chapter.name} uses {name}, which is in no facade's __all__." for name in undocumented_names(text)
    ]
print(*faults, sep="\n", end="\n" * bool(faults))

# Ruff can read cells only in notebooks.
with tempfile.TemporaryDirectory() as folder:
    for chapter in (ROOT / "chapters").glob("*.md"):
        notebook = jupytext.read(chapter)
        roles = [f"{role}  # noqa: E501" for cell in notebook.cells for role in expressions_of(cell)]
        notebook.cells.append(new_code_cell("\n".join(roles)))
        jupytext.write(notebook, Path(folder, f"{chapter.stem}.ipynb"))
    # Imports follow the parameters, a cell ends in what it shows, and names and layout suit a printed page.
    ignored = "ANN,B018,C408,E402,E741,RUF100,SIM108"
    command = ["ruff", "check", "--config", str(ROOT / "pyproject.toml"), "--ignore", ignored, folder]
    sys.exit(
        subprocess.run([sys.executable, "-m", *command], cwd=ROOT, check=False).returncode or bool(faults)
    )
