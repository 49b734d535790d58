import pandas as pd
import pytest

from riskbook.errors import InputError
from riskbook.io.output import File, check_output, write_csv, write_files, write_text


def test_interrupted_writing_leaves_the_earlier_file_and_no_draft(tmp_path):
    path = tmp_path / "Köln 2.txt"
    write_text(path, "≥20%")

    def interrupted(file):
        file.write(b"half")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_files([File(path, interrupted)])
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == "≥20%".encode()


def test_a_table_is_written_exactly(tmp_path):
    table = pd.DataFrame(
        {
            "risk, %": [0.1 + 0.2, None, 1e-300],
            "count": pd.array([2**60 + 1, None, 0]),
            "note": ['said "no",\nthen left', 7, None],
            "seen": pd.to_datetime(["2020-01-31", None, "2021-02-01"]),
            "site": pd.Categorical(["Köln", None, "007"]),
        }
    )
    write_csv(path := tmp_path / "table.csv", table)
    assert path.read_text(encoding="utf-8") == (
        '"risk, %",count,note,seen,site\n'
        '0.30000000000000004,1152921504606846977,"said ""no"",\nthen left","2020-01-31","Köln"\n'
        ',,"7",,\n'
        '1e-300,0,,"2021-02-01","007"\n'
    )


def test_a_folder_a_missing_folder_and_the_input_are_refused(tmp_path):
    data = tmp_path / "data.csv"
    data.touch()
    for path, message in (
        (tmp_path, "is a folder"),
        (tmp_path / "a" / "b", "no folder"),
        (data, "the input"),
    ):
        with pytest.raises(InputError, match=message):
            check_output(path, data)
