import { expect, test } from "vitest";
import { inspect } from "../../src/verify/inspect.ts";
import { withJudging } from "./rig.ts";

const secret = ["tok", "9f8e7d6c5b4a", "zq"].join("-");

test("a credential fails a change also where the diff reader does not look", () =>
  withJudging(
    {},
    async (judging, claim) => {
      const kinds = async (files) =>
        (await inspect(judging, (await claim(files)).changes)).map(({ effect, kind }) => `${effect} ${kind}`);
      // The credential lies across two of the scan's windows.
      const padding = "x".repeat(4 * 2 ** 20 - 5);
      expect(await kinds({ "big.txt": padding + secret })).toEqual(["fail credential"]);
      expect(await kinds({ "big.txt": `${padding} and nothing else` })).toEqual(["hold oversized"]);
    },
    [secret],
  ));
