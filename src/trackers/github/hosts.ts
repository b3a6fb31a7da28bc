import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { LoopError } from "../../config/errors.ts";
import { HOSTED_TOKENS, SERVER_TOKENS, TRACKER_TOKENS } from "../../config/token-variables.ts";

export interface Token {
  value: string;
  /** A variable's name, or `gh`. */
  source: string;
}

/** The token for an API, chosen as `gh` chooses it: one for github.com never goes to a server of someone's own. */
export async function tokenFor(apiUrl: string): Promise<Token | undefined> {
  const host = hostOf(apiUrl);
  if (apiUrl.startsWith("http:") && !isLoopback(apiUrl)) {
    throw new LoopError(`tracker.apiUrl would send the token to ${host} unencrypted. Use https.`);
  }
  const source = variablesFor(apiUrl).find((name) => process.env[name]?.trim());
  const value = source ? process.env[source]?.trim() : isLoopback(apiUrl) ? undefined : await storedToken(host);
  if (!value) return undefined;
  if (/[^!-~]/.test(value)) {
    throw new LoopError(`The token from ${source ?? "gh"} has a space, a line break or the like in it. Set it again.`);
  }
  return { value, source: source ?? "gh" };
}

export function loginAdvice(apiUrl: string): string {
  const [variable] = isLoopback(apiUrl) ? HOSTED_TOKENS : variablesFor(apiUrl);
  return `Set ${variable} to a valid token, or run: gh auth login --hostname ${hostOf(apiUrl)}`;
}

/** Every GitHub token in the environment, whichever host it is for. */
export function tokensInEnvironment(): string[] {
  return TRACKER_TOKENS.flatMap((name) => process.env[name]?.trim() || []);
}

/** The login that `gh` has stored for exactly this host. */
export async function storedToken(host: string): Promise<string | undefined> {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !TRACKER_TOKENS.includes(name)));
  return promisify(execFile)("gh", ["auth", "token", `--hostname=${host}`], { env, timeout: 20_000 }).then(
    ({ stdout }) => stdout.trim() || undefined,
    () => undefined,
  );
}

/** Whether GitHub itself runs this host. */
export function isHosted(host: string): boolean {
  return host === "github.com" || host.endsWith(".ghe.com");
}

export function isLoopback(url: string): boolean {
  return /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(new URL(url).hostname);
}

export function apiUrlOf(host: string): string {
  return isHosted(host) ? `https://api.${host}` : `https://${host}/api/v3`;
}

export function hostOf(apiUrl: string): string {
  const { host } = new URL(apiUrl);
  const bare = host.replace(/^api\./, "");
  return isHosted(bare) ? bare : host;
}

function variablesFor(apiUrl: string): string[] {
  if (isLoopback(apiUrl)) return TRACKER_TOKENS;
  return isHosted(hostOf(apiUrl)) ? HOSTED_TOKENS : SERVER_TOKENS;
}
