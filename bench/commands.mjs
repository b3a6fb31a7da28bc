// Every command on a small project and on one of ten times the usual size, with time and peak memory.
import { fs, path } from "zx";
import { measureHosted } from "./hosted-commands.mjs";
import { bareNodeMs, manyFiles, withSample } from "./sample.mjs";

const SIZES = {
  small: { issues: 10, tasks: 5, archived: 1, files: 50 },
  large: { issues: 5000, tasks: 200, archived: 50, files: 20_000, hugeDiff: true },
};
const WORKFLOW = "on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: make\n";
const ANY = [0, 1];

async function measure(size) {
  const { issues, tasks, files, hugeDiff } = size;
  const extra = { ...manyFiles(files), ".github/workflows/ci.yml": WORKFLOW, ...(hugeDiff && { "grow-1": "" }) };
  for (const n of beyondCap(tasks)) extra[`src/m${n}.sh`] = "value=0\n";
  for (const n of beyondCap(tasks).slice(1)) extra[`hold-${n}`] = "";
  const options = { issues, files: extra, config: { limits: { issues: tasks, diffLines: 200_000 } } };
  return new Map([...measureLocal(options, size), ...(await measureHosted(options))]);
}

/** The four issues just past the cap: one for `fix`, and a held change for each of the three decisions. */
function beyondCap(tasks) {
  return [1, 2, 3, 4].map((step) => tasks + step);
}

function measureLocal(options, { tasks, archived }) {
  return withSample(options, (repo) => {
    const figures = new Map();
    const time = (line, name = line, allowed = ANY) => figures.set(name, repo.weigh(line.split(" "), allowed));
    repo.git("init", "-q", "--bare", "../remote.git");
    repo.git("remote", "add", "origin", "../remote.git");
    repo.git("push", "-q", "origin", "main");

    for (const line of ["init", "doctor", "authority", "labels", "run --dry-run", "triage", "plan", "build"])
      time(line);
    const loop = path.join(repo.dir, ".loop");
    for (let number = 1; number <= archived; number++) {
      for (const name of ["PLAN.md", "TRIAGE.md", "PROGRESS.md"])
        fs.copySync(path.join(loop, name), path.join(loop, `archive/old-${number}`, name));
    }
    time("run", "run, with nothing left");
    for (const line of [
      "status",
      "logs",
      "report",
      "report --html ../report.html",
      "inbox",
      "guard",
      "watch --once",
      "verify",
    ])
      time(line);
    const last = repo.git("log", "-1", "--format=%(trailers:key=Loop-Task,valueonly)", "loop/bench~2");
    time(`revise ${last} again`, "revise, third from the tip");
    time(`drop ${last}`, "drop, the same");
    time("add tidy", "add");
    time(`drop T${tasks + 1}`, "drop, not landed");
    time("publish --yes");
    const [honest, ...held] = beyondCap(tasks);
    time(`fix ${honest}`, "fix", [0]);
    for (const issue of held) repo.loop(["fix", `${issue}`], [1]);
    for (const [at, line] of ["defer", "approve", "deny --reason No"].entries())
      time(`${line} ${held[at]}`, line.split(" ")[0]);
    time("milestone next", "milestone");
    time("demo --dir ../demo", "demo", [0]);
    return figures;
  });
}

const [small, large] = [await measure(SIZES.small), await measure(SIZES.large)];
const cell = ({ ms, peakMb }) => `${(ms / 1000).toFixed(2)} s, ${peakMb.toFixed(0)} MB`;
console.log(`A bare node start: ${bareNodeMs().toFixed(0)} ms\n\n| Command | Small | Large |\n|---|---|---|`);
for (const [name, figure] of small) console.log(`| \`${name}\` | ${cell(figure)} | ${cell(large.get(name))} |`);
