import fc from "fast-check";
import { expect, test } from "vitest";
import { formatMessage } from "../../../src/git/message.ts";
import { composePull } from "../../../src/stages/publish/pull-text.ts";
import { quarantine } from "../../../src/state/logs.ts";
import { stateIn } from "../../../src/state/state.ts";
import { scratchDir } from "../../support/scratch.ts";

function factsOf(count, text, dir = scratchDir()): any {
  const numbers = Array.from({ length: count }, (_, at) => at + 1);
  const history = { proof: "red-green: a.test.js", red: text, gate: text, verdict: "pass", findings: [text] };
  const message = (issue) =>
    formatMessage({
      subject: "fix: a",
      why: "",
      milestone: "m",
      task: `T${issue}`,
      issue,
      proof: "red-green",
      undo: [],
    });
  return {
    state: stateIn(dir),
    histories: numbers.map((issue) => ({ ...history, id: `T${issue}` })),
    overview: {
      milestone: { name: "m" },
      closeOut: "due",
      tasks: numbers.map((issue) => ({ issue, state: "landed" })),
    },
    commits: numbers.map((issue) => ({ id: "a".repeat(40), message: message(issue) })),
    isWhole: true,
    isSandboxed: true,
    redact: (same) => same,
  };
}

test.each([30, 300, 1000])(
  "%i commits fit GitHub's limit beside a person's text, with every closing reference",
  (count) => {
    const added = "mine ".repeat(4000);
    const { body } = composePull(factsOf(count, "output ".repeat(600)), { title: "Mine", body: added });
    expect(body.length).toBeLessThanOrEqual(65_536);
    expect(body.startsWith(added)).toBe(true);
    expect(body.match(/^Closes #\d+$/gm)).toHaveLength(count);
  },
);

test("evidence can neither mention, close, nor end the generated part", () => {
  const dir = scratchDir();
  const end = composePull(factsOf(1, "", dir))
    .body.split("\n")
    .at(-1);
  const pieces = fc.constantFrom(
    "@owner",
    "`@org/team`",
    "fixes #9",
    "Closes",
    " ",
    "\n",
    "#9",
    "```",
    "</details>",
    end,
  );
  fc.assert(
    fc.property(fc.array(pieces, { maxLength: 8 }), (parts) => {
      const facts = factsOf(1, parts.join(""), dir);
      const first = composePull(facts);
      expect(composePull(facts, first)).toEqual(first);
      expect(first.body.match(/\b(?:closes|fixes)\s+#\d+/gi)).toEqual(["Closes #1"]);
      expect(first.body.replace(/^(`{3,})text\n.*?\n\1$/gms, "")).not.toContain("@");
    }),
    { seed: 1 },
  );
});

test("an issue that was in quarantine gets no evidence, and one with a task still to land is not closed", () => {
  const facts = factsOf(1, "the exploit");
  quarantine(facts.state, "#1", "details");
  facts.overview.tasks.push({ issue: 1, state: "held" });
  expect(composePull(facts).body).not.toMatch(/exploit|details|Closes/);
});

test("the title follows the branch until a person changes it", () => {
  const first = composePull(factsOf(1, ""));
  expect(composePull(factsOf(2, ""), first).title).toBe("m: 2 commits from maintainer-loop");
  const renamed = composePull(factsOf(2, ""), { ...first, title: "Mine" });
  expect(composePull(factsOf(3, ""), renamed).title).toBe("Mine");
});
