import pandas as pd
import pytest

from riskbook.errors import InputError
from riskbook.io.codes import read_status
from riskbook.io.missing import declare_missing
from riskbook.io.options import OutcomeOptions


def status(values, **codes):
    return read_status(pd.DataFrame({"e": values}), OutcomeOptions("e", "t", **codes))


@pytest.mark.parametrize(
    ("values", "codes", "expected"),
    [
        ([0.0, 1.0], {}, [0, 1]),
        ([True, False], {}, [1, 0]),
        (["Yes", "no ", "YES"], {}, [1, 0, 1]),
        ([1, 2], {"event_code": "2"}, [0, 1]),
        ([1, 2], {"event_code": 1.0}, [1, 0]),
        ([True, False], {"event_code": 0}, [0, 1]),
        (["Dead", "Alive", "dead"], {"event_code": "dead"}, [1, 0, 1]),
        (["Dead, cancer", "Alive"], {"event_code": "Dead, cancer"}, [1, 0]),
        ([0, 1, 2], {"competing_code": 2}, [0, 1, 2]),
        ([0, 1, 2], {"event_code": 2, "competing_code": 0}, [2, 0, 1]),
        ([0, 1, 2], {"event_code": "1,2"}, [0, 1, 1]),
        ([0, 1, 2], {"event_code": 0, "censor_code": "1,2,3"}, [1, 0, 0]),
        ([0, 1, 2], {"censor_code": [0, 2]}, [0, 1, 0]),
    ],
)
def test_codes(values, codes, expected):
    assert list(status(values, **codes)[0]) == expected


@pytest.mark.parametrize(
    ("values", "codes", "message"),
    [
        ([1, 2], {}, "holds 1, 2.*event_code="),
        ([1, 2], {"competing_code": 2}, "event_code="),
        ([1, 2], {"censor_code": 2}, "event_code="),
        ([0, 1], {"censor_code": 1}, "event_code="),
        ([0, 0, 1, 1, 9], {}, r"row 4 \(9\)"),
        ([0, 1, 2], {"event_code": 1}, "meaning of 0, 2 .*censor_code="),
        ([0, 1, 2], {"event_code": 1, "censor_code": 0}, "meaning of 2 "),
        ([0, 1], {"event_code": 2}, "no row has 2. Check event_code="),
        ([1, 2], {"event_code": 1, "competing_code": 3}, "no row has 3. Check competing_code="),
        ([1, 2], {"event_code": 1, "competing_code": 1}, "another meaning"),
    ],
)
def test_codes_that_leave_a_doubt_are_refused(values, codes, message):
    with pytest.raises(InputError, match=message):
        status(values, **codes)


def test_blank_is_missing_and_not_censoring():
    assert list(status(["dead", " ", None, "alive"], event_code="dead")[1]) == [False, True, True, False]


@pytest.mark.parametrize("missing", [{"x": [99, -9]}, {"x": "99,-9"}, "x=99,-9", ["x=99", "X=-9.0"]])
def test_missing_codes_apply_to_their_own_column_and_leave_the_original(missing):
    df = pd.DataFrame({"x": [1, 99, -9], "age": [99, 50, 60]})
    declared = declare_missing(df, missing)
    assert list(declared["x"].isna()) == [False, True, True]
    assert list(declared["age"]) == [99, 50, 60]
    assert list(df["x"]) == [1, 99, -9]


def test_a_star_declares_a_code_in_every_column():
    df = pd.DataFrame({"x": ["1", "."], "y": [".", "b"], "z": [1, 2]})
    assert declare_missing(df, "*=.").isna().to_numpy().tolist() == [[0, 1, 0], [1, 0, 0]]


def test_missing_code_needs_its_column():
    with pytest.raises(InputError, match="age=99"):
        declare_missing(pd.DataFrame({"x": [1]}), ["99"])
