import { describe, expect } from "vitest";
import { modelServer } from "../support/model-server.ts";
import { project } from "../support/project.ts";
import { KEY, REAL_AGENTS, testWith } from "../support/real-agents.ts";
import { landed, milestoneScript, roleOf } from "../support/scripted-milestone.ts";

const REPORTERS_WORDS = "noticed on a rainy Tuesday";

const BUGS = [
  { name: "sum", title: "add the second number", wrong: "a - b", right: "a + b", result: 8 },
  // N5: a fix that is itself about limits changes no failure class.
  { name: "wait", title: "back off after a 429 rate limit", wrong: "a / b", right: "a * b", result: 12 },
].map(({ name, title, wrong, right, result }) => ({
  title,
  problem: `Given 6 and 2, ${name} does not return ${result}.`,
  source: `src/${name}.js`,
  code: `module.exports = (a, b) => ${wrong};\n`,
  addTest: `echo 'require("assert").equal(require("../src/${name}.js")(6, 2), ${result});' > test/${name}.test.js`,
  runTest: `node test/${name}.test.js`,
  fix: `echo 'module.exports = (a, b) => ${right};' > src/${name}.js`,
}));

async function runMilestone(config, env) {
  const repo = await project({
    issues: Object.fromEntries(
      BUGS.map(({ title }, at) => [at + 1, { title: `Please ${title}`, body: REPORTERS_WORDS }]),
    ),
    files: Object.fromEntries(BUGS.map(({ source, code }) => [source, code])),
    config: { ...config, agent: { command: undefined, ...config.agent } },
    env,
  });
  const { code, output } = await repo.loop("run");
  expect(code, output).toBe(0);
  expect(landed(repo.dir, "loop/sweep-1").sort()).toEqual([
    "1 red-green src/sum.js test/sum.test.js",
    "2 red-green src/wait.js test/wait.test.js",
  ]);
  expect((await repo.status()).complete).toBe(true);
  expect(output + repo.logs("T1")).not.toContain(KEY);
}

const rolesIn = (requests) => [...new Set(requests.map(roleOf))].sort();

describe.each(Object.entries(REAL_AGENTS))("%s", (kind, { agent, env }) => {
  testWith(kind)("takes a milestone from issues to proven commits", async () => {
    const model = await modelServer(milestoneScript(BUGS));
    await runMilestone({ agent }, env(model.url));

    expect(rolesIn(model.requests)).toEqual(["build", "plan", "review", "triage"]);
    const told = model.requests.filter(({ body }) => JSON.stringify(body).includes(REPORTERS_WORDS));
    expect(rolesIn(told)).toEqual(["triage"]);
  });
});

testWith("claude", "codex")("Codex reviews what Claude Code built", async () => {
  const { claude, codex } = REAL_AGENTS;
  const [anthropic, openAi] = [await modelServer(milestoneScript(BUGS)), await modelServer(milestoneScript(BUGS))];
  const env = { ...claude.env(anthropic.url), ...codex.env(openAi.url) };
  await runMilestone({ agent: claude.agent, roles: { review: codex.agent, judge: codex.agent } }, env);

  expect(rolesIn(anthropic.requests)).toEqual(["build", "plan", "triage"]);
  expect(rolesIn(openAi.requests)).toEqual(["review"]);
  // One vendor's model name must not be passed on to the other.
  expect(openAi.requests[0].body.model).toMatch(/^gpt/);
});
