import numpy as np
import pytest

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
