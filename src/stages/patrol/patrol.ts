import { isDeepStrictEqual } from "node:util";
import { EXIT, type ExitCode, LoopError } from "../../config/errors.ts";
import { loadConfig } from "../../config/load.ts";
import type { Config } from "../../config/schema.ts";
import { openSite } from "../../guard/site.ts";
import { withRunLock } from "../../state/state.ts";
import { openTracker } from "../../trackers/open.ts";
import { readScripts } from "../../verify/scripts.ts";
import type { Project } from "../milestone.ts";
import { runCycle } from "./cycle.ts";
import { readMemory, writeMemory } from "./memory.ts";
import type { Post, Standing } from "./post.ts";
import { tellPerson } from "./tell.ts";

export interface PatrolOptions extends Pick<Post, "signal" | "emit"> {
  /** Called after each cycle, with the run lock free. Resolves to whether another follows. */
  rest(config: Config): Promise<boolean>;
}

type Ended = Standing & { worked: boolean; exitCode: ExitCode };

/** Patrols until `rest` says no, and gives the last cycle's exit code. Only what cannot pass by itself is thrown. */
export async function patrol({ repo, state }: Project, { signal, emit, rest }: PatrolOptions): Promise<ExitCode> {
  readScripts(repo.root);
  // Connections are kept, because they remember how long a rate limit lasts.
  let line: Pick<Post, "config" | "site" | "tracker"> | undefined;
  let lastText = "";
  for (;;) {
    const config = loadConfig(repo.root);
    let hasLock = false;
    const ended = await withRunLock(state, "watch", async () => {
      hasLock = true;
      if (!line || !isDeepStrictEqual(line.config, config)) {
        line = {
          config,
          site: openSite(repo, config, signal),
          tracker: await openTracker(config.tracker, repo.root, signal),
        };
      }
      return cycle({ repo, state, ...line, memory: readMemory(state), signal, emit });
    }).catch((error): Ended => {
      signal.throwIfAborted();
      if (hasLock || !(error instanceof LoopError)) return postponed(error);
      return { status: "busy", text: error.message, worked: false, exitCode: error.exitCode };
    });

    const { exitCode, ...standing } = ended;
    if (ended.worked || ended.text !== lastText) emit({ type: "patrol", ...standing });
    lastText = ended.text;
    if (!(await rest(config))) return exitCode;
  }
}

async function cycle(post: Post): Promise<Ended> {
  try {
    const ended = await runCycle(post).catch(postponed);
    const waiting = await tellPerson(post, ended);
    const isLeft =
      ended.status !== "idle" || waiting.some(({ kind }) => ["held", "blocked", "close-out", "finding"].includes(kind));
    return { exitCode: isLeft ? EXIT.workLeft : EXIT.finished, ...ended };
  } finally {
    writeMemory(post.state, post.memory);
  }
}

/** A usage limit, a rate limit or a failure of the network waits for the next cycle. Anything else is thrown on. */
function postponed(error: unknown): Ended {
  const passing: ExitCode[] = [EXIT.workLeft, EXIT.usageLimit, EXIT.transient];
  if (!(error instanceof LoopError) || !passing.includes(error.exitCode)) throw error;
  const cause = error.message.split(/\n|, which outlasts| Run again then|, and run again/)[0]?.replace(/\.$/, "");
  return { status: "waiting", text: `${cause}. The next cycle tries again.`, worked: false, exitCode: error.exitCode };
}
