import { join } from "node:path";
import { readText } from "../config/text-file.ts";
import type { State } from "./state.ts";

export function houseRulesFile({ dir }: State): string {
  return join(dir, "RULES.md");
}

/** What the maintainer has asked of every change: the file's text without its headings and comments. */
export function readHouseRules(state: State): string {
  const text = readText(houseRulesFile(state), 100_000) ?? "";
  return text.replace(/<!--.*?-->|^#+ [^\n]*/gms, "").trim();
}
