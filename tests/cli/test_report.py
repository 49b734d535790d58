import json
import os
import subprocess
import sys
from html.parser import HTMLParser

import pytest

import riskbook

pytestmark = pytest.mark.slow

AWKWARD = "<script>alert('x')</script> \"q\" \\n $a$ {eval}`1/0` *b* é"
OUTCOME = ["--time", "time", "--event", "event", "--horizon", "5"]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.text = [], [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.addresses += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def run(tmp_path):
    (tmp_path / "temporary").mkdir()
    env = os.environ | dict.fromkeys(("TMPDIR", "TEMP"), str(tmp_path / "temporary")) | {"PYTHONUTF8": "1"}

    def run(*arguments):
        command = [sys.executable, "-m", "riskbook", *map(str, arguments)]
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, encoding="utf-8")

    return run


def test_compare_writes_one_private_page_and_prints_the_same(run, tmp_path, draw_cohort):
    df = draw_cohort(1, n=400, ties=False).rename(columns={"w": AWKWARD})
    df["g"] = df["g"].replace({"b": "x<b>{eval}`2`</b>"})
    df["id"], df.loc[0, "x"], df.loc[1, "z"] = [f"patient-{i}" for i in df.index], 7.65432, None
    file = tmp_path / "Köln's $1 {eval}`3` & co.csv"
    df.to_csv(file, index=False, encoding="utf-8")
    arguments = [
        "compare",
        file,
        *OUTCOME,
        "--old",
        "x",
        "--new",
        "x + z + g",
        "--cuts",
        "30%,50%",
        "--id",
        "id",
    ]
    arguments += ["--weights", AWKWARD, "--bootstrap", 20, "--seed", 7, "--json", "--curves"]

    plain, reported = run(*arguments), run(*arguments, "--report", "report.html")
    assert (reported.returncode, reported.stdout) == (0, plain.stdout), reported.stderr
    page, result = Page(tmp_path / "report.html"), json.loads(plain.stdout)
    assert len(result["curves"]["calibration"]) == 200
    for text in (AWKWARD, file.name, "g[x<b>{eval}`2`</b>]", "The random seed was 7.", *result["notes"]):
        assert text in page.text
    assert page.tags.count("figure") == 4
    assert not {"script", "b", "link"} & set(page.tags)
    assert all(address.startswith(("#", "data:image/svg+xml")) for address in page.addresses)
    for secret in ("patient-", "7.65", str(tmp_path), sys.prefix, "Exercises", "flchain"):
        assert secret not in page.text
    assert {path.name for path in tmp_path.rglob("*") if path.is_file()} == {file.name, "report.html"}


def test_validate_reports_a_saved_model_from_a_file_with_its_own_layout(run, tmp_path, draw_cohort):
    riskbook.save_model(
        riskbook.fit_logistic(draw_cohort(1), "x + g", event="event"), tmp_path / "model.json"
    )
    draw_cohort(2, n=200).to_csv(tmp_path / "other.txt", sep=":", index=False)
    arguments = ["validate", "other.txt", "--separator", ":", "--event", "event", "--bootstrap", 0]
    arguments += ["--model", tmp_path / "model.json"]

    reported = run(*arguments, "--report", "report.html")
    assert (reported.returncode, reported.stdout) == (0, run(*arguments).stdout), reported.stderr
    text = Page(tmp_path / "report.html").text
    assert "Fitted to 150 people" in text
    assert "Among 200 people" in text
    for absent in ("Reclassification", "horizon", str(tmp_path)):
        assert absent not in text


@pytest.mark.parametrize("new", ["x + zz", "x + I(2 * x)"], ids=["unknown column", "collinear term"])
def test_bad_input_gives_the_usual_message_and_keeps_the_earlier_report(run, tmp_path, draw_cohort, new):
    draw_cohort(1).to_csv(tmp_path / "cohort.csv", index=False)
    (tmp_path / "report.html").write_text("earlier", encoding="utf-8")
    arguments = ["compare", "cohort.csv", *OUTCOME, "--old", "x", "--new", new, "--cuts", "0.3"]

    refused = run(*arguments, "--report", "report.html")
    assert (refused.returncode, refused.stdout, refused.stderr) == (2, "", run(*arguments).stderr)
    assert (tmp_path / "report.html").read_text(encoding="utf-8") == "earlier"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--report", "cohort.csv"], "is also the input"),
        (["--report", "absent/report.html"], "there is no folder"),
        (["--report", "report.pdf"], "must name an HTML file"),
        (["--curves"], "needs --json"),
    ],
)
def test_an_impossible_output_is_refused_before_the_analysis(run, tmp_path, options, message):
    (tmp_path / "cohort.csv").write_text("not read", encoding="utf-8")
    refused = run("validate", "cohort.csv", *OUTCOME, "--risk", "p", *options)
    assert refused.returncode == 2
    assert message in refused.stderr
