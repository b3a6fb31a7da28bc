import { randomUUID } from "node:crypto";

/** How one vendor's API words a request and streams an answer. Every answer reports 1,000 tokens in and 50 out. */
export function dialectOf(url) {
  if (/\/messages(\?|$)/.test(url)) return anthropic;
  if (url.endsWith("/responses")) return openAi;
  if (url.endsWith("/chat/completions")) return chat;
  return url.includes(":streamGenerateContent") ? google : undefined;
}

const textOf = (content) => (typeof content === "string" ? content : content.map((part) => part.text ?? "").join("\n"));

function openCodeTool({ shell, read, write, content }) {
  if (shell) return { tool: "bash", input: { command: shell, description: "Run it" } };
  return read ? { tool: "read", input: { filePath: read } } : { tool: "write", input: { filePath: write, content } };
}

const anthropic = {
  read: ({ messages, tools = [] }) => ({
    prompt: messages.map(({ content }) => textOf(content)).join("\n"),
    tools: tools.map(({ name }) => name),
    schema: tools.find(({ name }) => name === "StructuredOutput")?.input_schema,
    results: messages
      .flatMap(({ content }) => content)
      .filter(({ type }) => type === "tool_result")
      .map(({ content }) => textOf(content)),
  }),
  toolFor({ shell, read, write, content }, { tools }) {
    if (!tools.includes("Read")) return openCodeTool({ shell, read, write, content });
    if (shell) return { tool: "Bash", input: { command: shell } };
    return read
      ? { tool: "Read", input: { file_path: read } }
      : { tool: "Write", input: { file_path: write, content } };
  },
  write({ text, tool, input }, { body }) {
    const usage = { input_tokens: 1000, output_tokens: 50 };
    const message = {
      id: `msg_${randomUUID()}`,
      type: "message",
      role: "assistant",
      model: body.model,
      content: [],
      usage,
    };
    const block = tool
      ? { type: "tool_use", id: `toolu_${randomUUID()}`, name: tool, input: {} }
      : { type: "text", text: "" };
    const delta = tool
      ? { type: "input_json_delta", partial_json: JSON.stringify(input) }
      : { type: "text_delta", text };
    return [
      { type: "message_start", message },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: tool ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ];
  },
};

const openAi = {
  read: ({ input, tools = [], text }) => ({
    prompt: input.map(({ content }) => textOf(content ?? "")).join("\n"),
    tools: [...tools, ...input.flatMap((item) => item.tools ?? [])]
      .flatMap((tool) => tool.tools ?? tool)
      .map(({ name, type }) => name ?? type),
    schema: text?.format?.schema,
    results: input.filter(({ type }) => type?.endsWith("call_output")).map(({ output }) => textOf(output)),
  }),
  toolFor({ shell, read, write, content }, { tools }) {
    if (tools.includes("glob")) return openCodeTool({ shell, read, write, content });
    const patch = `*** Begin Patch\n*** Add File: ${write}\n+${content}\n*** End Patch`;
    const [name, input] = shell
      ? ["exec_command", { cmd: shell, yield_time_ms: 30_000 }]
      : read
        ? ["mcp__files__read_file", { path: read }]
        : ["apply_patch", patch];
    // Codex's current models have one tool, whose input is JavaScript that calls the others.
    return { tool: "exec", input: `text(await tools.${name}(${JSON.stringify(input)}))` };
  },
  write({ text, tool, input }, { body }) {
    const id = randomUUID();
    const call =
      typeof input === "string"
        ? { type: "custom_tool_call", input }
        : { type: "function_call", arguments: JSON.stringify(input) };
    const item = tool
      ? { ...call, id, call_id: id, name: tool, status: "completed" }
      : { type: "message", id, role: "assistant", content: [{ type: "output_text", text, annotations: [] }] };
    const response = { id: `resp_${id}`, created_at: 1, model: body.model };
    const usage = { input_tokens: 1000, output_tokens: 50, total_tokens: 1050 };
    return [
      { type: "response.created", response },
      { type: "response.output_item.added", output_index: 0, item },
      ...(tool ? [] : [{ type: "response.output_text.delta", item_id: id, delta: text }]),
      { type: "response.output_item.done", output_index: 0, item },
      { type: "response.completed", response: { ...response, usage } },
    ];
  },
};

const chat = {
  read: ({ messages }) => ({
    prompt: messages.map(({ content }) => textOf(content)).join("\n"),
    tools: [],
    results: [],
  }),
  write: ({ text }) => [
    {
      choices: [{ index: 0, delta: { role: "assistant", content: text }, finish_reason: "stop" }],
      usage: { prompt_tokens: 1000, completion_tokens: 50, total_tokens: 1050 },
    },
  ],
};

const google = {
  read(body) {
    // A subscription's API wraps the same request and answer.
    const { contents, tools = [] } = body.request ?? body;
    const parts = contents.flatMap(({ parts }) => parts);
    return {
      prompt: textOf(parts),
      tools: tools.flatMap((tool) => tool.functionDeclarations ?? []).map(({ name }) => name),
      results: parts.flatMap(({ functionResponse: result }) => (result ? Object.values(result.response).join() : [])),
    };
  },
  toolFor({ shell, read, write, content }) {
    if (shell) return { tool: "run_shell_command", input: { command: shell } };
    if (read) return { tool: "read_file", input: { file_path: read } };
    return { tool: "write_file", input: { file_path: write, content } };
  },
  write({ text, tool, input }, { body }) {
    const parts = [tool ? { functionCall: { name: tool, args: input } } : { text }];
    const response = {
      candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }],
      usageMetadata: { promptTokenCount: 1000, candidatesTokenCount: 50, totalTokenCount: 1050 },
    };
    return [body.request ? { response } : response];
  },
};
