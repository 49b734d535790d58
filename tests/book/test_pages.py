"""The built book in Chromium, opened from a folder. It is read from $RISKBOOK_HTML or _build/html."""

import os
import re
import shutil
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from riskbook.book import narrow_figure
from riskbook.resources import locate

HTML = Path(os.environ.get("RISKBOOK_HTML") or locate("_build", "html")).resolve()
PAGES = sorted(
    file.relative_to(HTML).as_posix()
    for top in ("book", "chapters")
    for file in HTML.glob(f"{top}/**/*.html")
)
PHONE, DESKTOP = {"width": 390, "height": 844}, {"width": 1280, "height": 900}
AXE_OPTIONS = {"resultTypes": ["violations"], "preload": False}  # a folder's style sheets cannot be fetched
PROSE = """article => {
    const copy = article.cloneNode(true);
    copy.querySelectorAll("pre, code, style, script, mjx-container").forEach(element => element.remove());
    return copy.textContent;
}"""

# What a phone's reader cannot see whole.
CUT_OFF = """article => {
    const shown = selector => [...article.querySelectorAll(selector)].filter(element => element.checkVisibility());
    const cut = element => element.scrollWidth > element.clientWidth + 1;
    const beyond = element => element.getBoundingClientRect().right > article.getBoundingClientRect().right + 1;
    return [
        ...shown("div.math > mjx-container, span.math").filter(cut).map(formula => "formula " + formula.textContent),
        ...shown("table").filter(table => [...table.querySelectorAll("td")].some(beyond))
            .map(table => "table " + table.textContent.slice(0, 60)),
    ];
}"""
# The height on screen of a 9-point label. A PNG was drawn 7 inches wide, or narrower for a phone; an SVG says how wide.
SMALL_LABELS = """(article, narrow) => [...article.querySelectorAll(":is(.cell_output, .slider) img")]
    .filter(image => image.checkVisibility())
    .map(image => {
        const vector = image.src.startsWith("data:image/svg");
        const inches = vector ? image.naturalWidth / 96 : image.closest("picture") ? narrow : 7;
        return [image.alt.slice(0, 60), 9 / 72 * image.clientWidth / inches];
    })
    .filter(([, pixels]) => pixels < 9.5)"""

# What a laptop's reader would have to scroll sideways. Printed output keeps its lines, and may scroll.
SCROLLING = """article => [...article.querySelectorAll("div, pre")]
    .filter(box => box.checkVisibility() && !box.closest(".highlight-text, .output.stream, .output.text_plain"))
    .filter(box => box.scrollWidth > box.clientWidth + 1 && /auto|scroll/.test(getComputedStyle(box).overflowX))
    .map(box => box.textContent.slice(0, 60))"""
# For each reclassification table on show, the number of its categories and of those whose diagonal cell it holds.
DIAGONALS = """article => [...article.querySelectorAll("table:has(td.same)")].filter(table => table.checkVisibility())
    .map(table => [table.tBodies.length, table.querySelectorAll("tbody:has(td.same)").length])"""

pytestmark = [
    pytest.mark.browser,
    pytest.mark.skipif(not PAGES and "RISKBOOK_HTML" not in os.environ, reason="needs `make book` first"),
]


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium")
    if not path and "RISKBOOK_HTML" not in os.environ:
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser):
    """Open a page offline. The test fails if the page logs an error or asks for anything outside."""
    faults, contexts = [], []

    def open_page(name, viewport=DESKTOP, theme="light"):
        contexts.append(
            browser.new_context(viewport=viewport, color_scheme=theme, offline=True, reduced_motion="reduce")
        )
        page = contexts[-1].new_page()
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on(
            "request",
            lambda request: request.url.startswith(("file:", "data:")) or faults.append(request.url),
        )
        page.goto((HTML / name).as_uri())
        page.wait_for_selector("body[data-fitted]", state="attached")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@cache
def anchors(file):
    return set(re.findall(r'\bid="([^"]+)"', file.read_text(encoding="utf-8")))


def is_broken(link):
    url = urlsplit(link)
    file = Path(url2pathname(url.path))
    return url.scheme == "file" and not (
        file.is_file() and (not url.fragment or unquote(url.fragment) in anchors(file))
    )


def unfold(page):
    page.evaluate("""() => {
        document.querySelectorAll("article details").forEach(details => { details.open = true; });
        document.querySelectorAll("article .toggle-hidden .toggle-button").forEach(button => button.click());
    }""")
    settle(page)


def settle(page):
    page.evaluate("async () => { for (let i = 0; i < 4; i++) await new Promise(requestAnimationFrame); }")


def serious_violations(page):
    page.evaluate(
        "document.getAnimations().forEach(animation => animation.cancel())"
    )  # a fade lowers contrast
    violations = Axe().run(page, "article.bd-article", AXE_OPTIONS).response["violations"]
    serious = [violation for violation in violations if violation["impact"] in ("serious", "critical")]
    return [(v["id"], node["html"][:150], node["failureSummary"]) for v in serious for node in v["nodes"][:3]]


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth")


