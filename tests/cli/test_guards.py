"""What every command does alike: it spares the user's files, heeds every option, and fails in a few words."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import riskbook
from riskbook.cli import main

GBSG = riskbook.load_example("gbsg")
OUTCOME = "--time rfstime --event status"
VALIDATE = f"validate gbsg.csv {OUTCOME} --horizon 1800 --risk risk --bootstrap 0 --json"
WRITERS = ["example gbsg", "simulate whs --n 50", f"fit gbsg.csv {OUTCOME} --formula age"]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    GBSG.assign(risk=GBSG["nodes"] / 60, cause=GBSG["status"] * GBSG["grade"]).to_csv("gbsg.csv", index=False)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["riskbook", *shlex.split(line)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


@pytest.mark.parametrize("command", WRITERS)
@pytest.mark.parametrize("name", ["cohort.csv", "notes.json", "link"])
def test_a_users_own_file_is_replaced_only_with_force(run, command, name):
    own = GBSG.head(50).to_csv(index=False)  # the very columns of an example
    Path("cohort.csv" if name == "link" else name).write_text(own, encoding="utf-8")
    Path("link").symlink_to("cohort.csv")
    code, _, err = run(f"{command} --out {name}")
    assert (code, Path(name).read_text(encoding="utf-8")) == (2, own)
    assert "--force" in err
    assert run(f"{command} --out {name} --force")[0] == 0
    assert Path(name).read_text(encoding="utf-8") != own


def test_an_earlier_output_is_replaced_until_it_is_edited_and_only_by_its_own_kind(run):
    assert [run(f"simulate whs --n {n} --out a.csv")[0] for n in (50, 50, 60)] == [0, 0, 0]
    assert [run(f"{command} --out a.csv")[0] for command in WRITERS[::2]] == [2, 2]
    Path("a.csv").write_bytes(Path("a.csv").read_bytes() + b"1,2,3\n")
    assert run("simulate whs --n 60 --out a.csv")[0] == 2


@pytest.mark.parametrize("command", WRITERS)
def test_a_command_can_be_repeated_where_nothing_can_be_remembered(run, monkeypatch, command):
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("gbsg.csv").resolve()))
    assert [run(f"{command} --out a")[0] for _ in range(2)] == [0, 0]


def test_force_does_not_replace_the_input(run):
    assert "also the input" in run(f"{WRITERS[2]} --out gbsg.csv --force")[2]


@pytest.mark.parametrize(
    ("twice", "once"),
    [
        ("--event-code 1 --competing-code 2 --competing-code 3", "--event-code 1 --competing-code 2,3"),
        (
            "--event-code 1 --event-code 2 --censor-code 0 --censor-code 3",
            "--event-code 1,2 --censor-code 0,3",
        ),
        (
            "--event-code 1,2,3 --where 'age > 50' --where 'meno == 1'",
            "--event-code 1,2,3 --where 'age > 50 & meno == 1'",
        ),
    ],
)
def test_an_option_that_is_given_twice_counts_twice(run, twice, once):
    found, expected = (
        json.loads(run(f"{VALIDATE.replace('status', 'cause')} {each}")[1]) for each in (twice, once)
    )
    assert found["measures"] == expected["measures"]


@pytest.mark.parametrize(
    "again", ["--event meno", "--time=age", "--risk risk", "--strata meno --strata grade"]
)
def test_or_else_it_is_refused(run, again):
    code, out, err = run(f"{VALIDATE} {again}")
    assert (code, out) == (2, "")
    assert "is given 2 times" in err


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (KeyboardInterrupt, 130, "Interrupted"),
        (MemoryError, 2, "not enough memory"),
        (PermissionError(13, "Denied", "a"), 2, "a: Denied"),
    ],
)
def test_trouble_outside_riskbook_is_a_short_message(run, monkeypatch, error, status, message):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr("pandas.read_csv", fail)
    code, _, err = run("example gbsg --out a.csv")
    assert (code, err.count("\n")) == (status, 1)
    assert message in err


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and ulimit")
def test_a_full_disk_under_a_cap_on_memory(run):
    line = f"ulimit -v 4000000; {shlex.quote(sys.executable)} -m riskbook {VALIDATE} > /dev/full"
    done = subprocess.run(["sh", "-c", line], capture_output=True, encoding="utf-8")
    assert done.returncode == 2
    assert done.stderr.endswith("No space left on device.\n")
    assert "Traceback" not in done.stderr
