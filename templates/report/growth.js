// Coverage as machines and runs are added.

const PLOT = { left: 42, right: 462, top: 20, bottom: 170 };

/** @param {string} tag @param {Record<string, string | number>} attributes @param {string} text @returns {SVGElement} */
function shape(tag, attributes, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.textContent = text;
  return made;
}

/** Round numbers from 0 to at most `last`. @param {number} last @returns {number[]} */
function ticks(last) {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, last / 7)));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((size) => last / size <= 7) ?? last;
  return Array.from({ length: Math.floor(last / step) + 1 }, (_, index) => index * step);
}

/**
 * @param {string} noun
 * @param {number[]} adds What each one adds, in order.
 * @param {PlanData["coverage"]} coverage
 * @returns {HTMLElement}
 */
function growthChart(noun, adds, { covered, possible, bound = possible }) {
  let sum = 0;
  const totals = [0, ...adds.map((tuples) => (sum += tuples))];
  const x = (/** @type {number} */ count) => PLOT.left + ((PLOT.right - PLOT.left) * count) / (adds.length || 1);
  const y = (/** @type {number} */ share) => PLOT.bottom - (PLOT.bottom - PLOT.top) * share;
  const level = (/** @type {number} */ share) => ({ x1: PLOT.left, x2: PLOT.right, y1: y(share), y2: y(share) });
  const points = totals.map((total, count) => `${x(count).toFixed(1)},${y(total / (possible || 1)).toFixed(1)}`).join(" ");
  const most = totals.findIndex((total) => total >= 0.9 * covered);
  const caption = most > 0 ? `90% of what is covered takes ${numbers.format(most)} of ${counted(adds.length, noun)}` : `By ${noun}`;

  const chart = shape("svg", { viewBox: "0 0 480 210", role: "img", "aria-label": caption });
  for (const share of [0, 0.25, 0.5, 0.75, 1]) {
    const place = { x: PLOT.left - 6, y: y(share) + 4, "text-anchor": "end" };
    chart.append(shape("line", level(share)), shape("text", place, `${share * 100}%`));
  }
  for (const count of ticks(adds.length)) {
    chart.append(shape("text", { x: x(count), y: PLOT.bottom + 17, "text-anchor": "middle" }, numbers.format(count)));
  }
  chart.append(
    shape("text", { x: (PLOT.left + PLOT.right) / 2, y: PLOT.bottom + 35, "text-anchor": "middle" }, `${noun}s`),
    shape("polygon", { class: "area", points: `${points} ${x(adds.length)},${y(0)}` }),
    shape("polyline", { class: "curve", points }),
  );
  if (bound < possible) {
    const label = shape("text", { x: PLOT.left + 4, y: y(bound / possible) - 5 }, "bound");
    chart.append(shape("line", { class: "bound", ...level(bound / possible) }), label);
  }
  return element("figure", {}, element("figcaption", {}, caption), chart);
}

/** @param {PlanData} plan @returns {Node[]} */
function growthSection({ machines, coverage }) {
  const byMachine = growthChart("machine", machines.map((machine) => machine.adds), coverage);
  const byRun = growthChart("run", machines.flatMap((machine) => machine.runs.map((run) => run.adds)), coverage);
  const about = "The share of possible combinations covered so far, in the plan's order.";
  return [element("p", {}, about), element("div", { class: "charts" }, byMachine, byRun)];
}
