import json
import os
import subprocess
import sys

import docx
import pytest

pytestmark = pytest.mark.slow

OUTCOME = ["--time", "time", "--event", "event", "--horizon", "5"]


@pytest.fixture
def run(tmp_path):
    (tmp_path / "temporary").mkdir()
    env = os.environ | dict.fromkeys(("TMPDIR", "TEMP"), str(tmp_path / "temporary")) | {"PYTHONUTF8": "1"}

    def run(*arguments, encoding="utf-8"):
        command = [sys.executable, "-m", "riskbook", *map(str, arguments)]
        settings = env | {"PYTHONIOENCODING": encoding}
        return subprocess.run(command, cwd=tmp_path, env=settings, capture_output=True, encoding=encoding)

    return run


def test_compare_writes_private_reports_and_prints_the_same(run, tmp_path, draw_cohort):
    df = draw_cohort(1, n=400, ties=False)
    df["id"], df.loc[0, "x"], df.loc[1, "z"] = [f"patient-{i}" for i in df.index], 4.65432, None
    file = tmp_path / "Köln's $1 & co.txt"
    df.to_csv(file, index=False, sep=":")
    arguments = ["compare", file, *OUTCOME, "--old", "x", "--new", "x + z + g", "--cuts", "30%,50%"]
    arguments += ["--separator", ":", "--bootstrap", 20, "--seed", 7, "--label", "event=death", "--json"]

    plain, reported = run(*arguments), run(*arguments, "--report", "report.html", "--report", "report.docx")
    assert (reported.returncode, reported.stdout) == (0, plain.stdout), reported.stderr
    word = docx.Document(tmp_path / "report.docx")
    text = "\n".join([p.text for p in word.paragraphs] + [c.text for c in word.tables[-1].columns[1].cells])
    for phrase in (
        f"\n{file.name}\n:\n",
        "random seed 7.",
        "was death by",
        *json.loads(plain.stdout)["notes"],
    ):
        assert phrase in text
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    for secret in ("patient-", "4.65", str(tmp_path), sys.prefix):
        assert secret not in page + text
    written = {path.name for path in tmp_path.rglob("*") if path.is_file()}
    assert written == {file.name, "report.html", "report.docx"}


def test_tables_and_figures_are_written_and_any_terminal_can_show_the_answer(run, tmp_path, draw_cohort):
    draw_cohort(1).to_csv(tmp_path / "cohort.csv", index=False)
    arguments = ["validate", "cohort.csv", *OUTCOME, "--risk", "new", "--bootstrap", 0]
    done = run(*arguments, "--tables", "out", "--figures", "out", "--figure-format", "pdf", encoding="ascii")
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("The outcome was")
    assert "?" not in done.stdout
    assert {"measures.csv", "figure-01-roc.pdf"} <= {path.name for path in (tmp_path / "out").iterdir()}


def test_the_first_screen_loads_nothing_that_it_does_not_show(run, tmp_path, draw_cohort):
    draw_cohort(1).to_csv(tmp_path / "cohort.csv", index=False)
    arguments = ["validate", "cohort.csv", *OUTCOME, "--risk", "new", "--bootstrap", "0"]
    command = [sys.executable, "-X", "importtime", "-m", "riskbook", *arguments]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert "--full shows the other tables" in done.stdout and "Sensitivity" not in done.stdout
    assert not [name for name in ("matplotlib", "docx", "pybtex", "report.paper") if name in done.stderr]
    assert "Sensitivity" in run(*arguments, "--full").stdout


def test_bad_input_gives_the_usual_message_and_keeps_the_earlier_report(run, tmp_path, draw_cohort):
    draw_cohort(1).to_csv(tmp_path / "cohort.csv", index=False)
    (tmp_path / "report.html").write_text("earlier", encoding="utf-8")
    arguments = ["compare", "cohort.csv", *OUTCOME, "--old", "x", "--new", "x + zz"]

    refused = run(*arguments, "--report", "report.html", "--force")
    assert (refused.returncode, refused.stdout, refused.stderr) == (2, "", run(*arguments).stderr)
    assert (tmp_path / "report.html").read_text(encoding="utf-8") == "earlier"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--report", "cohort.csv"], "is also the input"),
        (["--report", "absent/report.html"], "there is no folder"),
        (["--report", "report.pdf"], "must name an HTML or a Word file"),
        (["--report", "thesis.docx"], "--force"),
        (["--tables", "cohort.csv"], "is a file"),
        (["--figures", "out", "--figure-format", "gif"], "svg, pdf, png, tiff"),
        (["--curves"], "needs --json"),
        (["--full", "--json"], "not both"),
    ],
)
def test_an_impossible_output_is_refused_before_the_analysis(run, tmp_path, options, message):
    for name in ("cohort.csv", "thesis.docx"):
        (tmp_path / name).write_text("not read", encoding="utf-8")
    refused = run("validate", "cohort.csv", *OUTCOME, "--risk", "p", *options)
    assert refused.returncode == 2
    assert message in refused.stderr
