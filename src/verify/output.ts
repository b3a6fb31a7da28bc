import { clip, oneLine, printable } from "../firewall/text.ts";

const HEAD_BYTES = 256_000;
const TAIL_BYTES = 256_000;

export interface Capture {
  write(chunk: Buffer): void;
  text(): string;
}

/** Keeps the start and the end of a program's output, however much it prints. */
export function createCapture(): Capture {
  const head: Buffer[] = [];
  const tail: Buffer[] = [];
  const bytes = { head: 0, tail: 0, dropped: 0 };
  return {
    write(chunk): void {
      const part = bytes.head < HEAD_BYTES ? "head" : "tail";
      (part === "head" ? head : tail).push(chunk);
      bytes[part] += chunk.length;
      for (let oldest = tail[0]; oldest && bytes.tail - oldest.length > TAIL_BYTES; oldest = tail[0]) {
        tail.shift();
        bytes.tail -= oldest.length;
        bytes.dropped += oldest.length;
      }
    },
    text(): string {
      if (bytes.dropped === 0) return Buffer.concat([...head, ...tail]).toString();
      const [start, end] = [Buffer.concat(head).toString(), Buffer.concat(tail).toString()];
      // Half a secret at the cut would get past the redactor.
      return `${start.slice(0, -300)}\n[… about ${bytes.dropped} bytes cut …]\n${end.slice(300)}`;
    },
  };
}

const FAILURE = /^\s*(?:not ok|FAIL|--- FAIL|E {2,}|[✖✗✘×●]|\d+\) |error\b|\w*Error\b|Traceback|thread .* panicked)/;
const PASS = /^\s*(?:ok \d|PASS\b|--- PASS|[✓✔√]|test \S+ \.\.\. ok$|\S+::\S+ PASSED)/;
// As nyc, c8, Vitest, Jest, node:test, coverage.py, pytest-cov and SimpleCov put it.
const LOW_COVERAGE =
  /^(?:ERROR: |Jest: |(?:[ℹ#] )?Error: [\d.]+% |FAIL Required |Coverage|Line |Branch ).*(?:does not meet .*threshold|threshold for .* not met|coverage of .* not reached|less than fail-under|below the expected minimum coverage)/;
const CUT = /^\[… about \d+ bytes cut …\]$/;

export function isFailure(line: string): boolean {
  return FAILURE.test(line.slice(0, 200)) || isLowCoverage(line);
}

/** Whether a red run complains of a coverage threshold, and of nothing else. */
export function missesOnlyCoverage(output: string): boolean {
  const complaints = printable(output)
    .split("\n")
    .filter((line) => isFailure(line) || CUT.test(line));
  return complaints.length > 0 && complaints.every(isLowCoverage);
}

function isLowCoverage(line: string): boolean {
  return LOW_COVERAGE.test(line.slice(0, 200));
}

/** At most about `max` characters of a run's output: from its first failure on, and its end. */
export function excerpt(output: string, max: number): string {
  const lines = printable(output).trim().split("\n");
  const whole = lines.join("\n");
  if (whole.length <= max) return whole;
  const kept = fromFailure(lines, 2);
  const cut = lines.length - kept.length;
  return `${cut > 0 ? `[… ${cut} lines cut …]\n` : ""}${clip(kept.join("\n"), max)}`;
}

/** A reason that quotes output, on one line. Where it is too long, what passed makes room for the first failure. */
export function gist(reason: string, max: number): string {
  const [first = "", ...rest] = reason.split("\n");
  const kept = reason.length > max ? fromFailure(rest, 0) : rest;
  return oneLine(kept.length < rest.length ? [first, "…", ...kept].join("\n") : reason, max);
}

/** Runners print what went wrong after all the tests that passed, so those lines are left out. */
function fromFailure(lines: string[], before: number): string[] {
  const failure = lines.findIndex(isFailure);
  if (failure < 0) return lines;
  return lines.slice(Math.max(0, failure - before)).filter((line) => !PASS.test(line.slice(0, 200)));
}
