// Bundles the CLI with its libraries: loading a few chunks starts several times sooner than loading hundreds of modules.
import { build } from "esbuild";
import { argv, fs, glob, path } from "zx";

const outdir = argv.outdir ?? "dist";
await fs.remove(outdir);
const { metafile } = await build({
  // An *.entry.ts file is a program of its own that the CLI starts.
  entryPoints: ["src/cli/main.ts", ...(await glob("src/**/*.entry.ts"))],
  entryNames: "[name]",
  outdir,
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  mainFields: ["module", "main"],
  minifyWhitespace: true,
  minifySyntax: true,
  metafile: true,
  external: ["@anthropic-ai/sandbox-runtime"],
  banner: { js: 'const require=process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
  logLevel: "warning",
});
await fs.writeFile(path.join(outdir, "LICENSES.txt"), await bundledLicences(Object.keys(metafile.inputs)));

async function bundledLicences(inputs) {
  const folders = new Set(inputs.flatMap((input) => input.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
  const notices = [...folders].sort().map(async (folder) => {
    const { name, version, license } = await fs.readJson(path.join(folder, "package.json"));
    const file = (await fs.readdir(folder)).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version} (${license})\n\n${file ? await fs.readFile(path.join(folder, file), "utf8") : ""}`;
  });
  return (await Promise.all(notices)).join("\n\n");
}
