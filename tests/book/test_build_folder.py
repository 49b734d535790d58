import os
import signal
import threading
from pathlib import Path

import pytest

from riskbook.book.build_folder import BuildFolder, building_in
from riskbook.errors import InputError


def write(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(folder.name, encoding="utf-8")
    return folder


def test_a_new_build_removes_the_last_builds_files_and_no_others(tmp_path):
    out = write(tmp_path / "out", "thesis.tex", "html/CNAME")
    BuildFolder(out, "reader").replace_with(write(tmp_path / "first", "html/a.html", "html/old/b.html"), "1")
    BuildFolder(out, "reader").replace_with(write(tmp_path / "second", "html/a.html"), "2")
    left = {
        path.relative_to(out).as_posix() for path in out.rglob("*") if not path.name.startswith(".riskbook")
    }
    assert left == {"thesis.tex", "html", "html/CNAME", "html/a.html"}
    assert (out / "html/a.html").read_text(encoding="utf-8") == "second"


@pytest.mark.parametrize("mine", ["html/a.html", "html"])
def test_a_users_file_is_not_overwritten(tmp_path, mine):
    out = write(tmp_path / "out", mine)
    with pytest.raises(InputError, match="did not write"):
        BuildFolder(out, "reader").replace_with(write(tmp_path / "new", "a.json", "html/a.html"), "1")
    assert (out / mine).read_text(encoding="utf-8") == "out"
    assert not (out / "a.json").exists()


def test_a_damaged_build_is_not_taken_for_a_finished_one(tmp_path):
    out = write(tmp_path / "out", "mine.txt")
    BuildFolder(out, "reader").replace_with(write(tmp_path / "new", "a.json"), "1")
    assert BuildFolder(out, "reader").holds("1")
    assert not BuildFolder(out, "reader").holds("2")
    (out / "a.json").write_text("old", encoding="utf-8")
    assert not BuildFolder(out, "reader").holds("1")
    (out / "a.json").unlink()
    assert not BuildFolder(out, "reader").holds("1")


def test_a_file_that_windows_holds_open_is_named_before_anything_is_replaced(tmp_path, monkeypatch):
    out = write(tmp_path / "out", "mine.txt")
    BuildFolder(out, "reader").replace_with(write(tmp_path / "first", "a.html", "book.pdf"), "1")

    def rename(path, target):
        if path.name == "book.pdf":
            raise PermissionError(13, "The process cannot access the file")

    monkeypatch.setattr(Path, "rename", rename)
    with pytest.raises(InputError, match=r"book\.pdf.*close it"):
        BuildFolder(out, "reader").replace_with(write(tmp_path / "second", "a.html", "book.pdf"), "2")
    assert BuildFolder(out, "reader").holds("1")


def test_an_interrupted_build_leaves_no_solution_beside_the_student_edition(tmp_path):
    with building_in(tmp_path / "out", "student") as folder:
        folder.replace_with(write(tmp_path / "new", "a.html"), "1")
    with pytest.raises(KeyboardInterrupt), building_in(tmp_path / "out", "teacher") as folder:
        write(folder.cache, "solutions.ipynb")
        raise KeyboardInterrupt
    assert list(tmp_path.rglob("solutions.ipynb")) == []


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
def test_an_interruption_while_files_are_moved_in_leaves_one_whole_edition(tmp_path, monkeypatch):
    out, names = write(tmp_path / "out", "mine.txt"), ["a.html", "b.html", "c.html"]
    BuildFolder(out, "student").replace_with(write(tmp_path / "student", *names), "1")
    finished = write(tmp_path / "teacher", *names)
    make_folder = Path.mkdir

    def interrupting(path, **options):
        if sum((finished / name).exists() for name in names) == 2:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        make_folder(path, **options)

    monkeypatch.setattr(Path, "mkdir", interrupting)
    with pytest.raises(KeyboardInterrupt):
        BuildFolder(out, "teacher").replace_with(finished, "2")
    assert {(out / name).read_text(encoding="utf-8") for name in names} == {"teacher"}


def test_a_second_build_waits_and_then_sees_what_the_first_wrote(tmp_path):
    seen = []

    def second():
        with building_in(tmp_path / "out", "reader") as folder:
            seen.append(folder.holds("1"))

    waiting = threading.Thread(target=second)
    with building_in(tmp_path / "out", "reader") as folder:
        waiting.start()
        waiting.join(0.3)
        folder.replace_with(write(tmp_path / "new", "a.html"), "1")
    waiting.join()
    assert seen == [True]
