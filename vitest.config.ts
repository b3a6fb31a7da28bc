import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const KILL = "test/scenarios/kill.test.ts";
const slow = { testTimeout: 600_000, hookTimeout: 600_000 };

export default defineConfig({
  test: {
    globalSetup: "test/support/build.ts",
    // The tests spend much of their time waiting for processes. A percentage would be capped at the cores.
    maxWorkers: Math.ceil(1.5 * availableParallelism()),
    projects: [
      {
        test: {
          name: "quick",
          include: ["test/**/*.test.ts"],
          exclude: [KILL, "test/real-agents/**", "test/real-stacks/**", "test/fixtures/**"],
          // A new worker for each file would cost a tenth of the suite. Tests undo their own stubs.
          isolate: false,
          unstubEnvs: true,
          testTimeout: 120_000,
          hookTimeout: 120_000,
        },
      },
      { test: { name: "kill", include: [KILL], ...slow } },
      { test: { name: "agents", include: ["test/real-agents/**/*.test.ts"], ...slow } },
      { test: { name: "stacks", include: ["test/real-stacks/**/*.test.ts"], ...slow } },
    ],
  },
});
