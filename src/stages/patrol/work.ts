import { EXIT, LoopError } from "../../config/errors.ts";
import { type Overview, readOverview, unplanned } from "../../state/overview.ts";
import type { Task } from "../../state/plan.ts";
import { issueId } from "../../state/triage.ts";
import { build } from "../build/build.ts";
import { requireGreenBase } from "../build/gates.ts";
import { isBuildable } from "../build/schedule.ts";
import { closeOut } from "../close-out/close-out.ts";
import { writeReport } from "../close-out/report.ts";
import { plan } from "../plan.ts";
import { type Session, withSession } from "../session/session.ts";
import type { Selection } from "../triage/select-issues.ts";
import { triage } from "../triage/triage.ts";
import type { Post } from "./post.ts";
import { awaitingReview } from "./renew.ts";
import type { Trunk } from "./trunk.ts";

/** A red base may be mended by something that git does not see, such as a script or a service. */
const RED_BASE_RETRY_MS = 3_600_000;

/** Whether triage, planning or close-out has anything to do. */
export function hasPaperwork(overview: Overview, { triage, assess, settled, beyondCap }: Selection): boolean {
  const { issues, tasks } = overview;
  return (
    triage.length + assess.length + settled.length + unplanned(issues, tasks).length > 0 ||
    issues.some(({ label, comment }) => label === "due" || comment === "due") ||
    beyondCap.map(({ number }) => issueId(number)).join() !== overview.beyondCap.join() ||
    overview.closeOut === "due"
  );
}

/** Up to `room` tasks that can land now, with none that waits for a task outside them. */
export function chooseTasks({ milestone, tasks }: Overview, room: number): string[] {
  if (milestone.approval === "waiting") return [];
  const landed = tasks.flatMap(({ id, state }) => (state === "landed" ? [id] : []));
  const chosen: string[] = [];
  // The patrol holds the run lock, so a task that is marked as running is left over from a kill.
  const isReady = (task: Task): boolean =>
    (isBuildable(task) || task.state === "running") &&
    !chosen.includes(task.id) &&
    task.after.every((id) => landed.includes(id) || chosen.includes(id));
  for (let next = tasks.find(isReady); next && chosen.length < room; next = tasks.find(isReady)) chosen.push(next.id);
  return chosen;
}

/** What the gate said, if it was red on this same code a short while ago. */
export function knownRedBase({ memory: { redBase } }: Post, { tip }: Overview, trunk: Trunk): string | undefined {
  return redBase?.of === `${tip} ${trunk.commit}` && Date.now() - redBase.at < RED_BASE_RETRY_MS
    ? redBase.text
    : undefined;
}

/** Triage, plan, build and close-out, within `costUsd` and the room that is left for unreviewed commits. */
export function work(post: Post, trunk: Trunk, costUsd: number): Promise<void> {
  const { repo, state, signal, emit } = post;
  // Waiting out a usage limit would hold the run lock for hours. The next cycle tries again.
  const config = { ...post.config, limits: { ...post.config.limits, costUsd, wait: 0 } };
  return withSession({ repo, config, state, signal, command: "watch", onEvent: emit, from: trunk }, async (session) => {
    try {
      await triage(session);
      await plan(session);
      await buildWhatFits(post, session, trunk);
      if ((await readOverview(repo, state)).closeOut === "due") await closeOut(session);
    } finally {
      await writeReport(post);
    }
  });
}

async function buildWhatFits(post: Post, session: Session, trunk: Trunk): Promise<void> {
  const tried = new Set<string>();
  for (;;) {
    const overview = await readOverview(post.repo, post.state);
    const room = post.config.watch.unreviewed - (await awaitingReview(post, overview, trunk)).length;
    const ids = chooseTasks(overview, room);
    if (ids.every((id) => tried.has(id)) || knownRedBase(post, overview, trunk)) return;
    try {
      await requireGreenBase(session);
    } catch (error) {
      if (!(error instanceof LoopError) || error.exitCode !== EXIT.cannotRun) throw error;
      post.memory.redBase = { of: `${overview.tip} ${trunk.commit}`, at: Date.now(), text: error.message };
      return;
    }
    for (const id of ids) tried.add(id);
    await build(session, ids);
  }
}
