// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are GitHub's expressions
import { type Document, isMap, type YAMLMap } from "yaml";
import type { Files } from "../tree.ts";
import type { Version } from "../versions.ts";
import { field, jobsOf, parseWorkflow, stepsOf, triggersOf, usesOf, WORKFLOW } from "../workflow.ts";
import { type Editor, editYaml } from "./editor.ts";

const TIMEOUT_MINUTES = 60;
const READ_ONLY = { contents: "read" };
const CONCURRENCY = {
  group: "${{ github.workflow }}-${{ github.ref }}",
  "cancel-in-progress": "${{ github.event_name == 'pull_request' }}",
};
/** Where a later run on the same ref makes an earlier one needless. A group would drop an issue's or a caller's run. */
const SUPERSEDED = ["push", "pull_request", "merge_group", "schedule", "workflow_dispatch"];
const WRITING_TEXT =
  /github[._]token|\bgit\b[^\n"]{0,80}\bpush\b|"run":"[^"]{0,500}(?<!--)\b(?:release|deploy|publish)\b/i;
const WRITING_ACTION =
  /release|publish|deploy|pages|label|stale|lock|script|pull-request|commit|push|comment|merge|changeset|codeql|sarif|attest|report|review/i;
/** Its verifier refuses a reference by commit. */
const MUST_STAY_A_TAG = "slsa-framework/slsa-github-generator";

export interface Repairs {
  /** Only the files that changed. */
  files: Files;
  made: string[];
  /** What was left for a person, and why. */
  left: string[];
}

/** By `owner/name@ref`. */
export type Pins = Map<string, Version>;

interface Bench {
  document: Document;
  editor: Editor;
  made: Set<string>;
  left: Set<string>;
}

/** The mechanical repairs of workflows and actions. One that could break a job is left, and named. */
export function repairWorkflows(files: Files, pins: Pins): Repairs {
  const repairs: Repairs = { files: new Map(), made: [], left: [] };
  for (const [path, text] of files) {
    const document = parseWorkflow(path, text);
    const bench: Bench = { document, editor: editYaml(text, document), made: new Set(), left: new Set() };
    pinActions(bench, pins);
    if (WORKFLOW.test(path) && isMap(document.contents)) harden(bench, document.contents);
    const repaired = bench.editor.finish();
    if (repaired === undefined) bench.left.add("its layout cannot be edited safely");
    else if (repaired !== text) {
      repairs.files.set(path, repaired);
      repairs.made.push(`${path}: ${[...bench.made].join(", ")}`);
    }
    repairs.left.push(...[...bench.left].map((reason) => `${path}: ${reason}`));
  }
  return repairs;
}

function pinActions({ document, editor, made, left }: Bench, pins: Pins): void {
  for (const { node, value, repo, ref } of usesOf(document).filter(({ isPinned }) => !isPinned)) {
    const pin = pins.get(`${repo}@${ref}`);
    if (repo === MUST_STAY_A_TAG) left.add(`${value} works only by its tag`);
    else if (!pin) left.add(`${value} could not be looked up, so it is not pinned`);
    else {
      editor.replace(node, `${value.slice(0, -ref.length)}${pin.commit}`, pin.name);
      made.add("pinned actions");
    }
  }
}

function harden(bench: Bench, root: YAMLMap): void {
  const { document, editor, made, left } = bench;
  const add = (label: string, ...addition: Parameters<Editor["add"]>): void => {
    editor.add(...addition);
    made.add(label);
  };
  const jobs = jobsOf(document).map(({ id, job }) => ({ id, job, mayWrite: mayWrite(document, root, job) }));

  const bare = jobs.filter(({ job }) => !job.has("permissions"));
  const granted = field(document, root, "permissions");
  if (!granted && !bare.some((job) => job.mayWrite)) add("read-only permissions", root, "on", "permissions", READ_ONLY);
  else if (!granted || String(granted) === "write-all") {
    for (const { id, job, mayWrite } of bare) {
      if (mayWrite) left.add(`job ${id} may need to write, so choose its permissions yourself`);
      else if (!job.has("permissions")) add("read-only permissions", job, "runs-on", "permissions", READ_ONLY);
    }
  }

  const events = Object.keys(triggersOf(document));
  if (!root.has("concurrency") && events.length > 0 && events.every((event) => SUPERSEDED.includes(event))) {
    add("a concurrency group", root, "on", "concurrency", CONCURRENCY);
  }

  const kept = new Set(jobs.flatMap(({ job, mayWrite }) => (mayWrite ? checkoutsOf(document, job) : [])));
  for (const { id, job } of jobs) {
    if (!job.has("uses") && !job.has("timeout-minutes")) {
      add(`time-outs of ${TIMEOUT_MINUTES} minutes`, job, "runs-on", "timeout-minutes", TIMEOUT_MINUTES);
    }
    for (const step of checkoutsOf(document, job)) {
      const inputs = field(document, step, "with");
      if (kept.has(step)) left.add(`job ${id} may push, so its checkout keeps its credentials`);
      else if (isMap(inputs)) add("no persisted credentials", inputs, undefined, "persist-credentials", false);
      else if (!step.has("with"))
        add("no persisted credentials", step, "uses", "with", { "persist-credentials": false });
    }
  }
}

/** The checkouts that do not say whether to keep their credentials. */
function checkoutsOf(document: Document, job: YAMLMap): YAMLMap[] {
  return [...new Set(stepsOf(document, job))].filter((step) => {
    const inputs = field(document, step, "with");
    const isCheckout = /^actions\/checkout@/i.test(String(field(document, step, "uses")));
    return isCheckout && !(isMap(inputs) && inputs.has("persist-credentials"));
  });
}

function mayWrite(document: Document, root: YAMLMap, job: YAMLMap): boolean {
  const text = JSON.stringify([job.toJS(document), field(document, root, "env")]);
  const actions = stepsOf(document, job).map((step) => String(field(document, step, "uses") ?? "").replace(/@.*/s, ""));
  const grants = JSON.stringify(field(document, job, "permissions") ?? field(document, root, "permissions") ?? "");
  if (grants !== '""' && !/"contents":"write"|write-all/.test(grants)) return false;
  return (
    job.has("uses") ||
    grants.includes('"contents"') ||
    WRITING_TEXT.test(text) ||
    actions.some((name) => WRITING_ACTION.test(name))
  );
}
