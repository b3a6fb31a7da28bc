import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { agentCall, useLogin } from "../support/agent-call.ts";
import { modelServer } from "../support/model-server.ts";
import { REAL_AGENTS, testWith, workspaceIn } from "../support/real-agents.ts";
import { scratchDir } from "../support/scratch.ts";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

// Codex is given no tool that reads an image.
for (const kind of ["claude", "gemini", "opencode"]) {
  testWith(kind)(`${kind} gets a long prompt and an image through the gateway`, async () => {
    const model = await modelServer((request) => [
      { read: `${workspaceIn(request)}/pixel.png` },
      { reply: { verdict: "pass", findings: [] } },
    ]);
    useLogin(REAL_AGENTS[kind].env(model.url));
    const dir = scratchDir();
    writeFileSync(join(dir, "pixel.png"), PIXEL, "base64");
    const prompt = "See https://pages.test/a and use web_search.\n".repeat(3000);
    const { end } = await agentCall({ agent: REAL_AGENTS[kind].agent, dir, prompt });

    expect(end).toMatchObject({ kind: "replied" });
    expect(JSON.stringify(model.requests.at(-1).body)).toContain(PIXEL.slice(0, 10));
  });
}

testWith("claude")("a builder's command gets neither the vendor's other endpoints nor its tools", async () => {
  const body = JSON.stringify({ messages: [], tools: [{ type: "web_fetch_20250910", name: "web_fetch" }] });
  const model = await modelServer(() => [
    { shell: 'curl -s "$ANTHROPIC_BASE_URL/v1/files"' },
    { shell: `curl -s -d '${body}' "$ANTHROPIC_BASE_URL/v1/messages"` },
    { reply: { outcome: "blocked", reason: "Nothing to do." } },
  ]);
  useLogin(REAL_AGENTS.claude.env(model.url));
  const { end } = await agentCall({ agent: REAL_AGENTS.claude.agent, role: "build" });

  expect(end).toMatchObject({ kind: "replied" });
  expect(model.requests).toHaveLength(3);
  expect(model.requests[2].results).toEqual([
    expect.stringContaining("GET /v1/files is not one of"),
    expect.stringContaining("more than the model's answer"),
  ]);
});
