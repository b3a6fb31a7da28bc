import {
  type Checkout,
  createCheckout,
  hasSubmodules,
  linkCheckout,
  moveCheckout,
  removeCheckout,
  type Version,
} from "./checkout.ts";
import type { Store } from "./store.ts";

/** Runs `use` with a folder that holds exactly this version. */
export type CheckoutPool = <Result>(version: Version, use: (dir: string) => Promise<Result>) => Promise<Result>;

export interface PoolOptions {
  /** Whether the sandbox keeps every write away from the folder. Only then can it be shared and used again. */
  pristine: boolean;
  prepare?(dir: string): void;
}

interface Slot {
  key: string;
  users: number;
  ready: Promise<Checkout>;
}

// Each new link changes a file's ctime, which git would otherwise take for an edit.
const LINKED = { GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "core.trustctime", GIT_CONFIG_VALUE_0: "false" };

/** In a large repository, moving or linking a checkout is many times cheaper than writing one. */
export function createCheckoutPool(store: Store, { pristine, prepare }: PoolOptions): CheckoutPool {
  const slots = new Set<Slot>();

  const fill = async (version: Version, idle: Slot | undefined, busy: Slot | undefined): Promise<Checkout> => {
    let checkout = idle ? await idle.ready : busy && (await twinOf(busy));
    if (checkout && !hasSubmodules(checkout)) await moveCheckout(store, checkout, version, LINKED);
    else {
      if (checkout) await removeCheckout(checkout);
      checkout = await createCheckout(store, version);
    }
    prepare?.(checkout.dir);
    return checkout;
  };

  const twinOf = async (slot: Slot): Promise<Checkout> => {
    slot.users++;
    return slot.ready.then((checkout) => linkCheckout(store, checkout)).finally(() => slot.users--);
  };

  const take = (version: Version): Slot => {
    const key = `${version.id} ${version.tree}`;
    const same = [...slots].find((slot) => slot.key === key);
    if (same) return same;
    const idle = [...slots].find((slot) => slot.users === 0);
    if (idle) slots.delete(idle);
    const slot = { key, users: 0, ready: fill(version, idle, [...slots][0]) };
    if (pristine) slots.add(slot);
    slot.ready.catch(() => slots.delete(slot));
    return slot;
  };

  return async (version, use) => {
    const slot = take(version);
    slot.users++;
    const checkout = await slot.ready;
    try {
      return await use(checkout.dir);
    } finally {
      slot.users--;
      if (!pristine) await removeCheckout(checkout);
    }
  };
}
