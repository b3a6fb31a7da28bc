import { version } from "../../package.json";
import type { Scan } from "../guard/scan.ts";
import type { KnownFinding } from "../guard/state.ts";

const LEVELS = { high: "error", medium: "warning", low: "note" };

/** SARIF 2.1.0. Known findings are in it too, or a viewer would take them for mended. */
export function toSarif({ checks, findings, known }: Scan): object {
  const ruleIds = new Set([...findings, ...known].map(ruleIdOf));
  const notifications = checks
    .filter(({ detail }) => detail)
    .map(({ name, status, detail }) => ({
      level: status === "broken" ? "error" : "note",
      message: { text: `${name} (${status}): ${detail}` },
    }));
  const run = {
    tool: { driver: { name: "maintainer-loop guard", version, rules: [...ruleIds].map((id) => ({ id })) } },
    invocations: [
      {
        executionSuccessful: checks.every(({ status }) => status !== "broken"),
        toolExecutionNotifications: notifications,
      },
    ],
    results: [...findings.map((item) => resultOf(item, "new")), ...known.map((item) => resultOf(item, "unchanged"))],
  };
  return { $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] };
}

function resultOf(finding: KnownFinding, baselineState: string): object {
  const { key, severity, text, path, line, commit } = finding;
  // GitHub's code scanning refuses a result without a location, and branch rules are in no file.
  const uri = (path ?? ".").split("/").map(encodeURIComponent).join("/");
  return {
    ruleId: ruleIdOf(finding),
    level: LEVELS[severity],
    baselineState,
    message: { text: commit ? `${text} Commit ${commit}.` : text },
    locations: [{ physicalLocation: { artifactLocation: { uri }, region: line && { startLine: line } } }],
    partialFingerprints: { "identity/v1": key },
  };
}

function ruleIdOf(finding: KnownFinding): string {
  return `${finding.class}/${finding.rule}`;
}
