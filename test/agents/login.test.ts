import { expect, test } from "vitest";
import { loginOf } from "../../src/agents/login.ts";
import { useLogin } from "../support/agent-call.ts";
import { scratchDir } from "../support/scratch.ts";

const PROGRAMS = ["claude", "codex", "gemini", "opencode", "rg"];
const jwt = (exp) => `head.${Buffer.from(JSON.stringify({ exp })).toString("base64url")}.signature`;
const [PAST, FUTURE] = [1_000_000_000, 9_000_000_000];

const codex = (exp) => ({ ".codex/auth.json": { tokens: { access_token: jwt(exp), refresh_token: "r" } } });
const gemini = (exp) => ({ ".gemini/oauth_creds.json": { access_token: "t", expiry_date: exp * 1000 } });
const opencode = (openai) => ({ ".local/share/opencode/auth.json": { openai, other: { type: "new" } } });
const oauth = (exp) => opencode({ type: "oauth", access: "t", refresh: "r", expires: exp * 1000 });

function login(kind, env = {}, files = {}, { programs = PROGRAMS, model = "openai/gpt-5.5" } = {}) {
  const PATH = scratchDir(Object.fromEntries(programs.map((name) => [name, "#!/bin/sh\n"])));
  useLogin({ PATH, ...env }, Object.fromEntries(Object.entries(files).map(([path, it]) => [path, JSON.stringify(it)])));
  return loginOf({ kind, model });
}

test.for<any>([
  ["claude", { ANTHROPIC_API_KEY: "t\r\n" }, {}, /API key in ANTHROPIC_API_KEY/, "api.anthropic.com"],
  ["claude", { ANTHROPIC_API_KEY: "", CLAUDE_CODE_OAUTH_TOKEN: "t" }, {}, /subscription/, "api.anthropic.com"],
  ["claude", { ANTHROPIC_AUTH_TOKEN: "t", ANTHROPIC_BASE_URL: "https://llm.test/a/" }, {}, /token/, "llm.test"],
  ["codex", { OPENAI_API_KEY: "t" }, {}, /API key in OPENAI_API_KEY/, "api.openai.com"],
  ["codex", {}, { ".codex/auth.json": { OPENAI_API_KEY: "t" } }, /API key in .*auth.json/, "api.openai.com"],
  ["gemini", { GEMINI_API_KEY: "t" }, {}, /API key/, "generativelanguage.googleapis.com"],
  ["opencode", {}, opencode({ type: "api", key: "t" }), /API key in .*auth.json/, "api.openai.com"],
  ["opencode", { OPENAI_API_KEY: "k" }, oauth(FUTURE), /subscription/, "chatgpt.com"],
])("%s with %j and %j", ([kind, env, files, payer, host]) => {
  const expected = { secrets: ["t"], hosts: [host], warning: undefined };
  expect(login(kind, env, files)).toMatchObject({ payer: expect.stringMatching(payer), ...expected });
});

test("a subscription's token does not follow a general key's base URL", () => {
  const env = { OPENAI_API_KEY: "k", OPENAI_BASE_URL: "https://llm.test/v1" };
  expect(login("codex", env, codex(FUTURE))).toMatchObject({ secrets: [jwt(FUTURE)], hosts: ["chatgpt.com"] });
});

test.for<any>([
  ["claude", { ANTHROPIC_API_KEY: "k", CLAUDE_CODE_OAUTH_TOKEN: "t" }, {}],
  ["claude", { ANTHROPIC_API_KEY: "k" }, { ".claude/.credentials.json": {} }],
  ["codex", { CODEX_API_KEY: "k" }, codex(FUTURE)],
  ["gemini", { GEMINI_API_KEY: "k" }, gemini(PAST)],
])("N8: %s warns that %j replaces a subscription", ([kind, env, files]) => {
  expect(login(kind, env, files).warning).toContain(`${Object.keys(env)[0]} is set`);
});

test.for<any>([
  ["claude", {}, { ".claude/.credentials.json": {} }, /claude setup-token.*CLAUDE_CODE_OAUTH_TOKEN/],
  ["claude", { ANTHROPIC_API_KEY: "k", ANTHROPIC_BASE_URL: "localhost:80" }, {}, /ANTHROPIC_BASE_URL is not/],
  ["claude", { ANTHROPIC_API_KEY: "first\nsecond" }, {}, /ANTHROPIC_API_KEY holds a line break/],
  ["codex", {}, { ".codex/auth.json": "damaged" }, /no login.*codex login/],
  ["codex", {}, codex(PAST), /expired at 2001.*codex login/],
  ["gemini", {}, {}, /no login.*GEMINI_API_KEY/],
  ["gemini", {}, gemini(PAST), /expired at 2001.*start `gemini`/],
  ["opencode", {}, {}, /OPENAI_API_KEY.*opencode auth login/],
  ["opencode", {}, oauth(PAST), /expired at 2001.*opencode auth login/],
  ["command", {}, {}, /needs `command/],
])("%s with %j and %j names the remedy", ([kind, env, files, remedy]) => {
  expect(() => login(kind, env, files)).toThrow(remedy);
});

test("a missing program or provider names the remedy", () => {
  expect(() => login("codex", {}, {}, { programs: [] })).toThrow(/npm install -g @openai\/codex@/);
  expect(() => login("opencode", {}, {}, { programs: ["opencode"] })).toThrow(/Install ripgrep/);
  expect(() => login("opencode", {}, {}, { model: "sonnet" })).toThrow(/provider\/model.*anthropic/);
});
