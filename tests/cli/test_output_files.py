"""A command loses no file of the user's, writes all of its own or none, and leaves no rows behind."""

import errno
import os
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from riskbook.cli import main

VALIDATE = "validate cohort.csv --time time --event event --risk new --bootstrap 0"
FIT = "fit cohort.csv --time time --event event --formula x --out model.json"

# Sends the signal once the rows are on disk, and first says whether other users could read them.
SIGNALLED = """
import os, sys, time
from pathlib import Path
from pyarrow import csv
from riskbook.cli import main

def write_csv(table, file, options, write=csv.write_csv):
    write(table, file, options)
    draft = Path(file.name)
    print(all(path.stat().st_mode & 0o044 for path in (draft, draft.parent)), flush=True)
    os.kill(os.getpid(), int(os.environ["SIGNAL"]))
    time.sleep(30)

csv.write_csv = write_csv
main()
"""


@pytest.fixture
def run(tmp_path, monkeypatch, capsys, draw_cohort):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    draw_cohort(1).to_csv("cohort.csv", index=False)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["riskbook", *shlex.split(line)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, capsys.readouterr().err

    return run


def snapshot():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize("force", ["", "--force"])
def test_a_users_file_that_is_named_like_a_table_is_kept(run, force):
    assert run(f"{VALIDATE} --horizon 5 --by g --tables out")[0] == 0
    earlier = set(Path("out").iterdir())
    Path("out/table-99-supplement.csv").write_text("mine")
    status, errors = run(f"{VALIDATE} --horizon 5 --tables out {force}")
    assert (status, Path("out/table-99-supplement.csv").read_text()) == (0, "mine")
    assert "table-99-supplement.csv is not from this run" in errors
    assert earlier - set(Path("out").iterdir())  # the subgroups' tables have gone


def test_an_edited_table_is_not_removed_even_with_force(run):
    run(f"{VALIDATE} --horizon 5 --by g --tables out")
    earlier = list(Path("out").iterdir())
    for path in earlier:
        path.write_text("edited")
    assert run(f"{VALIDATE} --horizon 5 --tables out")[0] == 2
    assert run(f"{VALIDATE} --horizon 5 --tables out --force")[0] == 0
    assert all(path.exists() for path in earlier)


@pytest.mark.parametrize("failing", [2, 5])
def test_a_failure_midway_changes_nothing(run, monkeypatch, failing):
    run(f"{VALIDATE} --horizon 5 --by g --tables out")
    before, calls, replace = snapshot(), [], Path.replace

    def fail_once(source, target):
        calls.append(source)
        if len(calls) == failing:
            raise OSError(errno.EIO, "Input/output error")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", fail_once)
    status, errors = run(f"{VALIDATE} --horizon 4 --tables out")
    assert (status, snapshot()) == (2, before)
    assert "Input/output error" in errors


def test_a_report_is_not_written_if_its_tables_cannot_be(run):
    status, _ = run(f"{VALIDATE} --horizon 5 --report report.html --tables cohort.csv/tables")
    assert (status, Path("report.html").exists()) == (2, False)


def test_an_edited_report_is_replaced_only_with_force_wherever_it_is(run):
    assert run(f"{VALIDATE} --horizon 5 --report a.html")[0] == 0
    shutil.copy("a.html", "unedited.html")
    edited = Path("a.html").read_bytes().replace(b"<h1>", b"<h1>Draft 2: ")
    for name in ("a.html", "copy.html"):
        Path(name).write_bytes(edited)
        status, errors = run(f"{VALIDATE} --horizon 5 --report {name}")
        assert (status, Path(name).read_bytes()) == (2, edited)
        assert "--force" in errors
    assert run(f"{VALIDATE} --horizon 4 --report unedited.html")[0] == 0


def test_an_edited_model_file_is_replaced_only_with_force(run):
    assert [run(FIT)[0], run(FIT)[0]] == [0, 0]
    Path("model.json").write_bytes(Path("model.json").read_bytes().replace(b'"x"', b'"x_mm"'))
    assert [run(FIT)[0], run(f"{FIT} --force")[0]] == [2, 0]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and permissions")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_leaves_no_rows_behind_and_a_draft_is_private(run, name):
    run(FIT)
    before, number = snapshot(), getattr(signal, name)
    done = subprocess.run(
        [
            sys.executable,
            "-c",
            SIGNALLED,
            *shlex.split("predict cohort.csv --model model.json --horizon 5 --out risks.csv"),
        ],
        env=os.environ | {"SIGNAL": str(int(number))},
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),  # the tests may run under nohup
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout, snapshot()) == (128 + number, "False\n", before)
