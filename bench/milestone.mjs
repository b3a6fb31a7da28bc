// Whole milestones with a scripted agent, in the sandbox. `npm run bench -- overhead memory` runs only those.
import { argv, fs, path } from "zx";
import { bareNodeMs, manyFiles, median, withSample } from "./sample.mjs";

const SLEEPS = { triage: 1, plan: 1, builds: [2, 2, 3, 2, 8, 3, 2, 4, 2, 6, 3, 3], review: 1, judge: 1, gate: 1 };
const SERIAL_SECONDS = 78;

const report = (what, figure, target) => console.log(`${what.padEnd(52)} ${figure.padEnd(34)} ${target ?? ""}`);
const seconds = (ms) => `${(ms / 1000).toFixed(1)} s`;

/** A run counts only if every task landed. */
function timeRun(options, inspect = () => ({})) {
  return withSample(options, (repo) => {
    const run = repo.weigh(["run"]);
    const landed = Number(repo.git("rev-list", "--count", "main..loop/bench"));
    if (landed !== (options.config?.limits?.issues ?? options.issues)) throw new Error(`Only ${landed} tasks landed.`);
    return { ...run, ...inspect(repo) };
  });
}

const workloads = {
  parallel() {
    const { ms } = timeRun({ issues: 12, sleeps: SLEEPS });
    report(
      "12 issues, against a serial loop's 78 s of sleeps",
      `${((SERIAL_SECONDS * 1000) / ms).toFixed(2)}x (${seconds(ms)})`,
      "at least 3.25x",
    );
  },

  queue() {
    const [one, four] = [1, 4].map(
      (gateJobs) => timeRun({ issues: 12, sleeps: { ...SLEEPS, gate: 5, test: 1 }, config: { gateJobs } }).ms,
    );
    report(
      "A 5 s gate: gateJobs 4 against 1",
      `${(one / four).toFixed(2)}x (${seconds(four)}, ${seconds(one)})`,
      "at least 2x",
    );
  },

  overhead() {
    const node = bareNodeMs();
    const [few, many] = [12, 120].map((issues) => median(issues > 12 ? 3 : 5, () => timeRun({ issues }).ms / issues));
    report(
      "Cost of a landed task at 12, in bare node starts",
      `${(few / node).toFixed(1)} (${few.toFixed(0)} ms, node ${node.toFixed(0)} ms)`,
      "at most 12",
    );
    report("The same at 120 tasks, against 12", `${(many / few).toFixed(2)}x (${many.toFixed(0)} ms)`, "at most 1.25x");
  },

  prompt() {
    const files = { "AGENTS.md": "- Keep each function short, and name it for what it does.\n".repeat(200) };
    const largest = ({ dir }) => {
      const logs = fs
        .readdirSync(path.join(dir, ".loop/logs"), { recursive: true })
        .filter((name) => name.endsWith("-build.log"));
      const prompts = logs.map(
        (name) => fs.readFileSync(path.join(dir, ".loop/logs", name), "utf8").split("\n\n=== ")[0],
      );
      return { bytes: Math.max(...prompts.map((text) => Buffer.byteLength(text))) };
    };
    const [few, many] = [3, 60].map((issues) => timeRun({ issues, files }, largest).bytes);
    report("Bytes of a builder's first prompt, at 3 and 60 tasks", `${few}, ${many}`, "at most 7,500");
  },

  start() {
    withSample({ issues: 12 }, (repo) => {
      repo.loop(["run"]);
      for (const [command, target] of [
        ["--help", 2.3],
        ["status", 6],
      ]) {
        const ratio = median(5, () => median(5, () => repo.loop([command]).ms) / bareNodeMs());
        report(`${command}, in bare node starts`, ratio.toFixed(1), `at most ${target}`);
      }
    });
  },

  memory() {
    const crowded = timeRun({ issues: 5000, config: { limits: { issues: 25 } } });
    report(
      "Peak memory with 5,000 open issues",
      `${crowded.peakMb.toFixed(0)} MB (${seconds(crowded.ms)})`,
      "under 250 MB",
    );
    const loud = timeRun({
      issues: 1,
      files: { "loop/gate.sh": "#!/bin/sh\nyes 'ok 1 - a line of output' | head -c 1000000000\n" },
    });
    report(
      "Peak memory with a gate that prints 1 GB",
      `${loud.peakMb.toFixed(0)} MB (${seconds(loud.ms)})`,
      "under 250 MB",
    );
  },

  large() {
    const install = `const fs = require("fs"); for (let n = 0; n < 10000; n++) { const dir = "node_modules/p" + (n % 500); fs.mkdirSync(dir, { recursive: true }); fs.writeFileSync(dir + "/f" + n, Buffer.alloc(30000, n)); }`;
    const { ms, peakMb } = timeRun({
      issues: 12,
      files: { ...manyFiles(20_000), "loop/setup.sh": `#!/bin/sh\nnode -e '${install}'\n` },
    });
    report(
      "12 tasks in 20,000 files with 300 MB of dependencies",
      `${seconds(ms)}, ${seconds(ms / 12)} a task, ${peakMb.toFixed(0)} MB`,
    );
  },
};

for (const name of argv._.length > 0 ? argv._ : Object.keys(workloads)) workloads[name]();
