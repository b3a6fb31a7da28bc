import * as z from "zod";
import { parseJson } from "../../config/json.ts";
import { Refused, readForeignFile } from "./foreign-files.ts";
import type { BundleLimits } from "./git-bundle.ts";

export const TASK_BUNDLE: BundleLimits = { bytes: 10_000_000, unpackedBytes: 50_000_000, commits: 1 };

const MAX_BYTES = 1_000_000;
const amount = z.number().min(0).max(1e12);
const word = z.string().regex(/^[a-z]{1,20}$/);
const text = z.string().max(10_000).default("");

const call = z.object({
  at: z.iso.datetime(),
  role: word,
  agent: word,
  seconds: amount,
  inputTokens: amount,
  outputTokens: amount,
  costUsd: amount.optional(),
});

const schema = z.object({
  task: z.string(),
  /** `withheld`: there is a candidate, but it cannot go into a public artifact. */
  outcome: z.enum(["candidate", "unfinished", "blocked", "withheld", "needs-info", "moderator"]).default("unfinished"),
  question: text,
  failedAttempts: z.int().min(0).max(1000).default(0),
  warned: z.boolean().default(false),
  lastFailure: text,
  /** For the reader only: the landing job finds these out for itself. */
  proof: text,
  review: text,
  calls: z.array(call).max(1000).default([]),
});

/** A matrix job's account of its work. It can cost its own task attempts and money, and can grant nothing. */
export type Evidence = z.output<typeof schema>;

export function readEvidence(path: string, task: string): Evidence | undefined {
  const bytes = readForeignFile(path, MAX_BYTES);
  if (!bytes) return undefined;
  const evidence = schema.safeParse(parseJson(bytes.toString())).data;
  if (!evidence) throw new Refused("comes with malformed evidence.");
  if (evidence.task !== task) throw new Refused("comes with another task's evidence.");
  return evidence;
}
