"""The `build` and `new` commands, on a book of two small chapters."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from functools import partial

import nbformat
import psutil
import pytest
from bs4 import BeautifulSoup
from pypdf import PdfReader

from riskbook.book.source import Book
from riskbook.resources import locate

RISKBOOK = [sys.executable, "-X", "utf8", "-m", "riskbook"]


def riskbook(folder, *arguments, status=0):
    done = subprocess.run([*RISKBOOK, *arguments], cwd=folder, capture_output=True, encoding="utf-8")
    assert done.returncode == status, done.stderr
    return done.stderr


def contents(folder):
    return {
        file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()
    }


def holding(text, folder):
    return {name for name, content in contents(folder).items() if text.encode() in content}


def append(book, chapter, text):
    with (book.root / "chapters" / f"{chapter}.md").open("a", encoding="utf-8") as file:
        file.write(text)


@pytest.fixture(scope="module")
def teachers(shared_book):
    riskbook(shared_book.root, "build", "--edition", "teacher", "--set", "sides=20")
    return shared_book.root / "_build"


@pytest.fixture
def out(book, teachers):
    """The small book's output folder, already holding the teacher's edition."""
    return shutil.copytree(teachers, book.root / "_build")


def test_a_build_holds_pages_notebooks_and_results(teachers):
    assert json.loads((teachers / "results.json").read_bytes())["02-dice"] == {"mean": 10.5}
    page = (teachers / "html/chapters/02-dice.html").read_text(encoding="utf-8")
    assert 'A die has 20 sides (<a href="#cite-cook2009">Cook and Ridker, 2009</a>)' in page
    assert re.findall(r'id="cite-(\w+)"', page) == ["cook2009"]
    download = teachers / "html/_sources/chapters/02-dice.ipynb"
    assert download.read_bytes() == (teachers / "notebooks/02-dice.ipynb").read_bytes()
    notebook = nbformat.read(download, 4)
    nbformat.validate(notebook)
    assert "Compare Fig. 1.1 and (1.1)." in notebook.cells[4].outputs[0].data["text/markdown"]


@pytest.mark.slow
def test_nothing_is_redone_until_something_changes(book, out):
    options = ["build", "--edition", "teacher", "--set", "sides=20"]
    riskbook(book.root, *options)
    assert riskbook(book.root, *options) == "Nothing has changed.\n"
    append(book, "02-dice", "\n```{code-cell}\nrecord(added=1)\n```\n")
    assert "1 to run, 1 unchanged" in riskbook(book.root, *options)
    assert json.loads((out / "results.json").read_bytes())["02-dice"]["added"] == 1


@pytest.mark.slow
def test_no_cache_runs_again_and_gives_the_same_files(book, out, teachers):
    assert "2 to run" in riskbook(
        book.root, "build", "--edition", "teacher", "--set", "sides=20", "--no-cache"
    )
    assert contents(out / "notebooks") == contents(teachers / "notebooks")


def test_student_edition_holds_no_solution_even_where_the_teachers_was(book, out):
    answer = json.loads((out / "answers.json").read_bytes())["01-coins"]["ex-weighted"]
    secrets = ["marmalad", "porridg", f"{answer:.4f}"]  # stems, as in the search index
    for secret in secrets:
        assert {"html/chapters/01-coins.html", "notebooks/01-coins.ipynb"} <= holding(secret, out)
    assert {"results.json", "html/searchindex.js"} <= holding("marmalad", out)

    riskbook(book.root, "build", "--edition", "student")
    assert [holding(secret, out) for secret in [*secrets, repr(answer)]] == [set()] * 4
    assert "notebooks/01-coins.ipynb" in holding("my_answer", out)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("```{code-cell}\n1 / 0\n```", r"02-dice failed in code cell 3 \(line \d+\): ZeroDivisionError"),
        ("Text.\n\nSee {ref}`nowhere`.", r"02-dice\.md:29: .*undefined label: 'nowhere'"),
        ("{cite:t}`nobody1900`", "02-dice cites nobody1900"),
    ],
    ids=["cell", "reference", "citation"],
)
@pytest.mark.slow
def test_a_fault_fails_every_build_and_leaves_the_last_good_book(book, out, fault, message):
    before = contents(out / "html")
    append(book, "02-dice", f"\n{fault}\n")
    for _ in range(2):
        assert re.search(message, riskbook(book.root, "build", "--edition", "teacher", status=1))
    assert contents(out / "html") == before


def text_of(page):
    return " ".join(BeautifulSoup(page.read_bytes(), "html.parser").article.get_text().split())


@pytest.mark.parametrize("deleted", [False, True], ids=["only", "deleted"])
@pytest.mark.slow
def test_without_its_neighbours_a_chapter_keeps_its_number_and_names_theirs(book, out, deleted):
    append(book, "02-dice", "\n```{exercise}\n:label: ex-die\nAfter {numref}`ex-weighted`, roll.\n```\n")
    append(
        book, "02-dice", "\nSee {doc}`chapter 4 <04-nri-idi>`, {eq}`eq-04-nri` and [](../book/glossary.md).\n"
    )
    if deleted:  # this copy also lacks the chapter and the page just named
        (book.root / "chapters/01-coins.md").rename(book.root / "chapters/07-coins.md")
        (book.root / "chapters/02-dice.md").rename(book.root / "chapters/09-dice.md")
        for page in (book.root / "chapters/07-coins.md", book.root / "book/intro.md"):
            page.write_bytes(page.read_bytes().replace(b"02-dice", b"09-dice"))
    riskbook(book.root, "build", *([] if deleted else ["--only", "02-dice"]))

    coins, dice = (7, 9) if deleted else (1, 2)
    text = text_of(out / f"html/chapters/0{dice}-dice.html")
    assert text.startswith(f"{dice}. Throwing dice")
    assert f"Compare Fig. {coins}.1 and ({coins}.1)." in text
    assert f"Exercise {dice}.1 After Exercise {coins}.1, roll." in text
    assert "See chapter 4, (4.1) and Glossary." in text
    if not deleted:
        assert [file.name for file in out.glob("html/chapters/*")] == ["02-dice.html"]
        assert list(json.loads((out / "results.json").read_bytes())) == ["02-dice"]


@pytest.mark.slow
def test_an_added_chapter_renumbers_no_other_and_an_added_page_is_listed_or_named(book):
    pages = ["chapters/01b-extra", "chapters/_draft", "book/syllabus", "book/weeks/one", "chapters/old/first"]
    for page in pages:
        (file := book.root / f"{page}.md").parent.mkdir(exist_ok=True)
        file.write_text("# Mine\n\n```{exercise}\nWhy?\n```\n", encoding="utf-8")
    said = riskbook(book.root, "build")
    assert re.findall(r"(\S+) is left out", said) == ["book/weeks/one.md", "chapters/old/first.md"]
    html = book.root / "_build/html"
    assert text_of(html / "chapters/01b-extra.html").startswith("1b. Mine# Exercise 1b.1")
    links = BeautifulSoup((html / "book/syllabus.html").read_bytes(), "html.parser").select(".bd-sidenav a")
    titles = [link.get_text().strip() for link in links]
    assert titles[1:] == ["1. Tossing coins", "1b. Mine", "2. Throwing dice", "References", "Mine"]


@pytest.mark.slow
def test_what_a_killed_teachers_build_left_goes_though_nothing_has_changed(book):
    riskbook(book.root, "build", "--edition", "student", "--only", "02-dice")
    for left in ("teacher/01-coins/run.ipynb", "tmp1234/stage/01-coins.ipynb"):
        (file := book.root / "_build/.riskbook" / left).parent.mkdir(parents=True)
        file.write_text("marmalade", encoding="utf-8")
    assert (
        riskbook(book.root, "build", "--edition", "student", "--only", "02-dice") == "Nothing has changed.\n"
    )
    assert holding("marmalade", book.root / "_build") == set()


@pytest.mark.slow
def test_a_build_from_a_subfolder_is_of_the_book_around_it(book):
    assert str(book.root) in riskbook(book.root / "chapters", "build", "--only", "02-dice")
    assert (book.root / "_build/html/chapters/02-dice.html").exists()


@pytest.mark.parametrize(
    "options",
    [
        ["--set", "sede=1"],
        ["--set", "seed"],
        ["--set", "cuts=[2]"],
        ["--params", "no.yml"],
        ["--out", "book/x"],
    ],
)
@pytest.mark.slow
def test_bad_options_are_refused_before_anything_is_written(book, options):
    before = contents(book.root)
    assert riskbook(book.root, "build", *options, status=2).startswith("Error: ")
    assert contents(book.root) == before


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
@pytest.mark.slow
def test_ctrl_c_stops_the_build_and_its_kernels(book):
    code = "import os, time\nPath('draft').write_text(str(os.getpid()))\nos.rename('draft', 'pid')\ntime.sleep(600)"
    append(book, "01-coins", f"\n```{{code-cell}}\n{code}\n```\n")
    with subprocess.Popen(
        [*RISKBOOK, "build"], cwd=book.root, stderr=subprocess.PIPE, encoding="utf-8"
    ) as build:
        while not (book.root / "pid").exists():
            assert build.poll() is None
            time.sleep(0.1)
        build.send_signal(signal.SIGINT)
        _, stderr = build.communicate(timeout=60)
    assert build.returncode == 130
    assert "Traceback" not in stderr
    assert not psutil.pid_exists(int((book.root / "pid").read_bytes()))


@pytest.mark.skipif(os.name == "nt", reason="Windows has none of these signals")
@pytest.mark.parametrize(
    ("name", "edition"), [("SIGTERM", "teacher"), ("SIGHUP", "reader"), ("SIGKILL", "teacher")]
)
@pytest.mark.slow
def test_a_stopped_build_leaves_no_solution_in_the_students_folder(book, tmp_path, name, edition):
    riskbook(book.root, "build", "--edition", "student", "--only", "02-dice")
    before = contents(book.root / "_build")
    # This extension holds the build up, once the solutions have been run and staged.
    hold_up = f"os.symlink(str(os.getpid()), {str(tmp_path / 'pid')!r}); time.sleep(60)"
    (tmp_path / "slow.py").write_text(f"import os, time\ndef setup(app): {hold_up}", encoding="utf-8")
    config = book.settings("_config.yml")
    config["sphinx"]["local_extensions"] = {"slow": str(tmp_path)}
    (book.root / "_config.yml").write_text(json.dumps(config), encoding="utf-8")
    (temporary := tmp_path / "tmp").mkdir()
    command = [*RISKBOOK, "build", "--edition", edition]
    env = os.environ | {"TMPDIR": str(temporary)}
    undo_nohup = partial(signal.signal, signal.SIGHUP, signal.SIG_DFL)
    with subprocess.Popen(command, cwd=book.root, env=env, preexec_fn=undo_nohup) as build:
        while not (tmp_path / "pid").is_symlink():
            assert build.poll() is None
            time.sleep(0.1)
        sphinx = psutil.Process(int((tmp_path / "pid").readlink().name))
        build.send_signal(signal.Signals[name])
    if outlived := sphinx.is_running():
        sphinx.kill()
    assert holding("marmalade", book.root / "_build") == set()
    assert contents(book.root / "_build") == before
    if name == "SIGKILL":  # nothing can tidy up, so the drafts must be private
        assert {folder.stat().st_mode & 0o077 for folder in temporary.iterdir()} == {0}
    else:
        assert not outlived and list(temporary.iterdir()) == []


@pytest.mark.slow
def test_a_finished_teachers_build_replaces_the_students(book):
    riskbook(book.root, "build", "--edition", "student", "--only", "01-coins")
    teachers = ["build", "--edition", "teacher", "--only", "01-coins"]
    riskbook(book.root, *teachers)
    assert "html/chapters/01-coins.html" in holding("porridge", book.root / "_build")
    assert riskbook(book.root, *teachers) == "Nothing has changed.\n"


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
@pytest.mark.slow
def test_pdf_has_contents_with_true_page_numbers_and_bookmarks(book):
    (book.root / "book/manual").mkdir()
    for name in ("index", "input"):
        (book.root / f"book/manual/{name}.md").write_text("# Manual\n\nKedgeree.\n", encoding="utf-8")
    riskbook(book.root, "build", "--pdf")
    pdf = PdfReader(book.root / "_build/book.pdf")
    pages = [" ".join(page.extract_text().split()) for page in pdf.pages]
    number = int(re.search(r"Throwing dice (\d+)", pages[1])[1])
    assert "A die has 6 sides" in pages[number - 1]
    bookmarks = {entry.title: entry for entry in pdf.outline[2] if not isinstance(entry, list)}
    assert pdf.get_destination_page_number(bookmarks["2. Throwing dice"]) == number - 1
    text = " ".join(pages)
    assert text.index("Is the coin fair?") < text.index("Multiply, marmalade")
    assert "porridge" not in text
    assert "Kedgeree" not in text and "Manual" not in text
    assert r"\frac" not in text


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
@pytest.mark.slow
def test_pdf_holds_folded_and_wide_tables_whole_and_its_text_keeps_its_size(book):
    def printed():
        riskbook(book.root, "build", "--pdf", "--only", "02-dice")
        pieces = []
        for page in PdfReader(book.root / "_build/book.pdf").pages:
            page.extract_text(
                visitor_text=lambda text, cm, tm, font, size: pieces.append((text, size * cm[0]))
            )
        return "".join(text for text, _ in pieces), next(size for text, size in pieces if "A die" in text)

    _, usual_size = printed()
    imports = "import pandas as pd\nfrom riskbook.book.chapter import show\n"
    for tag, row in {"hide-cell": "[4321]", "hide-input": "range(7001, 7031)"}.items():
        code = f"{imports}show(pd.DataFrame([{row}]), formats='d')"
        append(book, "02-dice", f"\n```{{code-cell}}\n:tags: [{tag}]\n{code}\n```\n")
    text, size = printed()
    assert size == pytest.approx(usual_size)
    assert [value for value in [4321, *range(7001, 7031)] if str(value) not in text] == []
    assert "DataFrame" not in text


@pytest.mark.skipif(os.name == "nt" or not shutil.which("chromium"), reason="needs Chromium and a shell")
@pytest.mark.slow
def test_a_snap_browser_is_given_only_files_that_it_can_see(book, tmp_path, monkeypatch):
    """As on Ubuntu, `chromium` is a link to `snap`. This one refuses a file outside its own folder."""
    own = tmp_path / "snap/chromium/common"
    (tools := tmp_path / "bin").mkdir()
    (tools / "snap").write_text(
        f"""#!/bin/sh
        for word in "$@"; do case "$word" in */*) case "$word" in *"{own}"/*) ;; *) exit 1;; esac;; esac; done
        grep -o 'file://[^"]*' "${{word#file://}}" | grep -v "{own}" && exit 1
        exec {shutil.which("chromium")} "$@"
        """,
        encoding="utf-8",
    )
    (tools / "snap").chmod(0o755)
    (tools / "chromium").symlink_to("snap")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", f"{tools}{os.pathsep}{os.environ['PATH']}")
    riskbook(book.root, "build", "--pdf", "--only", "02-dice")
    assert "A die has 6 sides" in "".join(
        p.extract_text() for p in PdfReader(book.root / "_build/book.pdf").pages
    )
    assert list(own.iterdir()) == []


@pytest.mark.slow
def test_jupyter_book_alone_builds_the_readers_edition_even_after_its_clean(book, out):
    for arguments in (["clean", "."], ["build", "."]):
        command = [sys.executable, "-X", "utf8", "-c", "from jupyter_book.cli.main import main; main()"]
        done = subprocess.run([*command, *arguments], cwd=book.root, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
    page = text_of(out / "html/chapters/01-coins.html")
    assert "we toss 1,000 coins" in page and "marmalade" in page and "porridge" not in page
    assert not (out / "answers.json").exists()


@pytest.mark.slow
def test_new_names_a_folder_that_cannot_be_made(tmp_path):
    (tmp_path / "file").touch()
    assert riskbook(tmp_path, "new", "file/book", status=2).startswith("Error: Cannot copy the book to file")


@pytest.mark.slow
def test_new_makes_a_copy_that_build_then_finds(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert Book.find().root == locate()
    riskbook(tmp_path, "new", "my book")
    assert "not empty" in riskbook(tmp_path, "new", "my book", status=2)
    monkeypatch.chdir(tmp_path / "my book")
    assert Book.find().root.samefile(tmp_path / "my book")
    assert Book.find().contents() == Book(locate()).contents()
