import { createHash } from "node:crypto";
import { formatDuration } from "../../config/duration.ts";
import { plural } from "../../config/plural.ts";
import { shortId } from "../../git/commits.ts";
import { formatSpend, UNSANDBOXED } from "../../stages/close-out/report.ts";
import type { Dossier } from "../../stages/dossier/dossier.ts";
import { lacksPrices } from "../../state/progress.ts";
import { badges, commitCard } from "./commit.ts";
import { counts } from "./diff.ts";
import { createHighlighter } from "./highlight.ts";
import { type Content, Html, html } from "./html.ts";
import { badge, bullets, effort, output, prose } from "./parts.ts";
import { STYLE } from "./style.ts";
import { timeline } from "./timeline.ts";

/** The milestone as one page. Its policy lets in one style sheet and nothing else, should any escaping ever fail. */
export function renderPage(dossier: Dossier): string {
  const { branch, base, commits, complete, running, unsandboxed } = dossier;
  const hash = createHash("sha256").update(STYLE).digest("base64");
  const highlight = createHighlighter();
  const sections: [id: string, title: string, body: Content][] = [
    ["attention", "Needs attention", attention(dossier)],
    ["commits", "Commits", commits.length > 0 && [index(dossier), commits.map((each) => commitCard(each, highlight))]],
    ["not-landed", "Not landed", notLanded(dossier)],
    ["close-out", "Close-out", closeOut(dossier)],
    ["timeline", "Timeline", html`<div class="card">${timeline(dossier.runs)}</div>`],
    ["issues", "Issues", issues(dossier)],
  ];
  const shown = sections.filter(([, , body]) => body);
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-${hash}'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${branch} · maintainer-loop</title>
<style>${new Html(STYLE)}</style>
<main>
<header><p class="dim">maintainer-loop report</p>
<h1>${branch} ${complete ? badge("passed", "complete") : badge("warning", running ? "running" : "not complete")}</h1>
${figures(dossier)}
${unsandboxed && html`<p class="note bad"><b>No sandbox.</b> ${UNSANDBOXED}</p>`}</header>
<nav>${shown.map(([id, title]) => html`<a href="#${id}">${title}</a>`)}</nav>
${shown.map(([id, title, body]) => html`<section id="${id}"><h2>${title}</h2>${body}</section>\n`)}
<footer>Cut from <code>${shortId(base)}</code>. Times are UTC. Agents wrote the specs, messages and findings; the runner ran the tests. To replay every check: <code>maintainer-loop verify</code></footer>
</main>
</html>
`.source;
}

function figures({ commits, attention, issues, spend, capUsd, runs }: Dossier): Html {
  const proven = commits.filter(({ evidence, proof }) => evidence && proof && proof !== "none").length;
  const isPriced = !lacksPrices(spend);
  const tiles = [
    [commits.length, `${commits.length === 1 ? "commit" : "commits"}, ${proven} proven`],
    [attention.length, "to look at"],
    [issues.length, issues.length === 1 ? "issue" : "issues"],
    isPriced
      ? [
          `$${spend.costUsd.toFixed(2)}`,
          `of $${capUsd}, ${plural(spend.calls, "call")}${spend.unpriced > 0 ? `, ${spend.unpriced} unpriced` : ""}`,
        ]
      : [spend.calls, "calls, no price reported"],
    ...(runs.length > 0
      ? [[formatDuration(runs.reduce((sum, run) => sum + run.ms, 0)), `in ${plural(runs.length, "run")}`]]
      : []),
  ];
  return html`<div class="figures">${tiles.map(([figure, label]) => html`<p><b>${figure}</b> ${label}</p>`)}</div>`;
}

function attention({ attention, commits, notLanded }: Dossier): Html {
  if (attention.length === 0) return html`<p class="note good">Nothing waits for a decision.</p>`;
  const anchors = new Set([...commits.map(({ id }) => shortId(id)), ...notLanded.map(({ id }) => id)]);
  const rows = attention.map(
    ({ kind, id, title, reasons }) =>
      html`<li>${badge(kind)}<div><b>${anchors.has(id) ? html`<a href="#${id}">${id}</a>` : id}</b> ${prose(title)}${reasons.map((reason) => html`<p class="dim">${prose(reason)}</p>`)}</div></li>`,
  );
  return html`<ul class="rows">${rows}</ul><p class="hint">Held diffs and quarantined text are not on this page. To read them and decide: <code>maintainer-loop inbox</code></p>`;
}

function index({ commits }: Dossier): Content {
  const rows = commits.map(
    (commit) =>
      html`<li><code class="dim">${shortId(commit.id)}</code><a href="#${shortId(commit.id)}">${commit.subject}</a><p class="facts">${badges(commit)}${counts(commit.diff)}</p></li>`,
  );
  return commits.length > 1 && html`<ol class="rows index">${rows}</ol>`;
}

function notLanded({ notLanded }: Dossier): Content {
  const rows = notLanded.map(
    (task) =>
      html`<li id="${task.id}">${badge(task.state)}<div><b>${task.id}</b> ${prose(task.title)}${task.issue && ` (#${task.issue})`}
${task.calls.length > 0 && html`<details><summary>What was tried: ${formatSpend(task.spend)}</summary>${effort(task)}</details>`}</div></li>`,
  );
  return rows.length > 0 && html`<ul class="rows">${rows}</ul>`;
}

function closeOut({ closeOut: { result, checks, findings, gate } }: Dossier): Content {
  if (result === "none") return false;
  if (result === "due")
    return html`<p class="note waiting">The branch as a whole has not been checked at this tip.</p>`;
  return html`<ul class="rows"><li>${badge(result)}<div>${checks.join(" ")}${bullets(findings.map(prose))}
${gate && html`<details><summary>The gate on a fresh checkout</summary>${output(gate)}</details>`}</div></li></ul>`;
}

function issues({ issues, beyondCap }: Dossier): Content {
  const rows = issues.map(
    ({ number, route, outcome }) => html`<li>${badge(route)}<div><b>#${number}</b> ${prose(outcome)}</div></li>`,
  );
  if (beyondCap.length > 0)
    rows.push(
      html`<li>${badge("later")}<div>Beyond the cap, for a later milestone: ${beyondCap.map((number) => `#${number}`).join(", ")}</div></li>`,
    );
  return rows.length > 0 && html`<ul class="rows">${rows}</ul>`;
}
