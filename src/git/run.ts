import { spawn } from "node:child_process";
import { diskFull, requireRoom } from "../config/disk.ts";
import { errorCode, LoopError } from "../config/errors.ts";

export interface GitOptions {
  input?: string | Buffer;
  env?: Record<string, string>;
  timeoutMs?: number;
  /** Git is stopped once it has written more than this. */
  maxBytes?: number;
  /** Lets ssh and credential helpers ask the user. */
  keepTerminal?: boolean;
}

export interface GitResult {
  code: number;
  stdout: Buffer;
  stderr: string;
}

/** Git, bound to one repository. */
export interface Git {
  /** Standard output without its last newline. Any exit code but 0 throws. */
  text(args: string[], options?: GitOptions): Promise<string>;
  bytes(args: string[], options?: GitOptions): Promise<Buffer>;
  /** For commands whose exit code is an answer. */
  attempt(args: string[], options?: GitOptions): Promise<GitResult>;
  /** Like `text`, but undefined when git says no. */
  maybe(args: string[], options?: GitOptions): Promise<string | undefined>;
}

// Set when we are started from a hook or an alias; they would point every command at that repository.
const INHERITED_LOCATIONS = /^GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR|PREFIX|NAMESPACE)$/;
export const NO_HOOKS = ["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"];
const QUIET = { LC_ALL: "C", GIT_TERMINAL_PROMPT: "0", GIT_OPTIONAL_LOCKS: "0" };

/** Git in `cwd`. Unless `flags` says otherwise it runs no hook, since a hook could run a candidate's code. */
export function gitIn(cwd: string, env: Record<string, string | undefined> = {}, flags: string[] = NO_HOOKS): Git {
  const inherited = Object.entries(process.env).filter(([name]) => !INHERITED_LOCATIONS.test(name));
  const base = { ...Object.fromEntries(inherited), ...QUIET, ...env };

  const attempt: Git["attempt"] = (args, options = {}) =>
    new Promise((resolve, reject) => {
      // In a session of its own, a Ctrl-C or kill of the runner cannot leave a ref half written, and nothing can prompt.
      const detached = !options.keepTerminal;
      const child = spawn("git", [...flags, ...args], { cwd, env: { ...base, ...options.env }, detached });
      const stdout: Buffer[] = [];
      const stderr: Buffer[] = [];
      const giveUp = (): void => {
        process.kill(detached ? -Number(child.pid) : Number(child.pid), "SIGKILL");
      };
      const timer = options.timeoutMs ? setTimeout(giveUp, options.timeoutMs) : undefined;
      let room = options.maxBytes ?? Number.POSITIVE_INFINITY;
      child.stdout.on("data", (chunk) => {
        stdout.push(chunk);
        room -= chunk.length;
        if (room < 0) child.kill("SIGKILL");
      });
      child.stderr.on("data", (chunk) => stderr.push(chunk));
      child.on("exit", () => clearTimeout(timer));
      child.on("error", (error) => {
        clearTimeout(timer);
        const missing = errorCode(error) === "ENOENT";
        reject(missing ? new LoopError(`Could not start git in ${cwd}. Install git 2.38 or later.`) : error);
      });
      child.on("close", (code, signal) => {
        const said = Buffer.concat(stderr).toString().trim();
        const stopped = options.timeoutMs ? "it gave no answer in time" : `it was stopped by ${signal}`;
        resolve({ code: code ?? 128, stdout: Buffer.concat(stdout), stderr: code === null ? stopped : said });
      });
      // Git may exit before it has read its input; the exit code tells the story.
      child.stdin.on("error", () => {}).end(options.input);
    });

  const bytes: Git["bytes"] = async (args, options) => {
    const { code, stdout, stderr } = await attempt(args, options);
    if (code === 0) return stdout;
    // Git does not always say why it could not write a file.
    requireRoom(cwd);
    const error = new LoopError(`git ${args[0]} failed with exit code ${code}: ${stderr}`);
    throw /No space left on device|quota exceeded/.test(stderr) ? diskFull(error.message) : error;
  };

  return {
    attempt,
    bytes,
    text: async (args, options) => chomp(await bytes(args, options)),
    maybe: async (args, options) => {
      const { code, stdout } = await attempt(args, options);
      return code === 0 ? chomp(stdout) : undefined;
    },
  };
}

function chomp(output: Buffer): string {
  return output.toString().replace(/\n$/, "");
}
