import { GO, RUST } from "./compiled.ts";
import { JVM } from "./jvm.ts";
import { NODE } from "./node.ts";
import { PYTHON } from "./python.ts";
import { PHP, RUBY } from "./scripting.ts";
import type { Stack } from "./stack.ts";

/** A repository gets the first stack that fits from each family. */
export const FAMILIES: Stack[][] = [NODE, PYTHON, [GO], [RUST], JVM, [RUBY], [PHP]];

const MAKEFILE = "{GNUmakefile,makefile,Makefile}";

/** Serves when no other stack has tests. */
export const MAKE: Stack = {
  name: "Make",
  if: [MAKEFILE],
  setup: [],
  suites: [
    { if: [[MAKEFILE, /^test *:(?!=)/m]], gate: ["make test"] },
    { if: [[MAKEFILE, /^check *:(?!=)/m]], gate: ["make check"] },
  ],
};
