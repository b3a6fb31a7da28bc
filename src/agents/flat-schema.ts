import * as z from "zod";
import type { AgentRole } from "../config/authority.ts";
import { REPLIES } from "./replies.ts";

interface Schema {
  type?: string | string[];
  description?: string;
  enum?: unknown[];
  const?: unknown;
  maxLength?: number;
  maxItems?: number;
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: boolean;
  oneOf?: Schema[];
}

/** A role's reply as model APIs take it: one object, every key required, the unused ones nullable. */
export function flatSchema(role: AgentRole): string {
  return JSON.stringify(flatten(z.toJSONSchema(REPLIES[role]) as Schema));
}

/** For a CLI that has no flag for a schema. */
export function withSchema(prompt: string, role: AgentRole): string {
  const request = "End with one JSON object that fits this JSON Schema, with null for each key that does not apply.";
  return `${prompt}\n\n${request}\n${flatSchema(role)}\n`;
}

function flatten(schema: Schema): Schema {
  if (schema.oneOf || schema.properties) return merge(schema.oneOf ?? [schema]);
  // APIs differ on which bounds they accept, so bounds are told in words and checked here.
  const bound = schema.maxLength ? `${schema.maxLength} characters` : schema.maxItems && `${schema.maxItems} items`;
  return {
    type: schema.type,
    enum: choices(schema),
    items: schema.items && flatten(schema.items),
    description: bound ? `At most ${bound}` : undefined,
  };
}

function merge(variants: Schema[]): Schema {
  const required = [...new Set(variants.flatMap((variant) => Object.keys(variant.properties ?? {})))];
  const properties = required.map((key) => {
    const forms = variants.flatMap((variant) => variant.properties?.[key] ?? []);
    const values = [...new Set(forms.flatMap((form) => choices(form) ?? []))];
    const form = { ...flatten(forms[0] ?? {}), enum: values.length > 0 ? values : undefined };
    return [key, variants.every((variant) => variant.required?.includes(key)) ? form : nullable(form)];
  });
  return { type: "object", properties: Object.fromEntries(properties), required, additionalProperties: false };
}

function choices(schema: Schema): unknown[] | undefined {
  return schema.const === undefined ? schema.enum : [schema.const];
}

function nullable(schema: Schema): Schema {
  return { ...schema, type: [String(schema.type), "null"], enum: schema.enum && [...schema.enum, null] };
}
