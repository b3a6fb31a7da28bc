import type { Inside } from "../sandbox/sandbox.ts";

/** An empty folder to start in, for a CLI that would load code from the workspace whatever its flags say. */
export function startAside({ home, workspace }: Inside): { cwd: string; note: string; files: Record<string, string> } {
  const note =
    `The repository is ${workspace}. The current folder is not part of it, and what you write there is lost. ` +
    "Give your tools absolute paths in the repository, and run commands there. " +
    "In your reply, give paths relative to the repository.";
  return { cwd: `${home}/start`, note, files: { "start/.keep": "" } };
}
