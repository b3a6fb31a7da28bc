import { oneLine } from "../../firewall/text.ts";
import { shortId } from "../../git/commits.ts";
import { findCommit, type Repo } from "../../git/repo.ts";
import { findHugeCommit } from "../../git/weigh.ts";
import { Refused } from "./foreign-files.ts";
import { packFits } from "./pack-size.ts";

/** What a bundle may hold: as a file, unpacked, and in commits. */
export interface BundleLimits {
  bytes: number;
  unpackedBytes: number;
  commits: number;
}

export interface Bundle {
  /** The commits that it builds on. */
  needs: string[];
  refs: Map<string, string>;
  pack: Buffer;
}

const MAX_HEADER_BYTES = 1_000_000;

/** Writes the refs and whatever they hold beyond `base`, of which there must be something. */
export async function writeBundle({ git }: Repo, path: string, base: string, refs: string[]): Promise<void> {
  await git.text(["bundle", "create", "--quiet", path, ...refs, `^${base}`]);
}

export function parseBundle(bytes: Buffer): Bundle {
  const end = bytes.subarray(0, MAX_HEADER_BYTES).indexOf("\n\nPACK");
  const [signature = "", ...lines] = bytes.toString("utf8", 0, Math.max(end, 0)).split("\n");
  if (!/^# v[23] git bundle$/.test(signature)) throw new Refused("is not a git bundle.");
  const bundle: Bundle = { needs: [], refs: new Map(), pack: bytes.subarray(end + 2) };
  for (const line of lines.filter((each) => !each.startsWith("@object-format="))) {
    const [, minus, id, name = ""] = line.match(/^(-?)([0-9a-f]{64}|[0-9a-f]{40})(?: (.*))?$/s) ?? [];
    if (!id || (!minus && bundle.refs.has(name))) throw new Refused("has a malformed header.");
    if (minus) bundle.needs.push(id);
    else bundle.refs.set(name, id);
  }
  return bundle;
}

/**
 * Checks a bundle's objects and adds them to the repository, under no ref. Gives its commits beyond `base`, each with
 * its parents.
 */
export async function unpackBundle(
  repo: Repo,
  { needs, refs, pack }: Bundle,
  base: string,
  limits: BundleLimits,
): Promise<Map<string, string[]>> {
  const { git } = repo;
  for (const id of needs) await requireBase(repo, id);
  requireFit(repo, pack, limits);
  const indexed = await git.attempt(["index-pack", "--stdin", "--fix-thin", "--strict"], { input: pack });
  if (indexed.code !== 0) throw new Refused(`holds a malformed object: ${oneLine(indexed.stderr, 200)}`);

  const heads = [...refs.values()];
  const types = await git.text(["cat-file", "--batch-check=%(objecttype)"], { input: heads.join("\n") });
  if (types.split("\n").some((type) => type !== "commit")) throw new Refused("has a ref that is not a commit.");
  const input = `${[...heads, `^${base}`].join("\n")}\n`;
  const listing = await git.text(["rev-list", "--parents", `--max-count=${limits.commits + 1}`, "--stdin"], { input });
  const rows = listing.split("\n").flatMap((row) => (row ? [row.split(" ")] : []));
  if (rows.length > limits.commits) throw new Refused(`has more commits than the limit of ${limits.commits}.`);

  const commits = new Map(rows.map(([id = "", ...parents]) => [id, parents]));
  const huge = await findHugeCommit(git, [...commits.keys()], base, limits.unpackedBytes);
  if (huge) throw new Refused(`has a commit, ${shortId(huge)}, that is too large to check out.`);
  return commits;
}

export async function requireBase({ git }: Repo, id: string): Promise<void> {
  if ((await findCommit(git, id)) !== id)
    throw new Refused(`builds on ${shortId(id)}, which is not here. Run git pull on the default branch first.`);
}

export function requireFit({ objectFormat }: Repo, pack: Buffer, { unpackedBytes }: BundleLimits): void {
  let fits: boolean;
  try {
    fits = packFits(pack, objectFormat === "sha1" ? 20 : 32, unpackedBytes);
  } catch {
    throw new Refused("is cut short or damaged.");
  }
  if (!fits) throw new Refused(`unpacks to more than the limit of ${unpackedBytes} bytes.`);
}
