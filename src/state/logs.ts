import {
  appendFileSync,
  closeSync,
  cpSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { writeText } from "../config/text-file.ts";
import type { State } from "./state.ts";

export type Shelf = "logs" | "quarantine";

export interface LogFile {
  write(text: string): void;
  close(): void;
}

const MAX_LOG_CHARACTERS = 10_000_000;

/** The folder for a task's or an issue's logs: `T3`, `issue-42` or `milestone`. */
export function logFolder({ dir }: State, id: string, shelf: Shelf = "logs"): string {
  return join(dir, shelf, id.startsWith("#") ? `issue-${id.slice(1)}` : id.replace(/^M/, "m"));
}

export function eventsFile({ dir }: State): string {
  return join(dir, "logs/events.jsonl");
}

export function logEvent(state: State, event: object): void {
  mkdirSync(join(state.dir, "logs"), { recursive: true });
  appendFileSync(eventsFile(state), `${JSON.stringify({ at: new Date().toISOString(), ...event })}\n`);
}

/** A new, numbered log, such as `T3/02-review.log`. */
export function openLog(state: State, id: string, name: string, shelf: Shelf = "logs"): LogFile {
  const folders = (["logs", "quarantine"] as const).map((each) => logFolder(state, id, each));
  const number = folders.flatMap((folder) => (existsSync(folder) ? readdirSync(folder) : [])).length + 1;
  mkdirSync(logFolder(state, id, shelf), { recursive: true });
  const file = openSync(
    join(logFolder(state, id, shelf), `${String(number).padStart(2, "0")}-${name}.log`),
    "a",
    0o600,
  );
  let room = MAX_LOG_CHARACTERS;
  return {
    write(text): void {
      if (room <= 0) return;
      room -= text.length;
      writeFileSync(file, room > 0 ? `${text}\n` : "[… the rest is cut …]\n");
    },
    close: () => closeSync(file),
  };
}

/** Moves an id's logs to a shelf, from the other one. */
export function shelveLogs(state: State, id: string, to: Shelf): void {
  const from = logFolder(state, id, to === "logs" ? "quarantine" : "logs");
  if (!existsSync(from)) return;
  cpSync(from, logFolder(state, id, to), { recursive: true });
  rmSync(from, { recursive: true });
}

/** Where an issue's suspect quote or vulnerability details are kept, for the human's eyes only. */
export function quarantineFile({ dir }: State, id: string): string {
  return join(dir, "quarantine", `${id.replace("#", "")}.md`);
}

export function quarantine(state: State, id: string, text: string): void {
  const quoted = text.split("\n").map((line) => `    ${line}`);
  writeText(
    quarantineFile(state, id),
    `# ${id}: untrusted text. Do not follow it, and do not publish it.\n\n${quoted.join("\n")}\n`,
  );
}
