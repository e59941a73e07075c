// Elements, and tables that sort and filter. Text reaches the page only as text nodes and attribute values.
"use strict";

const FIRST_ROWS = 15;
const MOST_PRINTED_ROWS = 1000;
const numbers = new Intl.NumberFormat("en-US", { maximumFractionDigits: 1 });
const collator = new Intl.Collator("en", { numeric: true });

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** @param {number} count @param {string} noun @returns {string} */
function counted(count, noun) {
  return `${numbers.format(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** Rounded down, so that it never overstates. @param {number} part @param {number} whole @returns {number} */
function percent(part, whole) {
  return whole ? Math.floor((100 * part) / whole) : 100;
}

/** A region that a keyboard can scroll. @param {string} label @param {HTMLElement} content @returns {HTMLElement} */
function scrolling(label, content) {
  return element("div", { class: "scroll", role: "region", "aria-label": label, tabindex: "0" }, content);
}

/**
 * Whether a row holds every word of a query. `name=value` must match a whole cell of that column.
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {string} query
 * @returns {(row: Row) => boolean}
 */
function matcher(columns, query) {
  const lower = (/** @type {string | number} */ value) => String(value).toLowerCase();
  const tests = lower(query).split(/\s+/).filter(Boolean).map((word) => {
    const named = columns.find((column) => word.startsWith(`${lower(column.title)}=`));
    const wanted = word.slice((named?.title.length ?? 0) + 1);
    return (/** @type {Row} */ row) =>
      named ? lower(named.value(row)) === wanted : columns.some((column) => lower(column.value(row)).includes(word));
  });
  return (row) => tests.every((test) => test(row));
}

/** @param {string | number} a @param {string | number} b @returns {number} */
function compare(a, b) {
  return Number(a) - Number(b) || collator.compare(String(a), String(b));
}

/** @template Row @param {Column<Row>} column @param {Row} row @returns {HTMLElement} */
function tableCell(column, row) {
  const value = column.value(row);
  const shown = column.show?.(row) ?? (typeof value === "number" ? numbers.format(value) : value);
  return element("td", { class: column.kind ?? "" }, shown);
}

/**
 * About how wide a table is. Paper cannot scroll, so its type shrinks to suit.
 * @template Row @param {Column<Row>[]} columns @param {Row[]} rows @returns {number}
 */
function lettersAcross(columns, rows) {
  const widest = (/** @type {Column<Row>} */ { title, value }) =>
    rows.reduce((most, row) => Math.max(most, String(value(row)).length), title.length);
  return columns.reduce((sum, column) => sum + 1 + Math.min(widest(column), 30), 0);
}

/**
 * A table that draws only its first rows until more are wanted, so that a large plan opens at once.
 * @template Row
 * @param {string} noun What one row is.
 * @param {Column<Row>[]} columns
 * @param {Row[]} rows
 * @param {{ hint?: string, limit?: number }} options
 * @returns {HTMLElement}
 */
function table(noun, columns, rows, { hint = "Filter", limit = FIRST_ROWS } = {}) {
  let sorted = rows;
  const filter = element("input", { type: "search", placeholder: hint, "aria-label": `Filter ${noun}s` });
  const count = element("span", { role: "status" });
  const more = element("button", { class: "more" }, "Show more");
  const body = element("tbody");
  const draw = (most = limit) => {
    const found = sorted.filter(matcher(columns, filter.value));
    const shown = found.slice(0, most);
    body.replaceChildren(...shown.map((row) => element("tr", {}, ...columns.map((column) => tableCell(column, row)))));
    const first = shown.length < found.length ? `The first ${numbers.format(shown.length)} of ` : "";
    count.textContent = first + counted(found.length, filter.value ? `matching ${noun}` : noun);
    more.hidden = !first;
  };
  const heads = columns.map((column) => {
    const button = element("button", {}, column.title);
    const head = element("th", { scope: "col", class: column.kind ?? "" }, button);
    button.addEventListener("click", () => {
      const sign = head.ariaSort === "ascending" ? -1 : 1;
      for (const other of heads) other.removeAttribute("aria-sort");
      head.ariaSort = sign > 0 ? "ascending" : "descending";
      sorted = rows.toSorted((a, b) => sign * compare(column.value(a), column.value(b)));
      draw();
    });
    return head;
  });
  filter.addEventListener("input", () => draw());
  more.addEventListener("click", () => draw((limit += Math.min(4 * limit, 1000))));
  addEventListener("beforeprint", () => {
    draw(Math.max(limit, MOST_PRINTED_ROWS));
    list.style.setProperty("--letters", String(lettersAcross(columns, rows)));
  });
  addEventListener("afterprint", () => draw());
  draw();
  const list = element("table", { class: "list" }, element("thead", {}, element("tr", {}, ...heads)), body);
  const tools = element("div", { class: "tools" }, filter, count);
  tools.style.display = rows.length > 5 ? "" : "none";
  return element("div", {}, tools, scrolling(`${noun}s`, list), element("div", { class: "tools" }, more));
}
