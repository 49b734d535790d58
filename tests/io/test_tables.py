import gzip

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from riskbook import InputError, fit, load_example, read_table
from riskbook.columns import numbers
from riskbook.io import layout
from riskbook.io.follow_up import read_follow_up
from riskbook.io.missing import declare_missing
from riskbook.io.options import OutcomeOptions

CLEAN = pd.DataFrame(
    {"time": [1250, 30], "event": [1, 0], "risk": [0.25, 0.5], "site": ["Köln, Süd", "None"]}
)
PLAIN = 'time,event,risk,site\n1250,1,0.25,"Köln, Süd"\n30,0,0.5,None\n'
WRITERS = {
    "csv": lambda df, path: df.to_csv(path, index=False),
    "csv.gz": lambda df, path: df.to_csv(path, index=False),
    "TSV": lambda df, path: df.to_csv(path, index=False, sep="\t"),
    "xlsx": lambda df, path: df.to_excel(path, index=False),
    "parquet": lambda df, path: df.to_parquet(path),
    "dta": lambda df, path: df.to_stata(path, write_index=False),
    "sav": pyreadstat.write_sav,
    "xpt": pyreadstat.write_xport,
}


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, **options)

    return read


def workbook(path, **sheets):
    with pd.ExcelWriter(path) as writer:
        for name, rows in sheets.items():
            pd.DataFrame(rows).to_excel(writer, sheet_name=name, header=False, index=False)
    return path


def assert_same(found, expected):
    assert_frame_equal(found.reset_index(drop=True), expected, check_dtype=False)


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_format_gives_the_same_cohort(tmp_path, suffix):
    cohort = load_example("flchain")[["age", "sex", "kappa", "creatinine", "futime", "death"]].iloc[::20]
    path = tmp_path / f"Köln (new data).{suffix}"
    WRITERS[suffix](cohort, path)
    assert_same(read_table(path), cohort.reset_index(drop=True))


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize("kept", [0, 0.5])
def test_empty_or_cut_file_is_refused(tmp_path, suffix, kept):
    path = tmp_path / f"data.{suffix}"
    WRITERS[suffix](pd.DataFrame({name: np.arange(1000.0, 1400) for name in "abcdefg"}), path)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size) + 12 * bool(kept)])
    with pytest.raises(InputError, match=r"Cannot read .*data"):
        read_table(path)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        (PLAIN, [2, 3]),
        ("\ufeff" + PLAIN.replace("\n", "\r\n"), [2, 3]),
        (PLAIN.replace("\n", "\r").rstrip(), [2, 3]),
        ("Cohort, final\n\n" + PLAIN, [4, 5]),
        ('"Cohort\nfinal",,,\n,,,\n' + PLAIN, [4, 5]),
        (PLAIN.replace("\n30", "\n\n,,,\n30") + "\n\n", [2, 5]),
        ("Title\n\n" + PLAIN.replace("\n30", "\n\n  \n30"), [4, 7]),
        (PLAIN.replace("\n", ",\n"), [2, 3]),
        ('time , event , risk , site\n1250, 1, 0.25, "Köln, Süd"\n30, 0, 0.5, None \n', [2, 3]),
        ('time,event,risk,site\n"1,250",1,0.25,"Köln, Süd"\n30,0,0.5,None\n', [2, 3]),
        ("time|event|risk|site\n1250|1|0.25|Köln, Süd\n30|0|0.5|None\n", [2, 3]),
        ("sep=;\ntime;event;risk;site\n1250;1;0,25;Köln, Süd\n30;0;0,5;None\n", [3, 4]),
        ("time;event;risk;site\n1.250;1;0,25;Köln, Süd\n30;0;0,5;None\n", [2, 3]),
        ("time;event;risk;site\n1\u00a0250;1;0,25;Köln, Süd\n30;0;0,5;None\n", [2, 3]),
    ],
)
def test_text_files_as_people_save_them_keep_their_row_numbers(read, text, rows):
    table = read(text)
    assert_same(table, CLEAN)
    assert list(table.index) == rows


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_chosen_columns_are_kept_as_typed(tmp_path, suffix):
    ids = ["007", "1e5", "NA", "12345678901234567890", 8]
    WRITERS[suffix](pd.DataFrame({"ID": ids, "x": range(5)}), tmp_path / f"a.{suffix}")
    table = read_table(tmp_path / f"a.{suffix}", text=lambda name: name == "ID")
    assert table.to_dict("list") == {"ID": list(map(str, ids)), "x": list(range(5))}


