import { join } from "node:path";
import { readText } from "../config/text-file.ts";
import type { FileChange } from "../git/change.ts";
import { checkPolicy, gateFilesOf, type Objection } from "./policy.ts";
import { scriptPath } from "./scripts.ts";
import { checkUnread } from "./unread.ts";
import type { Workshop } from "./workshop.ts";

/** The policy, with this repository's settings. It serves the loop's own commits, `verify` and pull requests. */
export async function inspect(
  {
    repo,
    store,
    config,
    rules,
    scripts,
    secrets,
  }: Pick<Workshop, "repo" | "store" | "config" | "rules" | "scripts" | "secrets">,
  changes: FileChange[],
): Promise<Objection[]> {
  const gateScripts = (["gate", "test", "smoke"] as const).map((name) => scripts.get(scriptPath(name)) ?? "");
  const gateFiles = gateFilesOf(gateScripts, readText(join(repo.root, "package.json")), rules);
  const unread = await checkUnread(store.git, changes, secrets);
  if (unread.length > 0) return unread;
  return checkPolicy(changes, { rules, heldSecrets: secrets, maxLines: config.limits.diffLines, gateFiles });
}
