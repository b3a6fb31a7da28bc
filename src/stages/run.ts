import { requireMilestone } from "../state/state.ts";
import { build } from "./build/build.ts";
import { requireGreenBase } from "./build/gates.ts";
import { isBuildable } from "./build/schedule.ts";
import { closeOut } from "./close-out/close-out.ts";
import { plan } from "./plan.ts";
import type { Session } from "./session/session.ts";
import { triage } from "./triage/triage.ts";

/** The whole pipeline. The base's gate runs while triage and planning do. */
export async function runMilestone(session: Session, options: { approvePlan?: boolean } = {}): Promise<void> {
  let baseGate: Promise<void> | undefined;
  const prepare = async (): Promise<void> => {
    await triage(session, () => {
      baseGate = requireGreenBase(session).catch(session.stop);
    });
    await plan(session);
  };
  await prepare().catch(session.stop);
  await session.together(baseGate ? [baseGate] : []);

  const { state } = session;
  const { submitted } = requireMilestone(state);
  const tasks = state.plan.all();
  if (options.approvePlan && tasks.some((task) => isBuildable(task) && !task.repairs && !submitted.includes(task.id)))
    state.plan.setHead({ approval: "waiting", submitted: tasks.map((task) => task.id) });
  await buildMilestone(session);
}

/** Builds and closes out, and again for a repair task that close-out opens. */
export async function buildMilestone(session: Session, only?: string[]): Promise<void> {
  const { state } = session;
  if (!only && requireMilestone(state).approval === "waiting") return;
  const repairs = (): string[] =>
    state.plan.all().flatMap((task) => (task.repairs && task.state === "pending" ? [task.id] : []));
  if (state.plan.all().some(isBuildable)) await requireGreenBase(session);
  await build(session, only);
  await closeOut(session);
  for (let ids = repairs(); ids.length > 0; ids = repairs()) {
    await build(session, ids);
    await closeOut(session);
  }
}
