import { expect, test } from "vitest";
import { lineTo, sender } from "../../../src/trackers/github/send.ts";
import { fakeGitHub } from "../../support/fake-github.ts";

async function start(...answers) {
  const github = await fakeGitHub();
  github.route("[A-Z]+ /thing", { body: {} });
  github.once("[A-Z]+ /thing", ...answers);
  const waits = [];
  const token = { value: "token-maintainer", source: "GH_TOKEN" };
  const send = sender({ apiUrl: github.url, token, paceMs: 1000, wait: async (ms) => waits.push(ms) });
  return { github, waits, call: (method = "GET") => send({ method, url: `${github.url}/thing`, follow: true }) };
}
const secondary = { status: 403, body: { message: "You have exceeded a secondary rate limit" } };
const primary = (seconds) => ({
  status: 403,
  headers: { date: new Date(1e12).toUTCString(), "x-ratelimit-remaining": "0", "x-ratelimit-reset": 1e9 + seconds },
});

test.each([
  ["retry-after", [{ status: 429, headers: { "retry-after": "7" } }], [7000]],
  ["the reset, by the server's clock", [primary(30)], [31_000]],
  ["a secondary limit, longer each time", [secondary, secondary], [60_000, 120_000]],
  ["failures", [{ status: 502 }, { drop: true }, { raw: '{"cut' }], [1000, 2000, 4000]],
])("waits for %s", async (_, answers, expected) => {
  const { call, waits } = await start(...answers);
  expect((await call()).status).toBe(200);
  expect(waits).toEqual(expected);
});

test("a long limit stops with exit code 2, and nothing more is sent", async () => {
  const { call, waits, github } = await start(primary(3000));
  await expect(call()).rejects.toMatchObject({ exitCode: 2 });
  await expect(call()).rejects.toMatchObject({ exitCode: 2 });
  expect([waits.length, github.requests.length]).toEqual([0, 1]);
});

test.each([
  ["GET", { status: 500 }, 3, 5],
  ["POST", { status: 502 }, 3, 1],
  ["GET", { status: 401 }, 4, 1],
  ["GET", { status: 403, body: { message: "Resource not accessible" } }, 4, 1],
])("a %s that keeps answering %j stops with exit code %i after %i", async (method, answer, exitCode, count) => {
  const { call, github } = await start(...Array(9).fill(answer));
  await expect(call(method)).rejects.toMatchObject({ exitCode });
  expect(github.requests).toHaveLength(count);
});

test("the server's words reach a message without the token or control characters", async () => {
  const { call } = await start({ status: 400, body: { message: "Bad \u001b[2Jtoken-maintainer" } });
  await expect(call()).rejects.toThrow("gave 400 (Bad  [2J***).");
});

test("requests go one at a time, and only writes are spaced", async () => {
  let open = 0;
  const counts = [];
  const slow = async () => {
    counts.push(++open);
    await new Promise((resolve) => setTimeout(resolve, 5));
    open--;
  };
  const { call, waits } = await start(slow, slow, slow);
  await Promise.all([call("PUT"), call("PUT"), call()]);
  expect(counts).toEqual([1, 1, 1]);
  expect(waits).toHaveLength(1);
  expect(lineTo("https://api.github.com", undefined).paceMs).toBe(1000);
});

test("an interrupt ends a wait", async () => {
  const { github } = await start(secondary);
  const send = sender(lineTo(github.url, undefined, AbortSignal.timeout(50)));
  await expect(send({ method: "GET", url: `${github.url}/thing` })).rejects.toThrow(/abort/);
});
