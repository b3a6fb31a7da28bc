import { expect, test } from "vitest";
import { approves } from "../../../src/stages/patrol/approvals.ts";
import { signed } from "../../../src/trackers/conventions.ts";

const ID = "0123456789ab";
const says = (body) => approves({ body, edited: false, own: false }, ID);

test.each([
  `approve ${ID}`,
  ID,
  `/approve ${ID}`,
  `\`approve ${ID}\``,
  `Approved: T3 ${ID.toUpperCase()}.\r\nThanks!`,
  `> waits\n\napprove  \`${ID}\``,
])("%j approves", (body) => expect(says(body)).toBe(true));

test.each([
  `Do not approve ${ID}`,
  `approve ${ID}?`,
  `approve ${ID}0`,
  `approve ${"f".repeat(12)}\nand not ${ID}`,
  `${ID}\nlooks wrong`,
  `> approve ${ID}\n\nWho wrote this?`,
  `> They say:\napprove ${ID}`,
  `\`\`\`\napprove ${ID}\n\`\`\``,
  `<!--\napprove ${ID}\n-->`,
  signed(`approve ${ID}`, "key"),
])("%j does not", (body) => expect(says(body)).toBe(false));
