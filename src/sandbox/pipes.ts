import { execFileSync } from "node:child_process";
import { closeSync, constants, mkdtempSync, openSync, rmSync, writeFileSync } from "node:fs";
import { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

export interface Stdio {
  /** For `spawn`. Close the numbers once it has returned. */
  child: (number | "pipe" | "ignore")[];
  /** Unless they are the child's own `stdout` and `stderr`. */
  stdout?: Socket;
  stderr?: Socket;
}

type Pipe = { read: number; write: number };

const BATCH = 32;
const spare: Pipe[] = [];

/**
 * A program's standard streams. Node's "pipes" are sockets, which Linux cannot open by name, so with them
 * `echo > /dev/stderr` and `cat /dev/stdin` would fail in a script that works in a terminal.
 */
export function openStdio(input: string | undefined): Stdio {
  const stdin = input === undefined ? "ignore" : namelessFile(input);
  if (process.platform !== "linux") return { child: [stdin, "pipe", "pipe"] };
  const [out, error] = [takePipe(), takePipe()];
  const reader = ({ read }: Pipe): Socket => new Socket({ fd: read, writable: false });
  return { child: [stdin, out.write, error.write], stdout: reader(out), stderr: reader(error) };
}

export function closeChildEnds({ child }: Stdio): void {
  for (const end of child) if (typeof end === "number") closeSync(end);
}

function namelessFile(text: string): number {
  return inPassing((dir) => {
    writeFileSync(join(dir, "input"), text);
    return openSync(join(dir, "input"), "r");
  });
}

function takePipe(): Pipe {
  const pipe = spare.pop();
  if (pipe) return pipe;
  inPassing((dir) => {
    const paths = Array.from({ length: BATCH }, (_, index) => join(dir, `${index}`));
    // `command -p` finds it whatever PATH is.
    execFileSync("/bin/sh", ["-c", 'command -p mkfifo "$@"', "sh", ...paths]);
    for (const path of paths) {
      spare.push({ read: openSync(path, constants.O_RDONLY | constants.O_NONBLOCK), write: openSync(path, "w") });
    }
  });
  return takePipe();
}

function inPassing<T>(use: (dir: string) => T): T {
  const dir = mkdtempSync(join(tmpdir(), "loop-stdio-"));
  try {
    return use(dir);
  } finally {
    rmSync(dir, { recursive: true });
  }
}
