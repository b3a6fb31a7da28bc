import assert from "node:assert/strict";
import { test } from "node:test";
import { formatAmount } from "../src/format.js";

test("prints dollars and cents", () => {
  assert.equal(formatAmount(1250), "$12.50");
});
