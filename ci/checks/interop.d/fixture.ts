// The tools, prompts and resources that the conformance suite asks for by name.

import { setTimeout as sleep } from "node:timers/promises";
import {
  McpServer,
  ResourceTemplate,
  fromJsonSchema,
  inputRequired,
} from "@modelcontextprotocol/server";
import type {
  CallToolResult,
  ContentBlock,
  InputRequest,
  InputRequiredResult,
  ServerContext,
  ServerNotifier,
} from "@modelcontextprotocol/server";

type Arguments = Record<string, string>;
type Answer = CallToolResult | InputRequiredResult;
type Tool = (context: ServerContext, args: Arguments) => Answer | Promise<Answer>;

const BYTES = Buffer.from("The suite does not decode media.").toString("base64");
const IMAGE: ContentBlock = { type: "image", data: BYTES, mimeType: "image/png" };
const STRING = { type: "string" } as const;
const ASKING = "test_input_required_result_";
const STATES = ["first", "second"];

const text = (text: string) => ({ type: "text" as const, text });
const embedded = (uri: string): ContentBlock => ({
  type: "resource",
  resource: { uri, mimeType: "text/plain", text: "x" },
});
const result = (...content: ContentBlock[]): CallToolResult => ({ content });
const schema = (properties: object = {}) =>
  fromJsonSchema<Arguments>({ type: "object", properties: { ...properties } });
const form = (properties: object) =>
  inputRequired.elicit({
    message: "Fill this in.",
    requestedSchema: { type: "object", properties: { ...properties } },
  });

const NAME = form({ name: STRING });
const SAMPLE = inputRequired.createMessage({
  messages: [{ role: "user", content: text("Hello") }],
  maxTokens: 9,
});
const ROOTS = inputRequired.listRoots();
const CHOICES = [
  { const: "value1", title: "One" },
  { const: "value2", title: "Two" },
];
const OPTIONS = { ...STRING, enum: ["option1", "option2"] };
const DEFAULTS = form({
  name: { ...STRING, default: "John Doe" },
  age: { type: "integer", default: 30 },
  score: { type: "number", default: 95.5 },
  status: { ...STRING, enum: ["active", "inactive", "pending"], default: "active" },
  verified: { type: "boolean", default: true },
});
const ENUMS = form({
  untitledSingle: OPTIONS,
  titledSingle: { ...STRING, oneOf: CHOICES },
  legacyEnum: { ...STRING, enum: ["opt1", "opt2"], enumNames: ["One", "Two"] },
  untitledMulti: { type: "array", items: OPTIONS },
  titledMulti: { type: "array", items: { anyOf: CHOICES } },
});

function asking(inputRequests: Record<string, InputRequest>, requestState?: string): Tool {
  return ({ mcpReq: { inputResponses } }) =>
    Object.keys(inputRequests).every((key) => inputResponses?.[key])
      ? result(text(`state-ok ${JSON.stringify(inputResponses)}`))
      : inputRequired({ inputRequests, requestState });
}

function reporting(
  report: (request: ServerContext["mcpReq"], progress: number) => Promise<void>,
): Tool {
  return async ({ mcpReq }) => {
    for (const progress of [0, 50, 100]) {
      await report(mcpReq, progress);
      await sleep(50);
    }
    return result(text("Done."));
  };
}

const logging = reporting((request, progress) => request.log("info", `At ${progress}.`));

const TOOLS: Record<string, Tool> = {
  test_simple_text: () => result(text("Hello.")),
  test_image_content: () => result(IMAGE),
  test_audio_content: () => result({ type: "audio", data: BYTES, mimeType: "audio/wav" }),
  test_embedded_resource: () => result(embedded("test://embedded-resource")),
  test_multiple_content_types: () =>
    result(text("Mixed."), IMAGE, embedded("test://mixed-content-resource")),
  test_error_handling: () => ({ ...result(text("It failed.")), isError: true }),
  test_tool_with_logging: logging,
  test_logging_tool: logging,
  test_tool_with_progress: reporting((request, progress) => {
    const params = { progressToken: request._meta?.progressToken ?? 0, progress, total: 100 };
    return request.notify({ method: "notifications/progress", params });
  }),
  test_sampling: asking({ reply: SAMPLE }),
  test_missing_capability: asking({ reply: SAMPLE }),
  test_elicitation: asking({ reply: NAME }),
  test_streaming_elicitation: asking({ reply: NAME }),
  test_elicitation_sep1034_defaults: asking({ reply: DEFAULTS }),
  test_elicitation_sep1330_enums: asking({ reply: ENUMS }),
  [`${ASKING}elicitation`]: asking({ user_name: NAME }),
  [`${ASKING}sampling`]: asking({ capital_question: SAMPLE }),
  [`${ASKING}list_roots`]: asking({ client_roots: ROOTS }),
  [`${ASKING}request_state`]: asking({ confirm: form({ ok: { type: "boolean" } }) }, STATES[0]),
  [`${ASKING}tampered_state`]: asking({ confirm: NAME }, STATES[0]),
  [`${ASKING}multiple_inputs`]: asking(
    { user_name: NAME, greeting: SAMPLE, client_roots: ROOTS },
    STATES[0],
  ),
  [`${ASKING}capabilities`]: asking({ reply: SAMPLE }),
  [`${ASKING}multi_round`]: (context, args) => {
    const answered = context.mcpReq.inputResponses ?? {};
    const isBegun = answered.step1 ?? answered.step2;
    const round = isBegun
      ? asking({ step2: form({ color: STRING }) }, STATES[1])
      : asking({ step1: NAME }, STATES[0]);
    return round(context, args);
  },
};

