import { existsSync, readFileSync } from "node:fs";

export interface Machine {
  platform: NodeJS.Platform;
  /** Ubuntu 24.04 and later let only programs with an AppArmor profile use user namespaces. */
  restrictsNamespaces: boolean;
  container: boolean;
}

const WAIVER =
  "If this machine is disposable and holds no secret, `sandbox: { kind: none }` in loop/config.yaml runs without one.";

export const INSTALL_BWRAP = `Install bubblewrap: \`sudo apt install bubblewrap\`, \`sudo dnf install bubblewrap\` or \`sudo pacman -S bubblewrap\`.\n${WAIVER}`;

/** What to do when no sandbox starts. */
export function remedyFor(machine: Machine = thisMachine()): string {
  if (machine.platform === "win32") return "On Windows, run maintainer-loop inside WSL 2: `wsl --install`.";
  if (machine.platform !== "linux") return `A sandbox cannot start inside another: use a plain terminal.\n${WAIVER}`;
  if (machine.container) {
    return `Docker forbids the namespaces that bubblewrap needs. Start the container with \`--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined\`.\n${WAIVER}`;
  }
  if (machine.restrictsNamespaces) {
    return [
      "Ubuntu restricts user namespaces. Allow them for bubblewrap:",
      "  echo 'abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }' | sudo tee /etc/apparmor.d/bwrap",
      "  sudo apparmor_parser -r /etc/apparmor.d/bwrap",
      "On a CI runner, `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0` does too.",
    ].join("\n");
  }
  return `Bubblewrap needs user namespaces: \`sysctl user.max_user_namespaces\` must not be 0, and WSL must be version 2.\n${WAIVER}`;
}

function thisMachine(): Machine {
  const restriction = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";
  return {
    platform: process.platform,
    restrictsNamespaces: existsSync(restriction) && readFileSync(restriction, "utf8").trim() === "1",
    container: ["/.dockerenv", "/run/.containerenv"].some(existsSync),
  };
}
