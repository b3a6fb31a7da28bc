import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { LoopError } from "../config/errors.ts";
import { readText } from "../config/text-file.ts";

/** The text of each `loop/*.sh` in the user's checkout, by path. A candidate's own copies never run. */
export type Scripts = Map<string, string>;
export type ScriptName = "gate" | "test" | "smoke" | "setup";

export function scriptPath(name: ScriptName): string {
  return `loop/${name}.sh`;
}

export function readScripts(root: string): Scripts {
  if (!existsSync(join(root, scriptPath("gate")))) {
    throw new LoopError(`There is no loop/gate.sh in ${root}. Install the loop first: maintainer-loop init`);
  }
  const paths = readdirSync(join(root, "loop")).flatMap((name) => (/^[^.].*\.sh$/.test(name) ? [`loop/${name}`] : []));
  return new Map(
    paths.map((path) => {
      const text = readText(join(root, path)) ?? "";
      if (path === scriptPath("gate") && !/^[ \t]*[^#\s]/m.test(text))
        throw new LoopError(`${path}:1: it has no command, so it would pass anything. Add the project's checks.`);
      return [path, text.startsWith("#!") ? text : `#!/usr/bin/env bash\n${text}`];
    }),
  );
}

/** Puts the scripts into a checkout. What stood there is removed first, because it may be a link to anywhere. */
export function installScripts(dir: string, scripts: Scripts): void {
  const folder = join(dir, "loop");
  if (!lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    rmSync(folder, { force: true });
    mkdirSync(folder);
  }
  for (const [path, text] of scripts) {
    rmSync(join(dir, path), { force: true, recursive: true });
    writeFileSync(join(dir, path), text, { mode: 0o755, flag: "wx" });
  }
}

/** Gives a builder the scripts that the user has not committed, and leaves whatever its tree has. */
export function installMissingScripts(dir: string, scripts: Scripts): void {
  const folder = lstatSync(join(dir, "loop"), { throwIfNoEntry: false });
  if (folder && !folder.isDirectory()) return;
  installScripts(dir, new Map([...scripts].filter(([path]) => !lstatSync(join(dir, path), { throwIfNoEntry: false }))));
}

/** The scripts that a builder left as they were given, and so are not its work. */
export function untouchedScripts(dir: string, scripts: Scripts): string[] {
  if (!lstatSync(join(dir, "loop"), { throwIfNoEntry: false })?.isDirectory()) return [];
  return [...scripts].flatMap(([path, text]) => {
    const stats = lstatSync(join(dir, path), { throwIfNoEntry: false });
    const isReadable = stats?.isFile() && stats.mode & 0o400 && stats.size === Buffer.byteLength(text);
    return isReadable && readFileSync(join(dir, path), "utf8") === text ? [path] : [];
  });
}
