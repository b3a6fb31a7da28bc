import { expect, test } from "vitest";
import { gateFilesOf } from "../../../src/verify/policy.ts";
import { rules } from "./changes.ts";

test.for<any>([
  ["./scripts/check.sh --all", ["scripts/check.sh"]],
  ['CI=1 exec bash -e "$ROOT/tools/lint.sh" src/a.js', ["tools/lint.sh"]],
  ['. "$(dirname "$0")/../tools/env.sh"', ["tools/env.sh"]],
  ["if ! python3 tools/check.py; then exit 1; fi", ["tools/check.py"]],
  ["node \\\r\n  lint.js && bin/ci.sh\r\n", ["bin/ci.sh", "lint.js"]],
  ["eslint --config=conf/lint.js src/a.js", ["conf/lint.js"]],
  ["node --import ./tools/hooks.js --test test/a.js", ["tools/hooks.js"]],
  ["node test/parse.js; node src/cli.js --help; node index.js", []],
  ["node --check sum.js; node -c sum.js; python -m py_compile sum.py; eslint sum.js; ruby -c sum.rb", []],
  ['# ./old.sh\n/usr/bin/env true; ../outside.sh; node --test "$@"; go test ./...', []],
])("finds what %j runs on", ([script, files]) => {
  expect(gateFilesOf([script], undefined, rules)).toEqual(files);
});

test("follows the scripts of package.json that the gate reaches, and no others", () => {
  const scripts = {
    pretest: "node tools/prepare.js",
    test: "run-s lint:* && npm test",
    "lint:docs": "sh tools/docs.sh",
    start: "node tools/serve.js",
  };
  const manifest = `\ufeff${JSON.stringify({ scripts })}`;
  expect(gateFilesOf(["npm test"], manifest, rules)).toEqual(["tools/docs.sh", "tools/prepare.js"]);
  expect(gateFilesOf(["cargo test"], manifest, rules)).toEqual([]);
  expect(gateFilesOf(["npm test"], "{ not JSON", rules)).toEqual([]);
});
