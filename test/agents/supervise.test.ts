import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { callAgent } from "../../src/agents/run.ts";
import { script, useLogin } from "../support/agent-call.ts";
import { scratchDir } from "../support/scratch.ts";

const MINUTE = 60_000;
const captured = (name) =>
  readFileSync(join(import.meta.dirname, `../fixtures/agent-output/claude-${name}.jsonl`), "utf8")
    .replaceAll('"verdict":"accept"', '"verdict":"pass"')
    .trim()
    .split("\n");

/** A call on a fake clock, so that no load can change its end. `play` stands for the process. */
async function played(play, call = {}) {
  useLogin({ PATH: `${scratchDir({ claude: "#!/bin/sh\n" })}:${process.env.PATH}`, ANTHROPIC_API_KEY: "dummy" });
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const run = (job) =>
    new Promise((resolve) => {
      const end = (how) => resolve({ ...how, refusedHosts: [] });
      const print = (lines) => job.onOutput(Buffer.from(`${lines.join("\n")}\n`), "stdout");
      const exit = (lines) => [print(lines), end({ kind: "exited", code: 0 })];
      setTimeout(end, job.timeoutMs, { kind: "timed-out" });
      job.signal.addEventListener("abort", () => end({ kind: "aborted" }));
      play({ print, exit, onInterrupt: (react) => job.interrupt.addEventListener("abort", react) });
    });
  const actions = [];
  const ending = callAgent({
    agent: { kind: "claude" },
    role: "review",
    prompt: "Do the task.",
    root: "/",
    subject: {},
    sandbox: { run },
    limits: { totalMs: 45 * MINUTE, idleMs: 10 * MINUTE, budgetUsd: 5 },
    signal: new AbortController().signal,
    onSecrets: () => {},
    onLine: () => {},
    onAction: (action) => actions.push(action),
    ...call,
  } as any);
  await vi.advanceTimersByTimeAsync(60 * MINUTE);
  return { end: (await ending) as any, actions };
}

test("N2: an agent that talks for ever meets the total limit, not the idle one", async () => {
  const { end } = await played(({ print }) => setInterval(print, MINUTE, ["thinking"]), { agent: script("") });
  expect(end).toMatchObject({ kind: "failed", reason: expect.stringContaining("limits.agent") });
});

test("N2: waiting on its own tool call is not idle", async () => {
  const { end, actions } = await played(({ print, exit }) => {
    print(captured("builder").slice(0, 6));
    setTimeout(exit, 20 * MINUTE, captured("builder").slice(6));
  });
  expect(end).toMatchObject({ kind: "replied", usage: { costUsd: 0.01108 } });
  expect(actions.at(-1)).toBe("Bash cat a.txt");
});

test.for([[true], [false]])(
  "N4: time that runs out while the model's API is being retried is not the agent's failure (heeds SIGINT: %s)",
  async ([heeds]) => {
    const { end } = await played(({ print, exit, onInterrupt }) => {
      print(captured("429").slice(0, 2));
      if (heeds) onInterrupt(() => exit(captured("sigint").slice(-1)));
    });
    expect(end.kind).toBe("transient");
  },
);

test.for<any>([
  ["silence", () => {}, { kind: "failed", reason: expect.stringContaining("limits.idle") }],
  [
    "its time limit",
    (print) => setInterval(print, MINUTE, ["{}"]),
    { kind: "failed", reason: expect.stringContaining("limits.agent") },
  ],
  ["Ctrl-C", (_print, stop) => setTimeout(() => stop.abort(), MINUTE), { kind: "interrupted" }],
])("a Claude Code call that is stopped by %s still has its price", async ([, act, expected]) => {
  const stop = new AbortController();
  const last = captured("sigint").slice(-1);
  const play = ({ print, exit, onInterrupt }) => {
    act(print, stop);
    onInterrupt(() => setTimeout(exit, 1000, last));
  };
  const { end } = await played(play, { signal: stop.signal });
  expect(end).toMatchObject(expected);
  expect(end.usage.costUsd).toBeGreaterThan(0);
});
