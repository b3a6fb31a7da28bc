// Runs inside a sandbox that has a loopback of its own: carries ports of it to the runner's gateway, and runs the job.
// Usage: bridge.entry.js SOCKET GATEWAY_PORT PORT,PORT... PROGRAM ARGUMENT...
import { spawn } from "node:child_process";
import { once } from "node:events";
import { openSync } from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import { constants } from "node:os";
import { basename, dirname } from "node:path";

const [socket = "", gatewayPort, ports = "", program = "", ...args] = process.argv.slice(2);
// A socket's path may have only 107 bytes.
const path = `/proc/self/fd/${openSync(dirname(socket), "r")}/${basename(socket)}`;
// Agents tidy up with `pkill node`.
process.title = "loop-bridge";

await listen(Number(gatewayPort), "127.0.0.1", (near) => near.pipe(toGateway(near)).pipe(near));
for (const port of ports.split(",").filter(Boolean).map(Number)) {
  await listen(port, "127.0.0.1", (near) => tunnel(near, port)).catch((error) =>
    fail(`Could not offer port ${port} of sandbox.gate.ports in the sandbox: ${error.message}`),
  );
  // Not every machine has IPv6.
  await listen(port, "::1", (near) => tunnel(near, port)).catch(() => {});
}

spawn(program, args, { stdio: "inherit" })
  .on("error", (error) => fail(`Could not start ${program}: ${error.message}`))
  .on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));

async function listen(port: number, host: string, serve: (near: Socket) => void): Promise<void> {
  await once(createServer({ allowHalfOpen: true, noDelay: true }, serve).listen(port, host), "listening");
}

function toGateway(near: Socket): Socket {
  const far = connect({ path, allowHalfOpen: true }).on("error", () => near.destroy());
  near.on("error", () => far.destroy());
  return far;
}

function tunnel(near: Socket, port: number): void {
  const far = toGateway(near);
  far.write(`CONNECT localhost:${port} HTTP/1.1\r\nHost: localhost\r\n\r\n`);
  // The gateway writes its answer in one piece, which a server's greeting may follow.
  far.once("data", (answer: Buffer) => {
    if (!answer.toString("latin1").startsWith("HTTP/1.1 200")) return void near.resetAndDestroy();
    near.write(answer.subarray(answer.indexOf("\r\n\r\n") + 4));
    near.pipe(far).pipe(near);
  });
}

function fail(message: string): never {
  console.error(message);
  process.exit(127);
}
