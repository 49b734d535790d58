import pytest

from riskbook.book import fingerprint, parameters
from riskbook.book.jobs import jobs_for
from riskbook.book.source import Book, pages_of
from riskbook.book.sweep import sweep
from riskbook.errors import InputError
from riskbook.resources import locate


def digests(book, **settings):
    return [job.digest for job in jobs_for(book, settings)]


def changed(before, after):
    return [old != new for old, new in zip(before, after, strict=True)]


@pytest.fixture(autouse=True)
def library(tmp_path, monkeypatch):
    """A stand-in for the library's folder and its data, which the tests may edit."""
    folder = tmp_path / "library"
    (folder / "data").mkdir(parents=True)
    monkeypatch.setattr(fingerprint.riskbook, "__file__", str(folder / "__init__.py"))
    monkeypatch.setattr(fingerprint, "locate", folder.joinpath)
    monkeypatch.syspath_prepend(folder)
    monkeypatch.chdir(tmp_path)
    return folder


def test_a_parameter_reruns_only_the_chapters_that_declare_it(book):
    assert changed(digests(book), digests(book, seed=2)) == [True, False]
    assert digests(book) == digests(book, seed="1")


def test_a_file_named_by_a_parameter_or_in_the_text_counts_by_its_contents(book, tmp_path):
    with (book.root / "chapters/02-dice.md").open("a", encoding="utf-8") as text:
        text.write('```{code-cell}\nopen("mine.csv")\n```\n')
    seen = []
    for content in (b"1", b"2"):
        (tmp_path / "rates.csv").write_bytes(content)
        (tmp_path / "mine.csv").write_bytes(content)
        seen.append(digests(book, seer_rates="rates.csv"))
    assert changed(*seen) == [True, True]


@pytest.mark.parametrize("file", ["model.py", "data/rates.csv", "numpy-99.dist-info"])
def test_any_change_to_the_library_its_data_or_its_packages_reruns_everything(book, library, file):
    before = digests(book)
    (library / file).write_bytes(b"new")
    assert changed(before, digests(book)) == [True, True]


def test_only_takes_settings_meant_for_other_chapters(book):
    assert [(job.name, job.parameters) for job in jobs_for(book, {"seed": 2}, ["02-dice"])] == [
        ("02-dice", {})
    ]


def test_unknown_chapter_is_refused_with_the_nearest(book):
    with pytest.raises(InputError, match=r"Did you mean '02-dice'\?"):
        jobs_for(book, {}, ["dice"])


def test_the_contents_list_every_chapter_and_page_once():
    book = Book(locate())
    files = [*book.root.glob("chapters/*.md"), *book.root.glob("book/**/*.md")]
    expected = [file.relative_to(book.root).with_suffix("").as_posix() for file in files]
    assert sorted(pages_of(book.contents())) == sorted(expected)


def test_a_chapter_missing_from_the_contents_is_refused(book):
    toc = "format: jb-book\nroot: book/intro\nchapters:\n- file: chapters/01-coins\n"
    (book.root / "_toc.yml").write_text(toc, encoding="utf-8")
    with pytest.raises(InputError, match=r"02-dice.md is not in _toc.yml"):
        book.contents()


def test_the_manual_is_one_entry_in_the_contents():
    entries = [entry for part in Book(locate()).contents()["parts"] for entry in part["chapters"]]
    (manual,) = [entry for entry in entries if entry["file"].startswith("book/manual/")]
    assert {"file": "book/manual/quick-start"} in manual["sections"]


def test_two_chapters_cannot_share_a_number(book):
    (book.root / "chapters/2-more.md").write_text("# More\n", encoding="utf-8")
    with pytest.raises(InputError, match=r"02-dice\.md and chapters/2-more\.md would both be chapter 2"):
        book.chapter_numbers()


def cells(*codes):
    return "# Mine\n\n" + "".join(f"```{{code-cell}} ipython3\n{code}\n```\n\n" for code in codes)


TAGGED = ":tags: [parameters]\n"


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        (cells("seed = 1"), "a cell of their own"),
        (cells(":tags: [parameter]\nseed = 1"), "a cell of their own"),
        (cells("import random", "seed: int = 1\nrandom.seed(seed)"), "a cell of their own"),
        (cells(TAGGED + "n = 1", TAGGED + "seed = 1"), "Move it"),
        (cells(TAGGED + "n = 1", "seed = 1"), "Move it"),
        (cells(TAGGED + "seed = 1", "%matplotlib inline\nn, seed = 10, 1\nprint(seed)"), "Remove that"),
    ],
    ids=["no tag", "misspelt tag", "among code", "second tagged cell", "second cell", "assigned again"],
)
def test_a_setting_that_a_chapter_would_ignore_is_refused(book, text, remedy):
    (book.root / "chapters/03-mine.md").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=rf"seed would not reach 03-mine, whose cell at line \d+ .*{remedy}"):
        jobs_for(book, {"seed": 5})
    with pytest.raises(InputError, match="would not reach"):
        sweep(book, "03-mine", {"seed": [5, 6]})
    assert len(jobs_for(book, {"sides": 8})) == 3
    assert len(jobs_for(book, {"seed": 5}, only=["01-coins"])) == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (cells(TAGGED + "seed = 1").replace("```", "~~~"), {"seed": 5}),
        (
            cells("---\nmystnb: {figure: {caption: Two parameters here}}\n---\nn = 2", TAGGED + "seed = 1"),
            {"seed": 5},
        ),
        (cells(TAGGED + "seed = 1", "def draw(seed=1):\n    seed = 2"), {"seed": 5}),
        (cells(TAGGED + "seed = 1") + "```{solution-start} ex\n```\n" + cells("seed = 2"), {"seed": 5}),
        (cells(TAGGED + "n = 1", "seed = 2\nprint(seed)"), {}),
    ],
    ids=["tildes", "caption", "local name", "solution", "variable of its own"],
)
def test_a_setting_reaches_a_chapter_that_declares_it(book, text, expected):
    (book.root / "chapters/03-mine.md").write_text(text, encoding="utf-8")
    assert jobs_for(book, {"seed": 5})[-1].parameters == expected


def test_every_parameter_of_the_book_can_be_set():
    book = Book(locate())
    names = {name for chapter in book.chapters for name in parameters.declared(book.chapter(chapter))}
    for chapter in book.chapters:
        parameters.refuse_overridden(chapter, book.chapter(chapter), names)
