import fc from "fast-check";
import { expect, test } from "vitest";
import { readText } from "../../src/config/text-file.ts";
import { addHouseRule, MAX_RULE_BYTES, readHouseRules } from "../../src/state/house-rules.ts";
import { stateIn } from "../../src/state/state.ts";
import { project } from "../support/project.ts";
import { scratchDir, writeFiles } from "../support/scratch.ts";

test("the same rule is kept once, and markup in it stays text", () => {
  const state = stateIn(scratchDir());
  expect(addHouseRule(state, "No <!-- in docs", "T1").kind).toBe("added");
  expect(addHouseRule(state, "no <!-- in  docs.", "T2").kind).toBe("known");
  addHouseRule(state, "# Not in use", "T3");
  expect(readHouseRules(state)).toBe("- No <! -- in docs\n- # Not in use");
});

test("the rules in use stay short, the newest and a person's own stay in use, and no text is lost", () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 600 }), { maxLength: 10 });
  const property = fc.property(sizes, (lengths) => {
    const state = stateIn(scratchDir());
    writeFiles(state.dir, { "RULES.md": "\uFEFF# Mine\r\n\r\n* Tabs, never spaces\r\n" });
    const rules = lengths.map((length, at) => `${at}${"é".repeat(length)}`);
    for (const rule of rules) {
      const { kind } = addHouseRule(state, rule, "T1");
      expect(readHouseRules(state).includes(rule)).toBe(kind === "added");
    }
    expect(Buffer.byteLength(readHouseRules(state))).toBeLessThanOrEqual(MAX_RULE_BYTES);
    expect(readHouseRules(state)).toContain("Tabs, never spaces");
    for (const rule of rules) expect(readText(`${state.dir}/RULES.md`)).toContain(`- ${rule} `);
  });
  fc.assert(property, { seed: 1, numRuns: 15 });
});

test("with full rules and long conventions, a builder's first prompt is under 7,500 bytes", async () => {
  const repo = await project({
    files: { "AGENTS.md": "A convention of this repository.\n".repeat(200) },
    agent: {
      triage: ({ queued }) =>
        queued({
          problem: "The value is wrong here. ".repeat(20),
          acceptance: Array(4).fill("It is right. ".repeat(6)),
        }),
      build: ({ prompt, done, honest }) => done({ ...honest(), why: `${Buffer.byteLength(prompt)} bytes` }),
    },
  });
  addHouseRule(stateIn(`${repo.dir}/.loop`), "x".repeat(MAX_RULE_BYTES - 2), "T9");
  await repo.loop("fix", "1");
  expect(repo.logs("T1", "build")[0]).toContain("x".repeat(MAX_RULE_BYTES - 2));
  expect(Number(repo.commits()[0].match(/(\d+) bytes/)[1])).toBeLessThan(7500);
});
