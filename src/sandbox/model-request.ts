import type { IncomingMessage } from "node:http";
import { parseJson } from "../config/json.ts";
import { vendorAction } from "./vendor-actions.ts";

const MAX_MEGABYTES = 50;
/** No segment starts with a dot, and nothing is percent-encoded. */
const NAME = String.raw`\w[\w.@-]*(/\w[\w.@-]*)*`;
const QUERY = String.raw`(\?(beta=true|alt=sse))?`;

export type Admission = { kind: "admitted"; body: string } | { kind: "refused"; status: number; reason: string };

/** Reads a job's request to the model, and decides whether it may go on. `rest` follows the job's base URL. */
export async function admit(endpoints: string[], rest: string, request: IncomingMessage): Promise<Admission> {
  const line = `${request.method} ${rest}`;
  if (!endpoints.some((endpoint) => patternOf(endpoint).test(line))) {
    return refuse(`${line.slice(0, 200)} is not one of ${endpoints.join(", ")}`);
  }
  if (request.method === "GET") return { kind: "admitted", body: "" };
  if ((request.headers["content-encoding"] ?? "identity") !== "identity") return refuse("its body is compressed");

  const text = await readBody(request);
  if (text === undefined) return refuse(`its body is over ${MAX_MEGABYTES} MB`, 413);
  const body = parseJson(text);
  if (typeof body !== "object" || !body || Array.isArray(body)) return refuse("its body is not a JSON object");
  try {
    const action = vendorAction(body);
    if (action) return refuse(`it asks the vendor for more than the model's answer, with ${action}`);
    // Written anew, so that the vendor reads what was checked, even where a key came twice.
    return { kind: "admitted", body: JSON.stringify(body) };
  } catch (error) {
    if (error instanceof RangeError) return refuse("its body is nested too deeply");
    throw error;
  }
}

function patternOf(endpoint: string): RegExp {
  return new RegExp(`^${endpoint.replace("*", NAME)}${QUERY}$`);
}

/** Not 403, which a CLI takes for a bad login. */
function refuse(reason: string, status = 400): Admission {
  return { kind: "refused", status, reason };
}

/** Undefined past the limit. */
async function readBody(request: IncomingMessage): Promise<string | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > MAX_MEGABYTES * 1e6) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}
