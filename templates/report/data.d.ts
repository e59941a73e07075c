// What src/output/report/ embeds in the page.

interface Parameter {
  name: string;
  values: string[];
  /** The number of its first value in `pairs`. */
  first: number;
  /** How many of its values are in `pairs`. The others earn no coverage. */
  mapped: number;
}

interface Part {
  slot: string;
  id: string;
  model: string;
  location: string;
}

interface Run {
  id: string;
  adds: number;
  /** For each software parameter, the index of its value. */
  values: number[];
}

interface Machine {
  name: string;
  adds: number;
  minutes: number;
  parts: Part[];
  /** For each hardware parameter, the index of its value, or null if that is unknown. */
  values: (number | null)[];
  runs: Run[];
}

interface Cause {
  summary: string;
  tuples: number;
  examples: string[];
  help: string;
}

type State = "passed" | "failed" | "remaining";

interface Results {
  coverage: { achieved: number; passed: number; planned: number };
  runs: { id: string; state: State }[];
  failures: { tests: string[]; lines: string[] }[];
}

interface PlanData {
  coverage: { covered: number; possible: number; bound?: number };
  hardware: Parameter[];
  software: Parameter[];
  machines: Machine[];
  moves: string[];
  /**
   * With all values numbered in one row, the letter for `a > b` stands at `a * (a - 1) / 2 + b`: `c`overed,
   * `m`issing, `f`orbidden or `u`nbuildable. Null if there are too many values.
   */
  pairs: string | null;
  causes: Cause[];
  /** Values and required combinations that no run holds. */
  absent: { what: string; reason: string }[];
  spare: (Part & { reason: string })[];
  results: Results | null;
}

interface Column<Row> {
  title: string;
  /** What is sorted and filtered, and shown unless `show` is given. */
  value: (row: Row) => string | number;
  show?: (row: Row) => Node | string;
  kind?: "number" | "prose";
}
