import { StringDecoder } from "node:string_decoder";
import { REPLY_LIMIT } from "./narrow.ts";

/** An event may hold the reply twice, once of them escaped. */
const LINE_LIMIT = 4 * REPLY_LIMIT;

/** Splits a stream into lines. A line past the limit comes in pieces, so memory stays bounded. */
export function splitLines(onLine: (line: string) => void): { write(chunk: Buffer): void; end(): void } {
  const decoder = new StringDecoder();
  let open = "";
  const flush = (): void => {
    onLine(open.endsWith("\r") ? open.slice(0, -1) : open);
    open = "";
  };
  return {
    write(chunk): void {
      for (const [index, piece] of decoder.write(chunk).split("\n").entries()) {
        if (index > 0) flush();
        open += piece;
        if (open.length > LINE_LIMIT) flush();
      }
    },
    end(): void {
      open += decoder.end();
      if (open) flush();
    },
  };
}

/** Keeps the end of a text that may grow for ever. */
export function tailOf(limit: number): { add(text: string): void; text(): string } {
  let kept = "";
  return {
    add(text): void {
      kept += text;
      if (kept.length > 2 * limit) kept = kept.slice(-limit);
    },
    text: () => kept.slice(-limit),
  };
}
