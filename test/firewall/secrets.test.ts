import { expect, test } from "vitest";
import { containsCredential, findSecrets } from "../../src/firewall/secrets.ts";
import { encodings, pem, random, SECRETS } from "./samples.ts";

test.each(SECRETS)("finds secret %# on its line, and never returns the value", async (before, secret, after) => {
  const found = await findSecrets(`first\r\n\n${before}${secret}${after}\nlast`);
  expect(found).toEqual([{ kind: expect.any(String), line: 3 }]);
  expect(JSON.stringify(found)).not.toContain(secret.slice(-10));
});

test.each(["PRIVATE", "EC PRIVATE", "OPENSSH PRIVATE"])("finds a short %s key", async (type) => {
  expect(await findSecrets(`\n${pem(type)}`)).toEqual([{ kind: "private key", line: 2 }]);
});

const onlySecretlintKnows = `figd${"_"}${random(40)}`;

test("the scanned text cannot switch secretlint off", async () => {
  expect(await findSecrets(`// secretlint-disable\n${onlySecretlintKnows}`)).toEqual([
    { kind: "figma secret", line: 2 },
  ]);
});

test.each([3990, 9000])("secretlint sees a secret that begins at character %i", async (lines) => {
  expect(await findSecrets("\n".repeat(lines) + onlySecretlintKnows)).toEqual([
    { kind: "figma secret", line: lines + 1 },
  ]);
});

test("gives findings in order of line, whichever scanner made them", async () => {
  const found = await findSecrets(`${onlySecretlintKnows}\n${SECRETS[0][1]}`);
  expect(found.map(({ line }) => line)).toEqual([1, 2]);
});

test("a scan leaves no profiler marks, which would slow every later scan", async () => {
  await findSecrets("text");
  expect(performance.getEntriesByType("mark")).toEqual([]);
});

test.each([
  "password = process.env.DB_PASSWORD",
  "const token = readToken(options2.base64Url3);",
  "token = sha256HexDigest",
  'password = "changeme"',
  'token = "tk-123456"',
  'password: "correct-horse-battery-staple"',
  'token = "test-token-123"',
  'apiKey: "YOUR_API_KEY_V2_a1b2"',
  "token: ${{ secrets.GITHUB_TOKEN }}",
  "Authorization: Bearer ${token}",
  "uses bearer authentication-for-requests",
  `ghp${"_"}${"x".repeat(36)}`,
  `AKIA${"IOSFODNN7EXAMPLE"}`,
  `"integrity": "sha512-${random(86)}=="`,
  "commit 3b8693a5c0c670ef020b1f4a7d1e9b2c8f6a0d43",
  `class="task-${random(40)}"`,
  ["postgres://postgres", "postgres@localhost:5432/test"].join(":"),
  "https://user:pass@example.com and https://u:${PASSWORD}@example.com",
  pem("PRIVATE", "..."),
  pem("PUBLIC"),
])("ordinary code is clean: %s", async (line) => {
  expect(await findSecrets(line)).toEqual([]);
});

const held = `tok/${random(30)}+z=`;

test.each(Object.entries(encodings(held)))("finds a held credential as %s", (_, form) => {
  expect(containsCredential(`x = ${form};`, ["another-value", held])).toBe(true);
  expect(containsCredential(`x = ${form};`, [`tok/${random(31)}+z=`])).toBe(false);
});

test("a held value counts without the line break that its file ended in", () => {
  expect(containsCredential("a hunter22 b", ["hunter22\n"])).toBe(true);
});

test("an empty or word-like held value does not match honest text", () => {
  expect(containsCredential("none of it needs a dummy key", ["", "none", "dummy-key"])).toBe(false);
});
