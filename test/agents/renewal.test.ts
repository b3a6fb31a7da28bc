import { expect, test } from "vitest";
import { loginOf } from "../../src/agents/login.ts";
import { agentCall, useLogin } from "../support/agent-call.ts";
import { scratchDir, writeFiles } from "../support/scratch.ts";
import { withJudging } from "../verify/rig.ts";

const [FIRST, RENEWED] = ["quiet meadow lantern", "amber harbour kettle"];
const stored = (token) => ({ ".codex/auth.json": JSON.stringify({ tokens: { access_token: token } }) });

test("a token that is renewed during a run is masked from the next call's first line on", async () => {
  const bin = scratchDir({ codex: `#!/bin/sh\necho "refused ${FIRST} and ${RENEWED}"` });
  const home = useLogin({ PATH: `${bin}:${process.env.PATH}` }, stored(FIRST));
  const agent = { kind: "codex" } as const;
  const use = async ({ addSecrets, redact, secrets }) => {
    writeFiles(home, stored(RENEWED));
    const logged = [];
    await agentCall({ agent, kind: "none", onSecrets: addSecrets, onLine: (line) => logged.push(redact(line)) });
    expect(logged).toEqual(["refused [redacted] and [redacted]"]);
    expect(secrets).toContain(RENEWED);
  };
  await withJudging({}, use, loginOf(agent).secrets);
});