def test_labelled_categories_are_a_factor_unless_asked_for_as_numbers(tmp_path):
    labels = {"grade": {1: "low", 2: "middle", 3: "high"}, "meno": {0: "pre", 1: "post"}}
    pyreadstat.write_dta(load_example("gbsg"), tmp_path / "a.dta", variable_value_labels=labels)
    table = read_table(tmp_path / "a.dta")
    assert list(fit(table, "grade + meno", event="status").coef.index[1:]) == [
        "grade[middle]",
        "grade[high]",
        "meno",
    ]
    trend = fit(load_example("gbsg"), "grade", event="status").coef
    assert list(fit(table, "I(grade)", event="status").coef) == pytest.approx(list(trend))


def test_a_table_can_be_corrected_in_place(read):
    table = read(PLAIN)
    table.loc[2, "risk"] = 0.75
    assert list(table["risk"]) == [0.75, 0.5]


def test_a_comma_that_could_be_either_mark_is_refused_until_named(read):
    text = "x;y\n1,234;1\n2,500;0\n"
    with pytest.raises(InputError, match=r"decimal=.*row 2 \('1,234'\)"):
        numbers(read(text), "x")
    assert list(read(text, decimal=",")["x"]) == [1.234, 2.5]
    assert list(read(text, decimal=".")["x"]) == [1234, 2500]


def test_a_column_with_decimal_points_is_not_taken_for_thousands(read):
    assert list(read("x;y\n1.234;0,5\n0.5;1,5\n", decimal=",")["x"]) == [1.234, 0.5]


def test_both_marks_in_a_file_make_a_thousands_point_doubtful(read):
    text = "days;risk;icd\n1.250;0,5;250.01\n30;0,25;410.1\n"
    with pytest.raises(InputError, match=r"1\.250 could be either.*decimal="):
        read(text)
    assert list(read(text, decimal=",").loc[2]) == [1250, 0.5, 250.01]


def test_decimal_commas_beside_a_missing_code(read):
    table = declare_missing(read("x;y\n1,5;1\n.;0\n"), "x=.")
    np.testing.assert_array_equal(numbers(table, "x"), [1.5, np.nan])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("word", ["Zürich", "São Paulo", "µg/L", "½", "£5 – ‘x’"])
def test_accents_survive_the_usual_encodings(read, encoding, word):
    assert read(f"Größe,site\n1,{word}\n".encode(encoding)).to_dict("list") == {"Größe": [1], "site": [word]}


def test_any_other_encoding_can_be_named(read):
    assert list(read("a,site\n1,Łódź\n".encode("cp1250"), encoding="cp1250")["site"]) == ["Łódź"]
    with pytest.raises(InputError, match="does not fit"):
        read(PLAIN.encode("cp1252"), encoding="utf-8")


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("a,b,c\n", {}, "no rows"),
        ("a,b,c\n1,2,3\n\n4,5\n", {}, "Row 4 has 2 fields"),
        ("a,b,c\n1,2,3\n4,5,6,7,8\n1,2,3\n", {}, "Row 3 has 5 fields"),
        ("a,b\n1,2,3\n4,5,6\n", {}, "Row 2 has 3 fields"),
        ('a,b,c\n1,2,x\n3,4,"y\n5,6,z\n', {}, "quotation mark in row 3"),
        ('a,b,c\n1,"2,x\n3,4,y\n', {}, "quotation mark"),
        (PLAIN.encode("utf-16-le"), {}, "utf-16-le"),
        (PLAIN, {"encoding": "klingon"}, 'encoding="klingon"'),
        (PLAIN, {"separator": "::"}, "separator="),
        (PLAIN, {"decimal": ";"}, "decimal="),
        (PLAIN, {"header_row": 9}, "header_row="),
        (PLAIN, {"sheet": "one"}, "sheet= does not apply"),
        (PLAIN, {"name": "data.json"}, "not a known format"),
        (PLAIN, {"name": "data.rds"}, "damaged"),
    ],
)
def test_refusal_names_the_cause(read, content, options, message):
    with pytest.raises(InputError, match=message):
        read(content, **options)


def test_absent_file_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*absent\.csv"):
        read_table(tmp_path / "absent.csv")


