// Whatever scrolls sideways must be within reach of the keyboard.
function markScrollable() {
  for (const box of document.querySelectorAll("article :is(div, pre, table, mjx-container, span.math)")) {
    const scrolls = box.scrollWidth > box.clientWidth && /auto|scroll/.test(getComputedStyle(box).overflowX);
    if (scrolls) box.tabIndex = 0;
  }
}

// Typesetting, unfolding and turning a phone all change the article's size.
document.addEventListener("DOMContentLoaded", () => {
  const article = document.querySelector("article");
  if (article) new ResizeObserver(markScrollable).observe(article);
});

// From a folder, a browser shows a notebook instead of saving it, and will read only scripts. So each is one too.
function saveNotebook(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/x-ipynb+json" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href*='_sources/'][href$='.ipynb']");
  if (!link) return;
  event.preventDefault();
  document.head.append(Object.assign(document.createElement("script"), { src: `${link.href}.js` }));
});
