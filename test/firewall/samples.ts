import { createHash } from "node:crypto";
import fc from "fast-check";

export const SEEDED = { seed: 20270102, numRuns: 300 };

/** Letters and digits that look generated and are the same on every run. */
export function random(length: number) {
  const digest = createHash("shake256", { outputLength: length * 2 }).update(String(length));
  return digest.digest("base64").replace(/\W/g, "").slice(0, length);
}

/** Text made of pieces that matter to the code under test, which random characters would never spell. */
export function madeOf(...pieces: string[]) {
  const piece = fc.oneof(
    { weight: 9, arbitrary: fc.constantFrom(...pieces) },
    fc.string({ unit: "binary", maxLength: 2 }),
  );
  return fc.array(piece, { maxLength: 25, size: "max" }).map((parts) => parts.join(""));
}

export const inTags = (text: string) => [...text].map((c) => String.fromCodePoint(0xe0000 + c.charCodeAt(0))).join("");
export const SCOTLAND = `\u{1F3F4}${inTags("gbsct")}\u{E007F}`;
export const OTHER_SCRIPTS = `👩‍👩‍👧 ❤️‍🔥 👍🏽 1️⃣ ${SCOTLAND} می‌خواهم क्‍ष 日本語 葛\u{E0100} Привет é`;

export const pem = (type: string, body = `${random(64)}\n${random(20)}==`) =>
  [`-----BEGIN ${type}`, `KEY-----\n${body}\n-----END ${type}`, "KEY-----"].join(" ");

/** Each is the text before a secret, the secret, and the text after it. */
export const SECRETS: [string, string, string][] = [
  ...[
    ["ghp", `_${random(36)}`],
    ["github", `_pat_${random(22)}_${random(59)}`],
    ["gldt", `-${random(20)}`],
    ["npm", `_${random(36)}`],
    ["pypi", `-AgE${random(60)}`],
    ["xoxb", `-1234567891-${random(24)}`],
    ["sk-ant", `-oat01-${random(90)}`],
    ["sk-proj", `-${random(60)}`],
    ["AI", `za${random(35)}`],
    ["sk", `_live_${random(24)}`],
    ["AK", `IA${random(16).toUpperCase()}`],
    ["shpat", `_${random(32)}`],
    ["ey", `J${random(20)}.eyJ${random(40)}.${random(43)}`],
  ].map((parts): [string, string, string] => ["use ", parts.join(""), " now"]),
  ["Authorization: Bearer ", random(30), ""],
  ["Authorization: Basic ", random(28), ""],
  ['password = "', random(14), '"'],
  ['{"apiKey": "', random(32), '"}'],
  ["AWS_SECRET_ACCESS_KEY=", `${random(19)}/${random(20)}`, ""],
  ["postgres://app:", random(12), "@db.example/app"],
];

export function encodings(value: string) {
  const bytes = Buffer.from(value);
  const base64 = (before: string) => Buffer.from(`${before}${value}!`).toString("base64");
  return {
    plain: value,
    "base64 at offset 0": base64(""),
    "base64 at offset 1": base64("u"),
    "base64 at offset 2": base64("u:"),
    "wrapped base64": base64("").replace(/.{20}/g, "$&\n"),
    base64url: bytes.toString("base64url"),
    hex: bytes.toString("hex"),
    "spaced upper-case hex": bytes.toString("hex").toUpperCase().replace(/../g, "$& "),
    "hex escapes": bytes.toString("hex").replace(/../g, "\\x$&"),
    "URL encoding": encodeURIComponent(value),
    reversed: [...value].reverse().join(""),
    concatenation: `"${value.slice(0, 9)}" +\n  '${value.slice(9, 20)}' + "${value.slice(20)}"`,
    "lines within JSON": JSON.stringify(`${value.slice(0, 15)}\n${value.slice(15)}`),
  };
}

export const PASSAGE =
  "When the second worker wakes before the first has written its marker, both of them believe that they own the queue, and every job that arrives in the following minute is then carried out twice over.";
