import json
import os
import subprocess
import sys

import nbformat
import numpy as np
import pytest

from riskbook.book.execution import run_chapter
from riskbook.book.faults import BuildError
from riskbook.book.parameters import literal_assignments
from riskbook.errors import InputError

pytestmark = pytest.mark.slow


def chapter(*code, prose=""):
    cells = "".join(f"```{{code-cell}}\n{source}\n```\n\n" for source in code)
    return f"# Title\n\n```{{code-cell}}\n:tags: [parameters]\nword = ''\n```\n\n{cells}{prose}\n"


def test_parameters_reach_code_prose_captions_and_records(coins):
    run = run_chapter(coins, {"seed": 7, "tosses": 2500})
    heads = np.random.default_rng(7).random(2500) < 0.5
    assert run.values["heads"] == heads.sum()
    assert run.answers == {"ex-weighted": pytest.approx(heads @ np.sqrt(np.arange(2500)))}
    text = json.dumps(run.notebook)
    assert "{eval}" not in text
    assert all(part in text for part in ("toss 2,500 coins", f"= {heads.mean():.3f}.", "in 2500 tosses"))
    assert literal_assignments(run.notebook.cells[1].source)["seed"] == 7


def test_text_stays_text_and_a_role_sees_the_value_at_its_place():
    word = "C:\\new \"Köln\"\n{x} ≥ '''"
    text = chapter("n = 1", prose="{eval}`n`\n\n```{code-cell}\nn = 2\n```\n\n{eval}`n` {eval}`word`")
    cells = run_chapter(text, {"word": word}).notebook.cells
    assert [cell.source for cell in cells if cell.cell_type == "markdown"] == ["# Title", "1", f"2 {word}"]


def test_the_users_kernels_and_profile_play_no_part(tmp_path, monkeypatch):
    kernel, startup = tmp_path / "kernels/python3", tmp_path / "profile_default/startup"
    for folder in (kernel, startup):
        folder.mkdir(parents=True)
    (kernel / "kernel.json").write_text('{"argv": ["no-such-python"], "display_name": "x"}', encoding="utf-8")
    (startup / "mine.py").write_text("mine = 1", encoding="utf-8")
    before = sorted(tmp_path.rglob("*"))
    for name in ("JUPYTER_PATH", "IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    text = chapter("import os", prose="{eval}`'mine' in globals()` {eval}`os.environ['OMP_NUM_THREADS']`")
    assert run_chapter(text, threads=3).notebook.cells[-1].source == "False 3"
    assert sorted(tmp_path.rglob("*")) == before


def test_warnings_are_reported_and_kept_off_the_page():
    run = run_chapter(chapter("import sys; print('careful\\nbootstrap: 3 of 10', file=sys.stderr)"))
    assert run.warnings == "careful"
    assert run.notebook.cells[-1].outputs == []


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        (chapter("x = 1", "1 / 0"), BuildError, r"mine failed in code cell 3 \(line 12\): ZeroDivisionError"),
        (
            chapter(prose="So {eval}`absent`."),
            BuildError,
            r"an \{eval\} role at or after line \d+: NameError",
        ),
        (chapter("import os; os._exit(1)"), BuildError, "mine stopped because its kernel died"),
        (chapter("import sys; sys.exit(0)", "x = 1"), BuildError, "code cell 2 .* SystemExit"),
        (
            chapter("import riskbook; raise riskbook.InputError('Too few.')"),
            InputError,
            "word='set', in place of word=''. Too few. .In mine",
        ),
        (
            chapter("from riskbook.solvers.newton import Unfittable", "raise Unfittable('x')"),
            InputError,
            "x .In",
        ),
    ],
    ids=["cell", "role", "kernel", "exit", "refusal", "unfittable"],
)
def test_a_failure_says_where(text, error, message):
    with pytest.raises(error, match=message):
        run_chapter(text, {"word": "set"}, name="mine")


def test_plain_jupytext_and_papermill_parse_and_refuse_parameters(book, tmp_path):
    def tool(*arguments):
        environment = os.environ | {
            "IPYTHONDIR": str(tmp_path),
            "JUPYTER_PATH": f"{sys.prefix}/share/jupyter",
        }
        command = [sys.executable, "-X", "utf8", "-m", *arguments]
        return subprocess.run(command, cwd=book.root, env=environment, capture_output=True, encoding="utf-8")

    assert tool("jupytext", "--to", "ipynb", "-o", "in.ipynb", "chapters/01-coins.md").returncode == 0
    done = tool("papermill", "in.ipynb", "out.ipynb", "-p", "cuts", "[0.1,0.3]", "-p", "loud", "false")
    assert done.returncode == 0, done.stderr
    cells = nbformat.read(book.root / "out.ipynb", 4).cells
    recorded = next(output for cell in cells for output in cell.get("outputs", [])).metadata.riskbook.record
    assert (recorded.cuts, recorded.loud) == ([0.1, 0.3], False)

    misspelt = tool("papermill", "in.ipynb", "out.ipynb", "-p", "toses", "5")
    assert misspelt.returncode != 0
    assert "Did you mean 'tosses'?" in misspelt.stderr


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="elsewhere kernels use TCP")
@pytest.mark.parametrize(("folder", "transport"), [("/tmp", "ipc"), ("long" * 30, "tcp")])
def test_a_kernel_needs_no_port_unless_its_folder_is_too_long(tmp_path, monkeypatch, folder, transport):
    (tmp_path / folder).mkdir(exist_ok=True)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / folder))
    code = (
        "from riskbook.book.recording import record\nrecord(transport=get_ipython().kernel.parent.transport)"
    )
    assert run_chapter(f"```{{code-cell}} ipython3\n{code}\n```\n").values == {"transport": transport}
