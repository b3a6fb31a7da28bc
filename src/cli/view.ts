import type { Emit } from "../stages/events.ts";
import { createNarrator } from "./event-lines.ts";
import { print, printJson } from "./print.ts";

export interface View {
  onEvent: Emit;
  /** Takes the live part off the screen. Later events are still shown. */
  end(): void;
}

/** How a run shows itself: as JSON lines, live in a terminal, or as plain lines. */
export async function openView(json: boolean | undefined): Promise<View> {
  // An action can quote an issue that is then quarantined, and output that is not a screen may be a public CI log.
  if (json) return { onEvent: (event) => event.type !== "action" && printJson(event, 0), end: () => {} };
  const { CI = "", TERM } = process.env;
  if (process.stdout.isTTY && TERM !== "dumb" && ["", "0", "false"].includes(CI))
    return (await import("./live/view.ts")).openLiveView();
  const narrate = createNarrator();
  return { onEvent: (event) => print(...narrate(event)), end: () => {} };
}
