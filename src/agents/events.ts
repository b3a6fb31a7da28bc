import * as z from "zod";
import { parseJson } from "../config/json.ts";

export const tokens = z.number().nonnegative().catch(0);

const SUBJECT_KEYS = ["command", "pattern", "file_path", "filePath", "dir_path", "path"];

/** One line of a CLI's event stream. Lines of other kinds give undefined: CLIs add events all the time. */
export function parseEvent<Event>(schema: z.ZodType<Event>, line: string): Event | undefined {
  return line.startsWith("{") ? schema.safeParse(parseJson(line)).data : undefined;
}

export const toolInput = z.record(z.string(), z.unknown()).catch({});

/** Such as `Read src/a.js`. */
export function describeTool(name: string, input: Record<string, unknown>): string {
  const subject = SUBJECT_KEYS.map((key) => input[key]).find((value) => typeof value === "string");
  return subject ? `${name} ${subject}` : name;
}
