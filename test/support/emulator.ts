import { createEmulator } from "emulate";
import { onTestFinished } from "vitest";

/**
 * The `emulate` package's GitHub, written by other people, with the repository `owner/project`. The users are
 * `owner`, `maintainer` and `reporter`. An issue is `{ title, body, author }`.
 */
export async function emulatedGitHub(issues = []) {
  const logins = ["owner", "maintainer", "reporter"];
  const emulator = await createEmulator({
    service: "github",
    port: 0,
    seed: {
      tokens: Object.fromEntries(logins.map((login) => [`token-${login}`, { login }])),
      github: {
        users: logins.map((login) => ({ login })),
        repos: [{ owner: "owner", name: "project", auto_init: true }],
      },
    },
  });
  onTestFinished(() => emulator.close());

  /** Calls the API as a user. The route is relative to the repository, such as `GET /issues/1`. */
  const api = async (login, route, body = undefined) => {
    const [method, path] = route.split(" ");
    const response = await fetch(`${emulator.url}/repos/owner/project${path}`, {
      method,
      headers: { authorization: `Bearer token-${login}`, "content-type": "application/json" },
      body: body && JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${route} gave ${response.status}: ${await response.text()}`);
    return response.json().catch(() => undefined);
  };
  await api("owner", "PUT /collaborators/maintainer", { permission: "push" });
  for (const { author = "reporter", ...issue } of issues) await api(author, "POST /issues", issue);
  return {
    api,
    url: emulator.url,
    settings: {
      kind: "github",
      repo: "owner/project",
      apiUrl: emulator.url,
      write: true,
      labels: [],
      ignoreLabels: [],
    },
    env: { GH_TOKEN: "token-owner" },
  };
}
