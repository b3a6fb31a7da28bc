import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { patrol } from "../../../src/stages/patrol/patrol.ts";
import { useGitHubEnv } from "../../support/fake-github-env.ts";
import { openProjectAt } from "../../support/project.ts";
import { projectOnGitHub } from "../../support/remotes.ts";

/** The full check: PATROL_CYCLES=1000 npx vitest run --project quick test/stages/patrol/patrol.test.ts */
const CYCLES = Number(process.env.PATROL_CYCLES ?? 10);
const WARM_UP = Math.max(2, CYCLES / 10);

test(`${CYCLES} idle cycles call no agent, spend no quota, and leave memory and disk flat`, {
  timeout: 120_000 + CYCLES * 2000,
}, async () => {
  const { repo, github } = await projectOnGitHub({
    issues: 2,
    config: { limits: { attempts: 1 } },
    agent: { build: ({ issue, write }) => void (issue === 2 && write(".editorconfig", "root = true\n")) },
  });
  await repo.loop("watch", "--once");
  expect((await repo.status()).tasks).toMatchObject([{ state: "landed" }, { state: "held" }]);
  useGitHubEnv({ ...repo.env, XDG_CACHE_HOME: join(repo.home, ".cache") });
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  const measure = () => {
    const files = readdirSync(repo.top, { recursive: true, encoding: "utf8" });
    const bytes = files.reduce((sum, file) => sum + lstatSync(join(repo.top, file)).size, 0);
    collect();
    return { disk: { files: files.length, bytes }, heap: process.memoryUsage().heapUsed };
  };

  const events = [];
  let [cycles, charged, requests] = [0, 0, 0];
  let start;
  const project = await openProjectAt(repo.dir);
  await patrol(project, {
    signal: new AbortController().signal,
    emit: (event) => void events.push(event),
    async rest() {
      if (start) [charged, requests] = [charged + github.charged().length, requests + github.requests.length];
      github.requests.length = 0;
      if (++cycles === WARM_UP) start = measure();
      return cycles < WARM_UP + CYCLES;
    },
  });
  const end = measure();

  if (process.env.PATROL_CYCLES) console.log({ start, end, requests, charged });
  expect(events).toEqual([
    { type: "patrol", status: "idle", worked: false, text: "1 commit on loop/sweep-1 awaits review." },
  ]);
  expect(requests).toBeGreaterThan(CYCLES);
  expect(charged).toBe(0);
  expect(end.disk).toEqual(start.disk);
  expect(end.heap - start.heap).toBeLessThan(4 * 2 ** 20);
});
