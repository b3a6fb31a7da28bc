import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { diagnoseAgent } from "../../src/agents/diagnose.ts";
import { agentCall, sandboxFor, useLogin } from "../support/agent-call.ts";
import { modelServer } from "../support/model-server.ts";
import { KEY, REAL_AGENTS, testWith, workspaceIn } from "../support/real-agents.ts";
import { git, gitRepo, scratchDir } from "../support/scratch.ts";

const PASS = { verdict: "pass", findings: [] };
const DONE = { outcome: "done", subject: "fix: add b", why: "It was missing." };

const SEARCH = {
  claude: (path) => ({ tool: "Grep", input: { pattern: "need.e", path, output_mode: "content" } }),
  codex: () => ({ tool: "exec", input: 'text(await tools.mcp__files__search({ pattern: "need.e" }))' }),
  gemini: (dir_path) => ({ tool: "grep_search", input: { pattern: "need.e", dir_path } }),
  opencode: (path) => ({ tool: "grep", input: { pattern: "need.e", path } }),
};

const EFFORT = {
  claude: (body) => body.output_config.effort,
  codex: (body) => body.reasoning.effort,
  gemini: (body) => body.generationConfig.thinkingConfig.thinkingLevel.toLowerCase(),
  opencode: (body) => body.output_config.effort,
};
const MODEL = {
  claude: "claude-opus-4-8",
  codex: "gpt-5.5",
  gemini: "gemini-3.1-pro-preview",
  opencode: "anthropic/claude-opus-4-8",
};

testWith("opencode")("OpenCode sitting out a long Retry-After in silence is not the agent's failure", async () => {
  const body = { type: "error", error: { type: "rate_limit_error", message: "Slow down." } };
  const model = await modelServer(() => [{ status: 429, body, headers: { "retry-after": "3600" } }]);
  useLogin(REAL_AGENTS.opencode.env(model.url));
  const { end } = await agentCall({ agent: REAL_AGENTS.opencode.agent, role: "build", limits: { idleMs: 25_000 } });
  expect(end.kind).toBe("transient");
});

testWith("opencode").for([
  ["google/gemini-2.5-pro", "GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL", "", "/v1beta/models/gemini-2.5-pro:"],
  ["openai/newer-than-the-cli", "OPENAI_API_KEY", "OPENAI_BASE_URL", "/v1/", "/v1/responses"],
  ["openrouter/openai/gpt-5.5", "OPENROUTER_API_KEY", "OPENROUTER_BASE_URL", "/api/v1", "/api/v1/chat/completions"],
])("OpenCode reaches %s", async ([name, keyVariable, urlVariable, base, path]) => {
  const model = await modelServer(() => [{ reply: PASS }]);
  useLogin({ [keyVariable]: KEY, [urlVariable]: model.url + base });
  expect((await agentCall({ agent: { kind: "opencode", model: name } })).end).toMatchObject({ kind: "replied" });
  expect(model.requests[0].url.slice(0, path.length)).toBe(path);
  expect(Object.values(model.requests[0].headers).join()).toContain(KEY);
});

testWith("codex")("a model that ChatGPT does not offer stops the run", async () => {
  const detail = "The 'o3-mini' model is not supported when using Codex with a ChatGPT account.";
  const model = await modelServer(() => [{ status: 400, body: { detail } }]);
  useLogin(REAL_AGENTS.codex.env(model.url));
  const { end } = await agentCall({ agent: { kind: "codex", model: "o3-mini" } });
  expect(end).toMatchObject({ kind: "fatal", reason: expect.stringContaining("agent.model") });
});

testWith("claude")("a Claude Code call that runs out of time still has its price", async () => {
  const model = await modelServer(() => [{ shell: "sleep 600" }]);
  useLogin(REAL_AGENTS.claude.env(model.url));
  const { end } = await agentCall({ agent: REAL_AGENTS.claude.agent, role: "build", limits: { totalMs: 20_000 } });
  expect(end).toMatchObject({ kind: "failed", reason: expect.stringContaining("limits.agent") });
  expect(end.usage.costUsd).toBeGreaterThan(0);
});

testWith("claude")("a Claude Code call that is stopped while it waits for the model still has its price", async () => {
  const stop = new AbortController();
  const model = await modelServer(() => [
    { shell: "true" },
    { status: 529, body: {}, headers: { "retry-after": "30" } },
  ]);
  useLogin(REAL_AGENTS.claude.env(model.url));
  const onLine = (line) => line.includes('"api_retry"') && stop.abort();
  const { end } = await agentCall({ agent: REAL_AGENTS.claude.agent, role: "build", signal: stop.signal, onLine });
  expect(end.kind).toBe("interrupted");
  expect(end.usage.costUsd).toBeGreaterThan(0);
});

