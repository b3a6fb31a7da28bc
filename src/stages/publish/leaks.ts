import { containsCredential, findSecrets } from "../../firewall/secrets.ts";
import type { FileChange } from "../../git/change.ts";
import { type Commit, shortId } from "../../git/commits.ts";
import { blobSizes, fingerprintOf, hasBlob, readDiff } from "../../git/diff.ts";
import { quotePath } from "../../git/patch.ts";
import type { Git } from "../../git/run.ts";
import { touchesOf } from "../../git/touches.ts";
import type { State } from "../../state/state.ts";
import { checkCredentials, checkSecrets } from "../../verify/policy/leaks.ts";
import { archivedStates } from "../archives.ts";

/** GitHub takes no larger file. */
const MAX_FILE_BYTES = 100 * 2 ** 20;

/** Why these commits must not leave. Each is read by itself: a secret that a later one removes would be published too. */
export async function findLeaks(git: Git, state: State, commits: Commit[], held: string[]): Promise<string[]> {
  const isApproved = (fingerprint: string): boolean =>
    [state, ...archivedStates(state)].some(({ plan }) => plan.all().some(({ approved }) => approved === fingerprint));
  const leaks: string[] = [];
  for (const { id, parent, message } of commits) {
    const say = (text: string): unknown => leaks.push(`${shortId(id)}: ${text}`);
    const [inMessage] = await findSecrets(message);
    if (containsCredential(message, held)) say("Its message holds a credential of this machine.");
    else if (inMessage) say(`Its message holds what looks like a secret (${inMessage.kind}).`);

    const changes = await readDiff(git, parent || (await git.text(["mktree"])), id);
    // What a merge takes over from a parent is that parent's to answer for.
    const own = new Set((await touchesOf(git, [id])).map(({ path }) => path));
    for (const listed of changes.filter(({ path }) => own.has(path))) {
      const change = listed.content === "too-large" ? await readLarge(git, listed) : listed;
      if (!change) say(`${quotePath(listed.path)} is over 100 MB, which is too large to scan.`);
      const credentials = change ? checkCredentials([change], held) : [];
      const secrets = change && credentials.length === 0 ? await checkSecrets([change]) : [];
      const isDummy = secrets.length > 0 && isApproved(fingerprintOf(changes));
      for (const { text } of isDummy ? [] : [...credentials, ...secrets]) say(text);
    }
  }
  return leaks;
}

/** Without a diff: every line that the old version lacks counts as added. */
async function readLarge(git: Git, change: FileChange): Promise<FileChange | undefined> {
  if (!hasBlob(change.mode)) return change;
  const ids = hasBlob(change.oldMode) ? [change.id, change.oldId] : [change.id];
  if (Math.max(...(await blobSizes(git, ids)).values()) > MAX_FILE_BYTES) return undefined;
  const [after = "", before = ""] = await Promise.all(ids.map((id) => git.text(["cat-file", "blob", id])));
  if (after.includes("\0")) return { ...change, content: "binary", after };
  const known = new Set(before.split("\n"));
  const added = after.split("\n").flatMap((text, at) => (known.has(text) ? [] : [{ number: at + 1, text }]));
  return { ...change, content: "text", added };
}
