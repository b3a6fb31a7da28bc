import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";

/** Tests run the bundle that users get, so it is rebuilt first. */
export function setup() {
  rmSync("node_modules/.cache/bytecode", { recursive: true, force: true });
  execFileSync("npm", ["run", "--silent", "build"], { stdio: "inherit" });
}
