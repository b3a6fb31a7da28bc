import { formatDuration } from "../../config/duration.ts";
import { plural } from "../../config/plural.ts";
import type { Run, Span } from "../../stages/dossier/timeline.ts";
import { shortName } from "../event-lines.ts";
import { type Html, html } from "./html.ts";
import { formatTime } from "./parts.ts";

const MAX_RUNS = 20;

/** A lane for each issue and task, and a bar for each step. */
export function timeline(runs: Run[]): Html {
  if (runs.length === 0) return html`<p class="dim">No run is on record in .loop/logs.</p>`;
  const shown = runs.slice(-MAX_RUNS);
  const steps = new Set(shown.flatMap((run) => run.spans.map((span) => span.step)));
  return html`<p class="legend">${[...steps].map((step) => html`<span class="${step}">${step}</span>`)}</p>
${runs.length > shown.length && html`<p class="cut">Cut: ${plural(runs.length - shown.length, "earlier run")}. See them with <code>maintainer-loop logs</code></p>`}
${shown.map(chart)}`;
}

function chart({ command, startedAt, ms, spans }: Run): Html {
  const lanes = new Map<string, Span[]>();
  for (const span of spans) lanes.set(span.id, [...(lanes.get(span.id) ?? []), span]);
  const percent = (part: number): string => `${((100 * part) / Math.max(1, ms)).toFixed(2)}%`;
  // Drawn in SVG, whose sizes are attributes: the page's policy allows no inline style.
  const bar = ({ step, from, to }: Span): Html =>
    html`<rect class="${step}" x="${percent(from)}" width="${percent(Math.max(to - from, ms / 400))}" height="100%" rx="2"><title>${step}, ${formatDuration(to - from)}</title></rect>`;
  const rows = [...lanes].map(
    ([id, own]) =>
      html`<span>${shortName(id)}</span><svg role="img" aria-label="${own.map((span) => span.step).join(", ")}">${own.map(bar)}</svg>`,
  );
  return html`<h4><code>${command}</code> <span class="dim">${formatTime(startedAt)} UTC</span></h4>
<div class="lanes">${rows}<span></span><p class="axis"><span>0s</span><span>${formatDuration(ms / 2)}</span><span>${formatDuration(ms)}</span></p></div>`;
}
