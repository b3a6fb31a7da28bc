import { type Check, type Sighting, today } from "../check.ts";
import { NO_GITHUB } from "../site.ts";
import type { Files } from "../tree.ts";
import { isBehind, type Version, versionsOf } from "../versions.ts";
import { lineAt, NO_WORKFLOWS, parseWorkflow, type Use, usesOf, WORKFLOW_OR_ACTION } from "../workflow.ts";

type Placed = Use & { path: string; line: number };

export const unpinnedActions: Check = {
  name: "unpinned actions",
  class: "actions",
  finds: "state",
  run: async ({ tree }) => {
    const files = await tree.files(WORKFLOW_OR_ACTION);
    if (files.size === 0) return NO_WORKFLOWS;
    const sightings = usesIn(files)
      .filter(({ isPinned }) => !isPinned)
      .map((use) => sighting(use, "unpinned", "medium", "is not pinned, so its publisher can change what runs"));
    return { status: "ran", sightings };
  },
};

export const staleActions: Check = {
  name: "stale actions",
  class: "actions",
  finds: "state",
  stamp: today,
  run: async (subject) => {
    const uses = usesIn(await subject.tree.files(WORKFLOW_OR_ACTION));
    const actions = new Set(uses.flatMap(({ repo }) => repo ?? []));
    if (actions.size === 0) return { status: "does-not-apply", detail: "no action is used" };
    const github = await subject.github();
    if (!github) return { status: "cannot-run", detail: NO_GITHUB };
    const sightings: Sighting[] = [];
    const unseen: string[] = [];
    for (const action of actions) {
      const versions = await versionsOf(github, action);
      if (versions)
        sightings.push(...uses.filter(({ repo }) => repo === action).flatMap((use) => judge(use, versions)));
      else unseen.push(action);
    }
    const detail = unseen.length > 0 ? `${github.host} does not show ${unseen.join(", ")}` : undefined;
    return detail && unseen.length === actions.size
      ? { status: "cannot-run", detail }
      : { status: "ran", sightings, detail };
  },
};

function judge(use: Placed, versions: Version[]): Sighting[] {
  const [latest] = versions;
  // The comment beside a pin is anyone's word; the tags say what the commit is.
  const version = use.isPinned ? versions.find(({ commit }) => commit === use.ref.toLowerCase())?.name : use.ref;
  if (!latest) return [];
  if (!version) return [sighting(use, "unreleased", "medium", "is no released version; it could be a fork's commit")];
  return isBehind(version, latest.name)
    ? [sighting(use, "stale", "low", `is ${version}, and ${latest.name} is out`)]
    : [];
}

function sighting(use: Placed, rule: string, severity: Sighting["severity"], text: string): Sighting {
  const { path, line, value } = use;
  // Pinning a stale version, or moving one unpinned version to the next, is no news.
  const identity = rule === "unreleased" ? value : value.replace(/@.*/s, "");
  return { rule, severity, path, line, identity: identity.toLowerCase(), text: `${value} ${text}.` };
}

function usesIn(files: Files): Placed[] {
  return [...files].flatMap(([path, text]) =>
    usesOf(parseWorkflow(path, text)).map((use) => ({ ...use, path, line: lineAt(text, use.node.range?.[0] ?? 0) })),
  );
}
