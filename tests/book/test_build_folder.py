import pytest

from riskbook.book.build_folder import Output
from riskbook.errors import InputError


def write(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(folder.name, encoding="utf-8")
    return folder


def test_a_new_build_removes_the_last_builds_files_and_no_others(tmp_path):
    out = write(tmp_path / "out", "thesis.tex", "html/CNAME")
    Output(out).replace_with(write(tmp_path / "first", "html/a.html", "html/old/b.html"), "1")
    Output(out).replace_with(write(tmp_path / "second", "html/a.html"), "2")
    left = {path.relative_to(out).as_posix() for path in out.rglob("*") if ".riskbook" not in path.parts}
    assert left == {"thesis.tex", "html", "html/CNAME", "html/a.html"}
    assert (out / "html/a.html").read_text(encoding="utf-8") == "second"


@pytest.mark.parametrize("mine", ["html/a.html", "html"])
def test_a_users_file_is_not_overwritten(tmp_path, mine):
    out = write(tmp_path / "out", mine)
    with pytest.raises(InputError, match="did not write"):
        Output(out).replace_with(write(tmp_path / "new", "a.json", "html/a.html"), "1")
    assert (out / mine).read_text(encoding="utf-8") == "out"
    assert not (out / "a.json").exists()


def test_a_damaged_build_is_not_taken_for_a_finished_one(tmp_path):
    out = tmp_path / "out"
    Output(out).replace_with(write(tmp_path / "new", "a.json"), "1")
    assert Output(out).holds("1")
    assert not Output(out).holds("2")
    (out / "a.json").write_text("old", encoding="utf-8")
    assert not Output(out).holds("1")
    (out / "a.json").unlink()
    assert not Output(out).holds("1")
