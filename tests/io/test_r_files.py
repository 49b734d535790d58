"""Each class of R column gives its values, or is refused when used. The files are written here, byte by byte."""

import gzip
import struct

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import riskbook
from riskbook import InputError

N = 60
DAYS = 10.0 * np.arange(1, N + 1)
DIED = np.arange(N) % 3 % 2
X = (7.0 * np.arange(N)) % 11
NULL, NA = struct.pack(">i", 254), -(2**31)


def ints(*values):
    return struct.pack(f">{len(values)}i", *values)


def chars(text):
    if text is None:
        return ints(9, -1)
    data = text if isinstance(text, bytes) else text.encode()
    return ints(9, len(data)) + data


def pairlist(items):
    return b"".join(ints(2 | 1 << 10, 1) + chars(tag) + item for tag, item in items.items()) + NULL


def vector(values, **attributes):
    """An R vector of doubles, integers or text; or a list, if `values` is a tuple of R objects."""
    if isinstance(values, tuple):
        kind, body = 19, b"".join(values)
    elif isinstance(values[0], str):
        kind, body = 16, b"".join(map(chars, values))
    else:
        array = np.asarray(values)
        kind, body = (14, array.astype(">f8").tobytes()) if array.dtype.kind == "f" else (13, ints(*array))
    if not attributes:
        return ints(kind, len(values)) + body
    named = {
        name.strip("_"): each if isinstance(each, bytes) else vector(each)
        for name, each in attributes.items()
    }
    return ints(kind | 1 << 8 | 1 << 9, len(values)) + body + pairlist(named)


def compact(form, state):
    return ints(238, 2, 1) + chars(form) + NULL + state + NULL


def frame(*columns):
    names, values = zip(("days", vector(DAYS)), ("died", vector(DIED)), *columns, strict=True)
    return vector(values, names=list(names), class_=["data.frame"], **{"row.names": [NA, -N]})


def saved(content, encoding=b"UTF-8"):
    return b"X\n" + ints(3, 0x40300, 0x30500, len(encoding)) + encoding + content


@pytest.fixture
def read(tmp_path):
    def read(*columns, encoding=b"UTF-8"):
        (tmp_path / "a.rds").write_bytes(gzip.compress(saved(frame(*columns), encoding)))
        return riskbook.read_table(tmp_path / "a.rds")

    return read


def coefficients(df, formula="x", **options):
    return list(riskbook.fit(df, formula, **{"time": "days", "event": "died"} | options).coef)


def expected(x=X):
    return pytest.approx(coefficients(pd.DataFrame({"days": DAYS, "died": DIED, "x": x})))


READABLE = {
    "integer64": vector(X.astype(np.int64).view(float), class_=["integer64"]),
    "ts": vector(X, tsp=[2001.0, 2000 + N, 1], class_=["ts"]),
    "scale": vector(X, dim=[N, 1], **{"scaled:center": [0.0]}),
    "AsIs": vector(X, class_=["AsIs"]),
    "Hmisc": vector(X, label=["A marker"], class_=["labelled", "numeric"]),
}
UNREADABLE = {
    "Period": vector(0 * X, day=X, class_=["Period"]),
    "yearmon": vector(2000 + X / 12, class_=["yearmon"]),
    "a subclass": vector(X, class_=["scaled_by_ten", "numeric"]),
    "list": vector(tuple(vector([x]) for x in X)),
    "raw": ints(24, N) + bytes(N),
    "matrix": vector(np.r_[X, X], dim=[N, 2]),
}


@pytest.mark.parametrize("kind", READABLE)
def test_a_known_class_gives_its_values(read, kind):
    assert coefficients(read(("x", READABLE[kind]))) == expected()


@pytest.mark.parametrize("kind", UNREADABLE)
def test_any_other_matters_only_when_used(read, kind):
    df = read(("x", vector(X)), ("odd", UNREADABLE[kind]))
    assert coefficients(df, missing="*=999") == expected()
    for formula, options in (("odd", {}), ("C(odd)", {}), ("x", {"strata": "odd"})):
        with pytest.raises(InputError, match="'odd' cannot be read"):
            coefficients(df.merge(pd.DataFrame({"days": DAYS})), formula, **options)


def test_a_repeated_name_is_refused_when_used(read):
    df = read(("x", vector(X)), ("age", vector(X)), ("age", vector(DAYS)))
    assert coefficients(df) == expected()
    with pytest.raises(InputError, match="2 columns called 'age'"):
        coefficients(df, "age")


def test_a_surv_column_gives_its_time_and_status(read):
    names = vector((NULL, vector(["time", "status"])))
    surv = vector(np.r_[DAYS, DIED], dim=[N, 2], dimnames=names, type=["right"], class_=["Surv"])
    assert coefficients(read(("x", vector(X)), ("y", surv)), time="y.time", event="y.status") == expected()


