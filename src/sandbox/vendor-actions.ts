/** Kinds of tool that the CLI runs itself. Anthropic's and Google's have no `type`. */
const OWN_TOOLS = ["function", "custom", "namespace", "local_shell", "apply_patch"];
/** Google names each of its own tools by a field that holds its settings, so a tool may nest only these. */
const TOOL_PARTS = ["function", "functiondeclarations", "tools", "format", "cachecontrol", "allowedcallers"];

/** The vendor's own programs, what is stored in the account, and work that goes on after the job is dead. */
const REFUSED = new Set([
  ...["mcpservers", "container", "plugins", "websearchoptions", "searchparameters", "background"],
  ...["fileid", "prompt", "preset", "conversation", "previousresponseid", "cachedcontent"],
]);
const SEARCHING_MODEL = /:online|@preset\/|^perplexity\/|-search|deep-?research/i;

/** Schemas, tool arguments and tool results, by the field that holds them. Any key may occur there, and none acts. */
const DATA = new Set([
  ...["inputschema", "inputexamples", "parameters", "outputschema"].flatMap((key) => [
    `tools.${key}`,
    `definition.${key}`,
  ]),
  ...["parameters", "parametersjsonschema", "response", "responsejsonschema"].map(
    (key) => `functiondeclarations.${key}`,
  ),
  ...["function.parameters", "format.schema", "outputformat.schema", "jsonschema.schema"],
  ...["generationconfig.responseschema", "generationconfig.responsejsonschema"],
  ...["content.input", "input.arguments", "functioncall.args", "functionresponse.response"],
  ...[".metadata", ".clientmetadata"],
]);

/**
 * What a request asks of the vendor besides an answer from the model, if anything. One reading serves every API,
 * because a compatible service may take the fields of several.
 */
export function vendorAction(value: unknown, field = ""): string | undefined {
  if (!isSet(value)) return undefined;
  if (Array.isArray(value)) return first(value, (item) => vendorAction(item, field));
  if (typeof value !== "object") return actionInWord(String(value), field);
  return first(Object.entries(value), ([key, inner]) => {
    // Google reads both file_uri and fileUri, and some servers ignore case.
    const name = key.normalize("NFKC").toLowerCase().replaceAll("_", "");
    if (DATA.has(`${field}.${name}`)) return undefined;
    if (REFUSED.has(name) && isSet(inner)) return `the field ${quote(key)}`;
    const isTool = field === "tools" || field === "definition";
    if (isTool && !isOwnToolField(name, inner, value)) return `the tool ${quote(name === "type" ? inner : key)}`;
    return vendorAction(inner, name);
  });
}

function isSet(value: unknown): value is NonNullable<unknown> {
  return Array.isArray(value) ? value.length > 0 : value !== null && value !== false;
}

function actionInWord(word: string, field: string): string | undefined {
  if (field === "tools") return `the tool ${quote(word)}`;
  if (/^models?$/.test(field) && SEARCHING_MODEL.test(word)) return `the searching model ${quote(word)}`;
  if (/(ur[li]s?|filedata)$/.test(field) && !word.startsWith("data:")) return "content given by URL";
  return undefined;
}

function isOwnToolField(name: string, value: unknown, tool: object): boolean {
  if (value === null) return true;
  if (name === "execution") return value === "client";
  if (name !== "type") return typeof value !== "object" || TOOL_PARTS.includes(name);
  if (value === "tool_search") return "execution" in tool && tool.execution === "client";
  return typeof value === "string" && OWN_TOOLS.includes(value);
}

function first<Item>(items: Item[], look: (item: Item) => string | undefined): string | undefined {
  for (const item of items) {
    const found = look(item);
    if (found) return found;
  }
  return undefined;
}

function quote(value: unknown): string {
  return JSON.stringify(value).slice(0, 80);
}
