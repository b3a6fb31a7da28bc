import {
  type Checkout,
  createCheckout,
  hasSubmodules,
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

/** In a large repository, moving a checkout to another tree is many times cheaper than making one. */
export function createCheckoutPool(store: Store, { pristine, prepare }: PoolOptions): CheckoutPool {
  const slots = new Set<Slot>();

  const fill = async (version: Version, previous?: Promise<Checkout>): Promise<Checkout> => {
    let checkout = await previous;
    if (checkout && !hasSubmodules(checkout)) await moveCheckout(store, checkout, version);
    else {
      if (checkout) await removeCheckout(checkout);
      checkout = await createCheckout(store, version);
    }
    prepare?.(checkout.dir);
    return checkout;
  };

  const take = (version: Version): Slot => {
    const key = `${version.id} ${version.tree}`;
    const same = [...slots].find((slot) => slot.key === key);
    if (same) return same;
    const idle = [...slots].find((slot) => slot.users === 0);
    if (idle) slots.delete(idle);
    const slot = { key, users: 0, ready: fill(version, idle?.ready) };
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
