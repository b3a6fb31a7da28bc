import { availableParallelism } from "node:os";
import * as z from "zod";
import { duration } from "./duration.ts";

const words = (description: string): z.ZodDefault<z.ZodArray<z.ZodString>> =>
  z.array(z.string().min(1)).default([]).describe(description);
const count = z.int().positive();
const argv = z.array(z.string()).min(1);

const agent = z.strictObject({
  kind: z.enum(["claude", "codex", "gemini", "opencode", "command"]).optional().describe("The agent CLI."),
  model: z.string().min(1).optional().describe("The model, as that CLI names it."),
  effort: z.string().min(1).optional().describe("The reasoning effort, as that CLI names it."),
  command: argv.optional().describe("For kind `command`: the program and its arguments."),
});

const tracker = z.strictObject({
  kind: z.enum(["github", "files"]).default("github").describe("Where issues come from."),
  repo: z
    .string()
    .regex(/^[\w.-]+\/[\w.-]+$/, "Expected owner/name")
    .optional()
    .describe("`owner/name`. The default comes from the remote."),
  apiUrl: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe("The API's base URL, for GitHub Enterprise."),
  write: z.boolean().default(false).describe("Post labels and questions. Otherwise they stay drafts."),
  labels: words("Take only issues with one of these labels."),
  ignoreLabels: words("Leave issues with one of these labels alone."),
});

const sandbox = z.strictObject({
  kind: z.enum(["auto", "bwrap", "srt", "none"]).default("auto").describe("`none` waives containment."),
  read: words("Extra read-only paths."),
  env: words("Names of variables to pass in."),
  allowHosts: words("Hosts that agents may reach, besides the model's."),
  gate: z
    .strictObject({
      allowHosts: words("Hosts that tests may reach."),
      ports: z.array(count.max(65535)).default([]).describe("Ports of this machine's loopback that tests may reach."),
    })
    .prefault({}),
});

const limits = z.strictObject({
  issues: count.default(25).describe("Issues triaged in a milestone."),
  attempts: count.default(3).describe("Builds of one task."),
  agent: duration.prefault("45m").describe("The longest agent call."),
  idle: duration.prefault("10m").describe("The longest silence of an agent that is not running a command."),
  gate: duration.prefault("30m").describe("The longest run of a script."),
  wait: duration.prefault("6h").describe("The longest wait for a usage limit to reset."),
  backoff: duration.prefault("5s").describe("The first pause after a transient failure. It doubles, five times."),
  costUsd: z.number().positive().default(50).describe("Spend in a milestone."),
  diffLines: count.default(1000).describe("A change with more added and removed lines is held."),
});

const watch = z.strictObject({
  every: duration
    .refine((ms) => ms >= 10_000 && ms <= 3_600_000, "Expected between 10s and 1h")
    .prefault("5m")
    .describe("The pause between patrols, from 10s to 1h."),
  dailyUsd: z.number().positive().default(20).describe("Spend in a day."),
  unreviewed: count.default(10).describe("Building pauses when this many commits await review."),
});

export const configSchema = z.strictObject({
  agent: agent.prefault({}).describe("The agent for every role. The default kind is `claude`."),
  roles: z
    .strictObject({
      triage: agent.optional(),
      plan: agent.optional(),
      build: agent.optional(),
      review: agent.optional(),
      judge: agent.optional(),
    })
    .prefault({})
    .describe("Overrides of `agent` for one role."),
  fallback: agent.optional().describe("The agent that takes over while another is at its usage limit."),
  tracker: tracker.prefault({}),
  sandbox: sandbox.prefault({}),
  defaultBranch: z.string().min(1).optional().describe("The branch that milestones are cut from, if not git's."),
  jobs: count.max(64).default(4).describe("Agent processes at once."),
  gateJobs: count
    .max(64)
    .default(() => Math.min(4, Math.max(2, Math.floor(availableParallelism() / 2))))
    .describe("Gate and test runs at once. The default is half the cores, from 2 to 4."),
  limits: limits.prefault({}),
  tests: words("Globs added to the built-in test-file patterns."),
  protect: words("Globs added to the built-in protected paths."),
  notify: argv.optional().describe("A command that gets a JSON event on stdin when a run ends or needs a person."),
  watch: watch.prefault({}),
});

/** Durations are in milliseconds. */
export type Config = z.output<typeof configSchema>;
export type AgentOverride = z.output<typeof agent>;
export type AgentKind = NonNullable<AgentOverride["kind"]>;
export type AgentChoice = AgentOverride & { kind: AgentKind };
