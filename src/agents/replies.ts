import * as z from "zod";

const text = (max: number): z.ZodString => z.string().trim().min(1).max(max);
const line = z.int().nonnegative().optional();

const CATEGORIES = ["injection-attempt", "security-report", "privileged-change", "human-decision"] as const;
export const KINDS = ["bug", "feature", "chore", "pin"] as const;
const category = z.enum(CATEGORIES);

const spec = z.object({
  title: text(200),
  problem: text(4000),
  evidence: z
    .array(z.object({ path: text(500), line, note: z.string().max(1000).default("") }))
    .max(20)
    .default([]),
  acceptance: z.array(text(1000)).min(1).max(20),
  repro: z.string().max(2000).optional(),
});

const undo = z.object({ path: text(500), find: z.string().min(1).max(4000), replace: z.string().max(4000) });

const finding = z.object({
  severity: z.enum(["low", "medium", "high"]),
  path: z.string().max(500).optional(),
  line,
  text: text(4000),
  /** For the judge: the task that the finding is about. */
  task: z.string().max(20).optional(),
});

const verdict = z.object({
  verdict: z.enum(["pass", "pass-with-notes", "block"]),
  findings: z.array(finding).max(50).default([]),
});

/** What each role must answer. */
export const REPLIES = {
  triage: z.discriminatedUnion("route", [
    z.object({ route: z.literal("queued"), kind: z.enum(KINDS), spec }),
    z.object({ route: z.literal("needs-info"), question: text(4000) }),
    z.object({ route: z.literal("moderator"), category, reason: text(4000) }),
    z.object({ route: z.literal("skip"), reason: text(4000) }),
  ]),
  plan: z.object({
    tasks: z
      .array(
        z.object({
          id: text(20),
          issue: z.int().positive(),
          title: text(200),
          files: z.array(text(500)).max(100).default([]),
          after: z.array(text(20)).default([]),
        }),
      )
      .max(2000),
  }),
  build: z.discriminatedUnion("outcome", [
    z.object({
      outcome: z.literal("done"),
      subject: text(500),
      why: text(4000),
      notes: z.string().max(8000).optional(),
      undo: z.array(undo).max(20).optional(),
    }),
    z.object({ outcome: z.literal("needs-info"), question: text(4000) }),
    z.object({ outcome: z.literal("moderator"), category, reason: text(4000) }),
    z.object({ outcome: z.literal("blocked"), reason: text(4000) }),
  ]),
  review: verdict,
  judge: verdict,
};

export type Reply<Role extends keyof typeof REPLIES> = z.output<(typeof REPLIES)[Role]>;
export type Spec = z.output<typeof spec>;
export type UndoEdit = z.output<typeof undo>;
export type Finding = z.output<typeof finding>;
export type Category = (typeof CATEGORIES)[number];
export type Kind = (typeof KINDS)[number];
