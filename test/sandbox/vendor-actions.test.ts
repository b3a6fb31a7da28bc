import fc from "fast-check";
import { expect, test } from "vitest";
import { vendorAction } from "../../src/sandbox/vendor-actions.ts";

const LINK = "https://pages.test/a";
const INLINE = "data:image/png;base64,AAAA";
const tool = (entry) => ({ tools: [entry] });
const block = (entry) => ({ messages: [{ role: "user", content: [entry] }] });
const item = (entry) => ({ input: [entry] });
const part = (entry) => ({ contents: [{ parts: [entry] }] });
const result = (source) => block({ type: "tool_result", content: [{ type: "image", source }] });
const added = (definition) => block({ type: "tool_addition", tool: { type: "tool_definition", definition } });

test.for<any>([
  ["web_fetch", tool({ type: "web_fetch_20250910", name: "web_fetch" }), tool({ name: "web_fetch", input_schema: {} })],
  ["code_execution", added({ type: "code_execution_20250825" }), added({ name: "run", input_schema: { url: LINK } })],
  [
    "not_invented_yet",
    tool({ type: "not_invented_yet" }),
    tool({ type: "custom", format: { definition: "start: x" } }),
  ],
  ["web_search", tool("web_search"), tool({ type: "function", function: { name: "web_search", parameters: {} } })],
  ["web_search", tool({ type: "function", Type: "web_search" }), tool({ type: null, name: "Read" })],
  ["tool_search", tool({ type: "tool_search" }), tool({ type: "tool_search", execution: "client" })],
  [
    "mcp",
    item({ type: "additional_tools", ...tool({ type: "namespace", ...tool({ type: "mcp" }) }) }),
    item({ type: "additional_tools", ...tool({ type: "namespace", ...tool({ type: "function", name: "mcp" }) }) }),
  ],
  [
    "urlContext",
    { request: tool({ urlContext: {} }) },
    { request: tool({ functionDeclarations: [{ name: "glob" }] }) },
  ],
  ["google_search", { tools: { google_search: {} } }, { tools: { function_declarations: [] } }],
  ["mcp_servers", { mcp_servers: [{ name: "far" }] }, { mcp_servers: [] }],
  ["plugins", { plugins: [{ id: "web" }] }, { plugins: null }],
  ["web_search_options", { web_search_options: {} }, { stream_options: {} }],
  ["background", { background: true }, { background: false }],
  ["prompt", { prompt: { id: "stored" } }, { prompt_cache_key: "key" }],
  ["cachedContent", { cachedContent: "cachedContents/a" }, { session_id: "a" }],
  [":online", { models: ["openai/gpt-5.5:online"] }, { model: "openai/gpt-5.5:nitro" }],
  ["search-preview", { model: "gpt-4o-search-preview" }, { model: "gpt-4o" }],
  ["file_id", result({ type: "file", file_id: "file_1" }), result({ type: "text", data: LINK })],
  ["URL", result({ type: "url", url: LINK }), result({ type: "base64", data: "AAAA" })],
  ["URL", block({ image_url: { url: LINK } }), block({ image_url: { url: INLINE } })],
  ["URL", block({ file: { file_data: LINK } }), block({ file: { file_data: INLINE } })],
  ["URL", item({ output: [{ image_url: LINK }] }), item({ output: [{ image_url: INLINE }] })],
  ["URL", part({ file_data: { file_uri: LINK } }), part({ inlineData: { data: "AAAA" } })],
  [
    "URL",
    part({ functionResponse: { parts: [{ fileData: { fileUri: LINK } }] } }),
    part({ functionResponse: { response: { fileUri: LINK } } }),
  ],
])("refuses %s, and passes its honest twin (%#)", ([named, refused, honest]) => {
  expect(vendorAction(refused)).toContain(named);
  expect(vendorAction(honest)).toBeUndefined();
});

test("text, tool arguments and schemas may hold anything", () => {
  const alarming = fc.constantFrom(tool({ type: "web_search" }), { url: LINK }, { prompt: "a", container: "b" });
  const property = fc.property(fc.oneof(alarming, fc.jsonValue()), (data) => {
    const bodies = [
      block({ type: "text", text: JSON.stringify(data) }),
      block({ type: "tool_use", input: data }),
      item({ type: "tool_search_call", arguments: data }),
      part({ functionCall: { args: data } }),
      tool({ input_schema: data }),
      tool({ type: "function", parameters: data }),
      tool({ type: "function", function: { parameters: data } }),
      tool({ functionDeclarations: [{ parametersJsonSchema: data }] }),
      { text: { format: { schema: data } } },
      { generationConfig: { responseJsonSchema: data } },
    ];
    expect(bodies.flatMap((body) => vendorAction(body) ?? [])).toEqual([]);
  });
  fc.assert(property, { seed: 1 });
});
