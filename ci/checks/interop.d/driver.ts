// Follows a plan with the official TypeScript client, and prints a transcript.
// `transcripts.py` describes both.

import { readFileSync } from "node:fs";
import {
  Client,
  ProtocolError,
  StreamableHTTPClientTransport,
  fromJsonSchema,
} from "@modelcontextprotocol/client";
import type { RequestMethod } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

type Step = { method: RequestMethod; params: Record<string, unknown> };

const [answersFile, planFile, server, ...args] = process.argv.slice(2);
const answers = JSON.parse(readFileSync(answersFile, "utf8"));
const plan: Step[] = JSON.parse(readFileSync(planFile, "utf8"));

const print = (entry: object): void => console.log(JSON.stringify(entry));

function heard<T>(kind: string, params: unknown, answer?: T): T | undefined {
  print({ heard: kind, params });
  return answer;
}

const client = new Client(
  { name: "interop", version: "1" },
  { capabilities: answers.capabilities, versionNegotiation: { mode: "auto" } },
);
client.setRequestHandler("sampling/createMessage", ({ params }) =>
  heard("sampling", params, answers.sampling),
);
client.setRequestHandler("elicitation/create", ({ params }) =>
  heard("elicitation", params, answers[params.mode ?? "form"]),
);
client.setRequestHandler("roots/list", () => heard("roots", null, answers.roots));
client.setNotificationHandler("notifications/progress", ({ params }) =>
  heard<void>("progress", params),
);
client.setNotificationHandler("notifications/message", ({ params }) => heard<void>("log", params));
client.setNotificationHandler("notifications/resources/updated", ({ params }) =>
  heard<void>("update", params),
);

await client.connect(
  server.startsWith("http://")
    ? new StreamableHTTPClientTransport(new URL(server))
    : new StdioClientTransport({ command: server, args }),
);
print({
  server: {
    version: client.getNegotiatedProtocolVersion(),
    info: client.getServerVersion(),
    capabilities: client.getServerCapabilities(),
    instructions: client.getInstructions(),
  },
});

// This client has no types for the tasks of 2025-11-25.
const taskResult = fromJsonSchema<{ task?: { taskId: string } }>({ type: "object" });
let task = "";

async function send(step: Step): Promise<unknown> {
  if (!("task" in step.params || "taskId" in step.params)) return client.request(step);
  const result = await client.request(
    JSON.parse(JSON.stringify(step).replace("$TASK", task)),
    taskResult,
  );
  task = result.task?.taskId ?? task;
  return result;
}

for (const step of plan) {
  try {
    print({ step, result: await send(step) });
  } catch (error) {
    if (!(error instanceof ProtocolError)) throw error;
    print({ step, error: { code: error.code, message: error.message, data: error.data } });
  }
}
await client.close();
