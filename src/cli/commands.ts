import type { ExitCode } from "../config/errors.ts";

/** What a command's function receives: its arguments, and its options under their camel-case names. */
export type Input<Options = unknown> = { args: string[] } & Partial<Options>;

export interface CommandEntry {
  usage: string;
  summary: string;
  options?: Record<string, string>;
  examples: string[];
  /** A command's code is loaded only when it runs, which keeps every start quick. */
  load(): Promise<(input: never) => Promise<ExitCode>>;
}

const JSON_RESULT = { "--json": "print the result as JSON" };
const JSON_EVENTS = { "--json": "print one JSON event a line" };

export const COMMANDS: Record<string, CommandEntry[]> = {
  "Setting up": [
    {
      usage: "init",
      summary: "install the loop in this repository",
      options: {
        "--agent <kind>": "claude (the default), codex, gemini or opencode",
        "--tracker <kind>": "github or files; the default is github if a remote is there",
        "--write": "let the loop label issues and ask questions on GitHub",
        "--no-write": "keep labels and questions as drafts",
        "--actions": "also write a workflow that runs the loop on GitHub Actions",
        ...JSON_RESULT,
      },
      examples: ["init", "init --agent codex --write"],
      load: async () => (await import("./init.ts")).initCommand,
    },
    {
      usage: "doctor",
      summary: "check git, agent, login, tracker, sandbox and gate",
      options: JSON_RESULT,
      examples: ["doctor"],
      load: async () => (await import("./doctor.ts")).doctorCommand,
    },
    {
      usage: "demo",
      summary: "run the loop on a small sample, with no key or network",
      options: {
        "--agent <kind>": "use claude, codex, gemini or opencode in place of the scripted agent",
        "--model <name>": "that agent's model",
        "--dir <folder>": "where to make the sample; the default is a new temporary folder",
      },
      examples: ["demo", "demo --agent claude"],
      load: async () => (await import("./demo.ts")).demoCommand,
    },
    {
      usage: "labels",
      summary: "create the loop's labels on the tracker",
      options: JSON_RESULT,
      examples: ["labels"],
      load: async () => (await import("./labels.ts")).labelsCommand,
    },
    {
      usage: "authority",
      summary: "show what each role can do, and what enforces it",
      options: { "--check": "fail if the settings break a promise", ...JSON_RESULT },
      examples: ["authority", "authority --check"],
      load: async () => (await import("./authority.ts")).authorityCommand,
    },
  ],
  "A milestone": [
    {
      usage: "milestone <name>",
      summary: "cut loop/<name> and archive the last milestone",
      options: JSON_RESULT,
      examples: ["milestone sweep-1"],
      load: async () => (await import("./milestone.ts")).milestoneCommand,
    },
    {
      usage: "run",
      summary: "triage, plan and build",
      options: {
        "--approve-plan": "stop after planning, until the plan is approved",
        "--dry-run": "show what would be taken and the most it could cost",
        ...JSON_EVENTS,
      },
      examples: ["run", "run --dry-run"],
      load: async () => (await import("./run.ts")).runCommand,
    },
    {
      usage: "triage",
      summary: "give each open issue a spec, or a route to a human",
      options: JSON_EVENTS,
      examples: ["triage"],
      load: async () => (await import("./run.ts")).triageCommand,
    },
    {
      usage: "plan",
      summary: "turn the queued specs into ordered tasks",
      options: JSON_EVENTS,
      examples: ["plan"],
      load: async () => (await import("./run.ts")).planCommand,
    },
    {
      usage: "build",
      summary: "take each task to a commit, then close out",
      options: JSON_EVENTS,
      examples: ["build"],
      load: async () => (await import("./run.ts")).buildCommand,
    },
    {
      usage: "fix [issue]",
      summary: "take one issue to a proven commit",
      options: JSON_EVENTS,
      examples: ["fix 42", "fix https://github.com/owner/name/issues/42"],
      load: async () => (await import("./fix.ts")).fixCommand,
    },
    {
      usage: "add [text...]",
      summary: "queue a request of your own, with no issue",
      options: {
        "--file <path>": "read the request from a Markdown file",
        "--recipe <name>": "queue an upkeep job, shipped or from loop/recipes/",
        "--kind <kind>": "bug or feature, which need a test, or chore (the default)",
        ...JSON_RESULT,
      },
      examples: ['add "Accept tabs in parse()" --kind feature', "add --recipe first-ci"],
      load: async () => (await import("./add.ts")).addCommand,
    },
  ],
  Looking: [
    {
      usage: "status",
      summary: "show where the milestone stands",
      options: JSON_RESULT,
      examples: ["status", "status --json"],
      load: async () => (await import("./status.ts")).statusCommand,
    },
    {
      usage: "logs [task]",
      summary: "trace the milestone, a task (T2) or an issue (42)",
      options: { "-f, --follow": "keep printing until the run ends", ...JSON_EVENTS },
      examples: ["logs --follow", "logs T2", "logs 42"],
      load: async () => (await import("./logs.ts")).logsCommand,
    },
    {
      usage: "report",
      summary: "show the milestone with its evidence",
      options: { "--html <file>": "write it as one page, with diffs and test output", ...JSON_RESULT },
      examples: ["report", "report --html report.html"],
      load: async () => (await import("./report.ts")).reportCommand,
    },
    {
      usage: "verify [range]",
      summary: "replay policy, proof and gate for each commit",
      options: { "--trust-manifests": "install the range's own dependencies, outside the sandbox", ...JSON_RESULT },
      examples: ["verify", "verify main..their-branch"],
      load: async () => (await import("./verify.ts")).verifyCommand,
    },
  ],
  Deciding: [
    {
      usage: "inbox [ids...]",
      summary: "list everything that waits for you",
      options: { "--all": "also show what you deferred", ...JSON_RESULT },
      examples: ["inbox", "inbox T2"],
      load: async () => (await import("./inbox.ts")).inboxCommand,
    },
    {
      usage: "approve [ids...]",
      summary: "let a held change land, retry a task, or clear an issue",
      options: JSON_RESULT,
      examples: ["approve T2 42", "approve T2 3f9c2a71b0de", "approve plan"],
      load: async () => (await import("./decide.ts")).approveCommand,
    },
    {
      usage: "deny [ids...]",
      summary: "send a held change back, or give up a task or an issue",
      options: { "--reason <text>": "why; later attempts see it (required)", ...JSON_RESULT },
      examples: ['deny T2 --reason "Do it without the new dependency"'],
      load: async () => (await import("./decide.ts")).denyCommand,
    },
    {
      usage: "defer [ids...]",
      summary: "hide items until they change, or until the next milestone",
      options: JSON_RESULT,
      examples: ["defer T2 42"],
      load: async () => (await import("./decide.ts")).deferCommand,
    },
    {
      usage: "revise [task] [feedback...]",
      summary: "rebuild one commit with your feedback",
      options: { "--once": "do not keep the feedback as a house rule", ...JSON_EVENTS },
      examples: ['revise T2 "Return an error instead of throwing"'],
      load: async () => (await import("./revise.ts")).reviseCommand,
    },
    {
      usage: "drop [task]",
      summary: "give a task up, and take its commit off the branch",
      options: { "--reason <text>": "why, for the record", "--json": "print JSON" },
      examples: ["drop T2"],
      load: async () => (await import("./drop.ts")).dropCommand,
    },
    {
      usage: "publish",
      summary: "show what would leave, ask, push, and open a pull request",
      options: { "--per-issue": "one pull request for each independent fix", "--yes": "do not ask", ...JSON_RESULT },
      examples: ["publish", "publish --per-issue"],
      load: async () => (await import("./publish.ts")).publishCommand,
    },
  ],
  "Standing guard": [
    {
      usage: "guard",
      summary: "compare the default branch's supply chain with a baseline",
      options: {
        "--baseline": "accept everything as it is now, but for secrets",
        "--fix": "repair the workflows, as a held change",
        "--rules": "show the branch rules",
        "--apply": "with --rules: set the baseline rulesets",
        "--yes": "with --apply: do not ask",
        ...JSON_RESULT,
        "--sarif": "print the result as SARIF",
      },
      examples: ["guard", "guard --fix", "guard --rules --apply"],
      load: async () => (await import("./guard.ts")).guardCommand,
    },
    {
      usage: "watch",
      summary: "patrol: guard, triage what is new, build, sleep",
      options: {
        "--every <duration>": "the pause between cycles, from 10s to 1h",
        "--once": "one cycle, for cron",
        ...JSON_EVENTS,
      },
      examples: ["watch", "watch --every 15m", "watch --once"],
      load: async () => (await import("./watch.ts")).watchCommand,
    },
    {
      usage: "review <pr>",
      summary: "vet a pull request without trusting it; posts nothing",
      options: JSON_RESULT,
      examples: ["review 12"],
      load: async () => (await import("./review.ts")).reviewCommand,
    },
  ],
  "On GitHub Actions": [
    {
      usage: "import <artifact>",
      summary: "take in a run's result, as a zip file or a folder",
      options: { "--archive": "move unfinished local state to .loop/archive/", ...JSON_RESULT },
      examples: ["import ~/Downloads/loop-result.zip"],
      load: async () => (await import("./import.ts")).importCommand,
    },
    {
      usage: "bundle <task>",
      summary: "a matrix job: build one task into a git bundle",
      options: { "--out <folder>": "where the bundle and its evidence go (.loop/bundles)" },
      examples: ["bundle T3 --out out"],
      load: async () => (await import("./bundle.ts")).bundleCommand,
    },
    {
      usage: "land <bundles...>",
      summary: "the landing job: check bundles afresh, land and close out",
      options: { "--out <folder>": "where the result goes (.loop/artifact)" },
      examples: ["land bundles --out result"],
      load: async () => (await import("./land.ts")).landCommand,
    },
    {
      usage: "actions <step> [argument]",
      summary: "the workflow's other steps: previous, plan, resume, reviewers",
      options: { "--out <folder>": "with plan: where the state goes (.loop/artifact)" },
      examples: ["actions plan last-result --out plan"],
      load: async () => (await import("./actions.ts")).actionsCommand,
    },
  ],
};
