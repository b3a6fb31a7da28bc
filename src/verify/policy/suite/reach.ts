import { posix } from "node:path";
import type { PathRole } from "../roles.ts";

const NAMING = /[._-](?:tests?|spec|cy)(?=\.\w+$)|^test_?|(?:Tests?|IT|Spec)(?=\.\w+$)|^Test/;
const TEST_ROOT = /^(?:.*?\/)??(?:tests?|specs?|__tests__)\//s;
const PASSED_OVER =
  /^(?!__tests__$)[._]|^(?:skip(?:ped)?|disabled|ignored?|old|archived?|attic|manual|wip|build|dist|tmp)$/i;
const GO_PLATFORM =
  /_(?:aix|android|darwin|dragonfly|\w{3,4}bsd|illumos|ios|js|linux|plan9|solaris|wasip1|windows|zos|386|amd64|arm|arm64|loong64|mips\w{0,4}|ppc64\w{0,2}|riscv64|s390x|wasm)_test\.go$/;

/**
 * What a runner's search could tell two files apart by. The runner's settings are not known here, so a test counts as
 * moved only if the file that it went to has the same reach.
 */
export function reachOf(path: string, role: PathRole, text: string): string {
  const { dir, base, ext } = posix.parse(path);
  if (role !== "test") return `${role} ${ext}`;
  const naming = NAMING.exec(base)?.[0];
  // `test/*.js` does not look into folders, while `*.test.js` is usually sought at any depth.
  const place = naming ? TEST_ROOT.exec(path)?.[0] : dir;
  const hidden = path.split("/").filter((name) => PASSED_OVER.test(name));
  const buildTags = ext === ".go" ? [GO_PLATFORM.exec(base), text.match(/^\/\/(?:go:build| ?\+build) .*/gm)] : [];
  return JSON.stringify([naming, ext, place, hidden, buildTags]);
}
