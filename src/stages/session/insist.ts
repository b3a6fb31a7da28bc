import type { AgentCall } from "../../agents/call.ts";
import type { Reply } from "../../agents/replies.ts";
import type { AgentRole } from "../../config/authority.ts";
import { quoteData } from "../../firewall/text.ts";
import type { Answer } from "./ask.ts";
import type { Session } from "./session.ts";

interface Request<Role extends AgentRole> {
  id: string;
  role: Role;
  parts: (string | false | undefined)[];
  dir: string;
  subject: AgentCall["subject"];
}

/** Asks a read-only agent until its reply has no faults, up to `limits.attempts` times, telling it what was wrong. */
export async function insist<Role extends AgentRole>(
  { ask, prompt, config, emit }: Pick<Session, "ask" | "prompt" | "config" | "emit">,
  { id, role, parts, dir, subject }: Request<Role>,
  faultsOf: (reply: Reply<Role>) => string[] = () => [],
): Promise<Answer<Role> | { kind: "refused"; reason: string }> {
  let last: { kind: "failed" | "refused"; reason: string } | undefined;
  try {
    for (let attempt = 1; ; attempt++) {
      emit({ type: "step", id, step: role, attempt });
      const correction = last && `An earlier answer was not accepted. Correct this:\n${quoteData("why", last.reason)}`;
      const answer = await ask({
        id,
        role,
        prompt: prompt(role, [...parts, correction]),
        workspace: { dir },
        subject: { ...subject, attempt },
      });
      const faults = answer.kind === "replied" ? faultsOf(answer.reply) : [];
      if (answer.kind === "replied" && faults.length === 0) return answer;
      last = answer.kind === "failed" ? answer : { kind: "refused", reason: faults.join("\n") };
      if (attempt >= config.limits.attempts) return last;
    }
  } finally {
    emit({ type: "idle", id });
  }
}
