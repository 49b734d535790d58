import pytest

from riskbook.errors import InputError
from riskbook.report.references import authors, book_bibliography, read_bibliography, reference

BIB = r"""
@article{a, author = {Hilden, J{\o}rgen and D'Agostino, Sr., Ralph B.}, title = {Is the {NRI} right?},
  journal = {Biometrics}, year = 2014, volume = 33, number = 2, pages = {34--41}, doi = {10.1/a_b--c}}
@book{b, author = {van der Laan, Mark-Jan and others}, title = {Learning}, publisher = {Springer}, year = 2011}
"""


def test_a_work_is_written_in_the_vancouver_style(tmp_path):
    (tmp_path / "a.bib").write_text(BIB, encoding="utf-8")
    a, b = read_bibliography([tmp_path / "a.bib"]).entries.values()
    assert (
        reference(a)
        == "Hilden J, D'Agostino RB Sr. Is the NRI right? Biometrics. 2014;33(2):34–41. doi:10.1/a_b--c"
    )
    assert reference(b) == "van der Laan MJ, et al. Learning. Springer. 2011."
    assert (authors(a), authors(b)) == ("Hilden and D'Agostino", "van der Laan et al.")


def test_a_broken_file_is_named(tmp_path):
    (tmp_path / "broken.bib").write_text("@article{a, title = {", encoding="utf-8")
    with pytest.raises(InputError, match=r"broken\.bib"):
        read_bibliography([tmp_path / "broken.bib"])


def test_no_reference_of_the_book_keeps_any_latex():
    assert not [
        text for text in map(reference, book_bibliography().entries.values()) if set(text) & set("{}\\")
    ]
