import { join } from "node:path";

// The source sits two folders below the package's root, and the bundle one.
const root = join(import.meta.dirname, import.meta.filename.endsWith(".ts") ? "../.." : "..");

/** A file that ships with maintainer-loop, such as `templates/loop/config.yaml` or `dist/bridge.entry.js`. */
export function packageFile(path: string): string {
  return join(root, path);
}
