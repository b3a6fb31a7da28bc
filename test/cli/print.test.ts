import { expect, onTestFinished, test, vi } from "vitest";
import { print, printJson } from "../../src/cli/print.ts";

test("outside text cannot give commands to a GitHub runner, and JSON keeps its value", () => {
  vi.stubEnv("GITHUB_ACTIONS", "true");
  const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  onTestFinished(() => {
    write.mockRestore();
    vi.unstubAllEnvs();
  });
  print("  ::error::forged", "std::fmt ##[error]forged");
  printJson({ title: "##[error]forged" }, 0);

  const [lines, json] = write.mock.calls.map(([text]) => String(text));
  expect(lines).toBe("  : :error::forged\nstd::fmt #\\u0023[error]forged\n");
  expect(json).not.toContain("##[");
  expect(JSON.parse(json)).toEqual({ title: "##[error]forged" });
});
