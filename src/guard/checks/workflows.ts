import { posix } from "node:path";
import * as z from "zod";
import type { Severity, Sighting } from "../check.ts";
import { linterCheck } from "../linter.ts";
import { WORKFLOW, WORKFLOW_OR_ACTION } from "../workflow.ts";

const SEVERITIES: Record<string, Severity> = { High: "high", Medium: "medium" };

const point = z.object({ row: z.int(), column: z.int() });
const zizmorFinding = z.object({
  ident: z.string(),
  desc: z.string(),
  determinations: z.object({ severity: z.string() }),
  locations: z.array(
    z.object({
      symbolic: z.object({
        kind: z.string(),
        annotation: z.string(),
        key: z.object({ Local: z.object({ given_path: z.string() }) }),
        route: z.object({ route: z.array(z.object({ Key: z.string().optional() })) }),
      }),
      concrete: z.object({ location: z.object({ start_point: point, end_point: point }) }),
    }),
  ),
});

export const zizmor = linterCheck({
  name: "zizmor",
  reads: WORKFLOW_OR_ACTION,
  args: ["--offline", "--no-progress", "--quiet", "--no-config", "--strict-collection", "--format", "json-v1"],
  finished: [0, 11, 12, 13, 14],
  parse: (output, files) =>
    z
      .array(zizmorFinding)
      .parse(output)
      // The check of unpinned actions reports these, with or without zizmor.
      .filter(({ ident }) => ident !== "unpinned-uses")
      .map(({ ident, desc, determinations, locations }): Sighting => {
        const place = locations.find(({ symbolic }) => symbolic.kind === "Primary") ?? locations[0];
        const finding = { rule: ident, severity: SEVERITIES[determinations.severity] ?? "low" };
        if (!place) return { ...finding, identity: desc, text: `${desc}.` };
        const { annotation, key, route } = place.symbolic;
        const { start_point: start, end_point: end } = place.concrete.location;
        const path = posix.normalize(key.Local.given_path);
        const line = Buffer.from(files.get(path)?.split("\n")[start.row] ?? "");
        // A step's number changes when one is put before it, and a block's text with any edit inside it.
        const keys = route.route.flatMap(({ Key }) => Key ?? []).join(".");
        const isBlock = start.row !== end.row || ident === "artipacked";
        const code = isBlock ? "" : keyOf(line.subarray(start.column, end.column).toString());
        return {
          ...finding,
          path,
          line: start.row + 1,
          identity: `${keys} ${annotation} ${code}`,
          text: `${desc}: ${annotation}.`,
        };
      }),
});

const actionlintFinding = z.object({ message: z.string(), filepath: z.string(), line: z.int(), kind: z.string() });

export const actionlint = linterCheck({
  name: "actionlint",
  reads: WORKFLOW,
  args: ["-format", "{{json .}}", "-shellcheck=", "-pyflakes=", "-config-file", "/dev/null"],
  finished: [0, 1],
  parse: (output, files) =>
    z
      .array(actionlintFinding)
      .parse(output)
      .map(({ message, filepath, line, kind }) => {
        const path = posix.normalize(filepath);
        const code = keyOf(files.get(path)?.split("\n")[line - 1] ?? "");
        const identity = `${message.replace(/line:\d+,col:\d+/g, "")} ${code}`;
        return { rule: kind, severity: "medium", path, line: line || undefined, identity, text: message };
      }),
});

/** A line without what pinning changes: an action's version and the comment after it. */
function keyOf(code: string): string {
  return (/uses["']?:/.test(code) ? code.replace(/@.*/s, "") : code).trim();
}
