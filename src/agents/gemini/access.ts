import { homedir } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import { LoopError } from "../../config/errors.ts";
import { type Access, PLACEHOLDER, replacesSubscription, upstream, variable } from "../access.ts";
import { assertUnexpired, storedLogin } from "../stored-login.ts";

export const LOGIN_REMEDY =
  "For a Google account, start `gemini` once to sign in or to renew the login. For an API key, export GEMINI_API_KEY.";

const credentials = z.object({ access_token: z.string().min(1), expiry_date: z.number().nullish() });

const MODEL_METHODS = ["generateContent", "streamGenerateContent", "countTokens"];
/** With an account, the CLI first asks for its project, quota and settings. */
const START_METHODS = ["loadCodeAssist", "onboardUser", "retrieveUserQuota", "listExperiments", "fetchAdminControls"];

interface GeminiAccess extends Access {
  authType: string;
  env(modelUrl: string): Record<string, string>;
}

export function geminiAccess(): GeminiAccess {
  const path = join(variable("GEMINI_CLI_HOME") ?? homedir(), ".gemini/oauth_creds.json");
  const stored = storedLogin(path, credentials);
  const key = variable("GEMINI_API_KEY");
  if (key) {
    return {
      payer: "the API key in GEMINI_API_KEY",
      warning: stored && replacesSubscription("GEMINI_API_KEY"),
      secrets: [key],
      route: {
        upstream: upstream("GOOGLE_GEMINI_BASE_URL", "https://generativelanguage.googleapis.com"),
        endpoints: MODEL_METHODS.map((method) => `POST /v1beta/models/*:${method}`),
        headers: { "x-goog-api-key": key },
      },
      authType: "gemini-api-key",
      env: (modelUrl) => ({ GEMINI_API_KEY: PLACEHOLDER, GOOGLE_GEMINI_BASE_URL: modelUrl }),
    };
  }

  if (!stored) throw new LoopError(`Gemini CLI has no login in ${path} or in the environment. ${LOGIN_REMEDY}`);
  assertUnexpired("Gemini CLI's Google login", stored.expiry_date, LOGIN_REMEDY);
  const project = variable("GOOGLE_CLOUD_PROJECT");
  return {
    payer: `the Google account in ${path}`,
    warning: "A Google login lasts an hour, and only `gemini` renews it. For a longer run, export GEMINI_API_KEY.",
    secrets: [stored.access_token],
    route: {
      upstream: upstream("CODE_ASSIST_ENDPOINT", "https://cloudcode-pa.googleapis.com"),
      endpoints: [
        ...[...MODEL_METHODS, ...START_METHODS].map((method) => `POST /v1internal:${method}`),
        "GET /v1internal/operations/*",
      ],
      headers: { authorization: `Bearer ${stored.access_token}` },
    },
    authType: "oauth-personal",
    env: (modelUrl) => ({
      GOOGLE_GENAI_USE_GCA: "true",
      GOOGLE_CLOUD_ACCESS_TOKEN: PLACEHOLDER,
      CODE_ASSIST_ENDPOINT: modelUrl,
      ...(project && { GOOGLE_CLOUD_PROJECT: project }),
    }),
  };
}
