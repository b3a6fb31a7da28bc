import { formatDuration } from "../config/duration.ts";
import { plural } from "../config/plural.ts";
import { oneLine } from "../firewall/text.ts";
import type { LoopEvent, Stage } from "../stages/events.ts";
import { WHOLE } from "../state/progress.ts";
import { fold } from "./fold.ts";
import { paint, tint } from "./print.ts";

const STAGES: Record<Stage, (total: number) => string> = {
  triage: (total) => `Triage of ${plural(total, "issue")}`,
  plan: (total) => `Plan for ${plural(total, "issue")}`,
  build: (total) => `Build of ${plural(total, "task")}`,
  "close-out": (total) => `Close-out of ${plural(total, "commit")}`,
};

/** Gives each event as lines that are worth keeping. What only a live view shows gives none. */
export function createNarrator(): (event: LoopEvent, now?: number) => string[] {
  let lastWait = "";
  return (event, now = Date.now()) => {
    if (event.type === "wait") {
      // Every worker reports the limit that they all wait for.
      if (lastWait === event.reason + event.until) return [];
      lastWait = event.reason + event.until;
    }
    return eventLines(event, now);
  };
}

export function row(id: string, word: string, text: string): string[] {
  const padding = " ".repeat(Math.max(0, 10 - word.length));
  return fold(`  ${shortName(id).padEnd(5)} ${tint(word)}${padding} `, oneLine(text, 400));
}

export function shortName(id: string): string {
  return id === WHOLE ? "All" : oneLine(id, 12);
}

function eventLines(event: LoopEvent, now: number): string[] {
  switch (event.type) {
    case "started":
      return [
        `${paint.bold(oneLine(event.branch, 100))}: $${event.spend.costUsd.toFixed(2)} of $${event.capUsd.toFixed(2)} spent.${event.payers.length > 0 ? ` Paid by ${oneLine(event.payers.join("; "), 400)}.` : ""}`,
      ];
    case "stage":
      return [paint.bold(STAGES[event.stage](event.total))];
    case "step":
      if (event.step === "set-up") return ["  Running loop/setup.sh"];
      return event.step === "build" ? row(event.id, "building", `attempt ${event.attempt}`) : [];
    case "wait": {
      const until = new Date(event.until);
      const left = formatDuration(Math.max(0, until.getTime() - now));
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
      return [`  ${(event.passed ? paint.green : paint.red)(oneLine(event.detail, 400))}`];
    case "notice":
      return fold("  ", paint.yellow(oneLine(event.text, 600)));
    default:
      return [];
  }
}