@pytest.mark.parametrize("suffix", WRITERS)
def test_too_many_rows_are_refused(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(layout, "MAX_ROWS", 5)
    path = tmp_path / f"data.{suffix}"
    WRITERS[suffix](pd.DataFrame({"a": range(9), "b": range(9)}), path)
    with pytest.raises(InputError, match="9 rows, and the limit is 5"):
        read_table(path)


def test_the_limit_on_size_holds_after_unpacking(read, monkeypatch):
    monkeypatch.setattr(layout, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks"):
        read(gzip.compress(b"1,2\n" * 1000), "data.csv.gz")


def test_sheet_with_a_title_a_margin_and_numbers_as_text_beside_a_sheet_of_notes(tmp_path):
    rows = [
        ["Cohort"],
        [],
        [None, "time ", "event", "risk", "site"],
        [None, "1250", 1, "0,25", "Köln, Süd"],
        [],
        [None, 30, 0, 0.5, "None"],
    ]
    table = read_table(workbook(tmp_path / "a.xlsx", notes=[["time", "days"], ["risk", "by 5"]], data=rows))
    assert list(table.index) == [4, 6]
    assert list(table.columns) == list(CLEAN.columns)
    assert [list(numbers(table, name)) for name in ("time", "risk")] == [[1250, 30], [0.25, 0.5]]


def test_several_sheets_of_data_need_a_name(tmp_path):
    path = workbook(tmp_path / "a.xlsx", Men=[["a", "b"], [1, 2], [3, 4]], Women=[["a", "b"], [5, 6], [7, 8]])
    for sheet in (None, "other"):
        with pytest.raises(InputError, match="'Men', 'Women'"):
            read_table(path, sheet=sheet)
    assert list(read_table(path, sheet="women")["a"]) == [5, 7]


def test_not_available_is_missing_and_other_spreadsheet_errors_are_refused(tmp_path):
    table = read_table(workbook(tmp_path / "a.xlsx", one=[["a", "b"], [1, "#DIV/0!"], ["#N/A", 2]]))
    np.testing.assert_array_equal(numbers(table, "a"), [1, np.nan])
    with pytest.raises(InputError, match=r"row 2 \('#DIV/0!'\)"):
        numbers(table, "b")


def test_spss_labels_name_the_codes_and_declared_missing_values_are_missing(tmp_path):
    path = tmp_path / "a.sav"
    labels = {"dead": {1: "Yes", 2: "No", 9: "Unknown"}}
    df = pd.DataFrame({"dead": [1, 2, 9]})
    pyreadstat.write_sav(df, path, variable_value_labels=labels, missing_ranges={"dead": [9]})
    table = read_table(path)
    with pytest.raises(InputError, match="'1 = Yes', '2 = No'"):
        read_follow_up(table, OutcomeOptions("dead"))
    for code, expected in (("yes", [1, 0]), (1, [1, 0]), ("no", [0, 1])):
        follow_up = read_follow_up(table, OutcomeOptions("dead", event_code=code))
        assert list(follow_up.status[:2]) == expected
        assert list(follow_up.missing["dead"]) == [False, False, True]


def test_a_label_that_contradicts_the_usual_coding_is_refused(tmp_path):
    path = tmp_path / "a.sav"
    pyreadstat.write_sav(
        pd.DataFrame({"dead": [0, 1]}), path, variable_value_labels={"dead": {0: "Yes", 1: "No"}}
    )
    with pytest.raises(InputError, match="'0 = Yes', '1 = No'"):
        read_follow_up(read_table(path), OutcomeOptions("dead"))
    assert list(read_follow_up(read_table(path), OutcomeOptions("dead", event_code="yes")).status) == [1, 0]


def test_stata_labels_extended_missing_values_and_dates(tmp_path):
    path = tmp_path / "a.dta"
    days = pd.to_datetime(["2010-01-01", "2012-01-01", "2015-01-01"]).date
    pyreadstat.write_dta(
        pd.DataFrame({"_d": [1, 0, "a"], "first": days[0], "last": days}),
        path,
        variable_value_labels={"_d": {0: "alive", 1: "dead"}},
        missing_user_values={"_d": ["a"]},
    )
    follow_up = read_follow_up(read_table(path), OutcomeOptions("_d", start="first", end="last"))
    assert list(follow_up.time) == [0, 2, 5]
    assert list(follow_up.status) == [1, 0, 0]
    assert list(follow_up.missing["_d"]) == [False, False, True]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.floats(-1e9, 1e9), min_size=1, max_size=6),
    st.sampled_from([(",", "."), (";", "."), (";", ","), ("\t", "."), ("\t", ",")]),
)
def test_any_numbers_survive_any_dialect(tmp_path_factory, values, dialect):
    df = pd.DataFrame({"x": values, "half": 0.5, "note": "a, b; c"})
    path = tmp_path_factory.getbasetemp() / "dialect.csv"
    df.to_csv(path, index=False, sep=dialect[0], decimal=dialect[1])
    assert list(numbers(read_table(path), "x")) == values
