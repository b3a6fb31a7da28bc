import { shortId } from "../../git/commits.ts";
import { findCommit, isAncestor } from "../../git/repo.ts";
import { touchesOf } from "../../git/touches.ts";
import type { Check, Sighting } from "../check.ts";
import { type Tips, unscanned } from "../history.ts";

export const protectedPaths: Check<Tips> = {
  name: "protected paths",
  class: "protected",
  finds: "event",
  run: async ({ repo: { git }, rules, tree: { commit }, ref, baselineCommit }, memo) => {
    const tips = memo ?? { [ref]: baselineCommit };
    const last = tips[ref];
    const seen = { status: "ran", memo: { ...tips, [ref]: commit } } as const;
    if (last && !(await findCommit(git, last))) {
      const text = `The branch was rewritten, and ${shortId(last)}, which was scanned last, is gone. Look at its protected files yourself.`;
      return { ...seen, sightings: [{ rule: "rewritten", identity: last, severity: "high", commit, text }] };
    }
    const range = await unscanned(git, commit, tips);
    const log = await git.text(["rev-list", "--first-parent", "--reverse", "--parents", ...range, "--"]);
    const steps = log.match(/^\w+(?: \w+)?/gm) ?? [];
    // A branch that was rewound changes files without any new commit.
    const rewind = last && !(await isAncestor(git, last, commit)) ? [`${commit} ${last}`] : undefined;
    const sightings = (await touchesOf(git, rewind ?? steps)).flatMap(({ commit, path, verb }): Sighting[] => {
      const kind = rules.protectedAs(path);
      const severity = kind === "CI" || kind === "release" ? "high" : "medium";
      const text = `A protected file (${kind}) was ${verb}.`;
      return kind ? [{ rule: "protected-path", identity: commit, severity, path, commit, text }] : [];
    });
    return { ...seen, sightings };
  },
};
