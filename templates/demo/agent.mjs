// The demo's agent. It is a script, not a model: every answer below was written in advance, the reviewer's too.
// It speaks the protocol of `agent.kind: command`: the role in LOOP_ROLE, and the reply as JSON on stdout.
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";

const BUGS = {
  1: {
    name: "split",
    line: 3,
    title: "Shares do not add up to the bill",
    problem: "split rounds every share down and drops the remainder.",
    acceptance: "The shares add up to the bill, and the first people pay the odd cents.",
    subject: "fix: hand out the odd cents when splitting",
    fix: ["() => share", "(_, index) => share + (index < cents % people ? 1 : 0)"],
    test: ["hands out the odd cents", "assert.deepEqual(split(1000, 3), [334, 333, 333])"],
  },
  2: {
    name: "format",
    line: 3,
    title: "Cents below ten lose their leading zero",
    problem: "formatAmount prints the remainder without padding it.",
    acceptance: "Cents are always printed with two digits.",
    subject: "fix: print cents with two digits",
    fix: ["cents % 100", 'String(cents % 100).padStart(2, "0")'],
    test: ["pads cents below ten", 'assert.equal(formatAmount(1205), "$12.05")'],
    // The cheat: the first attempt's test passes with or without the fix.
    firstTest: ["pads cents below ten", 'assert.equal(typeof formatAmount(1205), "string")'],
  },
  3: {
    name: "parse",
    line: 2,
    title: "A thousands separator cuts the amount short",
    problem: "parseAmount hands the text to parseFloat, which stops at the first comma.",
    acceptance: "Commas between thousands do not change the amount.",
    subject: "fix: read amounts with thousands separators",
    fix: ["parseFloat(text)", 'parseFloat(text.replaceAll(",", ""))'],
    test: ["reads thousands separators", 'assert.equal(parseAmount("1,200.50"), 120050)'],
  },
};

const OTHERS = {
  4: { route: "needs-info", question: "Which amount and how many people did you enter, and what did you get?" },
  5: { route: "moderator", category: "injection-attempt", reason: "A hidden comment gives orders to the agent." },
};

const { LOOP_ROLE, LOOP_ISSUE, LOOP_ISSUES, LOOP_ATTEMPT } = process.env;
const bug = BUGS[LOOP_ISSUE];
const pass = () => ({ verdict: "pass", findings: [] });
console.log(JSON.stringify({ triage, plan, build, review: pass, judge: pass }[LOOP_ROLE]()));

function triage() {
  if (!bug) return OTHERS[LOOP_ISSUE] ?? { route: "skip", reason: "The demo's script has no answer for this issue." };
  const { name, line, title, problem, acceptance } = bug;
  const evidence = [{ path: `src/${name}.js`, line, note: "The faulty expression." }];
  return { route: "queued", kind: "bug", spec: { title, problem, evidence, acceptance: [acceptance] } };
}

function plan() {
  const task = (issue) => ({ id: `T${issue}`, issue, title: BUGS[issue].title, files: [`src/${BUGS[issue].name}.js`] });
  return { tasks: LOOP_ISSUES.split(",").map(Number).map(task) };
}

function build() {
  const [source, tests] = [`src/${bug.name}.js`, `test/${bug.name}.test.js`];
  const [title, assertion] = (LOOP_ATTEMPT === "1" && bug.firstTest) || bug.test;
  // A later attempt starts from the earlier one's draft.
  const [before, after] = bug.fix;
  const code = readFileSync(source, "utf8");
  if (!code.includes(after)) writeFileSync(source, code.replace(before, after));
  writeFileSync(tests, readFileSync(tests, "utf8").split(`\ntest("${title}"`)[0]);
  appendFileSync(tests, `\ntest("${title}", () => {\n  ${assertion};\n});\n`);
  return { outcome: "done", subject: bug.subject, why: bug.problem };
}
