import { type Document, isAlias, isMap, isScalar, isSeq, parseDocument, type Scalar, type YAMLMap } from "yaml";
import { LoopError } from "../config/errors.ts";

export const WORKFLOW = /^\.github\/workflows\/[^/]+\.ya?ml$/;
export const WORKFLOW_OR_ACTION = new RegExp(`${WORKFLOW.source}|(?:^|/)action\\.ya?ml$`);
export const NO_WORKFLOWS = { status: "does-not-apply", detail: "there are no workflows" } as const;

/** A `uses:` of something outside the repository. */
export interface Use {
  node: Scalar;
  value: string;
  /** `owner/name`; undefined for a container image, or a value that GitHub would refuse. */
  repo: string | undefined;
  ref: string;
  isPinned: boolean;
}

export function parseWorkflow(path: string, text: string): Document {
  const document = parseDocument(text, { prettyErrors: false, logLevel: "error" });
  const [fault] = document.errors;
  if (fault) throw new LoopError(`${path}:${lineAt(text, fault.pos[0])}: this is not valid YAML: ${fault.message}.`);
  return document;
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}

/** The value of a key, through an alias. */
export function field(document: Document, map: unknown, key: string): unknown {
  const pair = isMap(map) ? map.items.find((item) => String(resolve(document, item.key)) === key) : undefined;
  return resolve(document, pair?.value ?? undefined);
}

export function jobsOf(document: Document): { id: string; job: YAMLMap }[] {
  const jobs = field(document, document.contents, "jobs");
  return (isMap(jobs) ? jobs.items : []).flatMap(({ key, value }) => {
    const job = resolve(document, value);
    return isMap(job) ? [{ id: String(key), job }] : [];
  });
}

export function stepsOf(document: Document, job: unknown): YAMLMap[] {
  const steps = field(document, job, "steps");
  return (isSeq(steps) ? steps.items : []).map((step) => resolve(document, step)).filter((step) => isMap(step));
}

/** Each event with its filters. */
export function triggersOf(document: Document): Record<string, Record<string, unknown> | null> {
  const on = document.toJS()?.on ?? {};
  return typeof on === "object" && !Array.isArray(on)
    ? on
    : Object.fromEntries([on].flat().map((name) => [name, null]));
}

export function usesOf(document: Document): Use[] {
  const jobs = jobsOf(document).map(({ job }) => job);
  const steps = [...jobs, field(document, document.contents, "runs")].flatMap((job) => stepsOf(document, job));
  const nodes = new Set(
    [...jobs, ...steps].map((holder) => field(document, holder, "uses")).filter((node) => isScalar(node)),
  );
  return [...nodes].flatMap((node) => {
    const value = String(node.value).trim();
    const [, repo, ref = ""] = /^(\w[\w-]*\/(?!\.+[/@])[\w.-]+)(?:\/[^@]*)?@(\w[\w./+-]*)$/.exec(value) ?? [];
    const isPinned = /@(?:sha256:[0-9a-f]{64}|[0-9a-f]{40})$/i.test(value);
    return value.startsWith("./") ? [] : [{ node, value, repo, ref, isPinned }];
  });
}

function resolve(document: Document, node: unknown): unknown {
  return isAlias(node) ? node.resolve(document) : node;
}
