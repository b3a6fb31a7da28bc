import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { afterAll } from "vitest";
import { removeTree } from "../../../src/config/remove-tree.ts";

export const PNPM = "pnpm@10.34.11";

const onPath = (program) =>
  process.env
    .PATH!.split(delimiter)
    .map((dir) => join(dir, program))
    .filter((path) => existsSync(path));

/** Skips a test whose program is missing, except in CI. */
export function need(skip, ...programs) {
  const missing = programs.filter((program) => onPath(program).length === 0);
  skip(missing.length > 0 && !process.env.CI, `${missing.join(", ")} not on PATH`);
}

/** A folder for the whole test file. Call it at the top level. */
export function sharedDir(parent = tmpdir()) {
  mkdirSync(parent, { recursive: true });
  const dir = mkdtempSync(join(parent, "loop-test-"));
  afterAll(() => removeTree(dir));
  return dir;
}

/** Installs npm packages under `prefix`, as a user's global install, and gives their bin folder. */
export function npmTools(prefix, ...packages) {
  execFileSync("npm", ["install", "--global", "--prefix", prefix, "--prefer-offline", "--silent", ...packages]);
  return join(prefix, "bin");
}

const PACK_WHEELS = `
import importlib.metadata as metadata, sys, zipfile
for name in "pytest pluggy iniconfig packaging pygments exceptiongroup tomli typing_extensions".split():
    for dist in list(metadata.distributions(name=name))[:1]:
        with zipfile.ZipFile(f"{sys.argv[1]}/{name}-{dist.version}-py3-none-any.whl", "w") as wheel:
            for file in dist.files:
                if not str(file).startswith("..") and file.suffix != ".pyc" and file.locate().exists():
                    wheel.write(file.locate(), str(file))
`;

/** Packs an installed pytest into wheels, and gives the settings that make pip and uv use no index. */
export function wheelhouse(dir) {
  mkdirSync(dir, { recursive: true });
  const python = onPath("python3").find((path) => spawnSync(path, ["-c", "import pytest"]).status === 0);
  writeFileSync(join(dir, "pack.py"), PACK_WHEELS);
  execFileSync(python!, [join(dir, "pack.py"), dir]);
  return { PIP_NO_INDEX: "1", PIP_FIND_LINKS: dir, UV_OFFLINE: "1", UV_FIND_LINKS: dir, UV_PYTHON: python! };
}
