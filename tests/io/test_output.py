import pytest

from riskbook.errors import InputError
from riskbook.io.output import check_output, replacing, write_text


def test_interrupted_writing_leaves_the_earlier_file_and_no_draft(tmp_path):
    path = tmp_path / "Köln 2.txt"
    write_text(path, "≥20%")
    with pytest.raises(KeyboardInterrupt), replacing(path) as draft:
        draft.write_text("half", encoding="utf-8")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == "≥20%".encode()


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
