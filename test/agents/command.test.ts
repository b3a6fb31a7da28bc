import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { agentCall, PRINT_PASS, script } from "../support/agent-call.ts";
import { sandboxTest as test } from "../support/sandbox.ts";
import { scratchDir } from "../support/scratch.ts";

test("the prompt comes on stdin as it is, and LOOP_* only where it applies", async () => {
  const agent = script(`cat; env | grep ^LOOP_ | sort; echo '{"tasks":[]}'`);
  const { end, actions } = await agentCall({ agent, role: "plan", prompt: "@a $(b)\n", subject: { issues: [4, 7] } });
  expect(end).toMatchObject({ kind: "replied", reply: { tasks: [] } });
  expect(actions).toEqual(["@a $(b)", "LOOP_ISSUES=4,7", "LOOP_ROLE=plan"]);
});

test("its files come from the user's checkout, one by one, and never from the candidate", async () => {
  const root = scratchDir({
    "tools/agent": `#!/bin/sh\ncat "$1"; ls "$(dirname "$0")"; echo "$2"; ${PRINT_PASS}`,
    "tools/notes": "from the checkout\n",
    "tools/private": "hidden",
  });
  const dir = scratchDir({ "tools/agent": "#!/bin/sh\nexit 9", "tools/notes": "from the candidate\n" });
  const agent = { kind: "command", command: ["tools/agent", "tools/notes", "tools"] };
  const { end, actions } = await agentCall({ agent, root, dir });
  expect(end.kind).toBe("replied");
  expect(actions).toEqual(["from the checkout", "agent", "notes", "tools"]);
});

test("a path in the command may start with ~", async () => {
  vi.stubEnv("HOME", scratchDir({ agent: `#!/bin/sh\ncat "$1"; ${PRINT_PASS}`, notes: "from home\n" }));
  onTestFinished(() => void vi.unstubAllEnvs());
  const { actions } = await agentCall({ agent: { kind: "command", command: ["~/agent", "~/notes"] } });
  expect(actions).toEqual(["from home"]);
});

test.for([
  ['{ "verdict": "pass", "findings": null, "new": 1 }', { kind: "replied" }],
  ['{ "verdict": "pass", "costUsd": 0.5, "inputTokens": 7 }', { usage: { costUsd: 0.5, inputTokens: 7 } }],
  ['{ "costUsd": 0.5, "inputTokens": -1 }', { kind: "failed", usage: { costUsd: 0.5, inputTokens: 0 } }],
  ['{ "failure": "usage-limit", "resetsAt": "2030-01-01T00:00:00Z" }', { resetsAt: new Date("2030") }],
  ['{ "failure": "usage-limit", "resetsAt": "soon" }', { kind: "usage-limit", resetsAt: undefined }],
  ['{\n"failure": "transient",\n"reason": "Busy."\n}', { kind: "transient", reason: "Busy." }],
  ['{ "failure": "login", "reason": "Log in." }', { kind: "fatal", reason: "Log in." }],
])("reads the reply %s", async ([reply, expected]) => {
  expect((await agentCall({ agent: script(`echo '${reply}'`), kind: "none" })).end).toMatchObject(expected);
});

test("a non-zero exit fails whatever was printed, and shows stderr", async () => {
  const { end } = await agentCall({ agent: script(`${PRINT_PASS}; echo 'rate limit 429' >&2; exit 3`) });
  expect(end).toMatchObject({ kind: "failed", reason: expect.stringMatching(/code 3.*\nrate limit 429/) });
});

test("a program that cannot start is fatal, with the remedy", async () => {
  const root = scratchDir({ agent: "no first line" });
  const endOf = async (name) => (await agentCall({ agent: { kind: "command", command: [name] }, root })).end;
  expect(await endOf("./agent")).toMatchObject({ kind: "fatal", reason: expect.stringContaining("chmod +x") });
  expect((await endOf("./other")).reason).toContain(`${join(root, "other")}\` was not found`);
});
