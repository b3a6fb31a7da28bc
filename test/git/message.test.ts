import fc from "fast-check";
import { expect, test } from "vitest";
import { listCommits, openCommitter, readCommit } from "../../src/git/commits.ts";
import { formatMessage, PROOFS, parseMessage, trailerValues } from "../../src/git/message.ts";
import { openRepo } from "../../src/git/repo.ts";
import { gitRepo } from "../support/scratch.ts";

const SEEDED = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 500) };
const pieces = ["\n", "\n\n", " ", "\u00a0", "Loop-Task: T9", "loop-issue:9", "Loop-Tas\u212a: T9", "# no", "é", '"'];
const prose = fc.array(fc.constantFrom(...pieces, "Loop-Proof: pin", "word")).map((parts) => parts.join("").trim());
const code = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("\\[skip ci]", "@a #1 gh-2 x://y", "\ud800\0"));
const message = fc.record({
  subject: prose.map((text) => text.replaceAll("\n", " ") || "fix"),
  why: prose,
  milestone: fc.constant("été-1"),
  task: fc.nat(8).map((number) => `T${number}`),
  issue: fc.option(fc.integer({ min: 1, max: 8 }), { nil: undefined }),
  proof: fc.constantFrom(...PROOFS),
  undo: fc.array(fc.record({ path: code, find: code, replace: code }), { maxLength: 2 }),
});

test("a message comes back as it went in, and its prose forges no trailer", () => {
  const property = fc.property(message, ({ subject, why, ...trailers }) => {
    const text = formatMessage({ subject, why, ...trailers });
    const parsed = parseMessage(text);
    expect(parsed).toMatchObject(trailers);
    expect(trailerValues(text, "Task")).toEqual([trailers.task]);
    expect(formatMessage(parsed)).toBe(text);
    if (!/loop-/i.test(subject + why)) expect(parsed).toMatchObject({ subject, why });
  });
  fc.assert(property, SEEDED);
});

test("git keeps every byte of a message, whatever its settings say", async () => {
  const repo = await openRepo(gitRepo({ "a.txt": "a" }));
  await repo.git.text(["config", "i18n.commitEncoding", "ISO-8859-1"]);
  await repo.git.text(["config", "commit.cleanup", "strip"]);
  const base: any = await readCommit(repo.git, "main");
  const commit = await openCommitter(repo, base);
  const messages = fc.sample(message, { ...SEEDED, numRuns: 12 }).map(formatMessage);
  let tip = base;
  for (const text of messages) tip = await commit({ tree: base.tree, parent: tip.id, message: text });
  expect((await listCommits(repo.git, [`main..${tip.id}`])).map((each) => each.message)).toEqual(messages);
});
