import fc from "fast-check";
import { expect, test } from "vitest";
import { formatAddress, isAllowed, parseAddress } from "../../src/sandbox/hosts.ts";

test.each([
  ["example.test", "example.test:443", true],
  ["example.test", "EXAMPLE.test.:80", true],
  ["example.test", "example.test:22", false],
  ["example.test", "a.example.test:443", false],
  ["example.test:8443", "example.test:8443", true],
  ["example.test:8443", "example.test:443", false],
  ["*.example.test", "a.b.example.test:443", true],
  ["*.example.test", "example.test:443", false],
  ["*.example.test", "badexample.test:443", false],
  ["*.example.test", "a.example.test.other.test:443", false],
  ["[::1]:5432", "[::1]:5432", true],
  ["*", "example.test:443", false],
])("%s for %s is %s", (rule, address, allowed) => {
  expect(isAllowed([rule], parseAddress(address)!)).toBe(allowed);
});

test("an address that parses is plain text, and has one meaning", () => {
  const pieces = fc.array(fc.constantFrom("a", "B", "1", ".", "-", "@", "/", "\0", "\n", "\x1b", "%", "[", "]", ":"));
  const check = (parts) => {
    const address = parseAddress(`${parts.join("")}:443`);
    if (address) expect(formatAddress(address)).toMatch(/^([a-z\d.-]+|\[[a-f\d:.]+\]):443$/);
  };
  fc.assert(fc.property(pieces, check), { seed: 1, numRuns: 2000 });
});
