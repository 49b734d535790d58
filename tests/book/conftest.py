import shutil
from pathlib import Path

import pytest

from riskbook.book.source import Book, copy_files
from riskbook.resources import locate

SMALL = Path(__file__).parent / "small"
BIBLIOGRAPHY = """
@article{cook2009, author={Cook, Nancy R. and Ridker, Paul M.}, title={Advances}, journal={Annals}, year=2009}
@article{rosner2013, author={Rosner, B. A. and others}, title={Validation}, journal={BCRT}, year=2013}
"""


def make_small_book(root):
    """The real settings and styles, around two chapters that take a second each."""
    for name in ("_config.yml", "_toc.yml", "book/_static", "book/references.md"):
        copy_files(locate(name), root / name)
    shutil.copytree(SMALL, root / "chapters")
    (root / "book/intro.md").write_text("# Chance\n\nSee {doc}`../chapters/02-dice`.\n", encoding="utf-8")
    (root / "book/references.bib").write_text(BIBLIOGRAPHY, encoding="utf-8")
    return Book(root)


@pytest.fixture
def book(tmp_path):
    return make_small_book(tmp_path / "Köln book")


@pytest.fixture(scope="module")
def shared_book(tmp_path_factory):
    return make_small_book(tmp_path_factory.mktemp("shared") / "Köln {book}")


@pytest.fixture
def coins():
    return (SMALL / "01-coins.md").read_text(encoding="utf-8")
