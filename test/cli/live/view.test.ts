import { expect } from "vitest";
import { project } from "../../support/project.ts";
import { openTerminal, terminalTest } from "../../support/terminal.ts";

const FRAMES = /^[⠀-⣿] /gmu;

terminalTest("shows workers above finished lines, follows the window, and leaves only the summary", async () => {
  const repo = await project({
    issues: 2,
    agent: {
      build({ issue, fs, sleep, data, honest, pause }) {
        if (issue === 1) return { ...honest(), costUsd: 1.25 };
        pause("first");
        fs.writeSync(1, `Edit \x1b[2J\x1b]0;owned\x07\u202e ${"漢字 ".repeat(60)}\n`);
        while (!fs.existsSync(`${__dirname}/${data}`)) sleep(20);
      },
    },
    data: "second",
  });
  const terminal = openTerminal(repo);
  terminal.run("run");
  await terminal.shows(
    /T1 +landed.*\n\n. Build ━{10}─{10} 1\/2 · \d:\d\d · \$1\.25 of \$50\n +T2 +build +\d:\d\d +paused for first$/,
  );
  expect(terminal.text("-e")).toContain("\x1b[32mlanded");

  repo.resume("first");
  await terminal.shows(/Plan for 2 issues.*T2 +build .* Edit <U\+001B>\]0;owned<U\+0007><U\+202E> 漢字[^\n]*…$/s);
  expect(terminal.tmux("display", "-p", "#{pane_title}")).not.toContain("owned");

  terminal.tmux("resize-window", "-x", 40, "-y", 8);
  const narrow = await terminal.shows(/\n. Build 1\/2 · \d:\d\d · \$1\.25 of \$50\n +T2 +build +Edit[^\n]*…$/);
  expect(narrow.match(FRAMES)).toHaveLength(1);
  terminal.tmux("resize-window", "-x", 100, "-y", 30);
  await terminal.shows(/━{10}─{10}/);

  repo.resume("second");
  const end = await terminal.shows(/exit 0/);
  expect(end).toMatch(/T1 +landed.*\n +T2 +landed.*\nClose-out.*\n.*judge passed it.\n\nloop\/sweep-1 is complete/);
  expect(end).not.toMatch(FRAMES);
  expect(terminal.tmux("display", "-p", "#{cursor_flag}")).toBe("1\n");
});

terminalTest("counts a wait down, without colour under NO_COLOR, and as a plain line in CI", async () => {
  const resetsAt = new Date(Date.now() + 2 * 3600_000).toISOString();
  const repo = await project({
    issues: 2,
    data: resetsAt,
    agent: { triage: ({ data }) => ({ failure: "usage-limit", resetsAt: data }) },
  });
  const terminal = openTerminal(repo);

  terminal.run("triage", "NO_COLOR=1");
  const [, first] = (await terminal.shows(/Waiting 1:5\d:\d\d · The agent is at its usage limit/)).match(
    /Waiting (1:\S+)/,
  );
  await terminal.shows(new RegExp(`Waiting (?!${first})1:5\\d:\\d\\d`));
  expect(terminal.text("-e")).not.toContain("\x1b");
  terminal.tmux("send-keys", "C-c");
  const stopped = await terminal.shows(/Stopping.*Interrupted.*not complete.*exit 130/s);
  expect(stopped).not.toMatch(FRAMES);
  expect(stopped.match(/usage limit/g)).toHaveLength(1);

  terminal.run("triage", "CI=true");
  await terminal.shows(/Triage of 2 issues\n.*Waiting (1h 5\dm|2h), until [^\n]*$/);
  terminal.tmux("send-keys", "C-c");
  await terminal.shows(/exit 130/);
});
