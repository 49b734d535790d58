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
