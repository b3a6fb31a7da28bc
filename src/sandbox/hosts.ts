export interface Address {
  /** Lower case, without a last dot or an IPv6 address's brackets. */
  host: string;
  port: number | undefined;
}

const WEB_PORTS = [80, 443];
const FIRST_UNPRIVILEGED_PORT = 1024;

/** Whether a rule such as `example.com`, `*.example.com` or `example.com:8443` allows it. No port means 80 and 443. */
export function isAllowed(rules: string[], { host, port }: Address): boolean {
  return rules.some((text) => {
    const rule = parseRule(text);
    if (!rule || !(rule.port ? [rule.port] : WEB_PORTS).includes(port ?? 0)) return false;
    return rule.host.startsWith("*.") ? host.endsWith(rule.host.slice(1)) : host === rule.host;
  });
}

export function parseRule(text: string): Address | undefined {
  if (!text.startsWith("*.")) return parseAddress(text);
  const parent = parseAddress(text.slice(2));
  return parent && { ...parent, host: `*.${parent.host}` };
}

/** Reads `host` or `host:port`. What it returns is safe to print. */
export function parseAddress(text: string): Address | undefined {
  const match = /^(?:([\w-][\w.-]{0,253})|\[([\da-f:.]{2,45})\])(?::(\d{1,5}))?$/i.exec(text);
  const host = match?.[1] ?? match?.[2];
  const port = match?.[3] ? Number(match[3]) : undefined;
  if (!host || port === 0 || (port ?? 0) > 65535) return undefined;
  return { host: host.toLowerCase().replace(/\.$/, ""), port };
}

/** Programs go to loopback without the proxy, so a rule such as `localhost:11434` has to be offered as a port. */
export function loopbackPorts(rules: string[]): number[] {
  const addresses = rules.flatMap((rule) => parseRule(rule) ?? []);
  return addresses.flatMap(({ host, port = 0 }) => (isLoopback(host) && port >= FIRST_UNPRIVILEGED_PORT ? [port] : []));
}

export function isLoopback(host: string): boolean {
  return ["localhost", "127.0.0.1", "::1"].includes(host);
}

export function formatAddress({ host, port }: Address): string {
  return `${host.includes(":") ? `[${host}]` : host}:${port}`;
}
