// On a narrow screen nothing may look complete when it is not. A table that is too wide is set tighter, then
// as a card for each row. A formula shrinks a little. Whatever must still scroll says so.
(() => {
  const phone = matchMedia("screen and (max-width: 576px)");
  const SMALLEST_FORMULA = 0.72;
  const overflows = (box) => box.scrollWidth > box.clientWidth + 1;

  function scroller(element) {
    let box = element;
    while (box.parentElement && !/auto|scroll/.test(getComputedStyle(box).overflowX)) box = box.parentElement;
    return box;
  }

  // Give each cell the headings above it, and say whether every row has a cell of its own in each column.
  function label(table) {
    const headings = [];
    for (const row of table.tHead?.rows ?? []) {
      let column = 0;
      for (const cell of row.cells) {
        const copy = cell.cloneNode(true);
        copy.querySelectorAll("mjx-assistive-mml").forEach((unseen) => unseen.remove());
        for (let i = 0; i < cell.colSpan; i++) (headings[column++] ??= []).push(copy);
      }
    }
    const rows = [...table.tBodies].flatMap((body) => [...body.rows]);
    const regular = (row) => row.cells.length === headings.length || row.cells.length === 1;
    if (!headings.length || table.querySelector("[rowspan]:not([rowspan='1'])") || !rows.every(regular)) return false;
    for (const cell of rows.flatMap((row) => [...row.cells].slice(1))) {
      if (cell.tagName === "TH" || cell.querySelector(".rb-label")) continue;
      const parts = headings[cell.cellIndex].filter((heading) => heading.textContent.trim() || heading.querySelector("svg"));
      const name = Object.assign(document.createElement("span"), { className: "rb-label" });
      name.innerHTML = parts.map((heading) => (heading.querySelector("p") ?? heading).innerHTML).join(": ");
      cell.classList.toggle("rb-empty", !cell.textContent.trim() && !cell.querySelector("svg, img"));
      cell.classList.toggle("rb-long", cell.textContent.length > 24);
      cell.prepend(name);
    }
    return true;
  }

  function fitTable(table) {
    const box = scroller(table);
    table.classList.remove("rb-tight", "rb-cards");
    if (phone.matches && overflows(box)) table.classList.add("rb-tight");
    if (phone.matches && overflows(box) && label(table)) table.classList.replace("rb-tight", "rb-cards");
    return box;
  }

  function fitFormula(formula) {
    formula.style.fontSize = "";
    if (overflows(formula)) {
      const scale = formula.clientWidth / formula.scrollWidth - 0.01;
      formula.style.fontSize = `${100 * Math.max(scale, SMALLEST_FORMULA)}%`;
    }
    return formula;
  }

  function sayIfItScrolls(box) {
    const place = box.closest("div.math") ?? box;
    if (place.previousElementSibling?.matches(".rb-scrolls")) place.previousElementSibling.remove();
    box.classList.toggle("rb-scrolling", overflows(box));
    if (!overflows(box)) return;
    box.tabIndex = 0;
    place.before(Object.assign(document.createElement("p"), { className: "rb-scrolls", textContent: "Scroll sideways for the rest →" }));
  }

  // Each is fitted when its width changes: as it is unfolded, a slider reveals it, or the phone is turned.
  const fits = new Map();
  const observer = new ResizeObserver((entries) => {
    requestAnimationFrame(() => {
      for (const { target } of entries) {
        const { fit, width } = fits.get(target);
        if (!target.clientWidth || target.clientWidth === width) continue;
        sayIfItScrolls(fit());
        fits.set(target, { fit, width: target.clientWidth });
      }
    });
  });

  let touched = performance.getEntriesByType("navigation")[0]?.type !== "navigate";
  for (const kind of ["wheel", "touchstart", "keydown"]) addEventListener(kind, () => (touched = true), { passive: true });

  addEventListener("load", async () => {
    await window.MathJax?.startup?.promise;
    const watch = (box, fit) => (fits.set(box, { fit }), observer.observe(box));
    for (const table of document.querySelectorAll("article table")) watch(scroller(table), () => fitTable(table));
    for (const formula of document.querySelectorAll("article div.math > mjx-container")) watch(formula, () => fitFormula(formula));
    for (const image of document.querySelectorAll("article :is(.cell_output, .slider) img:not(picture img)")) {
      const box = Object.assign(document.createElement("div"), { className: "rb-wide" });
      image.replaceWith(box);
      box.append(image);
      watch(box, () => box);
    }
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
    if (!touched) document.querySelector(":target")?.scrollIntoView({ behavior: "instant" }); // fitting has moved it
    document.body.dataset.fitted = "yes";
  });
})();
