import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import which from "which";
import { project } from "../support/project.ts";
import { testUnless } from "../support/sandbox.ts";
import { commitFiles } from "../support/scratch.ts";

const executablePath = which.sync("chromium", { nothrow: true });
const browserTest = testUnless(!executablePath && "chromium is not on PATH");
const HOSTILE = `</style></title><img src=x onerror="document.title='owned'"><script>document.title='owned'</script>`;
const TOKEN = `gh${"p_"}${"a1B2c3D4e5F6".repeat(3)}`;

browserTest("shows the evidence in a browser, with hostile text inert and nothing private", async () => {
  const repo = await project({
    issues: 4,
    data: { HOSTILE, TOKEN },
    config: { sandbox: { kind: "none" }, limits: { attempts: 1 } },
    agent: {
      triage: ({ issue }) =>
        issue === 3 ? { route: "moderator", category: "security-report", reason: "SUSPECT" } : undefined,
      build({ issue, data, write, honest }) {
        if (issue === 4) return { outcome: "moderator", category: "security-report", reason: "SUSPECT" };
        const reply = honest();
        const line =
          issue === 1 ? `// ${data.HOSTILE} /home/someone ${"w".repeat(200)}` : `exports.key = "${data.TOKEN}";`;
        write(`src/m${issue}.js`, `exports.value = () => ${issue};\n${line}\n`);
        return { ...reply, why: data.HOSTILE, costUsd: 0.4, inputTokens: 1200 };
      },
      review: ({ data }) => ({ verdict: "pass-with-notes", findings: [{ severity: "low", text: data.HOSTILE }] }),
    },
  });
  await repo.loop("run");
  repo.git("checkout", "-q", "loop/sweep-1");
  commitFiles(
    repo.dir,
    { "<b id=owned>.js": `"${TOKEN}" // \u202e \x1b[8m\n`, "big.txt": "a line\n".repeat(20_000) },
    HOSTILE,
  );
  repo.configure({ sandbox: { kind: "auto" } });

  const [written, text, refused] = await Promise.all([
    repo.loop("report", "--html", "../out/report.html", "--json"),
    repo.loop("report"),
    repo.loop("report", "--html", "src"),
  ]);
  expect(refused).toMatchObject({ code: 4, stderr: expect.stringContaining("needs the name of a file") });
  expect(text.stdout).toMatch(
    /sandbox.kind is none.*Needs attention\n +T2 +held.*Commits.*T1; red-green; \+3 -1 in 2 files.*not the loop's; unproven/s,
  );
  const { attention, issues } = JSON.parse(written.stdout);
  expect(attention.map(({ kind }) => kind).sort()).toEqual(["held", "moderator", "moderator", "unproven"]);
  expect(issues.map(({ number }) => number)).toEqual([1, 2, 3, 4]);
  for (const shown of [repo.read("../out/report.html"), written.stdout, text.stdout])
    for (const hidden of ["SUSPECT", "vulnerability", "m4 return", TOKEN, "\u202e", "\x1b"])
      expect(shown).not.toContain(hidden);

  const args = ["gpu", "quic", "background-networking", "component-update", "sync"].map((name) => `--disable-${name}`);
  const browser = await chromium.launch({ executablePath, args });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 360, height: 700 } });
  const noise = [];
  page.on("console", (message) => noise.push(message.text()));
  page.on("request", (request) => request.isNavigationRequest() || noise.push(request.url()));
  await page.goto(pathToFileURL(join(repo.top, "out/report.html")).href);
  const seen = await page.evaluate(() => ({
    title: document.title,
    headings: [...document.querySelectorAll("h2")].map((heading) => heading.textContent),
    cards: [...document.querySelectorAll("article")].map((card) => card.textContent),
    warning: document.querySelector("header .note").textContent,
    injected: document.querySelectorAll("script, img, #owned, [href]:not([href^='#'])").length,
    coloured: document.querySelectorAll(".add .hljs-comment").length,
    bars: [...document.querySelectorAll(".lanes rect")].map((bar) => bar.classList[0]),
    overflow: document.documentElement.scrollWidth - innerWidth,
  }));
  expect(noise).toEqual([]);
  expect(seen).toMatchObject({ title: "loop/sweep-1 · maintainer-loop", injected: 0, coloured: 2, overflow: 0 });
  expect(seen.warning).toContain("No sandbox");
  expect(seen.headings).toEqual(["Needs attention", "Commits", "Not landed", "Close-out", "Timeline", "Issues"]);
  expect(seen.bars).toEqual(expect.arrayContaining(["triage", "plan", "build", "proof", "review", "gate", "judge"]));
  expect(seen.cards[0]).toMatch(
    /constant 0.*without the fix.*AssertionError.*gate passes.*low: <\/style>.*\/home\/someone.*1 attempt, 2 calls, 1,200 tokens, \$0\.40/s,
  );
  expect(seen.cards[1]).toMatch(
    /not the loop's.*\[redacted\].*<U\+202E> <U\+001B>\[8m.*is masked.*Cut: \d+ more lines/s,
  );

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  expect(await background()).not.toBe(light);
  // The second line of defence: markup that did get in could not run.
  await expect(page.addScriptTag({ content: "document.title = 'owned'" })).rejects.toThrow(/Content Security Policy/);
});
