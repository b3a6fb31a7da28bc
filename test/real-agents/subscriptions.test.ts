import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { agentCall, useLogin } from "../support/agent-call.ts";
import { modelServer } from "../support/model-server.ts";
import { testWith, workspaceIn } from "../support/real-agents.ts";
import { scratchDir } from "../support/scratch.ts";

const [TOKEN, REFRESH] = ["access", "refresh"].map((kind) => `dummy-${kind}-5d1e`);
const LATER = Math.floor(Date.now() / 60_000) * 60 + 3 * 86_400;
const chatGptLimit = {
  status: 429,
  headers: { "retry-after": "1" },
  body: { error: { type: "usage_limit_reached", plan_type: "plus", resets_at: LATER } },
};

const SUBSCRIPTIONS = {
  claude: {
    env: (url) => ({ CLAUDE_CODE_OAUTH_TOKEN: TOKEN, ANTHROPIC_BASE_URL: url }),
    file: ".claude/.credentials.json",
    stored: { claudeAiOauth: { accessToken: "dummy-stored-5d1e", refreshToken: REFRESH } },
    headers: { "anthropic-beta": expect.stringContaining("oauth") },
    limit: {
      status: 429,
      headers: {
        "anthropic-ratelimit-unified-status": "rejected",
        "anthropic-ratelimit-unified-reset": LATER,
        "anthropic-ratelimit-unified-representative-claim": "seven_day",
      },
    },
    resetsAt: new Date(LATER * 1000),
  },
  codex: {
    env: (url) => ({ CHATGPT_BASE_URL: url, TZ: "Asia/Kolkata" }),
    file: ".codex/auth.json",
    stored: { tokens: { access_token: TOKEN, refresh_token: REFRESH, account_id: "account-1" } },
    headers: { "chatgpt-account-id": "account-1" },
    limit: chatGptLimit,
    resetsAt: new Date((LATER + 60) * 1000),
  },
  gemini: {
    model: "gemini-2.5-pro",
    env: (url) => ({ CODE_ASSIST_ENDPOINT: url }),
    file: ".gemini/oauth_creds.json",
    stored: { access_token: TOKEN, refresh_token: REFRESH, expiry_date: LATER * 1000 },
    limit: {
      status: 429,
      body: {
        error: {
          code: 429,
          message: "You have exhausted your capacity on this model. Your quota will reset after 2h0m0s.",
          details: [
            {
              "@type": "type.googleapis.com/google.rpc.ErrorInfo",
              reason: "QUOTA_EXHAUSTED",
              domain: "cloudcode-pa.googleapis.com",
            },
          ],
        },
      },
    },
    resetsAt: expect.any(Date),
  },
  opencode: {
    model: "openai/gpt-5.5",
    env: (url) => ({ CHATGPT_BASE_URL: url }),
    file: ".local/share/opencode/auth.json",
    stored: {
      openai: { type: "oauth", access: TOKEN, refresh: REFRESH, expires: LATER * 1000, accountId: "account-1" },
    },
    headers: { "chatgpt-account-id": "account-1" },
    limit: chatGptLimit,
    resetsAt: new Date(LATER * 1000),
  },
};

describe.each(Object.entries<any>(SUBSCRIPTIONS))("%s on a subscription", (kind, login) => {
  const test = testWith(kind);
  const agent = { kind, model: login.model };

  test("builds with the token outside the sandbox, and leaves the stored login untouched", async () => {
    const everywhere = `env; cat /proc/[0-9]*/environ; grep -rsh dummy- "$HOME"`;
    const model = await modelServer((request) => [
      { shell: `(${everywhere}) > ${workspaceIn(request)}/seen.txt` },
      { reply: { outcome: "blocked", reason: "Nothing to do." } },
    ]);
    const path = join(useLogin(login.env(model.url), { [login.file]: JSON.stringify(login.stored) }), login.file);
    const [before, dir] = [statSync(path).ctimeMs, scratchDir()];
    const { end } = await agentCall({ agent, dir, role: "build" });

    expect(end).toMatchObject({ kind: "replied" });
    expect(model.requests.at(-1).headers).toMatchObject({ authorization: `Bearer ${TOKEN}`, ...login.headers });
    expect(readFileSync(join(dir, "seen.txt"), "utf8")).toContain("HOME=");
    expect(readFileSync(join(dir, "seen.txt"), "utf8")).not.toContain("-5d1e");
    expect(JSON.stringify(model.requests)).not.toContain(REFRESH);
    expect(statSync(path).ctimeMs).toBe(before);
  });

  test("reports a usage limit with its reset", async () => {
    const model = await modelServer(() => [login.limit]);
    useLogin(login.env(model.url), { [login.file]: JSON.stringify(login.stored) });
    expect((await agentCall({ agent })).end).toMatchObject({ kind: "usage-limit", resetsAt: login.resetsAt });
  });
});
