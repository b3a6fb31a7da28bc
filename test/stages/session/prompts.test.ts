import { expect, test } from "vitest";
import { quoteData } from "../../../src/firewall/text.ts";
import { readCommit } from "../../../src/git/commits.ts";
import { createPrompter } from "../../../src/stages/session/prompts.ts";
import { MAX_RULE_BYTES } from "../../../src/state/house-rules.ts";
import { stateIn } from "../../../src/state/state.ts";
import { scratchDir } from "../../support/scratch.ts";
import { withJudging } from "../../verify/rig.ts";

test("a builder's first prompt stays under 7,500 bytes with long conventions, full house rules and a spec", () =>
  withJudging(
    { "AGENTS.md": "Name things well.\n".repeat(500), "CLAUDE.md": "Be brief.\n".repeat(500) },
    async (workshop) => {
      const state = stateIn(scratchDir({ "RULES.md": "r".repeat(MAX_RULE_BYTES) }));
      const prompt = await createPrompter(workshop, (await readCommit(workshop.repo.git, "main")) as any, state);
      const text = prompt("build", ["Task T1, for issue #1:", quoteData("spec", "s".repeat(1000))]);
      expect(text).toMatch(/Read AGENTS.md for the rest[\s\S]*Read CLAUDE.md for the rest[\s\S]*r{1000}/);
      expect(Buffer.byteLength(text)).toBeLessThan(7500);
    },
  ));
