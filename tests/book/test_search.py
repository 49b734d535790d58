from riskbook.book.publishing.search import passages

PAGE = """
<section id="t"><h1>Title<a class="headerlink">#</a></h1><p>Opening.</p>
<section id="s"><h2>Ratio</h2><p>The <span class="math">\\(\\text{O/E}\\)</span></p><div class="cell_input">code</div>
<table><tr><td>1</td><td>2</td></tr></table>
<dl><dt id="a">Case</dt><dt id="b">Event</dt><dd>One.</dd><dt id="c">Control</dt><dd>Other.</dd></dl>
</section></section>
"""


def test_each_text_belongs_to_the_nearest_place_that_a_link_can_open():
    found = {passage["url"]: (passage["title"], passage["text"]) for passage in passages(PAGE, "p.html")}
    assert found == {
        "p.html": ("Title", "Opening."),
        "p.html#s": ("Ratio", "The O/E 1 2"),
        "p.html#b": ("Case, Event", "One."),
        "p.html#c": ("Control", "Other."),
    }


def test_symbols_are_indexed_as_they_are_typed():
    page = r'<section id="t"><h1>T</h1><p><span class="math">\(\chi^2\)</span></p></section>'
    assert [passage["text"] for passage in passages(page, "p.html")] == ["χ²"]


def test_a_work_is_found_once_at_its_own_entry_in_the_references():
    page = (
        '<section id="t"><h1>T</h1><ul class="references"><li id="w">Wolbers M. Models.</li></ul></section>'
    )
    found = [
        p for url in ("book/references.html", "p.html") for p in passages(page, url) if "Wolbers" in str(p)
    ]
    assert [(p["url"], p["title"]) for p in found] == [("book/references.html#w", "Wolbers M")]
