from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import riskbook
from riskbook.book import answers, chapter, recording


@pytest.fixture
def published(monkeypatch):
    messages = []
    for module in (answers, recording):
        monkeypatch.setattr(module, "publish", lambda text="", **message: messages.append(message))
    return messages


@pytest.mark.parametrize(
    ("value", "decimals", "right", "wrong"),
    [
        (0.12341, 3, [0.123, 0.12341, np.float32(0.1232)], [0.124, 0.122, 12.3, -0.123]),
        (0.125, 2, [0.12, 0.13], [0.11, 0.14]),
        (-0.0001, 2, [0, -0.0], [0.01]),
        (np.int64(42), 0, [42, 42.0], [41, 43]),
        ("Higher", 0, [" higher"], ["lower"]),
        (np.array([0.11, 0.5]), 1, [(0.1, 0.5)], [[0.5, 0.1], 0.1]),
    ],
)
def test_check_accepts_the_rounded_answer_only(published, capsys, value, decimals, right, wrong):
    chapter.answer_key("ex", value, decimals)
    for attempt in [*right, *wrong, None]:
        chapter.check("ex", attempt, decimals, published[0]["answer"]["key"])
    verdicts = [line[:7] for line in capsys.readouterr().out.splitlines()]
    assert verdicts == ["Right."] * len(right) + ["Not yet"] * len(wrong) + ["Not att"]


def test_an_undefined_answer_is_refused():
    with pytest.raises(ValueError, match="no student could match"):
        chapter.answer_key("ex", np.nan)


def test_records_are_strict_json(published):
    chapter.record(a=np.float64("nan"), b=np.arange(2), c=(np.True_, "x"))
    assert published == [{"record": {"a": None, "b": [0, 1], "c": [True, "x"]}}]


@pytest.mark.parametrize(
    ("attempt", "hint"),
    [
        (0.125, "Mind the controls."),
        (7.5, "100 times"),
        (-0.075, "sign"),
        (0.00075, "hundredth"),
        (0.3, "0.300."),
    ],
)
def test_each_slip_has_its_own_hint(published, attempt, hint):
    slips = {"Mind the controls.": 0.125, "Not a slip here.": 0.075, "Undefined here.": np.nan}
    chapter.answer_key("ex", 0.075, slips=slips)
    key, hints = (published[0]["answer"][name] for name in ("key", "hints"))
    assert hint in answers.verdict("ex", attempt, 3, key, hints)
    assert answers.verdict("ex", 0.075, 3, key, hints) == "Right."


def test_no_scale_is_blamed_where_the_answer_rounds_to_zero(published):
    chapter.answer_key("ex", 0.0001)
    assert answers.verdict("ex", 0.02, 3, published[0]["answer"]["key"], {}).endswith("not 0.020.")


def test_a_chapter_refuses_its_parameters_by_name():
    chapter.require(np.True_, "never said", horizon=1)
    with pytest.raises(ValueError, match=r"^With n_whs=3000 and horizon=1, only 4 have an event\.$"):
        chapter.require(4 >= 30, "only 4 have an event.", n_whs=3000, horizon=1)


@pytest.mark.parametrize(
    "attempt",
    [
        riskbook.concordance(time=[1, 2, 3, 4], event=[1, 1, 0, 1], risk=[0.9, 0.4, 0.6, 0.1]),
        [riskbook.concordance(time=[1, 2, 3, 4], event=[1, 1, 0, 1], risk=[0.9, 0.4, 0.6, 0.1])],
        pd.DataFrame({"measure": ["auc"], "estimate": [0.8], "se": [0.1]}),
        pd.Series({"measure": "auc", "estimate": 0.8, "se": 0.1}),
        Fraction(4, 5),
    ],
    ids=["result", "list of results", "rows of measures", "row of measures", "fraction"],
)
def test_a_check_takes_the_librarys_result_as_it_comes(published, capsys, attempt):
    for value in (0.8, 0.7):
        chapter.answer_key("ex", value)
        chapter.check("ex", attempt, 3, published[-1]["answer"]["key"])
    assert capsys.readouterr().out == "Right.\nNot yet: the answer is not 0.800.\n"


@pytest.mark.parametrize(
    ("attempt", "said"),
    [(pd.DataFrame({"a": [1]}), "not a DataFrame"), (np.mean, "Expected a number"), (np.nan, "undefined")],
)
def test_a_check_says_what_is_wrong_with_an_attempt_that_is_no_number(capsys, attempt, said):
    chapter.check("ex", attempt, 3, "key")
    assert said in capsys.readouterr().out


def test_start_refuses_values_that_papermill_put_before_an_untagged_cell():
    cells = ["", "# Parameters\nseed = 5\n", "seed = 1", "start(globals())"]
    with pytest.raises(ValueError, match="replaced seed=5 with its own default"):
        chapter.start({"In": cells, "seed": 1})
