import { loadConfig } from "../config/load.ts";
import { openRepo } from "../git/repo.ts";
import type { Project } from "../stages/milestone.ts";
import { openState } from "../state/state.ts";

/** The repository around the working folder, with its settings and its state. */
export async function openProject(): Promise<Project> {
  const repo = await openRepo();
  return { repo, config: loadConfig(repo.root), state: openState(repo.root) };
}
