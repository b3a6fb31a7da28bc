import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { removeTree } from "../config/remove-tree.ts";
import {
  type Checkout,
  createCheckout,
  hasSubmodules,
  moveCheckout,
  removeCheckout,
  type Version,
  writeGitFolder,
} from "./checkout.ts";
import type { Store } from "./store.ts";

/** Checkouts for builders. One that comes back is wiped and used again, or deleted if a wipe could miss something. */
export interface Recycler {
  take(version: Version): Promise<Checkout>;
  /** Once its job is dead and its snapshot is taken. */
  giveBack(checkout: Checkout): Promise<void>;
}

/** `sealed`: whether the sandbox makes sure that no process of a job outlives it. */
export function createRecycler(store: Store, sealed: boolean): Recycler {
  const own = new Set<string>();
  const wiped: Promise<Checkout | undefined>[] = [];
  return {
    take: async (version) => {
      const used = await wiped.shift();
      if (used) await moveCheckout(store, used, version);
      const checkout = used ?? (await createCheckout(store, version));
      own.add(checkout.folder);
      return checkout;
    },
    giveBack: async (checkout) => {
      if (!sealed || !own.has(checkout.folder) || hasSubmodules(checkout)) return removeCheckout(checkout);
      const done = wipe(store, checkout).then(
        (isClean) => (isClean ? checkout : undefined),
        () => undefined,
      );
      wiped.push(done);
      if (!(await done)) await removeCheckout(checkout);
    },
  };
}

/** Git sees any edit of a tracked file by its ctime, which no job can forge. `find` looks for what git passes over. */
async function wipe(store: Store, { dir, index }: Checkout): Promise<boolean> {
  await removeTree(join(dir, ".git"));
  const unseen = "( -iname .git -o ! -type f ! -type d ! -type l -o -type d ! -perm -700 ) -print -prune".split(" ");
  const { stdout } = await promisify(execFile)("find", [dir, ...unseen]);
  if (stdout) return false;
  await store.gitFor(dir, index).text(["clean", "-ffdxq"]);
  writeGitFolder(store.repo, join(dir, ".git"));
  return true;
}
