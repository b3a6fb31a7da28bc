// Wraps the demo's scripted agent for scripts/pictures.mjs: it says what it does, and waits while a picture is taken.
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const [script, go] = process.argv.slice(2);
const { LOOP_ROLE, LOOP_ISSUE, LOOP_ATTEMPT } = process.env;
const ACTIONS = { "build 2 2": "Edit test/format.test.js", "review 3 1": "Read src/parse.js" };

const action = ACTIONS[`${LOOP_ROLE} ${LOOP_ISSUE} ${LOOP_ATTEMPT}`];
if (action) console.log(action);
while (action && !existsSync(go)) await sleep(50);
await import(script);
