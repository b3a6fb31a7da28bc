import { expect, test } from "vitest";
import * as z from "zod";
import { flatSchema } from "../../src/agents/flat-schema.ts";
import { REPLIES } from "../../src/agents/replies.ts";
import { AGENT_ROLES } from "../../src/config/authority.ts";
import { schemaFault } from "../support/model-server.ts";

test.for(AGENT_ROLES)("the scripted APIs take the flat schema of %s, and not the plain one", (role) => {
  expect(schemaFault(JSON.parse(flatSchema(role)))).toBeUndefined();
  expect(schemaFault(z.toJSONSchema(REPLIES[role], { io: "input" }))).toBeDefined();
});

test("a union becomes one object in which only the tag cannot be null", () => {
  const { properties } = JSON.parse(flatSchema("triage"));
  expect(properties.route).toEqual({ type: "string", enum: ["queued", "needs-info", "moderator", "skip"] });
  expect(properties.kind).toEqual({ type: ["string", "null"], enum: ["bug", "feature", "chore", "pin", null] });
  expect(properties.spec.type).toEqual(["object", "null"]);
  expect(properties.spec.properties.title).toEqual({ type: "string", description: "At most 200 characters" });
  expect(properties.spec.properties.repro.type).toEqual(["string", "null"]);
});
