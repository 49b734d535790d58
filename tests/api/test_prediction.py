import csv
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import riskbook

PEOPLE = """\
id,note,age,nodes,grade
007,=1+1,50,2,2
010,"a, b",,2,2
003,@x,60,0,3
004,,60,4,9
005,-1,70,1,1
"""


@pytest.fixture
def run(command):
    Path("people.csv").write_text(PEOPLE)
    command("example gbsg --out gbsg.csv")
    fit = (
        'fit gbsg.csv --time rfstime --event status --time-unit days --formula "age + log(nodes) + C(grade)"'
    )
    assert command(f"{fit} --out model.json")[0] == 0
    return command


def test_the_command_keeps_rows_and_text_and_counts_the_blanks(run):
    status, _, said = run(
        "predict people.csv --model model.json --horizon 2,5 --time-unit years --out risks.csv"
    )
    rows = list(csv.DictReader(Path("risks.csv").read_text().splitlines()))
    assert status == 0
    assert [row["id"] for row in rows] == ["007", "010", "003", "004", "005"]
    assert [row["note"] for row in rows] == ["'=1+1", "a, b", "'@x", "", "-1"]
    assert [bool(row["risk_2"]) for row in rows] == [True, False, False, False, True]
    expected = riskbook.load_model("model.json").predict_risk(pd.read_csv("people.csv")[:1], 1826.25)
    assert float(rows[0]["risk_5"]) == pytest.approx(expected.item())
    for reason in (
        "missing value in age",
        "log(nodes) is not a finite",
        "grade has a level",
        "2 of its 5 rows",
    ):
        assert reason in said


@pytest.mark.parametrize(
    "line",
    [
        "predict gbsg.csv --model model.json --horizon 1000 --out mine.csv",
        "fit gbsg.csv --event status --formula age --out mine.csv",
        "update gbsg.csv --time rfstime --event status --horizon 1000 --model model.json --bootstrap 0 --out mine.csv",
    ],
)
def test_only_an_earlier_output_is_replaced_without_force(run, line):
    Path("mine.csv").write_text(PEOPLE)
    assert run(line)[0] == 2
    assert Path("mine.csv").read_text() == PEOPLE
    assert [run(f"{line} --force")[0], run(line)[0]] == [0, 0]


def test_a_column_called_risk_is_not_overwritten(run):
    run("predict gbsg.csv --model model.json --horizon 1000 --out once.csv")
    assert "--name" in run("predict once.csv --model model.json --horizon 900 --out twice.csv")[2]
    assert run("predict once.csv --model model.json --horizon 900 --name earlier --out twice.csv")[0] == 0
    assert pd.read_csv("twice.csv").eval("earlier < risk").all()


def test_update_prints_json_alone_and_writes_a_report(run):
    line = (
        "update gbsg.csv --time rfstime --event status --horizon 1000 --model model.json --where 'meno == 1'"
    )
    status, printed, _ = run(f"{line} --slope --bootstrap 20 --out new.json --json --report update.html")
    assert status == 0
    assert list(json.loads(printed)["models"]) == ["before", "after"]
    assert "updated" in Path("update.html").read_text(encoding="utf-8")
    assert run("predict gbsg.csv --model new.json --out risks.csv")[0] == 0


def test_python_keeps_an_odd_index_and_refuses_a_table_in_which_nobody_can_be_scored(run):
    people = pd.DataFrame({"age": [50, 999, 60], "nodes": 3, "grade": 2}, index=[7, 7, "a"])
    risks = riskbook.predict(people, "model.json", horizon=1000, missing={"age": 999})
    assert risks.index.tolist() == [7, 7, "a"]
    assert_allclose(risks.risk.isna(), [0, 1, 0])
    for nobody, message in (
        (people[::2].assign(grade=9), "has a level"),
        (people.assign(age=np.nan), "No row"),
    ):
        with pytest.raises(ValueError, match=message):
            riskbook.predict(nobody, "model.json", horizon=1000)
    with pytest.raises(ValueError, match="must be fitted first"):
        riskbook.predict(people, "age + nodes", horizon=1000)
