"""Every `bash` and `python` block of the README and the manual runs, page by page, in an empty folder."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]


def examples(page):
    tokens = MarkdownIt().parse(page.read_text(encoding="utf-8"))
    return [(t.info, t.content) for t in tokens if t.type == "fence" and t.info in ("bash", "python")]


PAGES = [page for page in [ROOT / "README.md", *sorted((ROOT / "book").rglob("*.md"))] if examples(page)]


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_examples_run(page, tmp_path):
    # One Python process runs the whole page, so that its blocks share their variables.
    bash = shutil.which("bash")
    if bash is None:
        pytest.skip("the examples are written for bash")
    steps = [
        code
        if language == "python"
        else f"__import__('subprocess').run({[bash, '-euc', code]!r}, check=True)"
        for language, code in examples(page)
    ]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        [sys.executable, "-"],
        input="\n".join(steps),
        cwd=tmp_path,
        env=os.environ | {"PATH": path, "MPLBACKEND": "agg"},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr[-3000:]
