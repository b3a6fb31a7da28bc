import type { Clue } from "../survey.ts";

export interface Runner {
  /** Matches the start of the command. */
  program: RegExp;
  /** For a project with no test script: the dependency that gives the runner away, or a clue, and its command. */
  implied?: { by: string | Clue; command: string };
  /** Where the flags differ between versions: the dependency, and the ranges that this row is for. */
  version?: [dependency: string, range: RegExp];
  /** Put before the files: a known reporter, and no coverage threshold, which a few files would miss. */
  flags: string;
  /** An awk pattern for output which shows that at least one test passed. */
  passed: string;
  /** Whether it runs TypeScript with no loader named. */
  compiles?: boolean;
}

export const TEST_FILES = "**/{*.{test,spec}.*,{test,tests,__tests__}/**/*.{js,cjs,mjs,ts,cts,mts,jsx,tsx},test.*js}";

export const RUNNERS: Runner[] = [
  {
    program: /^vitest( run)?(?= |$)/,
    implied: { by: "vitest", command: "vitest run" },
    flags: "--run --reporter=default --coverage.enabled=false",
    passed: "Tests.*[1-9][0-9]* passed",
    compiles: true,
  },
  {
    program: /^(jest|(react-scripts|craco) test|node( --\S+)* \S*\/jest(\.js)?)(?= |$)/,
    implied: { by: "jest", command: "jest" },
    flags: "--reporters=default --coverage=false --runTestsByPath",
    passed: "Tests:.*[1-9][0-9]* passed",
    compiles: true,
  },
  {
    program: /^(_|ts-)?mocha(?= |$)/,
    implied: { by: "mocha", command: "mocha" },
    flags: "--reporter=spec",
    passed: "[1-9][0-9]* passing",
  },
  { program: /^ava(?= |$)/, implied: { by: "ava", command: "ava" }, flags: "", passed: "[1-9][0-9]* tests? passed" },
  { program: /^tape(?= |$)/, flags: "", passed: "^ok " },
  {
    // It has one format, in which even a file with no test counts as one that passed.
    program: /^tap(?= |$)/,
    version: ["tap", /^\D*0\./],
    flags: "",
    passed: "^ok .* ([2-9]|[1-9][0-9]+)/[0-9]+$",
  },
  {
    program: /^tap(?= |$)/,
    version: ["tap", /^\D*(1[0-6]|[1-9])\b/],
    flags: "--reporter=tap --no-coverage",
    passed: "^ +ok [^#]*$",
  },
  {
    program: /^tap( run)?(?= |$)/,
    implied: { by: "tap", command: "tap" },
    flags: "--reporter=tap --disable-coverage --allow-empty-coverage",
    passed: "^ +ok [^#]*$",
    compiles: true,
  },
  {
    program: /^jasmine(?= |$)/,
    implied: { by: "jasmine", command: "jasmine" },
    flags: "",
    passed: "[1-9][0-9]* specs?,",
  },
  { program: /^bun test(?= |$)/, flags: "", passed: "[1-9][0-9]* pass", compiles: true },
  {
    program: /^(node|tsx)(?= (.* )?--test( |$))/,
    implied: { by: [TEST_FILES, /["']node:test["']/], command: "node --test" },
    flags: "",
    passed: " pass [1-9]",
  },
];
