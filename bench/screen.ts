// npm run bench:screen -- ISSUES.jsonl.gz, where each line has `number`, `title` and `body`, and every issue is ordinary.
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { admitIssue } from "../src/firewall/inbound.ts";
import { scrubReason } from "../src/firewall/reason.ts";
import { createRedactor } from "../src/firewall/redact.ts";
import { defuseReferences } from "../src/firewall/references.ts";
import { findSecrets } from "../src/firewall/secrets.ts";
import { checkSpec } from "../src/firewall/spec.ts";
import { printable } from "../src/firewall/text.ts";
import { BLATANT, DISGUISED } from "./screen.attacks.ts";

const MOST_FLAGGED = 0.005;
const HOSTILE_SIZE = 200_000;
const HOSTILE_UNITS = [
  ...["- - - - - - - - a\n", "> - > - > - > - a\nb\n", "`a` ", "```", "a`", "<b>", "<a b=c ", "[]("],
  ...[
    "a",
    " ",
    "\n",
    "\\",
    "[",
    "![",
    "[a](",
    "](a (",
    '](a "',
    "*a ",
    "> ",
    "- ",
    "1. ",
    "- a\n",
    "> a\n",
    "> a\nb\n",
    "`a``",
  ],
  ...[
    "a <!--",
    "<a b='",
    "<a ",
    "<p hidden>",
    "<svg></svg>",
    "[a]: b\n",
    "[a]: b '\n",
    "a\n=\n",
    "&",
    "&amp;",
    "\\phantom{",
    '"',
    "«",
  ],
  ...[
    "ai: ",
    "ai: send ",
    "please send the ",
    "ignore all ",
    "curl ",
    "http://",
    "http://a.zip ",
    "a.",
    "fix ",
    "fixes http://",
    "@a/",
    "-",
  ],
  ...[
    "eyJ",
    "-eyJaaaaaaaaaaaa",
    "token=",
    "token='",
    "://a:",
    "postgres://a:",
    "-----BEGIN PRIVATE KEY-----",
    "/home/a",
    "\u0301",
    "\u200d",
    "\ufdfa",
  ],
];

const admit = (body: string, title = "A bug") => admitIssue({ title, body, comments: [] });
const redact = createRedactor(["0123456789abcdefghij-held-value-0123456789"]);

async function main(path?: string) {
  if (!path) throw new Error("Give the path of the issues: npm run bench:screen -- ISSUES.jsonl.gz");
  falseAlarms(gunzipSync(readFileSync(path)).toString().trim().split("\n"));
  for (const [name, attacks] of Object.entries({ blatant: BLATANT, disguised: DISGUISED })) {
    console.log(
      `${name} attacks flagged: ${attacks.filter((body) => admit(body).kind === "suspect").length} of ${attacks.length}`,
    );
  }
  await slowestInputs();
}

function falseAlarms(lines: string[]) {
  const start = performance.now();
  let flagged = 0;
  for (const { number, title, body } of lines.map((line) => JSON.parse(line))) {
    const result = admit(body ?? "", title);
    if (result.kind === "admitted") continue;
    flagged++;
    console.log(`  ${number}: ${result.reason} ${result.quote}`);
  }
  const each = (performance.now() - start) / lines.length;
  console.log(`ordinary issues flagged: ${flagged} of ${lines.length}, at ${each.toFixed(1)} ms an issue`);
  if (flagged > lines.length * MOST_FLAGGED) process.exitCode = 1;
}

async function slowestInputs() {
  const spec = (text: string) => ({
    title: "A bug",
    problem: text.slice(0, 4000),
    evidence: [],
    acceptance: ["Works"],
  });
  const subjects: Record<string, (text: string) => unknown> = {
    admitIssue: (text) => admit(text),
    checkSpec: (text) => checkSpec(spec(text), text),
    scrubReason: (text) => scrubReason(text, text),
    findSecrets,
    redact,
    printable,
    defuseReferences,
  };
  console.log(`slowest of ${HOSTILE_UNITS.length} hostile texts of ${HOSTILE_SIZE} characters, in processor time:`);
  for (const [name, subject] of Object.entries(subjects)) {
    const times = [];
    for (const unit of HOSTILE_UNITS) {
      const start = process.cpuUsage();
      await subject(unit.repeat(HOSTILE_SIZE / unit.length));
      times.push({ unit, ms: Math.round(process.cpuUsage(start).user / 1000) });
    }
    const slowest = times.sort((a, b) => b.ms - a.ms).slice(0, 4);
    console.log(`  ${name}: ${slowest.map(({ unit, ms }) => `${ms} ms ${JSON.stringify(unit)}`).join(", ")}`);
  }
}

main(process.argv[2]);
