"""Run ruff on the chapters' code cells, which it can read only in notebooks."""

import subprocess
import sys
import tempfile
from pathlib import Path

import jupytext

ROOT = Path(__file__).resolve().parents[1]

with tempfile.TemporaryDirectory() as folder:
    for chapter in (ROOT / "chapters").glob("*.md"):
        jupytext.write(jupytext.read(chapter), Path(folder, f"{chapter.stem}.ipynb"))
    # Imports follow the parameters, a cell ends in what it shows, and the prose uses names that no cell does.
    ignored = "ANN,B018,E402,F841"
    command = ["ruff", "check", "--config", str(ROOT / "pyproject.toml"), "--ignore", ignored, folder]
    sys.exit(subprocess.run([sys.executable, "-m", *command], cwd=ROOT, check=False).returncode)
