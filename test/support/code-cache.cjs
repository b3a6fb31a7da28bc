// Preloaded into the CLI, which the tests start hundreds of times. It keeps the bundle's bytecode between starts, as
// NODE_COMPILE_CACHE does from Node 22 on. The stack and terminal tests start the CLI without it.
const fs = require("node:fs");
const { createRequire, wrap } = require("node:module");
const path = require("node:path");
const { Script } = require("node:vm");

const FOLDER = path.join(__dirname, "../../node_modules/.cache/bytecode");
const uncached = new Map();

require.extensions[".cjs"] = (module, filename) => {
  const source = fs.readFileSync(filename, "utf8");
  // A Script cannot `import()`.
  if (/\bimport\([`"']/.test(source)) return module._compile(source, filename);
  const cache = path.join(FOLDER, path.basename(filename));
  const cachedData = fs.existsSync(cache) ? fs.readFileSync(cache) : undefined;
  const script = new Script(wrap(source), { filename, cachedData });
  if (!cachedData) uncached.set(cache, script);
  script.runInThisContext()(module.exports, createRequire(filename), module, filename, path.dirname(filename));
};

// Bytecode exists only for the functions that ran, and a finished `run` has used the most.
process.on("exit", (code) => {
  if (process.argv[2] !== "run" || code !== 0) return;
  fs.mkdirSync(FOLDER, { recursive: true });
  for (const [cache, script] of uncached) {
    fs.writeFileSync(`${cache}.${process.pid}`, script.createCachedData());
    fs.renameSync(`${cache}.${process.pid}`, cache);
  }
});
