"""`compare`, `validate`, `fit` and `example`, as they are typed."""

import inspect
import json
import os
import shlex
import subprocess
import sys

import pytest

import riskbook

GBSG = riskbook.load_example("gbsg")
OUTCOME = "--time rfstime --event status"
COMPARE = f"compare gbsg.csv {OUTCOME} --horizon 1800 --cuts 0.4,0.6 --old size --new size+nodes"


@pytest.fixture
def run(command):
    assert command("example gbsg --out gbsg.csv")[0] == 0
    return command


@pytest.mark.parametrize("name", ["compare", "validate", "update", "fit", "predict"])
def test_each_keyword_has_a_flag_and_an_entry_in_help(run, name):
    function, usage = getattr(riskbook, name), run(f"{name} --help")[1]
    entries = {
        word
        for line in function.__doc__.splitlines()
        if " : " in line
        for word in line.split(" : ")[0].split(", ")
    }
    keywords = set(inspect.signature(function).parameters)
    assert keywords <= entries
    assert all(f"--{each.replace('_', '-')} " in usage for each in keywords - {"df", "models"})


def test_named_models_horizons_and_subgroups(run):
    models = """--model 'a = size' --model 'b=size + I(grade == 3)' --model 'score(nodes)' --reference b"""
    line = f"compare gbsg.csv {OUTCOME} {models} --horizon 900 --horizon 1800 --by meno --by 'cut(age, 50)'"
    document = json.loads(run(f"{line} --within hormon --bootstrap 0 --folds 3 --json")[1])
    rows = [row for row in document["measures"] if (row["measure"], row["model"]) == ("auc", "difference")]
    assert document["horizon"] == [900, 1800]
    assert {(row["of"], row["against"]) for row in rows} == {("a", "b"), ("score(nodes)", "b")}
    assert len(rows) == 2 * 2 * 5
    assert {"all", "meno=0", "meno=1"} < {row["group"] for row in rows}


def test_json_is_alone_on_standard_output_and_equals_pythons_result(run):
    code, out, err = run(f"{COMPARE} --bootstrap 10 --seed 3 --jobs 1 --thresholds 50% --ties breslow --json")
    expected = riskbook.compare(
        GBSG, time="rfstime", event="status", horizon=1800, cuts=[0.4, 0.6], old="size", new="size+nodes",
        bootstrap=10, seed=3, thresholds=[0.5], ties="breslow",
    )  # fmt: skip
    assert code == 0
    assert json.loads(out) == expected.to_dict()
    assert all(note in err for note in expected.notes)


def test_a_model_is_fitted_in_one_file_and_validated_in_another_format(run):
    GBSG.rename(columns=str.upper).to_stata("other.dta")
    code, out, _ = run(f"fit gbsg.csv {OUTCOME} --formula hormon --out model.json")
    assert code == 0
    assert all(number in out for number in ("0.695", "0.544", "0.888"))  # as R's coxph gives
    code, out, _ = run(f"validate other.dta {OUTCOME} --horizon 1800 --model model.json --bootstrap 0 --full")
    assert code == 0
    assert "0.543" in out  # its concordance


def test_dates_and_missing_codes(run, tmp_path):
    rows = "from;to;died;p\n01/02/2010;01/02/2015;no;0,1\n01/02/2010;01/03/2012;yes;0,6\n01/02/2010;.;no;-9\n"
    (tmp_path / "dates.csv").write_text(rows, encoding="utf-8")
    line = "validate dates.csv --start from --end to --event died --horizon 5 --risk p --bootstrap 0 --json"
    line += " --missing to=. --missing p=-9"
    assert "--date-format" in run(line)[2]
    people = json.loads(run(f"{line} --date-format %d/%m/%Y")[1])["participants"]
    assert (people["analysed"], people["observed_risk"], people["missing"]) == (2, 0.5, {"to": 1, "p": 1})


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (COMPARE.replace("gbsg.csv", "absent.csv"), "absent.csv"),
        (COMPARE.replace("--horizon 1800", ""), "--horizon"),
        (COMPARE.replace("--time rfstime", ""), "--time"),
        (COMPARE.replace("1800", "nan"), "--horizon"),
        (f"{COMPARE} --old-risk age", "--old-risk"),
        (f"{COMPARE} --ties exact", "efron or breslow"),
        (f"{COMPARE} --start age", "--end"),
        (f"{COMPARE} --bootstrap -1", "--bootstrap"),
        (f"validate gbsg.csv {OUTCOME} --horizon 1800 --risk age", "row 2 (49)"),
        (f"validate gbsg.csv {OUTCOME} --horizon 1800 --model gbsg.csv", "gbsg.csv"),
        (f"fit gbsg.csv {OUTCOME} --formula agee --out kept.json --force", "'age'"),
        (f"fit gbsg.csv {OUTCOME} --formula age --out gbsg.csv", "also the input"),
        ("example iris --out kept.json --force", "flchain"),
    ],
)
def test_bad_input_exits_with_2_and_leaves_earlier_output(run, tmp_path, line, message):
    (tmp_path / "kept.json").write_bytes(b"earlier")
    code, out, err = run(line)
    assert (code, out) == (2, "")
    assert message in err
    assert (tmp_path / "kept.json").read_bytes() == b"earlier"


def test_windows_file_and_windows_stream(tmp_path):
    path = tmp_path / "new data" / "Köln.csv"
    path.parent.mkdir()
    GBSG.assign(site=GBSG.meno.map({0: "Köln", 1: "Zürich"})).to_csv(
        path, encoding="cp1252", lineterminator="\r\n"
    )
    line = shlex.split(f"{COMPARE}+site --bootstrap 0 --full")
    line[1] = str(path)
    done = subprocess.run(
        [sys.executable, "-m", "riskbook", *line],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
        check=True,
    )
    assert ">=60%" in done.stdout.decode("cp1252")


def test_a_bad_option_is_refused_without_loading_pandas():
    line = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "riskbook",
        *shlex.split(COMPARE.replace("0.4,0.6", "10,30")),
    ]
    done = subprocess.run(line, capture_output=True, encoding="utf-8")
    assert done.returncode == 2
    assert "10,30 has a value outside" in done.stderr
    assert "pandas" not in done.stderr
