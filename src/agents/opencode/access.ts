import { homedir } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import { LoopError } from "../../config/errors.ts";
import type { AgentChoice } from "../../config/schema.ts";
import { type Access, PLACEHOLDER, upstream, variable } from "../access.ts";
import { assertUnexpired, chatGptRoute, storedLogin } from "../stored-login.ts";

export const LOGIN_REMEDY = "Run `opencode auth login`, or export the provider's API key.";

interface Provider {
  keyVariable: string;
  urlVariable: string;
  url: string;
  /** The one path that OpenCode posts to. */
  endpoint: string;
  /** Where the key goes, if not in `Authorization`. */
  header?: string;
  /** The part of the API's path that the variable leaves out, by its vendor's custom. */
  path?: string;
}

export const PROVIDERS: Record<string, Provider> = {
  anthropic: {
    keyVariable: "ANTHROPIC_API_KEY",
    urlVariable: "ANTHROPIC_BASE_URL",
    url: "https://api.anthropic.com",
    endpoint: "/messages",
    header: "x-api-key",
    path: "/v1",
  },
  google: {
    keyVariable: "GEMINI_API_KEY",
    urlVariable: "GOOGLE_GEMINI_BASE_URL",
    url: "https://generativelanguage.googleapis.com",
    endpoint: "/models/*:streamGenerateContent",
    header: "x-goog-api-key",
    path: "/v1beta",
  },
  openai: {
    keyVariable: "OPENAI_API_KEY",
    urlVariable: "OPENAI_BASE_URL",
    url: "https://api.openai.com/v1",
    endpoint: "/responses",
  },
  openrouter: {
    keyVariable: "OPENROUTER_API_KEY",
    urlVariable: "OPENROUTER_BASE_URL",
    url: "https://openrouter.ai/api/v1",
    endpoint: "/chat/completions",
  },
};

const entry = z.discriminatedUnion("type", [
  z.object({ type: z.literal("api"), key: z.string().min(1) }),
  z.object({
    type: z.literal("oauth"),
    access: z.string().min(1),
    expires: z.number(),
    accountId: z.string().nullish(),
  }),
]);

export interface OpenCodeAccess extends Access {
  provider: string;
  model: string;
  /** Follows the gateway's URL. */
  path: string;
  /** What OpenCode gets in place of its stored login. */
  standIn: { type: "api" | "oauth" } & Record<string, unknown>;
}

/** A stored login comes before a variable, as in OpenCode itself. */
export function openCodeAccess(agent: AgentChoice): OpenCodeAccess {
  const [, provider = "", model = ""] = /^([^/]+)\/(.+)/.exec(agent.model ?? "") ?? [];
  const api = Object.hasOwn(PROVIDERS, provider) && PROVIDERS[provider];
  if (!api) {
    const expected = `provider/model, with one of the providers ${Object.keys(PROVIDERS).join(", ")}`;
    throw new LoopError(`OpenCode's \`model\` is ${agent.model ?? "not set"}. In loop/config.yaml, set ${expected}.`);
  }
  const file = join(variable("XDG_DATA_HOME") ?? join(homedir(), ".local/share"), "opencode/auth.json");
  const stored = storedLogin(file, z.object({ [provider]: entry }))?.[provider];

  if (stored?.type === "oauth" && provider === "openai") {
    assertUnexpired("OpenCode's ChatGPT login", stored.expires, "Run `opencode auth login` to renew it.");
    const standIn = { type: stored.type, access: PLACEHOLDER, refresh: PLACEHOLDER, expires: Number.MAX_SAFE_INTEGER };
    const route = chatGptRoute(stored.access, stored.accountId);
    const payer = `the ChatGPT subscription in ${file}`;
    return { provider, model, path: "", standIn, payer, secrets: [stored.access], route };
  }

  const key = stored?.type === "api" ? stored.key : variable(api.keyVariable);
  if (!key)
    throw new LoopError(`OpenCode has no key for ${provider} in ${file} or ${api.keyVariable}. ${LOGIN_REMEDY}`);
  const url = upstream(api.urlVariable, api.url);
  const path = api.path && !url.endsWith(api.path) ? api.path : "";
  return {
    provider,
    model,
    path,
    standIn: { type: "api", key: PLACEHOLDER },
    payer: `the API key in ${stored?.type === "api" ? file : api.keyVariable}`,
    secrets: [key],
    route: {
      upstream: url,
      endpoints: [`POST ${path}${api.endpoint}`],
      headers: api.header ? { [api.header]: key } : { authorization: `Bearer ${key}` },
    },
  };
}
