import csv
from pathlib import Path
from types import SimpleNamespace

import pytest

HEADER = "ID,T1,T2,N_Biop,HypPlas,AgeMen,Age1st,N_Rels,Race"
ROW = "50,55,1,0,12,25,1,1"


@pytest.fixture
def gail(command):
    def run(text, *options):
        Path("mes données.csv").write_text(text, encoding="utf-8")
        status, _, errors = command(f"gail 'mes données.csv' --out risks.csv {' '.join(options)}")
        return SimpleNamespace(returncode=status, stderr=errors), Path("risks.csv")

    return run


def rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def test_ids_and_other_columns_come_back_as_typed(gail):
    ids = ["007", "1e5", "NA", "12345678901234567890", "-5"]
    run, out = gail(f"{HEADER},site\n" + "".join(f"{name},{ROW},01\n" for name in ids), "--average")
    assert run.returncode == 0, run.stderr
    written = rows(out)
    assert [row["ID"] for row in written] == ids
    assert list(written[0]) == [*HEADER.split(","), "site", "risk", "average_risk"]
    assert written[0]["site"] == "01"
    assert float(written[0]["risk"]) == pytest.approx(0.02247074907, rel=1e-8)


def test_text_does_not_become_a_formula(gail):
    _, out = gail(f"{HEADER},@note\n=1+1,{ROW},-2+3\nB,{ROW},\n")
    assert [(row["ID"], row["'@note"]) for row in rows(out)] == [("'=1+1", "'-2+3"), ("B", "")]


def test_semicolons_and_decimal_commas_are_read_and_unknowns_counted(gail):
    run, out = gail(HEADER.replace(",", ";") + "\n1;52,81;62,81;0;99;10;99;1;6\n")
    assert float(rows(out)[0]["risk"]) == pytest.approx(0.02233823363, rel=1e-8)
    assert "1 in Age1st" in run.stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{HEADER}\n001,{ROW}\n002,50,91,1,0,12,25,1,1\n", "ID 002: T2 is 91"),
        (f"{HEADER},risk\n1,{ROW},0.5\n", "already has a column risk"),
    ],
)
def test_a_refusal_leaves_earlier_output_as_it_was(gail, tmp_path, text, message):
    (tmp_path / "risks.csv").write_text("earlier", encoding="utf-8")
    run, out = gail(text)
    assert (run.returncode, out.read_text(encoding="utf-8")) == (2, "earlier")
    assert message in run.stderr
    assert "Traceback" not in run.stderr


def test_another_file_is_replaced_only_with_force(gail, tmp_path):
    (tmp_path / "risks.csv").write_text("precious", encoding="utf-8")
    run, out = gail(f"{HEADER}\n1,{ROW}\n")
    assert (run.returncode, out.read_text(encoding="utf-8")) == (2, "precious")
    run, out = gail(f"{HEADER}\n1,{ROW}\n", "--force")
    assert "risk" in rows(out)[0]
