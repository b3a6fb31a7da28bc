import { LoopError } from "../../config/errors.ts";
import { signed, staleLabels } from "../conventions.ts";
import { LABELS, type Written } from "../tracker.ts";
import { absentOn, isRefusal } from "./answer.ts";
import type { GitHub } from "./connect.ts";
import { loginAdvice } from "./hosts.ts";
import { fetchIssue, GONE, hasPosted, headOf, ISSUE, type RemoteIssue } from "./issues.ts";

/** Under GitHub's 65,536, with room for the signature. */
const MAX_COMMENT = 65_000;

const LOOKS = [
  { name: LABELS.queued, color: "0e8a16", description: "maintainer-loop will try to fix this" },
  {
    name: LABELS["needs-info"],
    color: "fbca04",
    description: "maintainer-loop asked a question; remove to triage again",
  },
  { name: LABELS.moderator, color: "d93f0b", description: "maintainer-loop left this for a maintainer to decide" },
];

/** Why nothing can be written, as far as that is known without trying. */
export async function writeBarrier(github: GitHub): Promise<string | undefined> {
  const { archived, permissions } = github.repo;
  if (!github.tokenSource) return `there is no token. ${loginAdvice(github.apiUrl)}`;
  if (archived) return `${github.name} is archived`;
  if (!permissions || permissions.triage || permissions.push || permissions.admin) return undefined;
  // Anyone may comment on a public issue, but only the project's own people speak for it. An app has no role.
  const login = await github.login();
  return login && `${login} may not triage the issues of ${github.name}`;
}

export function setLabel(github: GitHub, number: number, label: string | undefined): Promise<Written> {
  return writeTo(github, number, async (issue) => {
    const { labels } = headOf(issue);
    if (label && !labels.includes(label)) {
      await github.request(`POST ${ISSUE}/labels`, { number, labels: [label] }, { mayRepeat: async () => true });
    }
    for (const name of staleLabels(labels, label)) {
      // Without the permission this is a 404 too, so look whether the label went.
      await github.request(`DELETE ${ISSUE}/labels/{name}`, { number, name }).catch(async (error) => {
        const now = isRefusal(error, 404) && (await fetchIssue(github, number));
        if (!now || headOf(now).labels.includes(name)) throw error;
      });
    }
    return { kind: "written" };
  });
}

export function postOnce(github: GitHub, number: number, key: string, text: string): Promise<Written> {
  return writeTo(github, number, async (issue) => {
    const login = await github.login();
    if (await hasPosted(github, login, number, key)) return { kind: "written" };
    if (issue.locked) return { kind: "draft", reason: `#${number} is locked` };
    if (text.length > MAX_COMMENT) return { kind: "draft", reason: `it has more than ${MAX_COMMENT} characters` };
    await github.request(
      `POST ${ISSUE}/comments`,
      { number, body: signed(text, key) },
      { mayRepeat: async (look) => !(await hasPosted(look, login, number, key)) },
    );
    return { kind: "written" };
  });
}

export async function createLabels(github: GitHub): Promise<{ label: string; created: boolean }[]> {
  const results = [];
  for (const look of LOOKS) {
    const find = (): Promise<unknown> =>
      github.request("GET /repos/{owner}/{repo}/labels/{name}", { name: look.name }).catch(absentOn(404));
    const isMissing = !(await find());
    const barrier = isMissing && (await writeBarrier(github));
    if (barrier) throw new LoopError(`The labels were not created: ${barrier}.`);
    if (isMissing) {
      await github
        .request("POST /repos/{owner}/{repo}/labels", look, { mayRepeat: async () => true })
        .catch(async (error) => {
          if (isRefusal(error, 403, 404)) throw new LoopError(`${error.message} Creating labels needs write access.`);
          if (!isRefusal(error, 422) || !(await find())) throw error;
        });
    }
    results.push({ label: look.name, created: isMissing });
  }
  return results;
}

async function writeTo(
  github: GitHub,
  number: number,
  write: (issue: RemoteIssue) => Promise<Written>,
): Promise<Written> {
  const barrier = await writeBarrier(github);
  const issue = barrier ? undefined : await fetchIssue(github, number);
  if (!issue) return { kind: "draft", reason: barrier ?? `#${number} was deleted or transferred` };
  try {
    return await write(issue);
  } catch (error) {
    if (!isRefusal(error, ...GONE, 403, 422)) throw error;
    return { kind: "draft", reason: error.message };
  }
}
