import { expect, test } from "vitest";
import { narrow } from "../../src/agents/narrow.ts";

test("drops nulls, unknown keys and the keys of other routes", () => {
  const spec = { title: "T", problem: "P", acceptance: ["A"] };
  const flat = { ...spec, repro: null, evidence: [{ path: "a.js", line: null, note: null, extra: 1 }] };
  expect(narrow("triage", { route: "queued", kind: "bug", spec: flat, question: null, reason: "" })).toEqual({
    kind: "replied",
    reply: { route: "queued", kind: "bug", spec: { ...spec, evidence: [{ path: "a.js", note: "" }] } },
  });
});

test("names each field to change and what it must be, without repeating the answer", () => {
  const { reason }: any = narrow("review", { verdict: "LGTM", findings: [{ severity: "high", text: null }] });
  expect(reason).toMatch(/verdict: .*"pass".*"block".*findings\[0\]\.text: .*expected string/);
  expect(reason).not.toContain("LGTM");
});

test("survives an answer that is nested without end", () => {
  const deep = JSON.parse(`${"[".repeat(50_000)}${"]".repeat(50_000)}`);
  expect(narrow("review", { verdict: "pass", deep }).kind).toBe("replied");
});
