import { execFileSync } from "node:child_process";

/** Tests run the bundle that users get, so it is rebuilt first. */
export function setup() {
  execFileSync("npm", ["run", "--silent", "build"], { stdio: "inherit" });
}
