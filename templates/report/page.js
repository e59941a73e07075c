// Machines, runs, gaps and results, and the start of it all.

/** @typedef {{ machine: Machine, run: Run }} Turn */

/** @type {Record<State, string>} */
const STATE_WORDS = { passed: "✓ passed", failed: "✕ failed", remaining: "○ not run" };

/** @type {Column<Part>[]} */
const PART_COLUMNS = [
  { title: "Part", value: (part) => part.id },
  { title: "Kind", value: (part) => part.slot },
  { title: "Model", value: (part) => part.model },
  { title: "Location", value: (part) => part.location },
];

/** @param {Machine[]} machines @returns {Turn[]} */
function turnsOf(machines) {
  return machines.flatMap((machine) => machine.runs.map((run) => ({ machine, run })));
}

/** @param {PlanData} plan @param {boolean} withMachine @returns {Column<Turn>[]} */
function runColumns({ hardware, software, results }, withMachine) {
  const states = new Map(results?.runs.map((run) => [run.id, run.state]));
  const state = (/** @type {Turn} */ { run }) => states.get(run.id) ?? "remaining";
  /** @type {Column<Turn>} */
  const result = {
    title: "Result",
    value: (turn) => STATE_WORDS[state(turn)].slice(2),
    show: (turn) => element("span", { class: state(turn) }, STATE_WORDS[state(turn)]),
  };
  /** @type {(parameters: Parameter[], owner: keyof Turn) => Column<Turn>[]} */
  const valued = (parameters, owner) =>
    parameters.map(({ name, values }, index) => ({ title: name, value: (turn) => values[turn[owner].values[index] ?? -1] ?? "" }));
  return [
    { title: "Run", value: ({ run }) => run.id },
    ...(results ? [result] : []),
    ...(withMachine ? [{ title: "Machine", value: (/** @type {Turn} */ { machine }) => machine.name }] : []),
    ...valued(software, "run"),
    ...(withMachine ? valued(hardware, "machine") : []),
    { title: "Adds", kind: "number", value: ({ run }) => run.adds },
  ];
}

/** @param {PlanData} plan @param {Machine} machine @returns {Node[]} */
function machinePanel(plan, machine) {
  const attributes = plan.hardware.map(({ name, values }, index) => `${name}=${values[machine.values[index] ?? -1] ?? "unknown"}`);
  return [
    element("h3", {}, machine.name),
    element("p", { class: "note" }, attributes.join(", ")),
    table("part", PART_COLUMNS.with(1, { ...PART_COLUMNS[1], title: "Slot" }), machine.parts),
    table("run", runColumns(plan, false), turnsOf([machine])),
  ];
}

/** @param {PlanData} plan @returns {Node[]} */
function machinesSection(plan) {
  const panel = element("div", { class: "panel screen", tabindex: "-1", hidden: "" });
  const opener = (/** @type {Machine} */ machine) => {
    const button = element("button", { class: "link" }, machine.name);
    button.addEventListener("click", () => {
      panel.replaceChildren(...machinePanel(plan, machine));
      panel.hidden = false;
      panel.focus();
    });
    return button;
  };
  /** @type {(slot: string) => Column<Machine>} */
  const slotColumn = (slot) => {
    const words = (/** @type {Machine} */ { parts }) => parts.filter((part) => part.slot === slot).flatMap((part) => [part.id, part.model]);
    const show = (/** @type {Machine} */ machine) => {
      const [id = "", model = ""] = words(machine);
      return element("div", {}, id, element("br"), element("small", {}, model));
    };
    return { title: slot, value: (machine) => words(machine).join(" ").trim(), show };
  };
  const slots = new Set(plan.machines.flatMap((machine) => machine.parts.map((part) => part.slot)));
  /** @type {Column<Machine>[]} */
  const columns = [
    { title: "Machine", value: (machine) => machine.name, show: opener },
    ...[...slots].map(slotColumn),
    { title: "Runs", kind: "number", value: (machine) => machine.runs.length },
    { title: "Hours", kind: "number", value: (machine) => machine.minutes / 60 },
    { title: "Adds", kind: "number", value: (machine) => machine.adds },
  ];
  const hint = element("span", { class: "screen" }, " Choose a machine to see its parts and runs.");
  const about = element("p", {}, "“Adds” counts the combinations that no earlier machine covers.", hint);
  const moves = table("move", [{ title: "Move", kind: "prose", value: (move) => move }], plan.moves);
  const machines = table("machine", columns, plan.machines, { limit: 40 });
  return [about, machines, panel, ...titled("Moves since the previous plan", plan.moves, moves)];
}

