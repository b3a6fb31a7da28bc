import { readFileSync } from "node:fs";
import * as path from "node:path";
import { runInNewContext } from "node:vm";
import { quote } from "../../src/scaffold/shell.ts";

const AGENT = readFileSync(path.join(import.meta.dirname, "scripted-agent.cjs"), "utf8");

/**
 * The files of a scripted `command` agent that lives in `dir` and starts with `agent.sh`. Each of `roles` is a
 * function, or functions by issue number.
 */
export function agentFiles(dir, roles, data, issues) {
  const source = Object.entries<any>(roles).map(([role, act]) => `${role}: ${roleSource(act)}`);
  return {
    "agent.cjs": `${AGENT}\nmain({ ${source.join(",\n")} }, ${JSON.stringify(data)});\n`,
    "agent.sh": launcher(dir, roles, issues),
  };
}

function asExpression(act) {
  const text = String(act);
  return /^(?:async\s*)?(?:\(|function\b|\w+\s*=>)/.test(text) ? text : `Object.values({ ${text} })[0]`;
}

function roleSource(act) {
  if (typeof act !== "object") return asExpression(act);
  const acts = Object.entries(act).map(([issue, each]) => `${issue}: ${each && asExpression(each)}`);
  return `(context) => ({ ${acts.join(",\n")} })[context.issue]?.(context)`;
}

/** Starting node is most of a call's cost, so the honest calls are worked out here and played by the shell. */
function launcher(dir, roles, issues) {
  const calls = [
    ...issues.flatMap((issue) => ["triage", "build", "review"].map((role) => [role, { LOOP_ISSUE: `${issue}` }])),
    ["plan", { LOOP_ISSUES: issues.join() }],
    ["judge", {}],
  ].filter(([role, env]) => !(typeof roles[role] === "object" ? roles[role][env.LOOP_ISSUE] : roles[role]));
  const cases = calls.map(([role, env]) => `${role}:${Object.values(env)}) ${honestInShell(role, env)} ;;`);
  const others = `*) exec '${process.execPath}' '${dir}/agent.cjs' ;;`;
  return ["#!/bin/sh", "case $LOOP_ROLE:$LOOP_ISSUE$LOOP_ISSUES in", ...cases, others, "esac", ""].join("\n");
}

function honestInShell(role, env) {
  const steps = [];
  const fs = {
    mkdirSync: (folder) => steps.push(`[ -d ${folder} ] || mkdir -p ${folder}`),
    writeFileSync: (file, text) => steps.push(`printf %s ${quote(text)} > ${file}`),
  };
  const context = { process: { env }, require: (name) => (name === "node:fs" ? fs : path), module: {} };
  const reply = runInNewContext(`${AGENT}; honest.${role}()`, context);
  return [...steps, `printf '%s\\n' ${quote(JSON.stringify(reply))}`].join("; ");
}
