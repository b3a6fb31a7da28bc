import { containsCredential, findSecrets } from "../../firewall/secrets.ts";
import type { FileChange } from "../../git/change.ts";
import { quotePath } from "../../git/patch.ts";
import { hold, type Objection } from "./objection.ts";

const REMEDY = "holds a credential of this machine. Remove it: such a change cannot be approved.";

export function checkCredentials(changes: FileChange[], credentials: string[]): Objection[] {
  return changes.flatMap((change): Objection[] => {
    if (change.status === "deleted") return [];
    const { path } = change;
    if (change.status !== "modified" && containsCredential(path, credentials))
      return [{ kind: "credential", effect: "fail", text: `The name of a new file ${REMEDY}` }];
    if (!containsCredential(addedText(change), credentials)) return [];
    return [{ kind: "credential", effect: "fail", path, text: `${quotePath(path)} ${REMEDY}` }];
  });
}

export async function checkSecrets(changes: FileChange[]): Promise<Objection[]> {
  const objections: Objection[] = [];
  for (const change of changes.filter(({ added }) => added.length > 0)) {
    // A line that was only moved or indented brings nothing new.
    const known = new Set(change.removed.map(({ text }) => text.trim()));
    const findings = await findSecrets(addedText(change));
    const found = findings.find(({ line }) => !known.has(change.added[line - 1]?.text.trim() ?? ""));
    if (!found) continue;
    const where = `at line ${change.added[found.line - 1]?.number} (${found.kind})`;
    const advice = "Remove it, or use a value that is plainly made up. A person can approve a dummy key.";
    objections.push(hold("secret", change.path, `gains what looks like a secret ${where}.`, advice));
  }
  return objections;
}

function addedText(change: FileChange): string {
  // Without its zero bytes, UTF-16 reads as ASCII.
  if (change.content === "binary") return change.oldId === change.id ? "" : change.after.replaceAll("\0", "");
  return change.added.map(({ text }) => text).join("\n");
}