/** A heading and its content, unless there are no rows. @param {string} title @param {unknown[]} rows @param {Node} content @returns {Node[]} */
function titled(title, rows, content) {
  return rows.length > 0 ? [element("h3", {}, title), content] : [];
}

/** @param {PlanData} plan @returns {Node[]} */
function runsSection(plan) {
  const [first] = plan.software;
  const hint = first ? `Filter, such as ${first.name}=${first.values[0]}` : "Filter";
  return [table("run", runColumns(plan, true), turnsOf(plan.machines), { hint })];
}

/** @param {Cause} cause @param {Cause[]} causes All of them, largest first. @returns {HTMLElement} */
function causeItem(cause, causes) {
  const bar = element("span", { class: "share", style: `width: ${percent(cause.tuples, causes[0].tuples)}%` });
  const examples = cause.examples.map((example) => element("span", { class: "example" }, example));
  const text = element("div", {}, element("p", {}, cause.summary));
  if (examples.length > 0) text.append(element("p", { class: "note" }, "Such as", ...examples));
  // Causes of one kind share their advice, which is given once.
  if (causes.find((other) => other.help === cause.help) === cause) {
    const pieces = cause.help.split("`").map((piece, index) => (index % 2 ? element("code", {}, piece) : piece));
    text.append(element("p", { class: "note" }, ...pieces));
  }
  return element("li", {}, element("div", {}, element("b", {}, numbers.format(cause.tuples)), bar), text);
}

/** @param {PlanData} plan @returns {Node[]} */
function gapsSection({ coverage, causes, absent, spare }) {
  const missing = coverage.possible - coverage.covered;
  const items = causes.map((cause) => causeItem(cause, causes));
  /** @type {Column<{ reason: string }>} */
  const why = { title: "Why", kind: "prose", value: (row) => row.reason };
  const verdict = missing ? `${counted(missing, "possible combination")} that no run holds, by cause:` : "Every possible combination is covered.";
  return [
    element("p", {}, verdict),
    element("ol", { class: "ranked" }, ...items),
    ...titled("Values that no run holds", absent, table("value", [{ title: "Value", value: (row) => row.what }, why], absent)),
    ...titled("Parts left on the shelf", spare, table("spare part", [...PART_COLUMNS, why], spare)),
  ];
}

/** @param {PlanData} plan @returns {Node[]} */
function resultsSection(plan) {
  if (!plan.results) return [];
  const { coverage, runs, failures } = plan.results;
  const share = (/** @type {number} */ part) => `${numbers.format(part)} (${percent(part, coverage.planned)}%)`;
  const tested = `Of ${counted(coverage.planned, "planned combination")}, the runs made so far hold ${share(coverage.achieved)}, `
    + `and those that passed hold ${share(coverage.passed)}.`;
  const failed = new Set(runs.filter((run) => run.state === "failed").map((run) => run.id));
  const turns = turnsOf(plan.machines).filter(({ run }) => failed.has(run.id));
  /** @type {Column<Results["failures"][number]>[]} */
  const columns = [
    { title: "Failing tests", kind: "prose", value: ({ tests }) => tests.join(" "), show: ({ tests }) => paragraphs(tests, 5) },
    { title: "Suspects, most likely first", kind: "prose", value: ({ lines }) => lines.join(" "), show: ({ lines }) => paragraphs(lines, Infinity) },
  ];
  return [
    element("p", {}, tested),
    ...titled("Suspects", failures, table("failure", columns, failures)),
    ...titled("Failed runs", turns, table("failed run", runColumns(plan, true), turns)),
  ];
}

/** @param {string[]} lines @param {number} most @returns {HTMLElement} */
function paragraphs(lines, most) {
  const shown = lines.length > most ? [...lines.slice(0, most), `and ${numbers.format(lines.length - most)} more`] : lines;
  return element("div", {}, ...shown.map((line) => element("p", { class: line.startsWith(" ") ? "detail" : "" }, line)));
}

/** @returns {void} */
function start() {
  /** @type {PlanData} */
  const plan = JSON.parse(document.querySelector("#data")?.textContent ?? "");
  const sections = {
    growth: growthSection,
    pairs: pairsSection,
    machines: machinesSection,
    runs: runsSection,
    gaps: gapsSection,
    results: resultsSection,
  };
  for (const [id, section] of Object.entries(sections)) document.getElementById(id)?.append(...section(plan));
}

start();