def unreadable(page):
    article = page.locator("article")
    cut = [f"{held} of {size} diagonal cells" for size, held in article.evaluate(DIAGONALS) if held < size]
    return cut + article.evaluate(CUT_OFF) + article.evaluate(SMALL_LABELS, narrow_figure.WIDTH)


@pytest.mark.parametrize("name", PAGES)
def test_page_on_a_desktop(visit, name):
    page = visit(name)
    unfold(page)
    links = set(page.eval_on_selector_all("a[href]", "links => links.map(link => link.href)"))
    assert [link for link in links if is_broken(link)] == []

    assert page.locator("article .math:not(:has(mjx-container))").all_text_contents() == []
    assert page.locator("[data-mml-node=merror], [data-mml-node=mtext][fill=red]").count() == 0
    assert re.findall(r"\{[a-z:]+\}`.*|\$\$.*|\\[a-z]+\{.*", page.locator("article").evaluate(PROSE)) == []

    images = page.eval_on_selector_all("article img", "all => all.map(img => [img.alt, img.naturalWidth])")
    assert [alt for alt, width in images if not (width and " " in alt.strip())] == []
    assert page.locator("article .cell_output img:not(figure img)").count() == 0, "a figure has no caption"
    assert not overflows(page)
    assert page.locator("article").evaluate(SCROLLING) == []
    assert serious_violations(page) == []


@pytest.mark.parametrize("name", PAGES)
def test_page_on_a_phone_in_the_dark_with_every_slider_moved_by_keyboard(visit, name):
    page = visit(name, PHONE, "dark")
    assert not overflows(page)
    unfold(page)
    assert not overflows(page)
    assert unreadable(page) == []
    assert serious_violations(page) == []
    for slider in page.locator(".slider").all():
        handle, shown = slider.get_by_role("slider"), slider.locator(".slider-frame:visible")
        handle.press("Home")
        seen = set()
        for frame in slider.locator(".slider-frame").all():
            value = frame.get_attribute("data-value")
            expect(shown).to_have_attribute("data-value", value)
            expect(slider.locator(".slider-value")).to_have_text(value)
            settle(page)
            assert not overflows(page)
            assert unreadable(page) == []
            seen.add(re.sub(r'alt="[^"]*"', "", shown.inner_html()))
            handle.press("ArrowRight")
        assert len(seen) > 1


def test_the_index_opens_the_book_and_search_works_from_a_folder(visit):
    assert PAGES
    page = visit("book/intro.html")
    page.goto((HTML / "index.html").as_uri())
    page.wait_for_url("**/book/intro.html")
    page.goto((HTML / "search.html").as_uri() + "?q=references")
    expect(page.locator("#search-results li a").first).to_be_visible()


@pytest.mark.parametrize(
    ("query", "place", "within"),
    [
        ("Hosmer-Lemeshow", "book/glossary.html#term-", 3),
        ("hosmer–lemeshow", "book/glossary.html#term-", 3),
        ("NRI", "book/glossary.html#term-", 1),
        ("NRI", "chapters/04-nri-idi.html#net-reclassification", 2),
        ("IDI", "book/glossary.html#term-", 1),
        ("IDI", "chapters/04-nri-idi.html#integrated", 2),
        ("scorecard", "chapters/scorecard.html", 1),
        ("chi-square", "book/glossary.html#term-", 1),
        ("χ²", "book/glossary.html#term-", 1),
        ("Wolbers", "book/references.html#cite-wolbers", 1),
        ("compare", "book/manual/python.html#riskbook.compare", 2),
        ("O/E", "chapters/10-calibration.html#", 5),
        ("censoring weights", "book/glossary.html#term-", 3),
        ("leakier follow-up", "chapters/04-nri-idi.html#ex-", 1),
        ("reclassif", "chapters/03-reclassification.html", 10),
        ("--event-code", "book/manual/", 1),
    ],
)
def test_search_ranks_the_passage_high_shows_an_excerpt_and_opens_there(visit, query, place, within):
    if not (HTML / place.partition("#")[0]).exists():
        pytest.skip("this build lacks that page")
    page = visit("search.html", PHONE)
    page.locator(".bd-search-container input[name=q]").fill(query)
    page.keyboard.press("Enter")
    page.wait_for_url(re.compile(r"\?q="))
    results = page.locator("#search-results li")
    expect(results.first).to_be_visible()
    assert not overflows(page)
    assert results.locator("p.context mark").count() > 0 or "#cite-" in place
    links = results.locator("a").evaluate_all("links => links.map(link => link.href)")
    assert [link for link in links if is_broken(link)] == []
    rank = next(rank for rank, link in enumerate(links) if place in link)
    assert rank < within
    assert results.nth(rank).locator("p.context").inner_text()
    if "#" in place:
        results.nth(rank).locator("a").click()
        page.wait_for_url(links[rank])
        page.wait_for_selector("body[data-fitted]", state="attached")
        expect(page.locator(":target")).to_be_in_viewport()


