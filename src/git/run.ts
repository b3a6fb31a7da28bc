import { execFile } from "node:child_process";
import { errorCode, LoopError } from "../config/errors.ts";

export interface GitOptions {
  input?: string | Buffer;
  env?: Record<string, string>;
  timeoutMs?: number;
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
}

// Set when we are started from a hook or an alias; they would point every command at that repository.
const INHERITED_LOCATIONS = /^GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR|PREFIX|NAMESPACE)$/;
const NO_HOOKS = ["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"];

/** Git in `cwd`. Unless `flags` says otherwise it runs no hook, since a hook could run a candidate's code. */
export function gitIn(cwd: string, env: Record<string, string> = {}, flags: string[] = NO_HOOKS): Git {
  const inherited = Object.entries(process.env).filter(([name]) => !INHERITED_LOCATIONS.test(name));
  const base = {
    ...Object.fromEntries(inherited),
    LC_ALL: "C",
    GIT_TERMINAL_PROMPT: "0",
    GIT_OPTIONAL_LOCKS: "0",
    ...env,
  };

  const attempt: Git["attempt"] = (args, options = {}) =>
    new Promise((resolve, reject) => {
      const env = options.env ? { ...base, ...options.env } : base;
      const settings = { cwd, env, encoding: "buffer", maxBuffer: 512e6, timeout: options.timeoutMs } as const;
      const child = execFile("git", [...flags, ...args], settings, (error, stdout, stderr) => {
        if (errorCode(error) === "ENOENT")
          reject(new LoopError(`Could not start git in ${cwd}. Install git 2.38 or later.`));
        else if (error && typeof error.code !== "number")
          reject(new LoopError(`git ${args[0]} was stopped (${error.signal ?? error.code}).`));
        else resolve({ code: Number(error?.code ?? 0), stdout, stderr: stderr.toString().trim() });
      });
      // Git may exit before it has read its input; the exit code tells the story.
      child.stdin?.on("error", () => {}).end(options.input);
    });

  const bytes: Git["bytes"] = async (args, options) => {
    const { code, stdout, stderr } = await attempt(args, options);
    if (code !== 0) throw new LoopError(`git ${args[0]} failed with exit code ${code}: ${stderr}`);
    return stdout;
  };

  return { attempt, bytes, text: async (args, options) => (await bytes(args, options)).toString().replace(/\n$/, "") };
}
