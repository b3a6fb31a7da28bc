import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { LoopError } from "../../config/errors.ts";
import { type Access, replacesSubscription, upstream, variable } from "../access.ts";

export const LOGIN_REMEDY =
  "For a subscription, run `claude setup-token` and export the token as CLAUDE_CODE_OAUTH_TOKEN. " +
  "For an API key, export ANTHROPIC_API_KEY.";

const SUBSCRIPTION = "CLAUDE_CODE_OAUTH_TOKEN";
/** In Claude Code's own order of precedence. */
const PAYERS = {
  ANTHROPIC_AUTH_TOKEN: "the token",
  ANTHROPIC_API_KEY: "the API key",
  [SUBSCRIPTION]: "the Claude subscription",
};

/** The stored login is never used: its token lasts hours, and a refresh from here could log the user out. */
export function claudeAccess(): Access & { variable: string } {
  const logins = Object.entries(PAYERS).flatMap(([name, payer]) => {
    const secret = variable(name);
    return secret ? [{ name, payer, secret }] : [];
  });
  const [login] = logins;
  if (!login) throw new LoopError(`Claude Code has no login that an unattended run can use. ${LOGIN_REMEDY}`);

  const { name, payer, secret } = login;
  const stored = join(variable("CLAUDE_CONFIG_DIR") ?? join(homedir(), ".claude"), ".credentials.json");
  const subscribed = variable(SUBSCRIPTION) !== undefined || existsSync(stored);
  const remedy = variable(SUBSCRIPTION) ? "" : ` It then needs \`claude setup-token\` and ${SUBSCRIPTION}.`;
  return {
    variable: name,
    payer: `${payer} in ${name}`,
    warning: subscribed && name !== SUBSCRIPTION ? replacesSubscription(name) + remedy : undefined,
    secrets: logins.map((each) => each.secret),
    route: {
      upstream: upstream("ANTHROPIC_BASE_URL", "https://api.anthropic.com"),
      endpoints: ["POST /v1/messages", "POST /v1/messages/count_tokens"],
      headers: name === "ANTHROPIC_API_KEY" ? { "x-api-key": secret } : { authorization: `Bearer ${secret}` },
    },
  };
}
