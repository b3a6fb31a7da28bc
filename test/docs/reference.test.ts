// The references are generated: after a change to a command or a setting, run `npm run docs`.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import * as z from "zod";
import { COMMANDS } from "../../src/cli/commands.ts";
import { configSchema } from "../../src/config/schema.ts";

const ROOT = join(import.meta.dirname, "../..");
const MARK = "<!-- Generated from here on by `npm run docs`. -->";
const read = (path) => readFileSync(join(ROOT, path), "utf8");
const cell = (text) =>
  text.replaceAll("|", "\\|").replace(/<(\w[^>]*)>(?![^`]*`(?:[^`]*`[^`]*`)*[^`]*$)/g, "&lt;$1&gt;");

function expectPage(path, generated) {
  return expect(`${read(path).split(MARK)[0]}${MARK}\n\n${generated.join("\n")}\n`).toMatchFileSnapshot(
    join(ROOT, path),
  );
}

function jsonSchema() {
  const schema: any = z.toJSONSchema(configSchema, { io: "input", target: "draft-7" });
  // It depends on the machine.
  delete schema.properties.gateJobs.default;
  return schema;
}

test("docs/commands.md lists every command, option and example", async () => {
  const lines = Object.entries(COMMANDS).flatMap(([group, commands]) => [
    `## ${group}\n`,
    ...commands.flatMap(({ usage, summary, options = {}, examples }) => [
      `### \`${usage}\`\n\n${cell(summary[0].toUpperCase() + summary.slice(1))}.\n`,
      ...Object.entries(options).map(
        ([flags, help], at, all) => `- \`${flags}\`: ${cell(help)}${at === all.length - 1 ? "\n" : ""}`,
      ),
      `\`\`\`sh\n${examples.map((example) => `maintainer-loop ${example}`).join("\n")}\n\`\`\`\n`,
    ]),
  ]);
  await expectPage("docs/commands.md", [lines.join("\n").trimEnd()]);
});

test("docs/configuration.md and the JSON Schema list every key", async () => {
  const rows = (properties, prefix = "") =>
    Object.entries<any>(properties).flatMap(
      ([key, { description, default: value, enum: choices, properties: inner }]) => {
        const name = prefix + key;
        const shown = value === undefined || inner ? "" : `\`${Array.isArray(value) ? "[]" : value}\``;
        const text = [description, choices && `One of ${choices.map((choice) => `\`${choice}\``).join(", ")}.`]
          .filter(Boolean)
          .join(" ");
        const below = inner && !["roles", "fallback"].includes(name) ? rows(inner, `${name}.`) : [];
        return below.length > 0 ? below : [`| \`${name}\` | ${shown} | ${text} |`];
      },
    );
  const table = rows(jsonSchema().properties);
  expect(table.filter((row) => row.endsWith("|  |"))).toEqual([]);
  await expectPage("docs/configuration.md", ["| Key | Default | Meaning |", "|---|---|---|", ...table]);
  await expect(`${JSON.stringify(jsonSchema(), null, 2)}\n`).toMatchFileSnapshot(join(ROOT, "docs/config.schema.json"));
});

const docs = readdirSync(join(ROOT, "docs")).flatMap((name) => (name.endsWith(".md") ? [`docs/${name}`] : []));

test("the README is short and lists every page", () => {
  expect(read("README.md").split("\n").length).toBeLessThanOrEqual(150);
  expect(docs.filter((page) => !read("README.md").includes(`(${page})`))).toEqual([]);
});

test.for(["README.md", "CONTRIBUTING.md", ...docs])(
  "%s links only to files that exist, and shows only commands that do",
  (page) => {
    const links = [...read(page).matchAll(/\]\((?!https?:|#)([^)#\s]+)/g)].map(([, target]) => target);
    expect(links.filter((target) => !existsSync(join(ROOT, dirname(page), target)))).toEqual([]);

    const known = new Map(
      Object.values(COMMANDS).flatMap((commands) => commands.map((each) => [each.usage.split(" ")[0], each] as const)),
    );
    const wrong = [...read(page).matchAll(/(?:^|`|\$ )maintainer-loop ([a-z]+)([^`#\n|]*)/gm)].filter(
      ([, name, rest]) => {
        const flags = Object.keys(known.get(name)?.options ?? {}).join(" ");
        return !known.has(name) || rest.match(/--[a-z-]+/g)?.some((flag) => flag !== "--help" && !flags.includes(flag));
      },
    );
    expect(wrong.map(([line]) => line)).toEqual([]);
  },
);
