import { formatDuration } from "../../config/duration.ts";
import type { Effort } from "../../stages/dossier/dossier.ts";
import { toneOf } from "../print.ts";
import { type Content, type Html, html } from "./html.ts";

/** `word` picks the colour. */
export function badge(word: string, text = word): Html {
  return html`<span class="badge ${toneOf(word)}">${text}</span>`;
}

/** A sentence of an agent's, with its `code` set as code. Nothing else in it is markup. */
export function prose(text: string): Content {
  return text.split(/`([^`\n]{1,200})`/).map((part, at) => (at % 2 === 1 ? html`<code>${part}</code>` : part));
}

export function bullets(items: Content[]): Content {
  return items.length > 0 && html`<ul>${items.map((item) => html`<li>${item}</li>`)}</ul>`;
}

export function output(text: Content): Html {
  return html`<div class="output" tabindex="0"><div>${text}</div></div>`;
}

/** Such as `2027-01-02 18:40:05`. */
export function formatTime(iso: string): string {
  return iso.slice(0, 19).replace("T", " ");
}

/** What was tried, and what each call cost. */
export function effort({ story, calls }: Effort): Html {
  const steps = story.map((line) => {
    const [, time = "", text = line] = line.match(/^(\d{4}-\d\d-\d\dT\S+) (.*)/s) ?? [];
    return html`<li><time>${formatTime(time).slice(5)}</time><span>${prose(text)}</span></li>`;
  });
  const rows = calls.map(
    ({ role, agent, seconds, inputTokens, outputTokens, costUsd }) =>
      html`<tr><td>${role}<td>${agent}<td>${formatDuration(seconds * 1000)}<td>${(inputTokens + outputTokens).toLocaleString("en")}<td>${costUsd === undefined ? "no price" : `$${costUsd.toFixed(2)}`}`,
  );
  return html`<ol class="story">${steps}</ol>${rows.length > 0 && html`<table class="calls"><tr><th>Call<th>Agent<th>Time<th>Tokens<th>Cost${rows}</table>`}`;
}
