import { homedir } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import { LoopError } from "../../config/errors.ts";
import { parseJson } from "../../config/json.ts";
import { type Access, replacesSubscription, upstream, variable } from "../access.ts";
import { assertUnexpired, chatGptRoute, storedLogin } from "../stored-login.ts";

export const LOGIN_REMEDY =
  'For a subscription, run `codex login`, with `cli_auth_credentials_store = "file"` in its config.toml. ' +
  "For an API key, export CODEX_API_KEY.";

const authFile = z.object({
  auth_mode: z.string().nullish(),
  OPENAI_API_KEY: z.string().nullish(),
  tokens: z.object({ access_token: z.string().min(1), account_id: z.string().nullish() }).nullish(),
});

export function codexAccess(): Access {
  const path = join(variable("CODEX_HOME") ?? join(homedir(), ".codex"), "auth.json");
  const stored = storedLogin(path, authFile);
  const subscription = stored?.auth_mode === "apikey" ? undefined : stored?.tokens;

  const key = variable("CODEX_API_KEY");
  if (key) {
    return {
      ...byKey(key, "CODEX_API_KEY"),
      warning: subscription ? replacesSubscription("CODEX_API_KEY") : undefined,
    };
  }
  if (subscription) {
    const token = subscription.access_token;
    assertUnexpired("Codex's ChatGPT login", expiryOf(token), "Run `codex login` to renew it.");
    const route = chatGptRoute(token, subscription.account_id);
    return { payer: `the ChatGPT subscription in ${path}`, secrets: [token], route };
  }
  if (stored?.OPENAI_API_KEY) return byKey(stored.OPENAI_API_KEY, path);
  const general = variable("OPENAI_API_KEY");
  if (general) return byKey(general, "OPENAI_API_KEY");
  throw new LoopError(`Codex has no login in ${path} or in the environment. ${LOGIN_REMEDY}`);
}

function byKey(key: string, source: string): Access {
  const headers = { authorization: `Bearer ${key}` };
  const url = upstream("OPENAI_BASE_URL", "https://api.openai.com/v1");
  const route = { upstream: url, endpoints: ["POST /responses"], headers };
  return { payer: `the API key in ${source}`, secrets: [key], route };
}

function expiryOf(jwt: string): number | undefined {
  const claims = parseJson(Buffer.from(jwt.split(".")[1] ?? "", "base64url").toString());
  const seconds = z.object({ exp: z.number() }).safeParse(claims).data?.exp;
  return seconds && seconds * 1000;
}
