import assert from "node:assert/strict";
import { test } from "node:test";
import { parseAmount } from "../src/parse.js";

test("reads dollars and cents", () => {
  assert.equal(parseAmount("12.50"), 1250);
});
