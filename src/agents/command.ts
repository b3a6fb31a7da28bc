import { realpathSync, statSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import which from "which";
import * as z from "zod";
import { AUTHORITY } from "../config/authority.ts";
import { LoopError } from "../config/errors.ts";
import type { AgentChoice } from "../config/schema.ts";
import { settingPath } from "../sandbox/grants.ts";
import type { Adapter, AgentJob, Progress, Reader } from "./adapter.ts";
import type { AgentCall, AgentFailure, Login, Usage } from "./call.ts";
import { parseEvent, tokens } from "./events.ts";
import { lastObject } from "./last-object.ts";
import { tailOf } from "./lines.ts";
import { answerIn, narrow, REPLY_LIMIT } from "./narrow.ts";

const extensions = z.object({
  costUsd: z.number().nonnegative().optional().catch(undefined),
  inputTokens: tokens,
  outputTokens: tokens,
  failure: z.enum(["usage-limit", "transient", "login"]).optional().catch(undefined),
  reason: z.string().min(1).max(4000).catch("The agent gave no reason."),
  resetsAt: z.string().pipe(z.coerce.date()).optional().catch(undefined),
});

/** Any program that speaks the public protocol: the prompt on stdin, the reply as the last JSON object on stdout. */
export const command: Adapter = {
  login(agent): Login {
    const [program] = argvOf(agent);
    // A relative path is looked up in the checkout, when it is called.
    if (isAbsolute(program) || !program.includes("/")) requireProgram(program);
    return { payer: "your own agent command", reportsCost: true, secrets: [], hosts: [] };
  },

  job({ agent, role, root, prompt, subject }): AgentJob {
    const [name, ...words] = argvOf(agent);
    const program = requireProgram(name.includes("/") ? settingPath(name, { root }) : name);
    const files = words.map((word) => fileAt(settingPath(word, { root })));
    const variables = {
      LOOP_ROLE: role,
      LOOP_ISSUE: subject.issue,
      LOOP_TASK: subject.task,
      LOOP_ATTEMPT: subject.attempt,
      LOOP_ISSUES: subject.issues,
    };
    const set = Object.entries(variables).filter(([, value]) => value !== undefined);
    return {
      stdin: prompt,
      secrets: [],
      read: [...new Set([realpathSync(program), program, ...files.filter((file) => file !== undefined)])],
      launch: () => ({
        argv: [program, ...words.map((word, index) => files[index] ?? word)],
        env: Object.fromEntries(set.map(([key, value]) => [key, String(value)])),
      }),
    };
  },

  reader,
};

function reader({ role }: Pick<AgentCall, "role">): Reader {
  const stdout = tailOf(REPLY_LIMIT);
  const extras = (): z.output<typeof extensions> => extensions.parse(lastObject(stdout.text()) ?? {});
  return {
    read(line): Progress {
      stdout.add(`${line}\n`);
      if (!line.trim()) return {};
      const value = parseEvent(z.unknown(), line);
      if (!value || narrow(role, value).kind !== "replied") return { action: line, state: "working" };
      // A builder's work is judged anyway. A reader that has not exited may only be quoting what it read.
      return { state: AUTHORITY[role].workspace === "write" ? "finished" : "working" };
    },
    usage(): Usage {
      const { costUsd, inputTokens, outputTokens } = extras();
      return { costUsd, inputTokens, outputTokens };
    },
    conclude: (code) => declaredFailure(extras()) ?? (code ? undefined : answerIn(stdout.text())),
  };
}

function declaredFailure({ failure, reason, resetsAt }: z.output<typeof extensions>): AgentFailure | undefined {
  if (failure === "usage-limit") return { kind: failure, resetsAt };
  return failure && { kind: failure === "login" ? "fatal" : failure, reason };
}

function argvOf({ command: [program, ...words] = [] }: AgentChoice): [string, ...string[]] {
  if (!program) throw new LoopError("An agent of kind `command` needs `command: [program, ...]` in loop/config.yaml.");
  return [program, ...words];
}

function requireProgram(name: string): string {
  const found = which.sync(name, { nothrow: true });
  if (found) return resolve(found);
  const problem = fileAt(name) ? "is not executable. Run `chmod +x` on it" : "was not found. Install it";
  throw new LoopError(`The agent's program \`${name}\` ${problem}, or correct \`command\` in loop/config.yaml.`);
}

function fileAt(path: string): string | undefined {
  try {
    return statSync(path).isFile() ? realpathSync(path) : undefined;
  } catch {
    // Most arguments are no paths at all, and some are too long to be one.
    return undefined;
  }
}
