import { spawnSync } from "node:child_process";
import { fs, os, path } from "zx";

const CLI = path.resolve(import.meta.dirname, "../bin/maintainer-loop.js");
const PEAK_MEMORY = `data:text/javascript,process.on("exit",()=>console.error("peak",process.resourceUsage().maxRSS))`;

const nap = (seconds) => (seconds ? `sleep ${seconds}` : ":");

// In shell, so that the agent itself costs next to nothing.
const agent = ({ triage, plan, builds, review, judge }) => `#!/bin/sh
n=$LOOP_ISSUE
case $LOOP_ROLE in
triage) ${nap(triage)}
  echo '{"route":"queued","kind":"bug","spec":{"title":"Module '$n' gives 0 in place of its number","problem":"The module holds a constant 0, so every caller gets 0 whatever it asks for. It should give its own number, as the README says and as its neighbours do.","evidence":[{"path":"src/m'$n'.sh","line":1,"note":"the constant that is returned"}],"acceptance":["The module gives '$n'.","No other module changes."]}}' ;;
plan) ${nap(plan)}
  IFS=,; tasks=
  for n in $LOOP_ISSUES; do tasks=$tasks',{"id":"T'$n'","issue":'$n',"title":"Mend module '$n'","files":["src/m'$n'.sh"],"after":[]}'; done
  echo "{\\"tasks\\":[\${tasks#,}]}" ;;
build) ${builds ? `set -- ${builds.join(" ")}; shift $((n - 1)); sleep $1` : ":"}
  echo "value=$n" > src/m$n.sh
  echo ". src/m$n.sh; [ \\$value = $n ] || { echo not ok: got \\$value; exit 1; }" > test/m$n.test.sh
  [ ! -e grow-$n ] || seq 1 100000 | sed 's/$/ is a line of a large, generated source file/' > src/large.txt
  [ ! -e hold-$n ] || echo $n > LICENSE
  echo '{"outcome":"done","subject":"fix: give '$n'","why":"It gave 0."}' ;;
review) ${nap(review)}; echo '{"verdict":"pass","findings":[]}' ;;
judge) ${nap(judge)}; echo '{"verdict":"pass","findings":[]}' ;;
esac
`;

/** A repository with `issues` bugs, the loop installed with a scripted agent, and a milestone open. */
export function sample({ issues, sleeps = {}, files = {}, config = {} }) {
  const top = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "loop-bench-")));
  const dir = path.join(top, "repo");
  const env = { PATH: process.env.PATH, HOME: top, GIT_CONFIG_NOSYSTEM: "1" };
  const numbers = Array.from({ length: issues }, (_, at) => at + 1);
  const settings = {
    agent: { kind: "command", command: [path.join(top, "agent.sh")] },
    tracker: { kind: "files" },
    jobs: 4,
    gateJobs: 4,
    limits: { issues },
    ...config,
  };
  const repo = {
    top,
    settings,
    ...checkoutAt(dir, env),
    remove: () => spawnSync("sh", ["-c", 'chmod -R u+rwX "$0"; rm -rf "$0"', top]),
  };

  repo.write({
    "../agent.sh": agent(sleeps),
    "../.gitconfig": "[user]\nname = Maintainer\nemail = maintainer@example.test\n[gc]\nauto = 0\n",
    ".gitignore": ".loop/\nnode_modules/\n",
    "loop/config.yaml": JSON.stringify(settings),
    "loop/gate.sh": `#!/bin/sh\n${nap(sleeps.gate)}\nfor file in test/*.sh; do . "./$file"; done\n`,
    "loop/test.sh": `#!/bin/sh\n${nap(sleeps.test)}\nfor file in "$@"; do . "./$file"; done\n`,
    "test/base.test.sh": "true\n",
    ...Object.fromEntries(numbers.slice(0, settings.limits.issues).map((n) => [`src/m${n}.sh`, "value=0\n"])),
    ...Object.fromEntries(
      numbers.map((n) => [
        `.loop/issues/${n}.md`,
        `---\ntitle: Module ${n} is wrong\n---\n${"It gives 0. ".repeat(150)}\n`,
      ]),
    ),
    ...files,
  });
  repo.git("init", "-q", "-b", "main");
  repo.git("add", "-A");
  repo.git("commit", "-qm", "Start");
  repo.git("gc", "-q");
  repo.loop(["milestone", "bench"]);
  return repo;
}

/** Writes files and runs programs in `dir`. An exit code that is not `allowed` stops the benchmark. */
export function checkoutAt(dir, env) {
  const run = (program, args, allowed = [0]) => {
    const start = performance.now();
    const { status, stdout, stderr } = spawnSync(program, args, { cwd: dir, env, encoding: "utf8", maxBuffer: 1e9 });
    if (!allowed.includes(status))
      throw new Error(`${args.join(" ")} exited with ${status}:\n${stdout.slice(-2000)}${stderr}`);
    return { ms: performance.now() - start, stdout, peakMb: Number(stderr.match(/^peak (\d+)/m)?.[1]) / 1024 };
  };
  return {
    dir,
    env,
    run,
    write(texts) {
      for (const [name, text] of Object.entries(texts))
        fs.outputFileSync(path.join(dir, name), text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
    },
    git: (...args) => run("git", args).stdout.trim(),
    loop: (args, allowed) => run(process.execPath, [CLI, ...args], allowed),
    /** Slower to start, because it reports the runner's peak memory. */
    weigh: (args, allowed) => run(process.execPath, ["--import", PEAK_MEMORY, CLI, ...args], allowed),
  };
}

export function withSample(options, use) {
  const repo = sample(options);
  try {
    return use(repo);
  } finally {
    repo.remove();
  }
}

/** `count` source files of about 2 KB, a hundred to a folder. */
export function manyFiles(count) {
  const line = (at) => `export const value${at} = ${at};\n`;
  return Object.fromEntries(
    Array.from({ length: count }, (_, at) => [`lib/d${Math.floor(at / 100)}/f${at}.js`, line(at).repeat(70)]),
  );
}

export function median(times, measure) {
  const values = Array.from({ length: times }, measure).sort((a, b) => a - b);
  return values[Math.floor(times / 2)];
}

/** The yardstick: how long this machine takes, right now, to start node and do nothing. */
export function bareNodeMs() {
  return median(15, () => {
    const start = performance.now();
    spawnSync(process.execPath, ["-e", "0"], { env: { PATH: process.env.PATH } });
    return performance.now() - start;
  });
}
