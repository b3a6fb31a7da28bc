import type { Site } from "../site.ts";
import { treeAt } from "../tree.ts";
import { resolveRef } from "../versions.ts";
import { parseWorkflow, usesOf, WORKFLOW_OR_ACTION } from "../workflow.ts";
import { type Pins, type Repairs, repairWorkflows } from "./repair.ts";

/** The repairs for a commit's workflows, with each action's commit looked up on GitHub. Nothing is written. */
export async function prepareRepairs(site: Site, commit: string): Promise<Repairs> {
  const files = await treeAt(site, commit).files(WORKFLOW_OR_ACTION);
  const loose = [...files].flatMap(([path, text]) => usesOf(parseWorkflow(path, text))).filter((use) => !use.isPinned);
  const pins: Pins = new Map();
  for (const [name, { repo, ref }] of new Map(loose.map((use) => [`${use.repo}@${use.ref}`, use]))) {
    const github = repo && (await site.github());
    const pin = github && (await resolveRef(github, repo, ref));
    if (pin) pins.set(name, pin);
  }
  return repairWorkflows(files, pins);
}
