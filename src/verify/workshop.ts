import type { Config } from "../config/schema.ts";
import { createRedactor } from "../firewall/redact.ts";
import { type CheckoutPool, createCheckoutPool } from "../git/checkout-pool.ts";
import { createRecycler, type Recycler } from "../git/recycler.ts";
import type { Repo } from "../git/repo.ts";
import type { Store } from "../git/store.ts";
import { openSandbox } from "../sandbox/open.ts";
import type { Places, Sandbox } from "../sandbox/sandbox.ts";
import { type PathRules, pathRules } from "./paths.ts";
import { placesOf, withStore } from "./scratch.ts";
import { readScripts, type Scripts } from "./scripts.ts";

/** All that it takes to run and judge untrusted code, with or without a milestone. */
export interface Workshop {
  repo: Repo;
  config: Config;
  store: Store;
  places: Places;
  sandbox: Sandbox;
  scripts: Scripts;
  rules: PathRules;
  /** Checkouts for agents that only read. */
  view: CheckoutPool;
  desks: Recycler;
  secrets: string[];
  /** Adds to `secrets`, and to what `redact` masks. */
  addSecrets(values: string[]): void;
  redact(text: string): string;
  /** Kills every job. Its reason is the error to stop with. */
  signal: AbortSignal;
}

export type WorkshopOptions = Pick<Workshop, "repo" | "config" | "signal"> & { secrets?: string[] };

const CREDENTIALS = /^(?:(?:GH|GITHUB)(?:_ENTERPRISE)?_TOKEN|NPM_TOKEN|\w+_API_KEY|\w+_O?AUTH_TOKEN)$/;
const SHORTEST_SECRET = 12;

export function withWorkshop<Result>(
  options: WorkshopOptions,
  use: (workshop: Workshop) => Promise<Result>,
): Promise<Result> {
  const { repo, config, signal } = options;
  const scripts = readScripts(repo.root);
  const secrets = [...new Set([...(options.secrets ?? []), ...secretsInEnvironment(config)])];
  return withStore(repo, async (store) => {
    const places = placesOf(repo, store.scratch);
    const sandbox = await openSandbox(config.sandbox, places);
    const view = createCheckoutPool(store, { pristine: sandbox.kind !== "none" });
    let redactor = createRedactor(secrets);
    const addSecrets = (values: string[]): void => {
      const fresh = values.filter((value) => !secrets.includes(value));
      secrets.push(...fresh);
      if (fresh.length > 0) redactor = createRedactor(secrets);
    };
    try {
      return await use({
        repo,
        config,
        store,
        places,
        sandbox,
        scripts,
        rules: pathRules(config),
        view,
        desks: createRecycler(store, sandbox.kind === "bwrap"),
        secrets,
        addSecrets,
        redact: (text) => redactor(text),
        signal,
      });
    } finally {
      await sandbox.close();
    }
  });
}

export function secretsInEnvironment({ sandbox }: Config): string[] {
  const isSecret = (name: string): boolean =>
    CREDENTIALS.test(name) || (sandbox.env.includes(name) && /(?:key|token|secret|password|credential)s?$/i.test(name));
  return Object.entries(process.env).flatMap(([name, value = ""]) =>
    isSecret(name) && value.length >= SHORTEST_SECRET ? [value] : [],
  );
}