def test_what_r_or_haven_calls_missing_is_missing(read):
    haven = ["haven_labelled_spss", "haven_labelled", "vctrs_vctr", "character"]
    labels = vector(["M", "F", "U"], names=["Male", "Female", "Not given"])
    df = read(
        ("sex", vector(["M", "F", "U"] * 20, labels=labels, na_values=["U"], class_=haven)),
        ("unlabelled", vector([1.0, 2, 99] * 20, na_range=[90.0, 99], class_=haven[:3])),
        ("added", vector([1, 2, 3] * 20, levels=["a", "b", None], class_=["factor"])),
        ("big", vector(np.array([2**60 + 1, 5, -(2**63)] * 20).view(float), class_=["integer64"])),
        ("text", compact("deferred_string", ints(2) + vector([1, 2, NA] * 20) + vector([0]))),
    ).iloc[:3, 2:]
    assert list(df.iloc[0]) == ["Male", 1, "a", 2**60 + 1, "1"]
    assert df.iloc[2].isna().all()


def test_a_falling_sequence(read):
    assert list(read(("x", compact("compact_intseq", vector([N, N, -1.0]))))["x"]) == list(range(N, 0, -1))


def test_text_is_in_the_encoding_that_the_file_declares(read):
    site = ints(16, N) + chars("Köln – Süd".encode("cp1252")) * N
    assert read(("site", site), encoding=b"CP1252")["site"][1] == "Köln – Süd"


def test_a_data_frame_is_found_beside_a_model(tmp_path):
    environment = ints(4, 0, 250) + pairlist({"unset": ints(252)}) + NULL + NULL
    code = (
        ints(21, 1)
        + vector([12, 1])
        + ints(2, 6)
        + NULL
        + ints(0)
        + vector([1.0])
        + ints(0)
        + NULL
        + ints(13)
        + vector([1])
    )
    model = vector((ints(3 | 1 << 10) + environment + NULL + code, ints(255 | 2 << 8)))
    content = pairlist({"model": model, "cohort": frame(("x", vector(X)))})
    (tmp_path / "a.RData").write_bytes(gzip.compress(b"RDX3\n" + saved(content)))
    assert coefficients(riskbook.read_table(tmp_path / "a.RData")) == expected()


START = ("start", vector(np.full(N, 14610.0), class_=["Date"]))  # 1 January 2010
ENDS = pd.Timestamp("2010-01-01") + pd.to_timedelta(DAYS, "D")
PERIOD = {"time": None, "start": "start", "end": "end", "time_unit": "days"}


def test_a_posixlt_column_is_what_the_calendar_showed(read):
    parts = {"sec": 0 * X, "min": 0 * DIED, "hour": 0 * DIED, "mday": ENDS.day, "mon": ENDS.month - 1}
    parts["year"] = ENDS.year - 1900
    end = vector(tuple(map(vector, parts.values())), names=list(parts), class_=["POSIXlt", "POSIXt"])
    assert list(read(("end", end))["end"]) == list(ENDS)


@pytest.mark.parametrize("zone", ["Europe/Berlin", "Europe/London", "Asia/Tokyo", "America/New_York"])
@pytest.mark.parametrize("hour", [0, 21])
def test_instants_with_no_zone_need_one_beside_a_date(read, zone, hour):
    seconds = (ENDS + pd.Timedelta(hours=hour)).tz_localize(zone).asi8 / 1e9
    df = read(START, ("end", vector(seconds, tzone=[""], class_=["POSIXct", "POSIXt"])), ("x", vector(X)))
    with pytest.raises(InputError, match="time_zone="):
        coefficients(df, **PERIOD)
    with pytest.raises(InputError, match="runs from 10 to 600"):
        riskbook.validate(df, event="died", model="score(x)", horizon=9000, time_zone=zone, **PERIOD)


def test_two_columns_of_instants_need_no_zone(read):
    start, end = (vector(1e9 + 86_400 * days, class_=["POSIXct", "POSIXt"]) for days in (0 * DAYS, DAYS))
    assert coefficients(read(("start", start), ("end", end), ("x", vector(X))), **PERIOD) == expected()


WHOLE = saved(
    frame(("x", READABLE["scale"]), ("g", vector([1, 2] * 30, levels=["a", "b"], class_=["factor"])))
)


@given(st.integers(0, len(WHOLE) - 1))
def test_a_file_that_is_cut_short_is_refused(tmp_path_factory, length):
    (path := tmp_path_factory.getbasetemp() / "cut.rds").write_bytes(WHOLE[:length])
    with pytest.raises(InputError, match="damaged"):
        riskbook.read_table(path)
