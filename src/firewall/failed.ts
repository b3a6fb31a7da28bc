/** The reasons of the checks that found a problem. */
export function failed(checks: [problem: unknown, reason: string][]): string[] {
  return checks.filter(([problem]) => problem).map(([, reason]) => reason);
}
