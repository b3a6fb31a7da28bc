import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { createRedactor } from "../../src/firewall/redact.ts";
import { containsCredential } from "../../src/firewall/secrets.ts";
import { encodings, madeOf, OTHER_SCRIPTS, pem, random, SECRETS, SEEDED } from "./samples.ts";

const held = `n0t/${random(30)}+z`;
const redact = createRedactor([held, "", "redacted"]);
afterEach(() => vi.unstubAllEnvs());

test.each(SECRETS)("masks secret %#, also within nested JSON", (before, secret, after) => {
  const nest = (text: string) => JSON.stringify({ input: JSON.stringify(`a\n${text}\n`) });
  expect(redact(before + secret + after)).toBe(`${before}[redacted]${after}`);
  expect(redact(nest(before + secret + after))).toBe(nest(`${before}[redacted]${after}`));
});

test.each(["\n", "\x1b[31m"])("masks a token straight after %j", (before) => {
  expect(redact(JSON.stringify(before + SECRETS[0][1]))).toBe(JSON.stringify(`${before}[redacted]`));
});

test.each(Object.entries(encodings(held)))("masks a held value as %s", (_, form) => {
  const left = redact(`( ${form} )`);
  expect(left).toMatch(/^\( .*\[redacted\].* \)$/s);
  expect(left.replaceAll("[redacted]", "")).not.toMatch(/[A-Za-z0-9]{8}/);
});

test("masks a held value that colours split, and keeps the colours of other text", () => {
  expect(redact(`${held.slice(0, 12)}\x1b[0m${held.slice(12)}`)).toBe("[redacted]");
  expect(redact("\x1b[31mred")).toBe("\x1b[31mred");
});

test("masks every occurrence, and leaves nothing of the first or last piece", () => {
  expect(redact(`${held} `.repeat(50))).toBe("[redacted] ".repeat(50));
  expect(redact(`"${held.slice(0, 9)}" + "${held.slice(9, -2)}" + "z"`)).toBe(
    '"[redacted]/[redacted]" + "[redacted]" + "[redacted]"',
  );
});

test("masks a short held value that is escaped or percent-encoded", () => {
  expect(createRedactor(['pa"ss\\w0rd'])(JSON.stringify('pa"ss\\w0rd'))).toBe('"[redacted]"');
  expect(createRedactor(["hunter22"])("%68%75%6e%74%65%72%32%32")).toBe("[redacted]");
});

test("a secret within a secret is masked once, to the end of the longer", () => {
  expect(redact(`Bearer ${random(20)}-${SECRETS[0][1]}-tail b`)).toBe("Bearer [redacted] b");
});

test("masks a token in an encoded URL, and a home folder after a colour", () => {
  expect(redact(`a%3D${SECRETS[0][1]} \x1b[2m/home/reporter`)).toBe("a%3D[redacted] \x1b[2m~");
});

test("a whole escape before a secret stays, and so does a mask", () => {
  expect(redact(JSON.stringify(`\\${held}`))).toBe(JSON.stringify("\\[redacted]"));
  expect(redact("[redacted]")).toBe("[redacted]");
});

test("masks a private key whole, in text, in JSON and when its end is cut off", () => {
  const key = pem("RSA PRIVATE", `Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A1B\n\n${random(64)}\n${random(9)}`);
  expect(redact(`a\n${key}\nb`)).toBe("a\n[redacted]\nb");
  expect(redact(JSON.stringify({ key, b: 1 }))).toBe('{"key":"[redacted]","b":1}');
  expect(redact(JSON.stringify({ key: key.slice(0, -35), b: 1 }))).toBe('{"key":"[redacted]","b":1}');
});

test.each([
  ["at /home/reporter/app/a.js:3", "at ~/app/a.js:3"],
  ["in /Users/first.last.", "in ~."],
  ["file:///home/józef/a", "file://~/a"],
  ["-I/home/reporter/include", "-I~/include"],
  ["/mnt/c/Users/reporter/a", "~/a"],
  ["C:\\Users\\First Last\\a.js", "~\\a.js"],
  [JSON.stringify("a\nC:\\Users\\reporter\\new"), JSON.stringify("a\n~\\new")],
])("shortens the home folder in %s", (text, expected) => {
  expect(redact(text)).toBe(expected);
});

test("shortens this user's home wherever it is, and nothing that only begins like it", () => {
  vi.stubEnv("HOME", "/srv/c++/me/");
  expect(createRedactor([])("/srv/c++/me/a /srv/c++/media")).toBe("~/a /srv/c++/media");
  vi.stubEnv("HOME", "/");
  expect(createRedactor([])("a / b /etc")).toBe("a / b /etc");
});

test.each(["src/home/page.ts", "https://example.com/home/about", '{"input_tokens":123456789012}', OTHER_SCRIPTS])(
  "leaves %s alone",
  (text) => expect(redact(text)).toBe(text),
);

test("a value that begins inside an escape leaves valid JSON", () => {
  expect(JSON.parse(redact(JSON.stringify(`a\n${held.slice(1)}`)))).toBe("a[redacted]");
  expect(JSON.parse(createRedactor(["1f345678"])(JSON.stringify("a\x1f345678")))).toBe("a[redacted]");
});

test("a held value that is a bare number leaves valid JSON", () => {
  expect(JSON.parse(createRedactor(["12345678"])('{"pin":12345678}'))).toBe('{"pin":[redacted]}');
});

const logText = madeOf(
  ...[held, held.slice(1), held.slice(0, 12), held.slice(12), pem("PRIVATE"), pem("PRIVATE").slice(0, 70)],
  ...SECRETS.slice(-8).flat(),
  ...[SECRETS[0][1], "/home/", "C:\\Users\\", "name", "\\", '"', "\n", " ", "/", "@", "token", ":"],
);

test("whatever the text, no held value is left and a second pass changes nothing", () => {
  fc.assert(
    fc.property(logText, (text) => {
      const once = redact(text);
      expect(containsCredential(once, [held])).toBe(false);
      expect(redact(once)).toBe(once);
    }),
    SEEDED,
  );
});

test("whatever the text, lines of JSON keep their shape", () => {
  fc.assert(
    fc.property(logText, logText, (a, b) => {
      const line = JSON.stringify({ token: a, list: [a, b], n: 1 });
      const shape = [expect.any(String), [expect.any(String), expect.any(String)], 1];
      const lines = redact(`${line}\n${line}`).split("\n");
      expect(lines.map((text) => Object.values(JSON.parse(text)))).toEqual([shape, shape]);
    }),
    SEEDED,
  );
});
