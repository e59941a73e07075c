// node browse.js CHROMIUM FOLDER
// Uses the reports in FOLDER as a reader would, and checks what they show against the plans beside them.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const [executablePath, folder] = process.argv.slice(2);
await using browser = await chromium.launch({ executablePath });
const page = await browser.newPage({ viewport: { width: 1200, height: 900 } });
const faults = [];
page.on("pageerror", (error) => faults.push(error.message));
page.on("console", (message) => faults.push(message.text()));
page.on("dialog", (dialog) => faults.push(dialog.message()));
page.on("request", (request) => /^(file|data):/.test(request.url()) || faults.push(request.url()));

const plan = JSON.parse(await readFile(`${folder}/out/plan.json`, "utf8"));
const runs = plan.machines.flatMap((machine) => machine.runs.map((run) => ({ id: run.id, ...machine.hardware, ...run.software })));
const texts = (selector) => page.locator(selector).allTextContents();
await page.goto(pathToFileURL(`${folder}/report.html`).href);

// The verdict.
const figures = await texts(".figures dd");
assert.deepEqual(figures.slice(0, 2), [String(plan.machines.length), String(runs.length)]);
assert.ok(figures.includes(String(plan.coverage.covered)) && figures.includes(String(plan.coverage.possible)));
assert.equal(await page.locator("#growth polyline").count(), 2);

// The heat map is one stop for Tab, and its cells add up to the plan's coverage, which is of pairs.
const titles = (selector) => page.locator(selector).evaluateAll((all) => all.map((one) => one.title));
const counts = (await titles("#pairs .grid button")).map((title) => title.match(/(\d+) of (\d+) covered$/));
const total = (index) => counts.reduce((sum, found) => sum + Number(found[index]), 0);
assert.deepEqual([total(1), total(2)], [plan.coverage.covered, plan.coverage.possible]);
assert.equal(await page.locator('#pairs button[tabindex="0"]').count(), 1);
await page.getByRole("button", { name: "note × nic_chip" }).focus();
await page.keyboard.press("Enter");
assert.deepEqual(await texts("#pairs h3"), ["note × nic_chip"]);
await page.keyboard.press("ArrowUp");
assert.deepEqual(await texts("#pairs h3"), ["os × nic_chip"]);
const cells = await titles("#pairs .panel .grid .cell");
const holders = runs.filter((run) => run.os === "linux" && run.nic_chip === "old").length;
assert.ok(cells.some((title) => title.startsWith(`os=linux, nic_chip=old: covered by ${holders} run`)), cells.join("\n"));
assert.ok(cells.includes("os=bsd, nic_chip=old: forbidden by the model"));
await page.getByRole("button", { name: "nic_chip × cpu_uarch" }).click();
assert.ok((await titles("#pairs .panel .grid .cell")).some((title) => title.endsWith(": missing")));

// Tables sort, filter and grow.
const ids = () => texts("#runs tbody td:first-child");
assert.equal((await ids()).length, 15);
await page.locator("#runs").getByRole("button", { name: "Show more" }).click();
assert.deepEqual(await ids(), runs.map((run) => run.id));
await page.getByRole("searchbox", { name: "Filter runs" }).fill("OS=bsd");
assert.deepEqual(await ids(), runs.filter((run) => run.os === "bsd").map((run) => run.id));
await page.getByRole("searchbox", { name: "Filter runs" }).fill("");
const bySize = page.locator("#runs").getByRole("button", { name: "size" });
const sizes = async () => (await texts("#runs tbody td:nth-child(6)")).map(Number);
const rising = runs.map((run) => run.size).toSorted((a, b) => a - b);
await bySize.press("Enter");
assert.deepEqual(await sizes(), rising);
await bySize.press("Space");
assert.deepEqual(await sizes(), rising.toReversed());

// A machine opens to its parts and runs.
const machine = plan.machines.at(-1);
await page.getByRole("button", { name: machine.name }).press("Enter");
const opened = await page.locator("#machines .panel").textContent();
for (const text of [...Object.values(machine.parts), machine.runs[0].id]) assert.ok(opened.includes(text), text);

// Gaps and results.
const causes = (await texts("#gaps .ranked b")).reduce((sum, text) => sum + Number(text), 0);
assert.equal(causes, plan.coverage.possible - plan.coverage.covered);
assert.match(await page.locator("#results").textContent(), /service::starts[^]*os=bsd/);

// Users' text stays text.
assert.ok((await texts("#runs td")).includes("</script><img src=x onerror=alert(1)>"));
assert.ok((await texts("#machines small")).includes("<!--<script>"));
assert.equal(await page.locator("img").count(), 0);

// It prints, and fits a phone.
assert.ok((await page.pdf()).length > 10_000);
await page.setViewportSize({ width: 360, height: 740 });
assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= 360));
assert.deepEqual(faults, []);
