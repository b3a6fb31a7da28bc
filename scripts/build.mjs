// Bundles the CLI with its libraries: loading a few chunks starts several times sooner than loading hundreds of modules.
import { build } from "rolldown";
import { fs, glob, path } from "zx";

// A chunk for each, with what it imports and the ones before it lack. Left alone, `run` would load a hundred chunks.
const CHUNKS = [
  "config/errors",
  "cli/status",
  // What `logs` shares with the commands below, which would otherwise load all of it.
  "config/duration",
  "stages/decide/choose",
  "stages/watching/trace",
  "cli/logs",
  "cli/project",
  "cli/milestone",
  "cli/inbox",
  "cli/authority",
  "cli/run",
];

// Node's loader for ES modules would add a tenth to a short command.
const COMMON_JS = { format: "cjs", strict: true, entryFileNames: "[name].cjs", chunkFileNames: "[name]-[hash].cjs" };

await fs.remove("dist");
const groups = CHUNKS.map((file) => ({
  name: path.basename(file),
  test: (id) => id === path.resolve(`src/${file}.ts`),
}));
// An *.entry.ts file is a program of its own that the CLI starts.
const programs = await glob("src/**/*.entry.ts");
const modules = await Promise.all([
  bundle("src/cli/main.ts", { ...COMMON_JS, codeSplitting: { groups } }),
  ...programs.map((file) => bundle(file, { codeSplitting: false })),
]);
await fs.writeFile("dist/LICENSES.txt", await bundledLicences(modules.flat()));

/** Returns the files that went in. */
async function bundle(input, options) {
  const { output } = await build({
    input,
    platform: "node",
    external: /^@anthropic-ai\/sandbox-runtime/,
    resolve: { mainFields: ["module", "main"] },
    transform: { target: "node20.19" },
    preserveEntrySignatures: false,
    output: { dir: "dist", minify: { mangle: false }, comments: false, ...options },
  });
  return output.flatMap((chunk) => chunk.moduleIds);
}

async function bundledLicences(inputs) {
  const folders = new Set(inputs.flatMap((input) => input.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
  const notices = [...folders].sort().map(async (folder) => {
    const { name, version, license } = await fs.readJson(path.join(folder, "package.json"));
    const file = (await fs.readdir(folder)).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version} (${license})\n\n${file ? await fs.readFile(path.join(folder, file), "utf8") : ""}`;
  });
  return (await Promise.all(notices)).join("\n\n");
}
