// Makes the README's pictures from a real run of the demo's sample. Needs tmux and Chromium, and `npm run build` first.
import { stripVTControlCharacters } from "node:util";
import { chromium } from "playwright-core";
import { $, fs, path, retry, tmpdir, which } from "zx";

const root = path.join(import.meta.dirname, "..");
const images = path.join(root, "docs/images");
const top = await fs.realpath(tmpdir());
const [sample, agents, bin] = ["sample", "agents", "bin"].map((name) => path.join(top, name));
const env = { PATH: `${bin}:${process.env.PATH}`, HOME: top, LANG: "C.UTF-8" };
const sh = $({ env, quiet: true });
const tmux = (...args) => sh`tmux -u -f /dev/null -S ${path.join(top, "tmux")} ${args}`;
const COLOURS = { 31: "#ff8f8f", 32: "#62d287", 33: "#e9bb55", 36: "#6cc7e8" };

const flags = ["quic", "background-networking", "component-update", "sync"].map((name) => `--disable-${name}`);
const browser = await chromium.launch({ executablePath: await which("chromium"), args: flags });
try {
  await prepare();
  await tmux("new-session", "-d", "-x", "104", "-y", "40", "-c", sample, "sh");
  await tmux("send-keys", "PS1='$ '; clear", "Enter");
  await waitFor(/^\$\s*$/);
  await tmux("send-keys", "maintainer-loop run", "Enter");
  const screen = await waitFor(/T1 +landed.*T2 +build 2 +0:0[2-9] +Edit.*T3 +review.*Read/s);
  await fs.writeFile(path.join(agents, "go"), "");
  await waitFor(/is complete/);
  await sh({ cwd: sample })`maintainer-loop report --html ${path.join(top, "report.html")}`;

  const terminal = await browser.newPage({ deviceScaleFactor: 1.5 });
  await terminal.setContent(terminalPage(screen));
  await terminal.locator("pre").screenshot({ path: path.join(images, "live-view.png"), omitBackground: true });
  const report = await browser.newPage({ viewport: { width: 1160, height: 900 } });
  await report.goto(`file://${top}/report.html`);
  const { y, height } = await report.locator("article").first().boundingBox();
  const clip = { x: 0, y: 0, width: 1160, height: y + height + 12 };
  await report.screenshot({ path: path.join(images, "report.png"), fullPage: true, clip });
} finally {
  await browser.close();
  await tmux("kill-server").nothrow();
  await fs.remove(top);
}

/** The demo's repository before its run, with an agent that can be held still. */
async function prepare() {
  await fs.ensureSymlink(path.join(root, "bin/maintainer-loop.js"), path.join(bin, "maintainer-loop"));
  await sh`maintainer-loop demo --dir ${sample}`;
  await sh({ cwd: sample })`git branch -D loop/demo`;
  await fs.remove(path.join(sample, ".loop"));
  await fs.copy(path.join(root, "templates/demo/issues"), path.join(sample, ".loop/issues"));
  await fs.copy(path.join(root, "templates/demo/agent.mjs"), path.join(agents, "demo.mjs"));
  await fs.copy(path.join(root, "scripts/pictures.agent.mjs"), path.join(agents, "agent.mjs"));
  await fs.writeJson(path.join(sample, "loop/config.yaml"), {
    agent: { command: ["node", ...["agent.mjs", "demo.mjs", "go"].map((name) => path.join(agents, name))] },
    tracker: { kind: "files" },
    sandbox: { read: [agents] },
  });
  await sh({ cwd: sample })`maintainer-loop milestone demo`;
}

function waitFor(pattern) {
  return retry(600, "100ms", async () => {
    const { stdout } = await tmux("capture-pane", "-p", "-e");
    if (!pattern.test(stripVTControlCharacters(stdout))) throw new Error(`Never saw ${pattern} in:\n${stdout}`);
    return stdout.trimEnd();
  });
}

function terminalPage(screen) {
  let style = {};
  const spans = screen.split("\x1b[").map((piece, at) => {
    const [, codes = "", text = piece] = (at > 0 && piece.match(/^([\d;]*)m(.*)/s)) || [];
    for (const code of codes.split(";")) {
      if (code === "0") style = {};
      else if (code === "1") style["font-weight"] = "bold";
      else if (code === "2") style.opacity = 0.6;
      else if (code.startsWith("3")) style.color = COLOURS[code] ?? "inherit";
    }
    const css = Object.entries(style).map((entry) => entry.join(":"));
    return `<span style="${css.join(";")}">${text.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</span>`;
  });
  const css = "width:104ch;padding:18px 22px;border-radius:10px;background:#171b22;color:#e2e6ec";
  return `<pre style="${css};font:13px/1.45 Menlo,'DejaVu Sans Mono',monospace">${spans.join("")}</pre>`;
}
