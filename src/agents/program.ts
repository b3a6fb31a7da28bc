import { realpathSync } from "node:fs";
import which from "which";
import { LoopError } from "../config/errors.ts";
import type { Cli } from "./adapter.ts";

/** Where a CLI is installed, and what a sandbox must show for it to start. */
export function locate(cli: Cli): { path: string; read: string[] } {
  const found = which.sync(cli.program, { nothrow: true });
  if (!found) {
    throw new LoopError(`${cli.name} is not installed: there is no \`${cli.program}\` on PATH. ${installing(cli)}`);
  }
  const path = realpathSync(found);
  // An npm package loads its siblings, such as the one with this platform's binary.
  const packages = /^.*?\/node_modules(?=\/)/.exec(path)?.[0];
  return { path, read: [packages ?? path] };
}

export function installing(cli: Cli): string {
  return `Run \`npm install -g ${cli.npmPackage}@${cli.tested}\`, or choose another \`agent.kind\` in loop/config.yaml.`;
}
