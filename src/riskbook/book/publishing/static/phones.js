// Nothing may look complete when it is not, on a screen of any width or on paper. A table that is too wide is set
// tighter, and then in parts or as a card for each row. A formula shrinks a little. Whatever must still scroll says so.
(() => {
  const onPaper = () => document.body.matches(".whole-book");
  const smallestScale = () => (onPaper() ? 0 : 0.72);
  const MOST_ROWS_IN_PARTS = 20;
  const isLong = (cell) => cell.tagName === "TD" && cell.textContent.length > 24;
  const overflows = (box) => box.scrollWidth > box.clientWidth + 1;

  // The box in which an element scrolls: the one that the page gave it, or a new one.
  function scroller(element) {
    if (element.parentElement.matches(".rb-table, .pst-scrollable-table-container")) return element.parentElement;
    const box = Object.assign(document.createElement("div"), { className: "rb-wide" });
    element.replaceWith(box);
    box.append(element);
    return box;
  }

  // Each cell with the columns that it covers, allowing for cells that span rows.
  function placed(table) {
    const taken = [...table.rows].map(() => new Set());
    return [...table.rows].flatMap((row, r) => {
      let first = 0;
      return [...row.cells].map((cell) => {
        while (taken[r].has(first)) first++;
        const columns = Array.from({ length: cell.colSpan }, (_, i) => first + i);
        for (const below of taken.slice(r, r + cell.rowSpan)) columns.forEach((column) => below.add(column));
        return { cell, columns, inHead: row.parentElement === table.tHead };
      });
    });
  }

  // A copy with a card for each row, in which every value stands under its own heading.
  function asCards(table) {
    const cards = table.cloneNode(true);
    const cells = placed(cards);
    const wordy = new Set(cells.filter(({ cell }) => isLong(cell)).map(({ columns }) => columns[0]));
    for (const { cell, columns, inHead } of cells) {
      if (inHead || cell.tagName === "TH" || !columns[0]) continue;
      const headings = cells.filter((above) => above.inHead && above.columns.includes(columns[0]) && above.cell.textContent.trim());
      const label = Object.assign(document.createElement("span"), { className: "rb-label" });
      label.innerHTML = headings.map((above) => (above.cell.querySelector("p") ?? above.cell).innerHTML).join(": ");
      cell.classList.toggle("rb-empty", !cell.textContent.trim() && !cell.querySelector("svg, img"));
      cell.classList.toggle("rb-long", wordy.has(columns[0]));
      cell.prepend(label);
    }
    cards.classList.replace("rb-tight", "rb-cards");
    return [cards];
  }

  const labelColumns = (cells) =>
    Math.max(1, Math.min(...cells.filter(({ cell, inHead }) => !inHead && cell.tagName === "TD").map(({ columns }) => columns[0])));

  // A copy with the rows' labels, and with those of the other columns that are `wanted`.
  function withColumns(table, wanted) {
    const copy = table.cloneNode(true);
    const cells = placed(copy);
    const labels = labelColumns(cells);
    for (const { cell, columns } of cells) {
      const span = columns.filter((column) => column < labels || wanted(column)).length;
      span ? (cell.colSpan = span) : cell.remove();
    }
    return copy;
  }

  // A reclassification table is never cut across its diagonal. Each source of counts gets a square; the margins follow.
  function inSquares(table) {
    const cells = placed(table);
    const square = [...new Set(cells.filter(({ cell }) => cell.matches(".down, .same, .up")).map(({ columns }) => columns[0]))];
    const sources = table.querySelector(".same").parentElement.querySelectorAll(".same").length;
    const parts = Array.from({ length: sources }, (_, source) =>
      withColumns(table, (column) => square.includes(column) && square.indexOf(column) % sources === source),
    );
    const isMargin = (column) => column > Math.max(...square);
    if (!cells.some(({ columns }) => columns.some(isMargin))) return parts;
    const margins = withColumns(table, isMargin);
    const isBlank = (row) => !row.querySelector("[rowspan]") && [...row.querySelectorAll("td")].every((cell) => !cell.textContent);
    [...margins.querySelectorAll("tbody tr")].filter(isBlank).forEach((row) => row.remove());
    return [...parts, margins];
  }

  // Copies that each have as many columns as fit.
  function inParts(table, box) {
    const cells = placed(table);
    const count = Math.max(...cells.flatMap(({ columns }) => columns)) + 1;
    const labels = labelColumns(cells);
    const part = (from, to) => withColumns(table, (column) => from <= column && column < to);
    const fits = (from, to) => {
      const trial = part(from, to);
      trial.classList.remove("rb-replaced");
      trial.caption?.remove();
      table.after(trial);
      const fitting = !overflows(box);
      trial.remove();
      return fitting;
    };
    const splitsGroup = (at) => cells.some(({ columns, inHead }) => inHead && columns.includes(at - 1) && columns.includes(at));
    const parts = [];
    for (let from = labels, to; from < count; from = to) {
      for (to = from + 1; to < count && fits(from, to + 1); ) to++;
      if (to === count - 1 && to - from > 2) to--; // so that the last column is not left alone
      let whole = to;
      while (whole > from && splitsGroup(whole)) whole--;
      if (whole > from) to = whole;
      parts.push(part(from, to));
    }
    return parts;
  }

  function fitTable(table, box) {
    box.querySelectorAll(".rb-copy").forEach((copy) => copy.remove());
    table.classList.remove("rb-tight", "rb-replaced");
    if (overflows(box)) table.classList.add("rb-tight");
    if (!overflows(box)) return box;
    const wordy = [...table.querySelectorAll("td")].some(isLong);
    const byRow = (wordy || table.rows.length > MOST_ROWS_IN_PARTS) && !table.querySelector("tbody [rowspan]");
    table.classList.add("rb-replaced");
    const copies = table.querySelector("td.same") ? inSquares(table) : byRow ? asCards(table) : inParts(table, box);
    for (const copy of copies) {
      copy.classList.replace("rb-replaced", "rb-copy");
      [copy, ...copy.querySelectorAll("[id]")].forEach((element) => element.removeAttribute("id"));
      if (copy !== copies[0]) copy.caption?.remove();
    }
    table.after(...copies);
    for (const copy of copies) {
      const scale = box.clientWidth / copy.offsetWidth;
      if (scale < 1) copy.style.zoom = Math.max(scale - 0.02, smallestScale());
    }
    return box;
  }

  function fitFormula(formula) {
    formula.style.fontSize = "";
    if (overflows(formula)) {
      const scale = formula.clientWidth / formula.scrollWidth - 0.01;
      formula.style.fontSize = `${100 * Math.max(scale, smallestScale())}%`;
    }
    return formula;
  }

  function sayIfItScrolls(box) {
    const place = box.closest("div.math") ?? box;
    if (place.previousElementSibling?.matches(".rb-scrolls")) place.previousElementSibling.remove();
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
    const watch = (box, fit) => (onPaper() ? fit() : (fits.set(box, { fit }), observer.observe(box)));
    for (const table of document.querySelectorAll("article table")) {
      const box = scroller(table);
      watch(box, () => fitTable(table, box));
    }
    for (const formula of document.querySelectorAll("article div.math > mjx-container")) watch(formula, () => fitFormula(formula));
    for (const image of document.querySelectorAll("article :is(.cell_output, .slider) img:not(picture img, .rb-figure img)")) {
      const box = scroller(image);
      watch(box, () => box);
    }
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
    if (!touched) document.querySelector(":target")?.scrollIntoView({ behavior: "instant" }); // fitting has moved it
    document.body.dataset.fitted = "yes";
  });
})();
