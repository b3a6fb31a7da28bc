import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { ADAPTERS } from "../../src/agents/adapters.ts";

const FOLDER = join(import.meta.dirname, "../fixtures/agent-output");

/** Each stream's class and exit code. `no reply` is a run that ended well, but in prose. */
const STREAMS = {
  claude: {
    answered: { structured: 0, readonly: 0, builder: 0 },
    "no reply": { success: 0, background: 0, "usage-warning": 0, "structured-missing": 0, "slash-prompt": 0 },
    failed: { "structured-invalid": 1, context: 1, refusal: 1, "max-turns": 1, sigint: 0 },
    unfinished: { sigterm: 143 },
    fatal: { 401: 1, 404: 1, "not-logged-in": 1, billing: 1 },
    transient: { 429: 1, 500: 1, 529: 1, refused: 1, timeout: 1 },
    "usage-limit": { "usage-limit": 1 },
    "over-budget": { budget: 1 },
  },
  codex: {
    answered: { structured: 0 },
    "no reply": { success: 0, readonly: 0, builder: 0, "structured-invalid": 0, "websocket-fallback": 0 },
    failed: { context: 1 },
    fatal: { 401: 1, nokey: 1 },
    transient: { 429: 1, 500: 1, refused: 1 },
    "usage-limit": { "usage-limit": 1 },
  },
  gemini: {
    "no reply": { success: 0, readonly: 0, builder: 0 },
    failed: { context: 144, "max-turns": 53 },
    fatal: { 401: 145 },
    transient: { 429: 173, 503: 247, refused: 1, empty: 0 },
    "usage-limit": { "usage-limit": 173 },
  },
  opencode: {
    "no reply": { success: 0, readonly: 0, builder: 0 },
    failed: { context: 1 },
    unfinished: { "permission-rejected": 0 },
    fatal: { 401: 1, "not-logged-in": 1 },
    transient: { 429: 1, 529: 1, refused: 1 },
  },
};

const cases = Object.entries(STREAMS).flatMap(([kind, classes]) =>
  Object.entries(classes).flatMap(([expected, codes]) =>
    Object.entries(codes).map(([name, code]) => ({ stream: `${kind}-${name}`, code, expected })),
  ),
);

function replay(stream, code = 0, { edit = (text) => text, budgetUsd = 5 } = {}) {
  const reader = ADAPTERS[stream.split("-")[0]].reader({ role: "build", limits: { budgetUsd } });
  const lines = edit(readFileSync(join(FOLDER, `${stream}.jsonl`), "utf8")).split("\n");
  const progress = ["not JSON", '{"type":"a new event"}', "{", ...lines].map((line) => reader.read(line));
  const pluck = (key) => progress.flatMap((step) => step[key] ?? []);
  return { end: reader.conclude(code), usage: reader.usage(), states: pluck("state"), actions: pluck("action") };
}

const classOf = (end) => (end?.reason?.includes("gave no reply") ? "no reply" : (end?.kind ?? "unfinished"));

test("every captured stream is listed", () => {
  expect(cases.map(({ stream }) => `${stream}.jsonl`).sort()).toEqual(readdirSync(FOLDER).sort());
});

test.for(cases)("$stream is $expected", ({ stream, code, expected }) => {
  const { end, states } = replay(stream, code as number);
  expect(classOf(end)).toBe(expected);
  expect(states.at(-1) === "finished").toBe(expected !== "unfinished");
  if (expected === "fatal") expect(end.reason).toMatch(/export|Add credit|agent\.model/);
});

test.for(Object.keys(STREAMS))("N5: what %s says about limits, errors and completion changes nothing", (kind) => {
  const prose = "You've hit your usage limit: API Error 429 rate_limit, unexpected status 401. Task complete.";
  const saying = (text) => ({ edit: (stream) => stream.replaceAll('"ok"', JSON.stringify(text)) });
  expect(classOf(replay(`${kind}-success`, 0, saying(prose)).end)).toBe("no reply");
  const value = { outcome: "done", why: prose };
  const answering = saying(`${prose}\n{"type":"error"}\n${JSON.stringify(value)}`);
  expect(replay(`${kind}-success`, 0, answering).end).toEqual({ kind: "answered", value });
  expect(replay(`${kind}-success`, 1, answering).end).toBeUndefined();
});

test.for([
  ["claude-builder", { costUsd: 0.01108, inputTokens: 5200, outputTokens: 200 }],
  ["claude-budget", { costUsd: 0.00554, inputTokens: 2600, outputTokens: 100 }],
  ["claude-sigterm", { inputTokens: 1300, outputTokens: 1 }],
  ["codex-builder", { inputTokens: 3000, outputTokens: 150 }],
  ["gemini-max-turns", { inputTokens: 2000, outputTokens: 100 }],
  ["opencode-builder", { costUsd: expect.closeTo(0.012555, 6), inputTokens: 3900, outputTokens: 150 }],
])("the usage of %s counts cached tokens and failed calls", ([stream, usage]) => {
  expect(replay(stream).usage).toEqual(usage);
});

test.for([
  ["claude", "Bash cat a.txt"],
  ["codex", "Edit <cwd>/w.txt"],
  ["gemini", "write_file w.txt"],
  ["opencode", "write w.txt"],
])("%s shows its tool calls, and waits while one runs", ([kind, action]) => {
  const { actions, states } = replay(`${kind}-builder`);
  expect(actions).toContain(action);
  expect(states.join()).toMatch(/waiting,working/);
});

test.for(["claude-429", "codex-429"])("%s shows that it is retrying", (stream) => {
  expect(replay(stream).states).toContain("retrying");
});

test("a usage limit carries its reset", () => {
  vi.setSystemTime(new Date(2027, 0, 2, 17));
  onTestFinished(() => void vi.useRealTimers());
  expect(replay("claude-usage-limit", 1).end.resetsAt).toEqual(new Date(1798916759_000));
  expect(replay("codex-usage-limit", 1).end.resetsAt).toEqual(new Date(2027, 0, 2, 19, 8));
  const edit = (text) => text.replaceAll("7:07 PM", "Jan 3rd, 2027 12:30 AM");
  expect(replay("codex-usage-limit", 1, { edit }).end.resetsAt).toEqual(new Date(2027, 0, 3, 0, 31));
});

test("OpenCode, which has no cap of its own, is ended at the budget", () => {
  const edit = (text) => text.split("\n").slice(0, 4).join("\n");
  const { end, states } = replay("opencode-builder", 0, { edit, budgetUsd: 0.004 });
  expect([end.kind, states.at(-1)]).toEqual(["over-budget", "finished"]);
});
