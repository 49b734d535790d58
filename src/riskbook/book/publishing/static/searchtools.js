// Search, in place of Sphinx's. searchindex.js fills Search.passages, and language_data.js has the stemmer.
const Search = {
  passages: [],
  symbols: { "²": "square", α: "alpha", β: "beta", γ: "gamma", δ: "delta", λ: "lambda", μ: "mu", σ: "sigma", τ: "tau", χ: "chi" },

  // Each word with its stem and place. Any dash divides words, accents do not count, "O/E" is one word,
  // and "χ²" is "chi square".
  words(text) {
    this.stemmer ??= new Stemmer();
    this.stems ??= new Map();
    return [...text.matchAll(/(?<![\p{L}\p{N}])\p{L}\/\p{L}(?![\p{L}\p{N}])|[α-ω²]|[^\P{L}α-ω]+\p{Nd}*|\p{Nd}+/gu)].map((found) => {
      const word = (this.symbols[found[0]] ?? found[0]).normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
      if (!this.stems.has(word)) this.stems.set(word, this.stemmer.stemWord(word));
      return { word, stem: this.stems.get(word), start: found.index, end: found.index + found[0].length };
    });
  },

  // Whether a title, or one of a glossary entry's, is just these terms, or has their one word as its initials.
  names(title, terms) {
    return title.split(", ").some((name) => {
      const words = this.words(name.replace(/^\d\w*\. /, "")).filter(({ word }) => !stopwords.includes(word));
      const initials = words.length > 2 ? words.map(({ word }) => word[0]).join("") : "";
      const stems = (all) => all.map(({ stem }) => stem).join();
      return stems(words) === stems(terms) || (terms.length === 1 && terms[0].word === initials);
    });
  },

  // The passages that hold every word of the query, best first. A word in no passage may be the start of one.
  find(query) {
    const asked = this.words(query);
    const keywords = asked.filter(({ word }) => !stopwords.includes(word));
    for (const passage of this.passages) {
      passage.words ??= { title: this.words(passage.title), text: this.words(passage.text), page: this.words(passage.page) };
    }
    const known = new Set(this.passages.flatMap(({ words }) => [...words.title, ...words.text].map(({ stem }) => stem)));
    const same = (term, found) => (known.has(term.stem) ? found.stem === term.stem : found.word.startsWith(term.word));
    const terms = keywords.length ? keywords : asked;
    const places = (words, term) => words.filter((found) => same(term, found));
    const phrases = (words) => words.filter((_, at) => asked.every((term, i) => words[at + i] && same(term, words[at + i])));

    const results = [];
    for (const passage of terms.length ? this.passages : []) {
      const { title, text, page } = passage.words;
      const here = (term) => places(title, term).length + places(text, term).length;
      const defines = this.names(passage.title, terms);
      if (!defines && (!terms.some(here) || !terms.every((term) => here(term) || places(page, term).length))) continue;
      // A title counts most, and more if it says little else. Repeats in the text count for less and less.
      const often = (count) => count / (count + 1 + text.length / 300);
      const inTitle = terms.filter((term) => places(title, term).length).length;
      const score =
        (phrases(title).length ? 2 + (3 * asked.length) / title.length : inTitle / terms.length) +
        3 * often(phrases(text).length) +
        terms.reduce((sum, term) => sum + often(places(text, term).length) + places(page, term).length / 2, 0) / terms.length;
      const hits = text.filter((found) => terms.some((term) => same(term, found)));
      // Where the title is the very term, that is its definition. The book comes before the manual.
      const weight = passage.url.startsWith("book/manual/") ? 0.6 : 1;
      results.push({ passage, score: weight * (defines ? 12 + score : score), hits, first: defines ? text[0] : (phrases(text)[0] ?? hits[0]) });
    }
    return results.sort((a, b) => b.score - a.score);
  },

  excerpt({ passage: { text }, hits, first }) {
    const from = first?.start > 80 ? text.indexOf(" ", first.start - 80) + 1 : 0;
    const start = Math.min(from, first?.start ?? 0);
    const end = text.includes(" ", start + 220) ? text.indexOf(" ", start + 220) : text.length;
    const parts = [start ? "… " : ""];
    let done = start;
    for (const hit of hits.filter((hit) => hit.start >= start && hit.end <= end)) {
      parts.push(text.slice(done, hit.start), this.element("mark", {}, text.slice(hit.start, hit.end)));
      done = hit.end;
    }
    return this.element("p", { className: "context" }, ...parts, text.slice(done, end), end < text.length ? " …" : "");
  },

  element(tag, properties, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  },

  performSearch(query) {
    const results = this.find(query);
    const root = document.documentElement.dataset.content_root;
    const items = results.map((result) => {
      const { url, title, page } = result.passage;
      const link = this.element("a", { href: root + url }, title);
      const place = this.element("span", { className: "place" }, title === page ? "" : page);
      return this.element("li", {}, link, place, this.excerpt(result));
    });
    const summary = results.length
      ? `${results.length} ${results.length > 1 ? "passages match" : "passage matches"} “${query}”.`
      : `Nothing matches “${query}”. Try fewer words, or the glossary.`;
    document
      .getElementById("search-results")
      .replaceChildren(this.element("p", { role: "status" }, summary), this.element("ul", { className: "search" }, ...items));
  },
};

document.addEventListener("DOMContentLoaded", () => {
  const query = new URLSearchParams(location.search).get("q");
  if (!query || !document.getElementById("search-results")) return;
  for (const input of document.querySelectorAll("input[name=q]")) input.value = query;
  Search.performSearch(query);
});
