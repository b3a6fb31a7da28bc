import { join } from "node:path";
import type { AgentRole } from "../../config/authority.ts";
import { packageFile } from "../../config/package-files.ts";
import { readText } from "../../config/text-file.ts";
import { quoteData } from "../../firewall/text.ts";
import type { Commit } from "../../git/commits.ts";
import { readFile } from "../../git/store.ts";
import { readHouseRules } from "../../state/house-rules.ts";
import type { State } from "../../state/state.ts";
import type { Workshop } from "../../verify/workshop.ts";
import { CONTRACTS } from "./contracts.ts";

/** A role's whole prompt: what never changes comes first, so that the model's cache hits, and this call's `parts` last. */
export type Prompter = (role: AgentRole, parts: (string | false | undefined)[]) => string;

const FILES: Record<AgentRole, string> = {
  triage: "loop/prompts/triage.md",
  plan: "loop/prompts/plan.md",
  build: "loop/prompts/build.md",
  review: ".claude/agents/loop-reviewer.md",
  judge: ".claude/agents/loop-judge.md",
};
const CONVENTION_FILES = ["AGENTS.md", "CLAUDE.md"];
const MAX_CONVENTION_BYTES = 2200;
const MAX_PROMPT_BYTES = 100_000;

export async function createPrompter({ repo, store }: Workshop, base: Commit, state: State): Promise<Prompter> {
  const files = await Promise.all(CONVENTION_FILES.map((name) => readFile(store, base.tree, name)));
  const conventions = describeConventions(files.map((file) => file?.bytes.toString().trim() ?? ""));
  return (role, parts) => {
    const writesOrReviews = role === "build" || role === "review";
    const rules = writesOrReviews && readHouseRules(state);
    return `${[
      `You are the ${role} agent of maintainer-loop. You run unattended, in a checkout of the repository.`,
      instructionsFor(repo.root, role),
      CONTRACTS[role],
      writesOrReviews && conventions,
      rules && `# The maintainer's house rules\n\n${rules}`,
      "# This call",
      ...parts,
    ]
      .filter(Boolean)
      .join("\n\n")}\n`;
  };
}

/** Read anew for every call, from the user's checkout. The shipped text serves where that has none. */
function instructionsFor(root: string, role: AgentRole): string {
  const shipped = packageFile(`templates/${FILES[role].replace(/^\./, "")}`);
  const text = readText(join(root, FILES[role]), MAX_PROMPT_BYTES) ?? readText(shipped) ?? "";
  return text.replace(/^\s*---[ \t]*\n.*?\n---[ \t]*\n/s, "").trim();
}

function describeConventions(texts: string[]): string {
  // One of the two is often just a pointer to the other, or a copy.
  const own = CONVENTION_FILES.flatMap((name, at) => {
    const text = texts[at] ?? "";
    return /^(?:@(?:\.\/)?\w+\.md)?$/.test(text) || texts.indexOf(text) < at ? [] : [{ name, text }];
  });
  const parts = own.map(({ name, text }) => {
    const start = Buffer.from(text).toString("utf8", 0, Math.floor(MAX_CONVENTION_BYTES / own.length));
    return start === text
      ? quoteData(name, text)
      : `${quoteData(name, start.replace(/\n[^\n]*$/, ""))}\nRead ${name} for the rest.`;
  });
  return parts.length > 0
    ? `# The repository's conventions\n\nFollow them in code and tests.\n\n${parts.join("\n\n")}`
    : "";
}
