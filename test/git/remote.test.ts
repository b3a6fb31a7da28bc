import { expect, test } from "vitest";
import { withoutUser } from "../../src/git/remote.ts";

test.each([
  ["https://name:p@ss@forge.invalid/o/n.git", "https://forge.invalid/o/n.git"],
  ["fatal: unable to access 'https://value@forge.invalid/n/'", "fatal: unable to access 'https://forge.invalid/n/'"],
  ["ssh://git@forge.invalid:22/o/n", "ssh://forge.invalid:22/o/n"],
  ["git@forge.invalid:o/n.git", "forge.invalid:o/n.git"],
  ["/srv/a@b/n.git", "/srv/a@b/n.git"],
])("%s is shown as %s", (url, shown) => expect(withoutUser(url)).toBe(shown));
