import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { dialectOf } from "./model-server-dialects.ts";

/**
 * A model that follows a script, on loopback, for all four CLIs. `script(request)` gives the steps of a conversation:
 * `{ shell }`, `{ read }`, `{ write, content }`, `{ tool, input }`, `{ reply }`, `{ text }` or `{ status, body, headers }`.
 * The step that is played is the one after as many tool results as the request holds.
 */
export async function modelServer(script) {
  const requests = [];
  const faults = [];
  const server = createServer(async (incoming, response) => {
    const send = (status, body, headers = {}) =>
      response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
    try {
      const body: any = incoming.method === "POST" ? await json(incoming) : undefined;
      if (incoming.url.includes(":loadCodeAssist")) {
        return send(200, { currentTier: { id: "standard-tier" }, cloudaicompanionProject: "project" });
      }
      const dialect = body && dialectOf(incoming.url);
      if (!dialect) return send(404, {});

      const request = { url: incoming.url, headers: incoming.headers, body, ...dialect.read(body) };
      requests.push(request);
      const fault = request.schema && schemaFault(request.schema);
      if (fault) return send(400, { error: { type: "invalid_request_error", message: fault } });

      const steps = await script(request);
      const step = steps[Math.min(request.results.length, steps.length - 1)];
      if (step.status) return send(step.status, step.body ?? { error: { message: "scripted failure" } }, step.headers);
      const events = dialect.write(moveOf(step, request, dialect), request);
      const frames = events.map(
        (event) => `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`,
      );
      response.writeHead(200, { "content-type": "text/event-stream" }).end(frames.join(""));
    } catch (error) {
      faults.push(error);
      send(400, { error: { message: String(error) } });
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close().closeAllConnections();
    if (faults.length > 0) throw faults[0];
  });
  return { url: `http://127.0.0.1:${(server.address() as any).port}`, requests };
}

/** Why a real API would reject this schema: Anthropic a union at the root, OpenAI optional or extra keys. */
export function schemaFault(schema, path = "the root") {
  if (path === "the root" && (schema.type !== "object" || schema.oneOf || schema.anyOf || schema.allOf)) {
    return "the root is not one object";
  }
  if (schema.$ref || schema.$defs) return `${path} uses $ref`;
  const properties = Object.entries(schema.properties ?? {});
  if ([schema.type].flat().includes("object")) {
    if (schema.additionalProperties !== false) return `${path} allows extra keys`;
    const optional = properties.find(([key]) => !schema.required?.includes(key));
    if (optional) return `${optional[0]} in ${path} is optional`;
  }
  const inner = [...properties, ...[schema.items ?? [], schema.anyOf ?? []].flat().map((item) => [`${path}[]`, item])];
  return inner.map(([key, value]) => schemaFault(value, key)).find(Boolean);
}

/** What the model does: says `text`, or calls `tool` by this CLI's name for it. */
function moveOf(step, request, dialect) {
  if (!step.reply) return step.text === undefined && !step.tool ? dialect.toolFor(step, request) : step;
  const reply = request.schema ? withNulls(step.reply, request.schema) : step.reply;
  if (request.tools.includes("StructuredOutput")) return { tool: "StructuredOutput", input: reply };
  return {
    text: request.schema ? JSON.stringify(reply) : `Here it is:\n\`\`\`json\n${JSON.stringify(reply, null, 2)}\n\`\`\``,
  };
}

/** A model that is held to a flat schema gives every key. */
function withNulls(value, schema) {
  if (value === undefined) return null;
  if (Array.isArray(value)) return value.map((item) => withNulls(item, schema.items));
  if (!schema.properties) return value;
  return Object.fromEntries(
    Object.entries(schema.properties).map(([key, inner]) => [key, withNulls(value[key], inner)]),
  );
}
