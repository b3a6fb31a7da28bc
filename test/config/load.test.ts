import { expect, test } from "vitest";
import { agentFor, loadConfig } from "../../src/config/load.ts";
import { scratchDir } from "../support/scratch.ts";

const load = (text) => loadConfig(scratchDir({ "loop/config.yaml": text }));
const CLEAN = "# Réglages\nagent: { kind: codex }\ntracker:\n  write: true\nlimits:\n  agent: 90m\n  costUsd: 2.5\n";

test.each([
  ["CRLF", CLEAN.replaceAll("\n", "\r\n")],
  ["a BOM", `\ufeff${CLEAN}`],
  ["UTF-16", Buffer.from(`\ufeff${CLEAN}`, "utf16le")],
  ["upper case", CLEAN.toUpperCase()],
  ["blank lines", `\n\n${CLEAN.replaceAll("\n", "  \n\n")}`],
  ["document markers", `---\n${CLEAN}...\n`],
  ["no-break spaces", CLEAN.replaceAll(" ", "\u00a0")],
  ["other spellings", CLEAN.replace("true", "Yes").replace("90m", "1h 30 min").replace("2.5", '"2.50"')],
  ["keys without a value", `${CLEAN}sandbox:\nprotect:\n`],
])("N11: %s gives the same settings", (_, text) => {
  expect(load(text)).toEqual(load(CLEAN));
  expect(load(text)).toMatchObject({ tracker: { write: true }, limits: { agent: 5_400_000, costUsd: 2.5 } });
});

test("N11: a word that looks like a number stays as it was typed", () => {
  const config = load("agent: { command: [run, 1.10, 007, 1e3, true], model: 4.10 }\ntracker: { labels: [2.0] }");
  expect(config.agent).toEqual({ command: ["run", "1.10", "007", "1e3", "true"], model: "4.10" });
  expect(config.tracker.labels).toEqual(["2.0"]);
});

test.each([
  ["jobs: 2\nlimit: {}", ':2: unknown key "limit". Did you mean "limits"?'],
  ["limits:\n  gate: 30", ":2: limits.gate is"],
  ["limits:\n  costUsd: 2,5", ":2: limits.costUsd is"],
  ["jobs: 1\njobs: 2", ':2: "jobs" is set twice'],
  ["jobs: 1\n\nJobs: 2", ':3: "jobs" is set twice'],
  ["limits:\n\tissues: 2", ":2: this is not valid YAML"],
  ["protect:\n  - !keep src/**", ":2: this is not valid YAML"],
  ["tests:\n  - *.spec.js", ":2: "],
  ["tracker:\n  labels: [“bug”]", ":2: "],
  ["jobs: 1\n---\njobs: 2", ":2: this is not valid YAML"],
  [Buffer.from("jobs: 1\n# é", "latin1"), ":2: this is not UTF-8"],
])("N11: %j is refused with its line", (text, message) => {
  expect(() => load(text)).toThrow(`loop/config.yaml${message}`);
});

const tower = (step) =>
  ["a0: &a0 {x: 1}", ...Array.from({ length: 40 }, (_, at) => step(at + 1, `*a${at}`))].join("\n");

test.each([
  ["brackets", `tests: ${"[".repeat(49_000)}${"]".repeat(49_000)}`, /nests/],
  ["dashes", `tests:\n${"- ".repeat(45_000)}x`, /nests/],
  ["an alias of itself", "tests: &a [*a]", /nests|alias/],
  ["aliases", tower((at, below) => `a${at}: &a${at} [${below}, ${below}]`), /alias/],
  ["merges", tower((at, below) => `a${at}: &a${at} {<<: [${below}, ${below}]}`), /alias/],
  [
    "keys",
    Array.from({ length: 12_000 }, (_, at) => `k${at.toString(36)}: 1`).join("\n"),
    /^(?:.*unknown key.*\n?){10}$/,
  ],
  ["one line", `tests: [${"x".repeat(5_000_000)}]`, /the limit is 100000/],
])("a bomb of %s is refused in a few lines", (_, text, message) => {
  expect(() => load(text)).toThrow(message);
});

test("an anchor can be shared, and another vendor inherits no model", () => {
  const config = load("agent: &a { model: opus }\nroles: { plan: { <<: *a, effort: low }, review: { kind: codex } }");
  expect(agentFor(config, "plan")).toEqual({ kind: "claude", model: "opus", effort: "low" });
  expect(agentFor(config, "review")).toEqual({ kind: "codex" });
});
