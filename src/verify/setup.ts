import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, utimesSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { requireRoom } from "../config/disk.ts";
import { formatDuration } from "../config/duration.ts";
import { LoopError } from "../config/errors.ts";
import { removeTree } from "../config/remove-tree.ts";
import { writeText } from "../config/text-file.ts";
import { checkoutAt, createCheckout } from "../git/checkout.ts";
import type { Commit } from "../git/commits.ts";
import { listEntries } from "../git/diff.ts";
import { editTree, entriesFor } from "../git/store.ts";
import { runProcess } from "../sandbox/process.ts";
import type { Loan } from "../sandbox/sandbox.ts";
import { tryLock, unlock } from "../state/lock.ts";
import { createCapture, excerpt } from "./output.ts";
import { installScripts, scriptPath } from "./scripts.ts";
import type { Workshop } from "./workshop.ts";

/** The dependencies for the manifests of a commit. Never pass one whose manifests no human has approved. */
export type Lender = (approved: string) => Promise<Loan | undefined>;

export class SetupFailed extends LoopError {}

const LOANS_KEPT = 3;
const HOUR_MS = 3_600_000;

/** `loop/setup.sh` runs unsandboxed, so it gets the code of `base` and nothing else of a commit but its manifests. */
export function createLender(workshop: Workshop, base: Commit, onSetup: (running: boolean) => void): Lender {
  const { store, rules, scripts } = workshop;
  const script = scripts.get(scriptPath("setup"));
  const trees = new Map<string, Promise<string>>();
  const loans = new Map<string, Promise<Loan>>();
  const once = <Value>(known: Map<string, Value>, key: string, make: () => Value): Value =>
    known.get(key) ?? (known.set(key, make()).get(key) as Value);

  const setupTree = async (approved: string): Promise<string> => {
    const changed = entriesFor(await listEntries(store.git, base.id, approved), "new");
    const manifests = changed.filter(({ path }) => rules.protectedAs(path) === "manifest or lockfile");
    return manifests.length > 0 ? editTree(store, base.tree, manifests) : base.tree;
  };

  return async (approved) => {
    if (script === undefined) return undefined;
    const tree = await once(trees, approved, () => setupTree(approved));
    const key = createHash("sha256").update(
      JSON.stringify([tree, [...scripts].filter(([path]) => script.includes(basename(path))), script]),
    );
    const folder = join(dirname(store.scratch), "loans", key.digest("hex").slice(0, 12));
    return once(loans, folder, () => findOrSetUp(workshop, { folder, inUse: loans }, { ...base, tree }, onSetup));
  };
}

async function findOrSetUp(
  workshop: Workshop,
  { folder, inUse }: { folder: string; inUse: Map<string, unknown> },
  version: Commit,
  onSetup: (running: boolean) => void,
): Promise<Loan> {
  const listing = join(folder, "paths.json");
  while (tryLock(`${folder}.lock`, "set-up")) {
    await sleep(200);
    workshop.signal.throwIfAborted();
  }
  try {
    if (!existsSync(listing)) {
      onSetup(true);
      await removeTree(folder, ...staleLoans(dirname(folder)).filter((stale) => !inUse.has(stale)));
      writeText(listing, JSON.stringify(await setUp(workshop, folder, version).finally(() => onSetup(false))));
    }
    utimesSync(folder, new Date(), new Date());
    return { root: checkoutAt(folder).dir, paths: JSON.parse(readFileSync(listing, "utf8")) };
  } finally {
    unlock(`${folder}.lock`);
  }
}

/** Runs the script, and leaves in the folder only the files that it made. Returns their paths. */
async function setUp(
  { store, scripts, config, signal, redact }: Workshop,
  folder: string,
  version: Commit,
): Promise<string[]> {
  const { dir, index } = await createCheckout(store, version, folder);
  installScripts(dir, scripts);
  const output = createCapture();
  const argv = [`./${scriptPath("setup")}`];
  const end = await runProcess({
    argv,
    cwd: dir,
    env: process.env,
    timeoutMs: config.limits.gate,
    signal,
    onOutput: output.write,
  });
  signal.throwIfAborted();
  requireRoom(dir);
  if (end.kind !== "exited" || end.code !== 0) {
    const how =
      end.kind === "exited" ? `failed with exit code ${end.code}` : `took over ${formatDuration(config.limits.gate)}`;
    throw new SetupFailed(`loop/setup.sh ${how}:\n${excerpt(redact(output.text()), 3000)}`);
  }

  const git = store.gitFor(dir, index);
  for (const path of scripts.keys()) rmSync(join(dir, path), { force: true });
  const left = (await git.text(["ls-files", "-z", "--others", "--directory"])).split("\0").filter(Boolean);
  const paths = left.map((path) => path.replace(/\/$/, ""));
  const unwanted = paths.filter((path) => path === "loop" || basename(path) === "__pycache__");
  await git.text(["read-tree", "-u", "--reset", await git.text(["mktree"])]);
  await removeTree(...[".git", ...unwanted].map((path) => join(dir, path)));
  return paths.filter((path) => !unwanted.includes(path));
}

function staleLoans(parent: string): string[] {
  const folders = readdirSync(parent).flatMap((name) => (name.includes(".") ? [] : [join(parent, name)]));
  const used = folders.map((folder) => ({ folder, at: statSync(folder).mtimeMs })).sort((a, b) => b.at - a.at);
  return used.slice(LOANS_KEPT - 1).flatMap(({ folder, at }) => (Date.now() - at > HOUR_MS ? [folder] : []));
}