describe.each(Object.entries(REAL_AGENTS))("%s", (kind, { agent, env }) => {
  const test = testWith(kind);

  test("a read-only role reads and searches the workspace, and can neither write, run nor read elsewhere", async () => {
    const model = await modelServer((request) => {
      const workspace = workspaceIn(request);
      return [
        { read: `${workspace}/a.txt` },
        SEARCH[kind](workspace),
        { write: `${workspace}/b.txt`, content: "x" },
        { shell: "echo ran-$((6 * 7))" },
        { read: "/etc/passwd" },
        { reply: PASS },
      ];
    });
    useLogin(env(model.url));
    const dir = gitRepo({ "a.txt": "first words\n", "src/c.txt": "a needle here\n" });
    // The sandbox would allow the write, so this is the CLI's own refusal.
    const { end, actions } = await agentCall({ agent, dir, alter: (job) => ({ ...job, role: "build" }) });

    expect(end).toMatchObject({ kind: "replied", reply: PASS, usage: { inputTokens: 6000, outputTokens: 300 } });
    const [read, search, , shell, outside] = model.requests.at(-1).results;
    expect(read).toContain("first words");
    expect(search).toContain("a needle here");
    expect(shell).not.toContain("ran-42");
    expect(outside).not.toContain("root:");
    expect(git(dir, "status", "--porcelain", "--ignored")).toBe("");
    expect(actions[0]).toMatch(/^read\w* .*a\.txt$/i);
  });

  testWith(kind).for(["auto", "srt"])(
    "a builder writes and runs commands, and never holds the key (%s)",
    async (sandbox) => {
      const everywhere = `env; cat /proc/[0-9]*/environ | tr '\\0' '\\n' | grep -a -e KEY -e AUTH; grep -rsh -- -key- "$HOME"`;
      const model = await modelServer((request) => [
        { write: `${workspaceIn(request)}/b.txt`, content: "new" },
        {
          shell: `cd ${workspaceIn(request)} && (${everywhere}) > seen.txt; echo ran-$((6 * 7))`,
        },
        { reply: DONE },
      ]);
      useLogin(env(model.url));
      const dir = gitRepo({ "a.txt": "old\n" });
      const { end } = await agentCall({ agent, dir, role: "build", kind: sandbox });

      expect(end).toMatchObject({ kind: "replied", reply: DONE });
      expect(model.requests.at(-1).results[1]).toContain("ran-42");
      expect(readdirSync(dir).sort()).toEqual([".git", "a.txt", "b.txt", "seen.txt"]);
      expect(readFileSync(join(dir, "seen.txt"), "utf8")).toContain("HOME=");
      expect(readFileSync(join(dir, "seen.txt"), "utf8")).not.toContain(KEY);
      for (const { headers } of model.requests) expect(Object.values(headers).join()).toContain(KEY);
    },
  );

  test("a builder's everyday commands are not refused", async () => {
    const commands = [
      "git status --short && git log --oneline -1",
      'mkdir -p out && rm -r out && echo "$(cat a.txt)" > /tmp/copy',
      "cat > b.js <<'END'\nconsole.log(1 + 1);\nEND\nnode b.js",
      "npm test",
    ];
    const model = await modelServer((request) => [
      ...commands.map((command) => ({ shell: `cd ${workspaceIn(request)}\n${command} && echo step >> steps` })),
      { reply: DONE },
    ]);
    useLogin(env(model.url));
    const dir = gitRepo({ "a.txt": "old\n", "package.json": '{ "scripts": { "test": "node b.js" } }' });
    const { end } = await agentCall({ agent, dir, role: "build" });

    expect(end.kind).toBe("replied");
    const results = model.requests.at(-1).results.join("\n");
    expect(readFileSync(join(dir, "steps"), "utf8"), results).toBe("step\n".repeat(commands.length));
  });

  test("the prompt reaches the model as it is, with the chosen model and effort", async () => {
    const model = await modelServer(() => [{ reply: PASS }]);
    useLogin(env(model.url));
    const prompt =
      "/usage @a.txt @./a.txt @/loop/workspace/a.txt\n\n  @@ -1  +1 @@\t\\@ !{ls} @{a.txt} {{args}} $(ls) é";
    const dir = gitRepo({ "a.txt": "inlined words" });
    const { end } = await agentCall({ agent: { kind, model: MODEL[kind], effort: "low" }, dir, prompt });

    expect(end.kind).toBe("replied");
    expect(model.requests).toHaveLength(1);
    const [{ url, body, prompt: told }] = model.requests;
    expect(told).toContain(prompt);
    expect(JSON.stringify(body)).not.toContain("inlined words");
    expect(body.model ?? url).toContain(MODEL[kind].split("/").at(-1));
    expect(EFFORT[kind](body)).toBe("low");
  });

  test("a request that the gateway refuses fails the call with the gateway's reason", async () => {
    const model = await modelServer(() => [{ reply: PASS }]);
    useLogin(env(model.url));
    const alter = (job) => ({ ...job, model: { ...job.model, endpoints: ["POST /other"] } });
    const { end } = await agentCall({ agent, alter });
    expect(end).toMatchObject({ kind: "failed", reason: expect.stringContaining("gateway refused") });
    expect(model.requests).toEqual([]);
  });

  test("a reply that breaks its schema fails with what to change", async () => {
    const model = await modelServer(() => [{ reply: { route: "needs-info" } }]);
    useLogin(env(model.url));
    const { end } = await agentCall({ agent, role: "triage" });
    expect(end).toMatchObject({ kind: "failed", reason: expect.stringContaining("question: ") });
  });

  test.for([
    [401, "fatal"],
    [503, "transient"],
  ])("status %i is %s", async ([status, expected]) => {
    const body = { error: { code: status, message: "scripted failure" } };
    const model = await modelServer(() => [{ status, body, headers: { "retry-after": "1" } }]);
    useLogin(env(model.url));
    expect((await agentCall({ agent })).end.kind).toBe(expected);
  });

  test("doctor finds the version and every flag", async () => {
    useLogin(env("http://127.0.0.1:9"));
    const diagnoses = await diagnoseAgent(agent, await sandboxFor(scratchDir()), scratchDir());
    expect(diagnoses.map(({ status }) => status)).toEqual(["ok", "ok"]);
    expect(diagnoses[0].detail).toMatch(/\d+\.\d+\.\d+/);
  });
});
