import picomatch from "picomatch";
import { chain, inFolder, quote, unquote, words } from "../shell.ts";
import { tame } from "./tame.ts";
import type { Manager, Package } from "./workspace.ts";

export interface Project {
  manager: Manager;
  root: Package;
  members: Package[];
}

/** A command that a script comes down to. `safe` is what a gate may run in its place, if anything. */
export interface Command {
  owner: Package;
  written: string;
  safe: string | undefined;
}

export interface Expansion {
  /** Shell lines, run from the root: the script's own name wherever all that it does is safe. */
  lines: string[];
  commands: Command[];
}

const FOR_EACH_MEMBER =
  /^(npm .*(--workspaces|-ws)\b|pnpm .*(-r|--recursive)\b|yarn workspaces |bun .*--filter|(npx )?(turbo|lerna|nx) )/;

/** Follows a script through its hooks and the scripts that it calls. */
export function expandScript(project: Project, owner: Package, name: string, callers: string[] = []): Expansion {
  const id = `${owner.folder} ${name}`;
  if (!owner.scripts.has(name) || callers.includes(id)) return merge([]);
  const stages = project.manager.hooks ? [`pre${name}`, name, `post${name}`] : [name];
  const parts = stages.flatMap((stage) => chain(owner.scripts.get(stage) ?? ""));
  const expansion = merge(parts.map((part) => expandCommand(project, owner, part, [...callers, id])));
  return orAsWritten(expansion, inFolder(owner.folder, `${project.manager.run} ${quote(name)}`));
}

export function expandCommand(project: Project, owner: Package, written: string, callers: string[] = []): Expansion {
  const { manager, root, members } = project;
  const asWritten = (command: string): string => inFolder(owner.folder, standalone(manager, command));
  const called = calledScripts(project, owner, written);
  if (called.length > 0) {
    return orAsWritten(merge(called.map(([to, name]) => expandScript(project, to, name, callers))), asWritten(written));
  }
  const safe = tame(written, [owner, root, ...members]);
  return { lines: safe ? [asWritten(safe)] : [], commands: [{ owner, written, safe }] };
}

export function merge(expansions: Expansion[]): Expansion {
  return { lines: expansions.flatMap(({ lines }) => lines), commands: expansions.flatMap(({ commands }) => commands) };
}

/** A script's command as a line of our own, which `set -e` must be able to stop at. */
export function standalone(manager: Manager, command: string): string {
  if (manager.exec) return `${manager.exec} ${quote(command)}`;
  return /[;&]|\|\||^(cd|exit)\b/.test(command) ? `sh -c ${quote(command)}` : command;
}

function orAsWritten({ lines, commands }: Expansion, line: string): Expansion {
  return { commands, lines: commands.every(({ written, safe }) => written === safe) ? [line] : lines };
}

function calledScripts({ root, members }: Project, owner: Package, command: string): [Package, string][] {
  const [program = "", ...args] = words(command).map(unquote);
  const named = args.filter((word) => !/^(-|run$|run-script$)/.test(word));
  if (owner === root && FOR_EACH_MEMBER.test(command)) {
    return named.flatMap((name) =>
      members.filter(({ scripts }) => scripts.has(name)).map((member): [Package, string] => [member, name]),
    );
  }
  if (/^(run-[sp]|npm-run-all2?)$/.test(program)) {
    const asPath = (name: string): string => name.replaceAll(":", "/");
    const matching = (glob: string): string[] =>
      [...owner.scripts.keys()].filter((name) => glob && picomatch.isMatch(asPath(name), asPath(glob)));
    return named.flatMap(matching).map((name) => [owner, name]);
  }
  // With more arguments the call is no longer that script, and `bun test` never is.
  const [name = ""] = named;
  const isCall = /^(npm|pnpm|yarn)$/.test(program) || (/^(bun|node)$/.test(program) && /run$/.test(args[0] ?? ""));
  const isPlain =
    named.length === 1 &&
    args.every((word) => word === name || /^(run|run-script|--run|-s|--silent|--if-present)$/.test(word));
  return isCall && isPlain && owner.scripts.has(name) ? [[owner, name]] : [];
}
