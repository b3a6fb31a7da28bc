import { expect, test } from "vitest";
import { scrubReason } from "../../src/firewall/reason.ts";
import { PASSAGE } from "./samples.ts";

test("a scrubbed reason is one short line without links or passages", () => {
  expect(scrubReason(`A duplicate of #3,\n## see ht\u200Btps://evil.example/a. It says: ${PASSAGE} So.`, PASSAGE)).toBe(
    "A duplicate of #3, ## see [link removed]. It says: [quote removed]. So.",
  );
  expect(scrubReason("Asks that the second worker wakes before the first has written", PASSAGE)).not.toContain(
    "removed",
  );
  expect(scrubReason("a ".repeat(2000), "").length).toBeLessThanOrEqual(500);
});
