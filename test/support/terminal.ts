import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import which from "which";
import { CLI } from "./project.ts";
import { testUnless } from "./sandbox.ts";

export const terminalTest = testUnless(!which.sync("tmux", { nothrow: true }) && "tmux is not installed");

/** A shell in a real pseudo-terminal, on a tmux server of its own. */
export function openTerminal({ top, dir, env }, { columns = 100, rows = 30 } = {}) {
  const tmux = (...args) =>
    execFileSync("tmux", ["-u", "-f", "/dev/null", "-S", join(top, "tmux"), ...args.map(String)], {
      env: { ...env, LANG: "C.UTF-8", NODE: process.execPath, CLI },
      encoding: "utf8",
    });
  tmux("new-session", "-d", "-x", columns, "-y", rows, "-c", dir, "sh");
  const server = Number(tmux("display", "-p", "#{pid}"));
  onTestFinished(() => void process.kill(server));
  /** With what has scrolled off the top. */
  const text = (...flags) => tmux("capture-pane", "-p", "-S", "-", ...flags).trimEnd();
  return {
    tmux,
    text,
    run: (args, variables = "") =>
      tmux("send-keys", `clear; ${variables} "$NODE" "$CLI" ${args}; echo "exit $?"`, "Enter"),
    shows: (pattern) =>
      vi.waitFor(
        () => {
          const seen = text();
          expect(seen).toMatch(pattern);
          return seen;
        },
        { timeout: 40_000, interval: 100 },
      ),
  };
}
