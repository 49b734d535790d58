"""Run ruff on the chapters' code cells, which it can read only in notebooks, and on the roles in their prose."""

import subprocess
import sys
import tempfile
from pathlib import Path

import jupytext
from nbformat.v4 import new_code_cell

from riskbook.book.execution import roles_of

ROOT = Path(__file__).resolve().parents[1]

with tempfile.TemporaryDirectory() as folder:
    for chapter in (ROOT / "chapters").glob("*.md"):
        notebook = jupytext.read(chapter)
        roles = [f"{role}  # noqa: E501" for cell in notebook.cells for role in roles_of(cell)]
        notebook.cells.append(new_code_cell("\n".join(roles)))
        jupytext.write(notebook, Path(folder, f"{chapter.stem}.ipynb"))
    # Imports follow the parameters, a cell ends in what it shows, and names and layout suit a printed page.
    ignored = "ANN,B018,C408,E402,E741,RUF100,SIM108"
    command = ["ruff", "check", "--config", str(ROOT / "pyproject.toml"), "--ignore", ignored, folder]
    sys.exit(subprocess.run([sys.executable, "-m", *command], cwd=ROOT, check=False).returncode)
