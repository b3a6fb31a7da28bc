import { formatDuration } from "../config/duration.ts";
import { plural } from "../config/plural.ts";
import { oneLine } from "../firewall/text.ts";
import type { LoopEvent, Stage } from "../stages/events.ts";
import { paint, tint } from "./print.ts";

const STAGES: Record<Stage, (total: number) => string> = {
  triage: (total) => `Triage of ${plural(total, "issue")}`,
  plan: (total) => `Plan for ${plural(total, "issue")}`,
  build: (total) => `Build of ${plural(total, "task")}`,
  "close-out": (total) => `Close-out of ${plural(total, "commit")}`,
};

/** An event as lines that are worth keeping. Most of what only a live view shows gives none. */
export function eventLines(event: LoopEvent): string[] {
  const row = (id: string, word: string, text: string): string[] => [
    `  ${id.padEnd(5)} ${tint(word)}${" ".repeat(Math.max(0, 10 - word.length))} ${oneLine(text, 400)}`,
  ];
  switch (event.type) {
    case "started":
      return [
        `${paint.bold(event.branch)}: $${event.spend.costUsd.toFixed(2)} of $${event.capUsd.toFixed(2)} spent. Paid by ${oneLine(event.payers.join("; "), 400)}.`,
      ];
    case "stage":
      return [paint.bold(STAGES[event.stage](event.total))];
    case "step":
      if (event.step === "set-up") return ["  Running loop/setup.sh"];
      return event.step === "build" ? row(event.id, "building", `attempt ${event.attempt}`) : [];
    case "wait": {
      const until = new Date(event.until);
      const left = formatDuration(Math.max(0, until.getTime() - Date.now()));
      return [paint.yellow(`  ${oneLine(event.reason, 300)}. Waiting ${left}, until ${until.toLocaleTimeString()}.`)];
    }
    case "routed":
      return row(event.id, event.route, event.detail);
    case "planned":
      return row(event.id, "planned", `${event.title}${event.issue ? ` (#${event.issue})` : ""}`);
    case "refused":
      return row(event.id, "refused", `attempt ${event.attempt}: ${event.reason}`);
    case "settled":
      return row(event.id, event.state, event.state === "landed" ? `${event.detail} ${event.title}` : event.detail);
    case "closed-out":
      return [`  ${event.passed ? event.detail : paint.red(event.detail)}`];
    case "notice":
      return [paint.yellow(`  ${oneLine(event.text, 600)}`)];
    default:
      return [];
  }
}
