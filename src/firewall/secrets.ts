import { createCredentialSearch } from "./credentials.ts";
import { isPlaceholder, matchSecrets, type SecretSpan } from "./secret-patterns.ts";

export type SecretFinding = { kind: string; line: number };

/** The lines, counted from 1, that look like they hold a secret. A finding never carries the value. */
export async function findSecrets(text: string): Promise<SecretFinding[]> {
  const spans = [...matchSecrets(text), ...(await secretlint(text))].sort((a, b) => a.start - b.start);
  const findings: SecretFinding[] = [];
  let line = 1;
  let lineEnd = text.indexOf("\n");
  for (const { kind, start } of spans) {
    for (; lineEnd >= 0 && lineEnd < start; line++) lineEnd = text.indexOf("\n", lineEnd + 1);
    if (findings.at(-1)?.line !== line) findings.push({ kind, line });
  }
  return findings;
}

/** Whether text holds one of the runner's own credentials, plain, encoded or split. */
export function containsCredential(text: string, credentials: string[]): boolean {
  return createCredentialSearch(credentials)(text).length > 0;
}

// Some of secretlint's patterns are quadratic, so it sees overlapping windows of a fixed size.
const WINDOW = 4000;
const OVERLAP = 500;
// The first lets a `secretlint-disable` line hide what follows. Our rule for URLs replaces the others, which flag `user:pass`.
const UNWANTED_RULES = /(?:filter-comments|basicauth|database-connection-string)$/;

async function secretlint(text: string): Promise<SecretSpan[]> {
  const [{ lintSource }, { secretLintProfiler }, preset] = await Promise.all([
    import("@secretlint/core"),
    import("@secretlint/profiler"),
    import("@secretlint/secretlint-rule-preset-recommend"),
  ]);
  // The profiler has no switch. It keeps every mark and searches them all at each new one: minutes after a large diff.
  secretLintProfiler.mark = () => {};
  const rules = preset.rules
    .filter((rule) => !UNWANTED_RULES.test(rule.meta.id))
    .map((rule) => ({ id: rule.meta.id, rule }));
  const spans: SecretSpan[] = [];
  for (let offset = 0; offset < text.length; offset += WINDOW) {
    const content = text.slice(offset, offset + WINDOW + OVERLAP);
    const { messages } = await lintSource({
      source: { content, filePath: "text.txt", ext: ".txt", contentType: "text" },
      options: { maskSecrets: true, config: { rules } },
    });
    for (const { ruleId, range } of messages) {
      const [start, end] = range;
      if (isPlaceholder(content.slice(start, end))) continue;
      spans.push({ kind: `${ruleId.replace(/^.*-rule-/, "")} secret`, start: offset + start, end: offset + end });
    }
  }
  return spans;
}
