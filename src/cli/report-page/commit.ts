import { plural } from "../../config/plural.ts";
import { shortId } from "../../git/commits.ts";
import { formatSpend } from "../../stages/close-out/report.ts";
import type { DossierCommit, Evidence } from "../../stages/dossier/dossier.ts";
import type { Work } from "../../state/spec-fields.ts";
import { isFailure } from "../../verify/output.ts";
import { counts, diffSection } from "./diff.ts";
import type { Highlighter } from "./highlight.ts";
import { type Content, type Html, html } from "./html.ts";
import { badge, bullets, effort, output, prose } from "./parts.ts";

/** One commit, in the order in which a reviewer asks: what was wanted, does it work, who checked, what changed. */
export function commitCard(commit: DossierCommit, highlight: Highlighter): Html {
  const { id, subject, why, task, spec, evidence, diff } = commit;
  return html`<article id="${shortId(id)}">
<header><h3>${subject}</h3><p class="facts"><a href="#${shortId(id)}"><code>${shortId(id)}</code></a>${task && html`<span class="dim">${task}</span>`}${badges(commit)}</p></header>
${why && why !== spec?.problem && html`<p class="text">${prose(why)}</p>`}
${spec && specSection(spec)}
${evidence && proofSection(commit, evidence)}
${evidence && reviewSection(evidence)}
<h4>Diff ${counts(diff)}</h4>${diffSection(id, diff, highlight)}
${evidence && html`<details class="more"><summary>${plural(evidence.attempts, "attempt")}, ${formatSpend(evidence.spend)}</summary>${effort(evidence)}${evidence.notes && html`<h4>The builder's notes</h4><p class="text">${prose(evidence.notes)}</p>`}</details>`}
${spec && html`<p class="hint">To send it back: <code>maintainer-loop revise ${task} "what to change"</code> or <code>maintainer-loop drop ${task}</code></p>`}
</article>`;
}

export function badges({ task, proof, evidence }: DossierCommit): Content {
  if (!task) return badge("unproven", "not the loop's");
  const findings = evidence?.findings.length ?? 0;
  return [
    proof && proof !== "none" ? badge(proof) : badge("unproven"),
    (!evidence || evidence.rewritten) && badge("rewritten"),
    evidence?.approved && badge("approved", "approved by you"),
    findings > 0 ? badge("warning", plural(findings, "finding")) : evidence?.verdict && badge("passed", "reviewed"),
  ];
}

function specSection({ kind, trusted, title, problem, evidence, repro, acceptance }: Work): Html {
  const places = evidence.map(({ path, line, note }) => html`<code>${path}${line && `:${line}`}</code> ${prose(note)}`);
  return html`<div class="pair">
<div><h4>Spec <span class="dim">${kind}, from ${trusted ? "a maintainer" : "the public"}</span></h4><p class="text">${prose(problem || title)}</p>${bullets(places)}${repro && output(repro)}</div>
${acceptance.length > 0 && html`<div><h4>Acceptance</h4>${bullets(acceptance.map(prose))}</div>`}
</div>`;
}

function proofSection({ proof, undo }: DossierCommit, { tests, red, gate, rewritten }: Evidence): Html {
  const before =
    proof && proof !== "none"
      ? html`<div class="red"><h4>Fails without the ${proof === "pin" ? "behaviour" : "fix"} <span class="dim">${tests}</span></h4>${failingOutput(red || "(no output)")}</div>`
      : html`<div><h4>Unproven</h4><p class="note waiting">No test was seen to fail without this change and pass with it. Only the gate and the review stand behind it.</p></div>`;
  const edits = undo.map(
    ({ path, find, replace }) => html`<code>${path}</code>: <code>${find}</code> → <code>${replace}</code>`,
  );
  return html`${rewritten && html`<p class="note waiting">The runner has no record of this very commit. If it was amended or rebased, the evidence below is of its earlier form.</p>`}
<div class="pair">${before}<div class="green"><h4>The gate passes with it</h4>${output(gate || "(no output)")}</div></div>
${edits.length > 0 && html`<h4>Edits that took the behaviour out for the failing run</h4>${bullets(edits)}`}`;
}

/** Opens at the first failure. What comes before it is folded. */
function failingOutput(red: string): Html {
  const lines = red.split("\n");
  const first = lines.findIndex(isFailure);
  const start = first > 2 ? first : 0;
  const rest = lines.slice(start).map((line) => (isFailure(line) ? html`<mark>${line}</mark>\n` : `${line}\n`));
  return output(
    html`${start > 0 && html`<details><summary>${plural(start, "earlier line")}</summary>${lines.slice(0, start).join("\n")}</details>`}${rest}`,
  );
}

function reviewSection({ verdict, findings }: Evidence): Html {
  const summary = verdict
    ? `${verdict.replaceAll("-", " ")}${findings.length > 0 ? "" : ", no findings"}`
    : "no verdict on record";
  return html`<h4>Review <span class="dim">${summary}</span></h4>${bullets(findings.map(prose))}`;
}
