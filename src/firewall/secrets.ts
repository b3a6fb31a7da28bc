import { createHeldSearch } from "./held.ts";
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
export function containsCredential(text: string, held: string[]): boolean {
  return createHeldSearch(held)(text).length > 0;
}

// Some of secretlint's patterns are quadratic, so it sees overlapping windows of a fixed size.
const WINDOW = 4000;
const OVERLAP = 500;

async function secretlint(text: string): Promise<SecretSpan[]> {
  const [{ lintSource }, preset] = await Promise.all([
    import("@secretlint/core"),
    import("@secretlint/secretlint-rule-preset-recommend"),
  ]);
  // With the comment filter, a `secretlint-disable` line in the text would hide what follows it.
  const rules = preset.rules
    .filter((rule) => !rule.meta.id.endsWith("filter-comments"))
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
