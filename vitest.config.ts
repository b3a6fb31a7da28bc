import { defineConfig } from "vitest/config";

const slow = { testTimeout: 600_000, hookTimeout: 600_000 };

export default defineConfig({
  test: {
    globalSetup: "test/support/build.ts",
    // The tests spend much of their time waiting for processes.
    maxWorkers: "200%",
    projects: [
      {
        test: {
          name: "quick",
          include: ["test/**/*.test.ts"],
          exclude: ["test/real-agents/**", "test/real-stacks/**", "test/fixtures/**"],
          testTimeout: 120_000,
          hookTimeout: 120_000,
        },
      },
      { test: { name: "agents", include: ["test/real-agents/**/*.test.ts"], ...slow } },
      { test: { name: "stacks", include: ["test/real-stacks/**/*.test.ts"], ...slow } },
    ],
  },
});
