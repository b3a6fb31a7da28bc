import { expect, test, vi } from "vitest";
import { runProcess } from "../../src/sandbox/process.ts";
import { processesWith, uniqueSleep } from "./rig.ts";

async function run(argv, task = {}) {
  const output = { stdout: "", stderr: "" };
  const onOutput = (chunk, stream) => {
    output[stream] += chunk;
  };
  const { signal } = new AbortController();
  const end = await runProcess({ argv, cwd: "/", env: process.env, timeoutMs: 2 ** 40, signal, onOutput, ...task });
  return { ...end, ...output };
}
const sh = (script, task = {}) => run(["sh", "-c", script], task);
const gone = (marker) => vi.waitFor(() => expect(processesWith(marker)).toEqual([]), 30_000);
const detach = (command) =>
  `const child = require("child_process").spawn("sh", ["-c", "${command}"], { detached: true, stdio: "inherit" });`;

test("passes input in, and both streams and the exit code out", async () => {
  const end = await sh("cat /dev/stdin; echo oops > /dev/stderr; exit 7", { stdin: "é".repeat(10) });
  expect(end).toEqual({ kind: "exited", code: 7, stdout: "é".repeat(10), stderr: "oops\n" });
});

test("reports a signal and a missing program as a shell would", async () => {
  expect((await sh("kill -9 $$")).code).toBe(137);
  expect(await run(["no-such-program"])).toMatchObject({
    code: 127,
    stderr: expect.stringContaining("no-such-program"),
  });
  await expect(sh("true", { cwd: "/no/such/folder" })).rejects.toThrow("Could not start sh in /no/such/folder");
});

test("delivers all of a large output, in small pieces", async () => {
  let [total, largest] = [0, 0];
  const onOutput = (chunk) => {
    total += chunk.length;
    largest = Math.max(largest, chunk.length);
  };
  await sh("dd if=/dev/zero bs=1000000 count=100 2>/dev/null", { onOutput, stdin: "unread".repeat(100_000) });
  expect(total).toBe(100_000_000);
  expect(largest).toBeLessThanOrEqual(65_536);
});

test("kills what the program left in its group", async () => {
  const sleep = uniqueSleep();
  expect(await sh(`${sleep} & echo done`)).toMatchObject({ code: 0, stdout: "done\n" });
  await gone(sleep);
});

test("does not wait for a process that left the group and holds the pipe", async () => {
  const end = await run([process.execPath, "-e", `${detach("exec sleep 300")} console.log(child.pid); child.unref()`]);
  expect(process.kill(Number(end.stdout), "SIGKILL")).toBe(true);
});

test("an abort also kills descendants in other groups", async () => {
  const [sleep, stop] = [uniqueSleep(), new AbortController()];
  const task = { signal: stop.signal, onOutput: () => stop.abort() };
  expect((await run([process.execPath, "-e", detach(`echo up; ${sleep}`)], task)).kind).toBe("aborted");
  await gone(sleep);
});

test("stops a program that talks for ever, and starts none after an abort", async () => {
  expect((await run(["yes"], { timeoutMs: 50, onOutput: () => {} })).kind).toBe("timed-out");
  expect(await sh("echo ran", { signal: AbortSignal.abort() })).toMatchObject({ kind: "aborted", stdout: "" });
});

test("an error in the output's reader stops the program and is thrown", async () => {
  const onOutput = () => {
    throw new Error("disk full");
  };
  await expect(sh(`echo up; ${uniqueSleep()}`, { onOutput })).rejects.toThrow("disk full");
});
