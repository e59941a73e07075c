// The heat map of parameter pairs, and the values behind each of its cells.

const MOST_MAPPED = 30;

/** @typedef {Parameter & { index: number }} Axis */

/** @type {Record<string, [style: string, sign: string, meaning: string]>} */
const PAIR_STATES = {
  c: ["whole", "3", "covered, by so many runs"],
  m: ["heat4", "✕", "missing"],
  f: ["void", "–", "forbidden by the model"],
  u: ["void", "∅", "cannot be built"],
};

/** @param {[style: string, sign: string, meaning: string][]} keys @returns {HTMLElement} */
function legend(keys) {
  const items = keys.map(([style, sign, meaning]) => element("li", {}, element("span", { class: `cell ${style}` }, sign), meaning));
  return element("ul", { class: "legend" }, ...items);
}

/**
 * @param {string[]} rows
 * @param {string[]} columns
 * @param {(row: number, column: number) => Node | string} cell
 * @returns {HTMLTableElement}
 */
function grid(rows, columns, cell) {
  const head = (/** @type {string} */ scope, /** @type {string} */ name) =>
    element("th", { scope, title: name }, element("span", {}, name));
  const lines = rows.map((name, row) =>
    element("tr", {}, head("row", name), ...columns.map((_, column) => element("td", {}, cell(row, column)))));
  const foot = element("tr", {}, element("td"), ...columns.map((name) => head("col", name)));
  return element("table", { class: "grid" }, element("tbody", {}, ...lines), element("tfoot", {}, foot));
}

/** @param {PlanData} plan @param {number} a @param {number} b @returns {string} */
function pairState({ pairs }, a, b) {
  const high = Math.max(a, b);
  return pairs?.[(high * (high - 1)) / 2 + Math.min(a, b)] ?? "f";
}

/** @param {PlanData} plan @param {Axis} a @param {Axis} b @returns {{ covered: number, possible: number }} */
function tally(plan, a, b) {
  const counts = { covered: 0, possible: 0 };
  for (const i of a.values.keys()) {
    for (const j of b.values.keys()) {
      const state = pairState(plan, a.first + i, b.first + j);
      counts.covered += Number(state === "c");
      counts.possible += Number(state === "c" || state === "m");
    }
  }
  return counts;
}

/** @param {PlanData} plan @param {Axis} a @param {Axis} b @returns {Node[]} */
function valuePanel(plan, a, b) {
  const runs = a.values.map(() => b.values.map(() => 0));
  for (const machine of plan.machines) {
    for (const run of machine.runs) {
      const values = [...machine.values, ...run.values];
      const [i, j] = [values[a.index], values[b.index]];
      if (i !== null && j !== null && i < a.mapped && j < b.mapped) runs[i][j] += 1;
    }
  }
  const cell = (/** @type {number} */ i, /** @type {number} */ j) => {
    const state = pairState(plan, a.first + i, b.first + j);
    const [style, sign, meaning] = PAIR_STATES[state];
    const said = state === "c" ? `covered by ${counted(runs[i][j], "run")}` : meaning;
    const title = `${a.name}=${a.values[i]}, ${b.name}=${b.values[j]}: ${said}`;
    return element("span", { class: `cell ${style}`, role: "img", title }, state === "c" ? String(runs[i][j]) : sign);
  };
  const { covered, possible } = tally(plan, a, b);
  return [
    element("h3", {}, `${a.name} × ${b.name}`),
    element("p", { role: "status" }, `${numbers.format(covered)} of ${counted(possible, "possible pair")} covered`),
    scrolling("Pairs of values", grid(a.values, b.values, cell)),
    legend(Object.values(PAIR_STATES)),
  ];
}

