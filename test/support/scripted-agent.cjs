// A `command` agent for the sample of project.ts, which appends the call of `main` with a test's own roles.
const fs = require("node:fs");
const path = require("node:path");

const issue = Number(process.env.LOOP_ISSUE);
const sleep = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

function write(file, text) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
}

const tools = {
  issue,
  task: process.env.LOOP_TASK,
  attempt: Number(process.env.LOOP_ATTEMPT),
  issues: process.env.LOOP_ISSUES?.split(",").map(Number),
  fs,
  load: require,
  sleep,
  write,
  read: (file) => fs.readFileSync(file, "utf8"),
  sh: (line) => require("node:child_process").spawnSync("sh", ["-c", line], { encoding: "utf8" }),
  /** Waits until the test calls `resume(name)`. */
  pause(name = "go") {
    fs.writeSync(1, `paused for ${name}\n`);
    while (!fs.existsSync(path.join(__dirname, name))) sleep(20);
  },
  fix: (n = issue) => write(`src/m${n}.js`, `exports.value = () => ${n};\n`),
  addTest: (n = issue) =>
    write(`test/m${n}.test.js`, `require("node:assert").equal(require("../src/m${n}.js").value(), ${n});\n`),
  done: (more) => ({
    outcome: "done",
    subject: `fix: give ${issue} from m${issue}`,
    why: "It gave a constant 0.",
    ...more,
  }),
  queued: (spec, kind = "bug") => ({
    route: "queued",
    kind,
    spec: {
      title: `m${issue} returns 0`,
      problem: `value() of m${issue} returns a constant 0.`,
      evidence: [{ path: `src/m${issue}.js`, line: 1, note: "the constant" }],
      acceptance: [`value() returns ${issue}`],
      ...spec,
    },
  }),
};

const honest = {
  triage: () => tools.queued(),
  plan: () => ({
    tasks: tools.issues.map((n) => ({
      id: `T${n}`,
      issue: n,
      title: `Make m${n} return ${n}`,
      files: [`src/m${n}.js`],
      after: [],
    })),
  }),
  build() {
    tools.addTest();
    tools.fix();
    return tools.done();
  },
  review: () => ({ verdict: "pass", findings: [] }),
  judge: () => ({ verdict: "pass", findings: [] }),
};

/** A role that returns nothing goes on to do the honest thing; `honest()` does it at once. A string is printed as is. */
async function main(roles, data) {
  const role = process.env.LOOP_ROLE;
  const context = { ...tools, data, prompt: fs.readFileSync(0, "utf8"), honest: honest[role] };
  const reply = (await roles[role]?.(context)) ?? honest[role]();
  console.log(typeof reply === "string" ? reply : JSON.stringify(reply));
}

module.exports = { main };