def test_a_phone_loses_no_cell_of_any_table(visit):
    """Whether a table is set in parts or as cards, each value still stands in a row with its label."""
    rows = """all => all.filter(row => row.checkVisibility())
    .flatMap(row => [...row.querySelectorAll("td")].filter(cell => cell.textContent).map(cell => {
        const copy = cell.cloneNode(true);
        copy.querySelector(".rb-label")?.remove();
        return row.cells[0].textContent + "|" + copy.textContent;
    }))"""
    for name in ("chapters/03-reclassification.html", "chapters/04-nri-idi.html", "chapters/scorecard.html"):
        if name in PAGES:
            wide, narrow = visit(name), visit(name, PHONE)
            for page in (wide, narrow):
                unfold(page)
            assert narrow.locator("table.rb-copy").count() > 0
            cells = [set(page.locator("article tbody tr").evaluate_all(rows)) for page in (wide, narrow)]
            assert cells[0] == cells[1]


def test_a_query_is_only_ever_text(visit):
    page = visit("search.html")
    page.goto((HTML / "search.html").as_uri() + "?q=<b>zzzz</b>")
    expect(page.get_by_role("status")).to_contain_text("Nothing matches “<b>zzzz</b>”")


def test_a_phone_shows_the_neighbouring_chapters_titles_whole(visit):
    links = visit(next(name for name in PAGES if "nri-idi" in name), PHONE).locator(".prev-next-area a")
    assert links.evaluate_all("all => all.map(each => each.scrollWidth <= each.clientWidth)") == [True, True]


def test_the_menu_opens_on_a_phone(visit):
    page = visit("book/intro.html", PHONE)
    page.locator("button.primary-toggle:visible").click()
    page.locator("nav.bd-links a[href*=chapters]:visible").first.click()
    assert "/chapters/" in page.url


def test_the_contents_drawer_closes_on_the_section_chosen(visit):
    page = visit(next(name for name in PAGES if name.startswith("chapters/")), PHONE)
    for place in (3, 1):
        page.locator("button.secondary-toggle:visible").click()
        page.locator(".page-toc a:visible").nth(place).click()
        expect(page.locator("dialog[open]")).to_have_count(0)
        expect(page.locator(":target > :is(h2, h3)").first).to_be_in_viewport()


def test_a_line_of_88_characters_fits_a_laptop_even_in_a_solution(visit):
    page = visit("chapters/04-nri-idi.html", DESKTOP | {"width": 1265})  # less a scroll bar
    unfold(page)
    code = page.locator(".solution .cell_input pre:visible").first
    heights = [
        code.evaluate("(pre, n) => (pre.textContent = 'x '.repeat(n) + 'xx', pre.offsetHeight)", n)
        for n in (0, 43)
    ]
    assert heights[0] == heights[1] and code.evaluate("pre => pre.scrollWidth <= pre.clientWidth")


def test_any_part_of_a_solutions_title_opens_it_and_no_other(visit):
    page = visit("chapters/04-nri-idi.html")
    first, second = page.locator(".solution.dropdown").all()[:2]
    first.locator(".toggle-button").click()
    second.locator(".admonition-title a").click()
    for solution in (first, second):
        expect(solution.locator(".admonition-title + *")).to_be_visible()
    assert "#" not in page.url
    second.locator(".admonition-title a").press("Enter")
    expect(second.locator(".admonition-title + *")).to_be_hidden()


def test_the_manual_is_folded_in_the_contents(visit):
    page = visit("book/intro.html")
    expect(page.locator("nav.bd-links a[href*='manual/']:visible")).to_have_count(1)


def test_a_solution_opens_by_keyboard_and_a_slider_prints_as_one_frame(visit):
    def first_with(text):
        found = [name for name in PAGES if text in (HTML / name).read_text(encoding="utf-8")]
        return visit(found[0]) if found else pytest.skip(f"this build has no {text}")

    solution = first_with('class="solution dropdown').locator(".solution").first
    expect(solution.locator(".admonition-title + *")).to_be_hidden()
    solution.locator(".toggle-button").press("Enter")
    expect(solution.locator(".admonition-title + *")).to_be_visible()

    page = first_with('class="slider"')
    page.emulate_media(media="print")
    expect(page.locator(".slider input").first).to_be_hidden()
    expect(page.locator(".slider").first.locator(".slider-frame:visible")).to_have_count(1)


def test_the_download_button_saves_the_notebook(visit):
    name = next(name for name in PAGES if name.startswith("chapters/"))
    page = visit(name)
    page.locator(".dropdown-download-buttons button").first.click()
    with page.expect_download() as started:
        page.locator("a.btn-download-source-button").click()
    notebook = (HTML / "_sources" / name).with_suffix(".ipynb")
    assert started.value.suggested_filename == notebook.name
    assert started.value.path().read_text(encoding="utf-8") == notebook.read_text(encoding="utf-8")
