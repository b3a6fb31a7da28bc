import { build } from "rolldown";
import { packageFile } from "../../src/config/package-files.ts";

/** Makes a program that node can start from `code`, whose imports are relative to the package's root. */
export async function bundleProgram(code, file) {
  const input = packageFile("program.js");
  const source = {
    name: "source",
    resolveId: (id) => (id === input ? id : null),
    load: (id) => (id === input ? code : null),
  };
  await build({ input, plugins: [source], platform: "node", output: { file, codeSplitting: false } });
}
