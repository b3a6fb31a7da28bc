// An MCP server on stdio that reads one folder. Codex has no way to read a file but its shell, and most roles get none.
// It is copied into the sandbox as one file, so it imports nothing but Node.
import { spawnSync } from "node:child_process";
import { readFileSync, realpathSync } from "node:fs";
import { resolve, sep } from "node:path";
import { createInterface } from "node:readline";

interface Input {
  path?: string;
  pattern?: string;
  from?: number;
}

const ANSWER_LIMIT = 30_000;
const root = realpathSync(process.argv[2] ?? ".");
const path = { type: "string", description: "Relative to the repository" };

const TOOLS = [
  {
    name: "read_file",
    description: "Read a file of the repository, with line numbers, from line `from` on.",
    inputSchema: { type: "object", properties: { path, from: { type: "integer" } }, required: ["path"] },
    run: ({ path, from = 1 }: Input): string =>
      readFileSync(confined(path), "utf8")
        .split("\n")
        .map((line, index) => `${index + 1}\t${line}`)
        .slice(Math.max(from - 1, 0))
        .join("\n"),
  },
  {
    name: "search",
    description: "Find the repository's lines that match an extended regular expression.",
    inputSchema: { type: "object", properties: { pattern: { type: "string" }, path }, required: ["pattern"] },
    run: ({ pattern = "", path }: Input): string => grep(["-nIE", "-e", pattern], path),
  },
  {
    name: "list_files",
    description: "List the repository's files that are not empty, or those in one folder.",
    inputSchema: { type: "object", properties: { path } },
    run: ({ path }: Input): string => grep(["-l", "-e", ""], path),
  },
];

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...respond(method, params) }));
}

function respond(method: string, params: { protocolVersion?: string; name?: string; arguments?: Input }): object {
  if (method === "initialize") {
    const serverInfo = { name: "files", version: "1" };
    return { result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo } };
  }
  if (method === "tools/list") {
    const annotations = { readOnlyHint: true, openWorldHint: false };
    return { result: { tools: TOOLS.map((tool) => ({ ...tool, annotations })) } };
  }
  const tool = method === "tools/call" && TOOLS.find(({ name }) => name === params.name);
  if (!tool) return { error: { code: -32601, message: "Method not found" } };
  try {
    const whole = tool.run(params.arguments ?? {});
    const text = whole.length > ANSWER_LIMIT ? `${whole.slice(0, ANSWER_LIMIT)}\n[Cut here. Ask for a part.]` : whole;
    return { result: { content: [{ type: "text", text }] } };
  } catch (error) {
    return { result: { content: [{ type: "text", text: String(error) }], isError: true } };
  }
}

function confined(path = "."): string {
  const real = realpathSync(resolve(root, path));
  if (!`${real}${sep}`.startsWith(`${root}${sep}`)) throw new Error(`${path} is outside the repository.`);
  return real;
}

function grep(options: string[], path: string | undefined): string {
  const relative = `.${confined(path).slice(root.length)}`;
  // With no git folder, no setting that the checkout brings can start a program.
  const git = ["--git-dir=/dev/null", "--literal-pathspecs", "-c", "core.quotePath=false"];
  const args = [...git, "grep", "--no-index", ...options, "--", relative];
  const { stdout, stderr } = spawnSync("git", args, { cwd: root, encoding: "utf8", timeout: 30_000 });
  return stdout || stderr || "Nothing found.";
}
