import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { agentCall, PRINT_PASS, script, useLogin } from "../support/agent-call.ts";
import { sandboxTest as test } from "../support/sandbox.ts";
import { scratchDir } from "../support/scratch.ts";

/** A `claude` that runs this shell script, in which `lines RANGE` prints part of a captured stream. */
function fakeClaude(stream, text) {
  const captured = readFileSync(join(import.meta.dirname, `../fixtures/agent-output/claude-${stream}.jsonl`), "utf8");
  const events = captured.replaceAll('"verdict":"accept"', '"verdict":"pass"');
  const bin = scratchDir({ claude: `#!/bin/sh\nlines() { sed -n "$1p" <<'END'\n${events}\nEND\n}\n${text}` });
  useLogin({ PATH: `${bin}:${process.env.PATH}`, ANTHROPIC_API_KEY: "dummy" });
  return { kind: "claude" };
}

test("N1: a child that holds the pipe does not hold the call", async () => {
  expect((await agentCall({ agent: script(`sleep 600 & ${PRINT_PASS}`) })).end.kind).toBe("replied");
});

test("N1: a builder that lingers after its reply is killed, and the reply counts", async () => {
  const agent = script(`echo '{"outcome":"blocked","reason":"No."}'; sleep 600`);
  expect((await agentCall({ agent, role: "build", limits: { totalMs: 1e6, idleMs: 1e6 } })).end.kind).toBe("replied");
});

test("a reviewer that prints a verdict and goes silent has not passed anything", async () => {
  const { end } = await agentCall({ agent: script(`${PRINT_PASS}; sleep 600`), limits: { idleMs: 300 } });
  expect(end).toMatchObject({ kind: "failed", reason: expect.stringContaining("limits.idle") });
});

test("an interrupted call reports the tokens that it had used", async () => {
  const stop = new AbortController();
  const agent = fakeClaude("builder", "lines 1,2; exec sleep 600");
  const { end } = await agentCall({ agent, signal: stop.signal, onAction: () => stop.abort() });
  expect(end).toEqual({ kind: "interrupted", usage: { inputTokens: 1300, outputTokens: 1 } });
});

test("the reply is found after more output than is kept", async () => {
  const agent = script(`head -c 9000000 /dev/zero | tr '\\0' x; ${PRINT_PASS}`);
  const { end, actions } = await agentCall({ agent });
  expect(end.kind).toBe("replied");
  expect(actions.join("").length).toBeLessThan(1000);
});