const PROMPTS: Record<string, [string[], (args: Arguments) => ContentBlock[]]> = {
  test_simple_prompt: [[], () => [text("Hello.")]],
  test_prompt_with_arguments: [["arg1", "arg2"], (args) => [text(`${args.arg1} ${args.arg2}`)]],
  test_prompt_with_embedded_resource: [["resourceUri"], (args) => [embedded(args.resourceUri)]],
  test_prompt_with_image: [[], () => [IMAGE, text("An image.")]],
};

/** Without a `notifier`, changes are announced on the server's own connection. */
export function fixture(notifier?: ServerNotifier): McpServer {
  const verify = (state: string): void => {
    if (!STATES.includes(state)) throw new Error("This state was never issued.");
  };
  const capabilities = {
    logging: {},
    completions: {},
    resources: { subscribe: true, listChanged: true },
  };
  const server = new McpServer(
    { name: "fixture", version: "1" },
    { capabilities, requestState: { verify } },
  );
  addTools(server, notifier);
  addPrompts(server);
  addResources(server);
  server.server.setRequestHandler("completion/complete", () => ({ completion: { values: [] } }));
  return server;
}

function addTools(server: McpServer, notifier?: ServerNotifier): void {
  const add = (name: string, tool: Tool, inputSchema = schema()) =>
    server.registerTool(name, { description: name, inputSchema }, (args, context) =>
      tool(context, args),
    );
  const announcing = (announce: () => void) => () => {
    announce();
    return result(text("Announced."));
  };
  const echo: Tool = (_, args) => result(text(JSON.stringify(args)));
  for (const [name, tool] of Object.entries(TOOLS)) add(name, tool);
  add(
    "test_trigger_tool_change",
    announcing(() => (notifier ? notifier.toolsChanged() : server.sendToolListChanged())),
  );
  add(
    "test_trigger_prompt_change",
    announcing(() => (notifier ? notifier.promptsChanged() : server.sendPromptListChanged())),
  );
  add("test_headers", echo, schema({ region: { ...STRING, "x-mcp-header": "Region" } }));
  const keywords = {
    $schema: "https://json-schema.org/draft/2020-12/schema",
    type: "object",
    $defs: { address: { $anchor: "addressDef", type: "object" } },
    properties: { address: { $ref: "#/$defs/address" }, phone: STRING, email: STRING },
    allOf: [{ anyOf: [{ required: ["phone"] }, { required: ["email"] }] }],
    if: { required: ["address"] },
    then: { required: ["phone"] },
    else: { required: ["email"] },
    additionalProperties: false,
  } as const;
  add("json_schema_2020_12_tool", echo, fromJsonSchema<Arguments>(keywords));
}

function addPrompts(server: McpServer): void {
  const messages = (blocks: ContentBlock[]) => ({
    messages: blocks.map((content) => ({ role: "user" as const, content })),
  });
  for (const [name, [names, blocks]] of Object.entries(PROMPTS)) {
    const argsSchema = schema(Object.fromEntries(names.map((name) => [name, STRING])));
    server.registerPrompt(name, { description: name, argsSchema }, (args) =>
      messages(blocks(args)),
    );
  }
  server.registerPrompt(
    `${ASKING}prompt`,
    { description: "It asks first.", argsSchema: schema() },
    (_, { mcpReq }) =>
      mcpReq.inputResponses
        ? messages([text("Thanks.")])
        : inputRequired({ inputRequests: { user_context: form({ context: STRING }) } }),
  );
}

function addResources(server: McpServer): void {
  server.registerResource("text", "test://static-text", { description: "Text." }, ({ href }) => ({
    contents: [{ uri: href, mimeType: "text/plain", text: "Hello." }],
  }));
  server.registerResource(
    "binary",
    "test://static-binary",
    { description: "Bytes." },
    ({ href }) => ({
      contents: [{ uri: href, mimeType: "image/png", blob: BYTES }],
    }),
  );
  const template = new ResourceTemplate("test://template/{id}/data", { list: undefined });
  server.registerResource("template", template, { description: "By id." }, ({ href }, { id }) => ({
    contents: [{ uri: href, text: `Data for ${id}.` }],
  }));
  server.server.setRequestHandler("resources/subscribe", () => ({}));
  server.server.setRequestHandler("resources/unsubscribe", () => ({}));
}
