"""Sweeps as a user runs them: the command, on this machine and on a cluster started on loopback."""

import csv
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

import riskbook
from riskbook.book.source import Book
from riskbook.book.sweep import sweep, tidy
from riskbook.book.sweep.grid import points_of, read_grid
from riskbook.book.sweep.one_run import Recorded
from riskbook.errors import InputError
from riskbook.resources import locate

CHAPTER = """\
```{code-cell} ipython3
:tags: [parameters]
seed = 1
cuts = [0.05, 0.1]
label = "plain"
seer_rates = None
```

```{code-cell} ipython3
import os, random, time
from pathlib import Path

from riskbook.book.recording import record

if gate := os.environ.get("GATE"):  # lets a test catch this run under way
    if seed > 1:
        Path(gate).write_text(str(os.getpid()))
        time.sleep(300)
if seed == 13:
    raise ZeroDivisionError("unlucky")
if seed == 14:
    os._exit(1)
rates = Path(seer_rates).read_text(encoding="utf-8") if seer_rates else ""
record(draw=-1e-6 * random.Random(seed).random(), pair=[seed, len(cuts)], rates=rates)
```
"""
DEFAULTS = {"seed": 1, "cuts": [0.05, 0.1], "label": "plain"}
GRID = "seed: [1, 2, 3, 4]\nseer_rates: [Köln rates.csv]\ncuts: [[0.1, 0.3]]\nlabel: ['=1+1']\n"


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ("", "grid is empty"),
        ("[1, 2]", "must map names"),
        ("seed: [1", "Cannot read"),
        ("sead: [1]", "Did you mean 'seed'"),
        ("seed: 3", r"`seed: \[3\]`"),
        ("seed: []", "one or more"),
        ("seed: [1, -1]", "cannot be -1"),
        ("seed: [1, '1']", "'1' twice"),
        ("seed: [1]\nseed: [2]", "gives seed twice"),
        ("cuts: [0.1, 0.2]", r"list of lists: `cuts: \[\[0.1, 0.2\]\]`"),
        (f"seed: {list(range(101))}\nlabel: {list(map(str, range(100)))}", "10,100 runs"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_grid_is_refused(tmp_path, grid, message):
    (tmp_path / "grid.yml").write_text(grid, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        points_of(read_grid(tmp_path / "grid.yml"), DEFAULTS)


def test_the_last_name_changes_fastest():
    points = points_of({"seed": [2, 1], "label": ["a", "b"]}, DEFAULTS)
    assert [tuple(point.values()) for point in points] == [(2, "a"), (2, "b"), (1, "a"), (1, "b")]


def test_the_table_has_one_value_a_cell_and_loses_none():
    results = [
        Recorded({}, "it broke"),
        Recorded({"n": 3, "seed": 9, "error": 0.5, "by": {"a": [1.5, None]}}),
    ]
    table = tidy([{"seed": 1, "cuts": [0.1]}, {"seed": 2, "cuts": [0.1, 0.2]}], results)
    assert table.to_csv(index=False).splitlines() == [
        "seed,cuts,n,recorded.seed,recorded.error,by.a.1,by.a.2,error",
        "1,[0.1],,,,,,it broke",
        '2,"[0.1, 0.2]",3,9,0.5,1.5,,',
    ]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return copy_of_library(tmp_path_factory.mktemp("library"))


def copy_of_library(folder):
    """A private installation, which a test may alter. Returns the environment that selects it."""
    shutil.copytree(Path(riskbook.__file__).parent, folder / "src/riskbook")
    shutil.copytree(locate("data"), folder / "data")
    return os.environ | {"PYTHONPATH": str(folder / "src"), "PYTHONIOENCODING": "utf-8"}


def make_folder(folder):
    for name in ("book", "chapters"):
        (folder / name).mkdir(parents=True)
    files = {"_config.yml": "", "_toc.yml": "", "chapters/01-draw.md": CHAPTER, "grid.yml": GRID}
    for name, text in (files | {"Köln rates.csv": "first"}).items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder


@pytest.fixture
def folder(tmp_path):
    return make_folder(tmp_path / "my book")


def command(*options):
    return [
        sys.executable,
        "-m",
        "riskbook",
        "sweep",
        "01-draw",
        "--grid=grid.yml",
        "--out=out.csv",
        *options,
    ]


def run(folder, env, *options):
    return subprocess.run(command(*options), cwd=folder, env=env, capture_output=True, encoding="utf-8")


def rows(folder):
    return list(csv.DictReader((folder / "out.csv").read_text(encoding="utf-8").splitlines()))


@contextmanager
def started(arguments, **options):
    with subprocess.Popen(arguments, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


@pytest.fixture(scope="module")
def one_job(tmp_path_factory, library):
    folder = make_folder(tmp_path_factory.mktemp("one job"))
    done = run(folder, library, "--jobs=1")
    assert done.returncode == 0, done.stderr
    return folder


@pytest.mark.slow
class TestOnThisMachine:
    def test_rows_hold_parameters_and_recorded_values(self, one_job):
        assert [row["seed"] for row in rows(one_job)] == ["1", "2", "3", "4"]
        first = rows(one_job)[0]
        assert float(first.pop("draw")) == -1e-6 * 0.13436424411240122
        assert first == {
            "seed": "1",
            "seer_rates": "Köln rates.csv",
            "cuts": "[0.1, 0.3]",
            "label": "'=1+1",  # stays text in a spreadsheet
            "pair.1": "1",
            "pair.2": "2",
            "rates": "first",
            "error": "",
        }

    def test_two_jobs_give_the_same_file(self, folder, library, one_job):
        run(folder, library, "--jobs=2")
        assert (folder / "out.csv").read_bytes() == (one_job / "out.csv").read_bytes()

    def test_a_kept_run_is_never_stale(self, folder, tmp_path):
        env = copy_of_library(tmp_path / "library")
        (folder / "grid.yml").write_text("seer_rates: [Köln rates.csv]", encoding="utf-8")
        assert "1 to do" in run(folder, env).stderr
        assert "0 to do, 1 kept" in run(folder, env).stderr
        assert "1 to do" in run(folder, env, "--no-cache").stderr
        for file in (
            folder / "chapters/01-draw.md",
            tmp_path / "library/src/riskbook/errors.py",
            folder / "Köln rates.csv",
        ):
            file.write_bytes(file.read_bytes() + b" ")
            assert "1 to do" in run(folder, env).stderr
        assert rows(folder)[0]["rates"] == "first "

    def test_failed_runs_are_reported_and_the_others_kept(self, folder, library):
        (folder / "grid.yml").write_text("seed: [13, 14, 2]", encoding="utf-8")
        done = run(folder, library)
        assert done.returncode == 1
        assert "Run 1 (seed=13) failed" in done.stderr and "2 of 3 runs failed" in done.stderr
        raised, died, fine = rows(folder)
        assert "ZeroDivisionError: unlucky" in raised["error"] and "kernel died" in died["error"]
        assert (raised["pair.1"], fine["pair.1"], fine["error"]) == ("", "2", "")

    def test_earlier_output_survives_a_sweep_with_nothing_to_show(self, folder, library):
        (folder / "out.csv").write_text("earlier", encoding="utf-8")
        for grid, status in (("seed: [13]", 1), ("seed: [1, x]", 2), ("seer_rates: [out.csv]", 2)):
            (folder / "grid.yml").write_text(grid, encoding="utf-8")
            done = run(folder, library, "--force")
            assert done.returncode == status and "Traceback" not in done.stderr
            assert (folder / "out.csv").read_text(encoding="utf-8") == "earlier"

    def test_a_users_own_file_is_replaced_only_by_force(self, folder, library):
        (folder / "grid.yml").write_text("seed: [1]", encoding="utf-8")
        (folder / "out.csv").write_text("my cohort", encoding="utf-8")
        done = run(folder, library)
        assert done.returncode == 2 and "--force" in done.stderr
        assert (folder / "out.csv").read_text(encoding="utf-8") == "my cohort"
        assert [run(folder, library, *options).returncode for options in (["--force"], [])] == [0, 0]

    @pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
    def test_ctrl_c_ends_the_kernel_and_the_sweep_resumes(self, folder, library, one_job, tmp_path):
        gate = tmp_path / "gate"
        options = {
            "cwd": folder,
            "env": library | {"GATE": str(gate)},
            "stderr": subprocess.PIPE,
            "text": True,
        }
        with started(command("--jobs=1"), **options) as process:
            wait_for(lambda: gate.exists() and gate.read_bytes())
            process.send_signal(signal.SIGINT)
            stderr = process.communicate(timeout=120)[1]
        assert process.returncode == 130
        assert "Stopped with 1 of 4 runs kept" in stderr and "Traceback" not in stderr
        with pytest.raises(ProcessLookupError):
            os.kill(int(gate.read_bytes()), 0)
        assert "3 to do, 1 kept" in run(folder, library).stderr
        assert rows(folder) == rows(one_job)


class Cluster:
    """`dask scheduler` and `dask worker` on loopback, each in an empty folder of its own."""

    def __init__(self, stack, folder, env):
        self.stack, self.folder = stack, folder
        file = folder / "scheduler" / "address.json"
        self.scheduler = self.start("scheduler", env, "scheduler", "--port=0", f"--scheduler-file={file}")
        wait_for(lambda: file.exists() and file.read_bytes().endswith(b"}"))
        self.address = json.loads(file.read_bytes())["address"]

    def start(self, name, env, *arguments):
        (self.folder / name).mkdir()
        quiet = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
        dask = [sys.executable, "-m", "dask", *arguments, *quiet]
        return self.stack.enter_context(started(dask, cwd=self.folder / name, env=env))

    def worker(self, name, env):
        return self.start(name, env, "worker", self.address, "--nthreads=1", "--no-nanny")

    def wait_for_workers(self, number):
        from distributed import Client

        with Client(self.address) as client:
            client.wait_for_workers(number, timeout=180)


@pytest.fixture
def cluster(tmp_path, library):
    pytest.importorskip("distributed")
    with ExitStack() as stack:
        yield Cluster(stack, tmp_path, library)


@pytest.mark.slow
class TestOnACluster:
    def test_two_workers_give_the_same_file(self, cluster, folder, library, one_job):
        cluster.worker("a", library)
        cluster.worker("b", library)
        cluster.wait_for_workers(2)
        done = run(folder, library, f"--scheduler={cluster.address}")
        assert done.returncode == 0, done.stderr
        assert (folder / "out.csv").read_bytes() == (one_job / "out.csv").read_bytes()

    def test_so_they_do_when_one_is_ended_during_a_run(self, cluster, folder, library, one_job, tmp_path):
        gate = tmp_path / "gate"
        doomed = cluster.worker("a", library | {"GATE": str(gate)})
        cluster.worker("b", library)
        cluster.wait_for_workers(2)
        with started(command(f"--scheduler={cluster.address}"), cwd=folder, env=library) as process:
            wait_for(gate.exists)
            doomed.kill()
            assert process.wait(timeout=180) == 0
        assert (folder / "out.csv").read_bytes() == (one_job / "out.csv").read_bytes()

    def test_a_worker_with_another_library_is_refused(self, cluster, folder, library, tmp_path):
        other = copy_of_library(tmp_path / "other")
        (tmp_path / "other/src/riskbook/extra.py").write_text("", encoding="utf-8")
        cluster.worker("a", other)
        done = run(folder, library, f"--scheduler={cluster.address}")
        assert done.returncode == 2 and "has another version of riskbook" in done.stderr
        assert not (folder / "out.csv").exists()

    def test_a_lost_scheduler_is_reported(self, cluster, folder, library, tmp_path):
        gate = tmp_path / "gate"
        cluster.worker("a", library | {"GATE": str(gate)})
        env = library | {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "2s"}
        arguments = command(f"--scheduler={cluster.address}")
        with started(arguments, cwd=folder, env=env, stderr=subprocess.PIPE, text=True) as process:
            wait_for(gate.exists)
            cluster.scheduler.kill()
            stderr = process.communicate(timeout=180)[1]
        assert process.returncode == 2 and "was lost" in stderr and "Traceback" not in stderr


@pytest.mark.slow
def test_an_absent_scheduler_is_refused(folder, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("riskbook.book.sweep.cluster.CONNECT_SECONDS", 1)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))  # held, but not listening
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(InputError, match="Cannot reach a Dask scheduler"):
            sweep(Book(folder), "01-draw", {"seed": [1]}, folder / "kept", scheduler=address)


def test_without_dask_the_extra_is_named(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"riskbook\[cluster\]"):
        sweep(Book(folder), "01-draw", {"seed": [1]}, folder / "kept", scheduler="unused")