/** Makes the map one stop for Tab, within which the arrow keys move. @param {HTMLTableElement} map @returns {void} */
function moveByArrows(map) {
  /** @type {Record<string, number[]>} */
  const steps = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
  map.addEventListener("keydown", (event) => {
    const cell = document.activeElement?.closest("td");
    const row = cell?.closest("tr");
    if (!cell || !row || !(event.key in steps)) return;
    event.preventDefault();
    const [down, right] = steps[event.key];
    const next = map.rows[row.rowIndex + down]?.cells[cell.cellIndex + right]?.querySelector("button");
    next?.focus();
    next?.click();
  });
}

/** Opens at its worst cell. @param {PlanData} plan @param {Axis[]} axes @param {HTMLElement} panel @returns {HTMLElement} */
function heatMap(plan, axes, panel) {
  /** @type {{ button: HTMLButtonElement, share: number }[]} */
  const cells = [];
  const names = axes.map((axis) => axis.name);
  const map = grid(names.slice(1), names.slice(0, -1), (row, column) => {
    if (column > row) return "";
    const [a, b] = [axes[row + 1], axes[column]];
    const { covered, possible } = tally(plan, a, b);
    const share = percent(covered, possible);
    const heat = `heat${1 + [90, 75, 50].filter((step) => share < step).length}`;
    const [style, sign] = possible === 0 ? ["void", "–"] : share === 100 ? ["whole", "✓"] : [heat, String(share)];
    const title = `${a.name} × ${b.name}: ${covered} of ${possible} covered`;
    const button = element("button", { class: style, title, "aria-label": title }, sign);
    button.addEventListener("click", () => {
      for (const { button: other } of cells) {
        other.tabIndex = other === button ? 0 : -1;
        other.ariaPressed = String(other === button);
      }
      panel.replaceChildren(...valuePanel(plan, a, b));
    });
    cells.push({ button, share });
    return button;
  });
  moveByArrows(map);
  cells.toSorted((a, b) => a.share - b.share)[0]?.button.click();
  return map;
}

/** @param {PlanData} plan @returns {Node[]} */
function pairsSection(plan) {
  const axes = [...plan.hardware, ...plan.software]
    .map((parameter, index) => ({ ...parameter, index, values: parameter.values.slice(0, parameter.mapped) }))
    .filter((axis) => axis.mapped > 0);
  if (plan.pairs === null || axes.length < 2) {
    const cause = plan.pairs === null ? "too many values" : "too few parameters";
    return [element("p", {}, `This plan has ${cause} to map. Ask about any combination with “rigplan explain”.`)];
  }
  const lacks = axes.map((a) => axes.reduce((sum, b) => {
    const { covered, possible } = a === b ? { covered: 0, possible: 0 } : tally(plan, a, b);
    return sum + possible - covered;
  }, 0));
  const worstFirst = [...axes.keys()].toSorted((a, b) => lacks[b] - lacks[a]).map((index) => axes[index]);
  const panel = element("div", { class: "panel" });
  const holder = element("div", { class: "scroll" });
  const filter = element("input", { type: "search", placeholder: "Names of parameters", "aria-label": "Parameters to map" });
  const draw = () => {
    const words = filter.value.toLowerCase().split(/[\s,]+/).filter(Boolean);
    const named = worstFirst.filter((axis) => words.some((word) => axis.name.toLowerCase().includes(word)));
    const shown = [...new Set([...named, ...worstFirst])].slice(0, MOST_MAPPED);
    holder.replaceChildren(heatMap(plan, shown.toSorted((a, b) => a.index - b.index), panel));
  };
  filter.addEventListener("input", draw);
  draw();
  const cut = `The map shows ${MOST_MAPPED} of ${axes.length} parameters: those that you name, then those with most gaps.`;
  const hint = element("span", { class: "screen" }, " Choose a cell, by click or arrow keys, to see its values.");
  return [
    element("p", {}, "For each two parameters, the percentage of their possible pairs of values that some run holds.", hint),
    ...(axes.length > MOST_MAPPED ? [element("div", { class: "tools" }, filter, cut)] : []),
    element("div", { class: "split" }, holder, panel),
  ];
}
