import { EXIT, LoopError } from "../../config/errors.ts";
import { plural } from "../../config/plural.ts";
import { requireCleanCheckout } from "../../git/branch.ts";
import { scanRepository } from "../../guard/scan.ts";
import { describeFinding, haltingFindings } from "../../guard/state.ts";
import { readOverview } from "../../state/overview.ts";
import { requireMilestone } from "../../state/state.ts";
import { selectIssues } from "../triage/select-issues.ts";
import { collectApprovals } from "./approvals.ts";
import { type Headroom, headroomOf } from "./headroom.ts";
import type { Post, Standing } from "./post.ts";
import { awaitingReview, openNext, renewIfMerged } from "./renew.ts";
import { fetchTrunk, type Trunk } from "./trunk.ts";
import { chooseTasks, hasPaperwork, knownRedBase, work } from "./work.ts";

interface Survey {
  /** `renew` is for a milestone that has used its limits up and leaves nothing to review. */
  next: "work" | "renew" | "rest";
  standing: Standing;
  headroom: Headroom;
}

/** One round: fetch, guard, then whatever is due. With nothing due it opens no sandbox and calls nothing. */
export async function runCycle(post: Post): Promise<Standing & { worked: boolean }> {
  const trunk = await fetchTrunk(post);
  const { checks } = await scanRepository(post.site, { tip: trunk });
  const broken = checks.filter(({ status }) => status === "broken");
  const [secret] = haltingFindings(post.repo.root);
  if (secret) {
    const text = `${describeFinding(secret)} The patrol is halted until you acknowledge it: maintainer-loop approve ${secret.id}`;
    return { status: "halted", text, worked: false };
  }
  const breakage = broken.map(({ name, detail }) => ` The guard's ${name} check broke: ${detail}`).join("");
  if (broken.some((check) => check.class === "secrets"))
    return { status: "halted", text: breakage.trim(), worked: false };

  await renewIfMerged(post, trunk);
  await collectApprovals(post);
  let survey = await surveyMilestone(post, trunk);
  if (survey.next === "renew") {
    await openNext(post, trunk, "The milestone has used up its limits, and nothing awaits review");
    survey = await surveyMilestone(post, trunk);
  }
  const worked = survey.next === "work";
  if (worked) {
    // Someone is editing the branch, which will pass.
    await requireCleanCheckout(post.repo, requireMilestone(post.state).branch).catch((error) => {
      throw error instanceof LoopError ? new LoopError(error.message, EXIT.workLeft) : error;
    });
    await work(post, trunk, survey.headroom.costUsd).catch((error) => {
      // The run knows only the lowered cap. The survey below names the real one.
      const isCap = error instanceof LoopError && error.exitCode === EXIT.workLeft && headroomOf(post).reached;
      if (!isCap) throw error;
    });
    survey = await surveyMilestone(post, trunk);
  }
  return { status: survey.standing.status, text: survey.standing.text + breakage, worked };
}

async function surveyMilestone(post: Post, trunk: Trunk): Promise<Survey> {
  const { repo, state, config } = post;
  const overview = await readOverview(repo, state);
  const { branch, name } = overview.milestone;
  const selection = await selectIssues(post, name);
  const awaiting = (await awaitingReview(post, overview, trunk)).length;
  const headroom = headroomOf(post);
  const hasTasks = chooseTasks(overview, 1).length > 0;
  const isPaused = awaiting >= config.watch.unreviewed;
  const redBase = hasTasks ? knownRedBase(post, overview, trunk) : undefined;
  const isDue = hasPaperwork(overview, selection) || (hasTasks && !isPaused && !redBase);
  const isUsedUp = isDue ? headroom.reached === "milestone" : selection.beyondCap.length > 0 && !hasTasks;
  const review = `${plural(awaiting, "commit")} on ${branch} ${awaiting === 1 ? "awaits" : "await"} review.`;

  const standing = (): Standing => {
    if (isDue && headroom.reached === "day") {
      const spent = `$${headroom.todayUsd.toFixed(2)} of $${config.watch.dailyUsd.toFixed(2)}`;
      return {
        status: "capped",
        text: `The last 24 hours cost ${spent} (watch.dailyUsd). Work goes on as that spend ages.`,
      };
    }
    if (isUsedUp) {
      const when = awaiting > 0 ? `once this one is merged. ${review}` : "within a day.";
      return {
        status: "capped",
        text: `${name} has used up limits.${isDue ? "costUsd" : "issues"}. A fresh milestone follows ${when}`,
      };
    }
    if (isPaused)
      return { status: "paused", text: `${review} Building is paused (watch.unreviewed) until some are merged.` };
    if (redBase) return { status: "red-base", text: redBase };
    return { status: "idle", text: awaiting > 0 ? review : `Nothing to do on ${branch}.` };
  };
  const mayRenew = isUsedUp && awaiting === 0 && headroom.mayRenew && overview.milestone.approval !== "waiting";
  return { next: mayRenew ? "renew" : isDue && !headroom.reached ? "work" : "rest", standing: standing(), headroom };
}
