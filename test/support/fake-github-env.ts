import { onTestFinished, vi } from "vitest";

const NONE = { GH_TOKEN: "", GITHUB_TOKEN: "", GH_ENTERPRISE_TOKEN: "", GITHUB_ENTERPRISE_TOKEN: "", GH_HOST: "" };

/** Replaces the developer's own GitHub variables in this process until the test ends. */
export function useGitHubEnv(env = {}) {
  for (const [name, value] of Object.entries({ ...NONE, ...env })) vi.stubEnv(name, value);
  onTestFinished(() => {
    vi.unstubAllEnvs();
  });
}
