// Serves the fixture in both eras: on HTTP at the given port, or else on stdio.

import { createServer } from "node:http";
import type { IncomingMessage, ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import {
  WebStandardStreamableHTTPServerTransport as Session,
  createMcpHandler,
  isLegacyRequest,
} from "@modelcontextprotocol/server";
import type { McpHttpHandler } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { fixture } from "./fixture.ts";

const stateless: McpHttpHandler = createMcpHandler(() => fixture(stateless.notify));
const sessions = new Map<string, Session>();

async function respond(request: Request): Promise<Response> {
  if (new URL(request.url).hostname !== "127.0.0.1") return new Response(null, { status: 403 });
  const isStateless = request.headers.get("mcp-protocol-version") === "2026-07-28";
  if (isStateless || !(await isLegacyRequest(request))) return stateless.fetch(request);
  const id = request.headers.get("mcp-session-id");
  if (id) return sessions.get(id)?.handleRequest(request) ?? new Response(null, { status: 404 });
  const session: Session = new Session({
    sessionIdGenerator: () => crypto.randomUUID(),
    onsessioninitialized: (id) => void sessions.set(id, session),
  });
  await fixture().connect(session);
  return session.handleRequest(request);
}

async function exchange(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
  const hangUp = new AbortController();
  outgoing.on("close", () => outgoing.writableFinished || hangUp.abort());
  const body = await buffer(incoming);
  const response = await respond(
    new Request(`http://${incoming.headers.host}${incoming.url}`, {
      method: incoming.method,
      headers: incoming.headers as Record<string, string>,
      body: body.length ? new Uint8Array(body) : undefined,
      signal: hangUp.signal,
    }),
  );
  outgoing.writeHead(response.status, Object.fromEntries(response.headers)).flushHeaders();
  const sink = new WritableStream({ write: (chunk) => void outgoing.write(chunk) });
  await response.body?.pipeTo(sink, { signal: hangUp.signal });
  outgoing.end();
}

const port = process.argv[2];
if (port) {
  const server = createServer((incoming, outgoing) =>
    exchange(incoming, outgoing).catch(() => outgoing.destroy()),
  );
  server.listen(Number(port), "127.0.0.1");
} else {
  serveStdio(() => fixture());
}
