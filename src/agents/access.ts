import { LoopError } from "../config/errors.ts";
import type { ModelRoute } from "../sandbox/sandbox.ts";
import type { Login } from "./call.ts";

/** What a CLI holds in place of its credential. The gateway swaps it. */
export const PLACEHOLDER = "held-by-maintainer-loop";

/** A login whose credential stays outside the sandbox. */
export interface Access {
  payer: string;
  warning?: string;
  secrets: string[];
  route: ModelRoute;
}

export function describeAccess({ route, ...access }: Access, reportsCost: boolean): Login {
  const { payer, warning, secrets } = access;
  return { payer, warning, secrets, reportsCost, hosts: [new URL(route.upstream).host] };
}

/** A variable's value, without the line end that `$(cat key)` on a CRLF file leaves. Empty counts as unset. */
export function variable(name: string): string | undefined {
  const value = process.env[name]?.trim() || undefined;
  if (value && /[\r\n]/.test(value)) throw new LoopError(`${name} holds a line break. Copy it again, as one line.`);
  return value;
}

/** The model's API: the vendor's, unless the user's own variable names another. */
export function upstream(name: string, vendors: string): string {
  const url = variable(name) ?? vendors;
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
    throw new LoopError(`${name} is not an http or https URL. Set it to one, such as ${vendors}, or unset it.`);
  }
  return url.replace(/\/$/, "");
}

export function replacesSubscription(name: string): string {
  return `${name} is set, so calls are billed to it and not to your subscription. Unset it to use the subscription.`;
}
