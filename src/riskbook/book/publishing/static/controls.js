// Two clicks that the theme and its extensions get wrong.

// sphinx-togglebutton knows a click on a folded block's title, but not on a link, code or formula inside it.
document.addEventListener(
  "click",
  (event) => {
    const title = event.target.closest(".toggle > .admonition-title");
    if (!title || event.target === title) return;
    event.preventDefault();
    event.stopPropagation();
    title.click();
  },
  { capture: true },
);

// On a narrow screen the contents are a drawer, which would stay over the section that was chosen in it.
document.addEventListener("click", (event) => event.target.closest("a[href]")?.closest("dialog")?.close());
