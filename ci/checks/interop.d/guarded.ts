// A server on the official SDK that takes only the issuer's tokens, on both HTTP transports.

import { once } from "node:events";
import { InvalidTokenError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import { requireBearerAuth } from "@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import express from "express";
import { createRemoteJWKSet, jwtVerify } from "jose";
import { ISSUER } from "./issuer.ts";

export const GUARDED = "http://127.0.0.1:3200";
const METADATA = "/.well-known/oauth-protected-resource";

/** Every token that the server was shown, valid or not. */
export const shown = new Set<string>();

const keys = createRemoteJWKSet(new URL("/jwks", ISSUER));

function bearerAuth(path: string): express.RequestHandler {
  const verifyAccessToken = async (token: string) => {
    shown.add(token);
    const { payload } = await jwtVerify(token, keys, { issuer: ISSUER, audience: GUARDED + path }).catch(() => {
      throw new InvalidTokenError("The token is not valid");
    });
    const scopes = String(payload.scope).split(" ");
    return { token, scopes, clientId: String(payload.client_id), expiresAt: payload.exp, extra: payload };
  };
  const resourceMetadataUrl = GUARDED + METADATA + path;
  return requireBearerAuth({ verifier: { verifyAccessToken }, requiredScopes: ["mcp"], resourceMetadataUrl });
}

function server(): McpServer {
  const mcp = new McpServer({ name: "guarded", version: "1" });
  mcp.registerTool("whoami", {}, ({ authInfo }) => ({
    content: [{ type: "text", text: `${authInfo?.extra?.sub} with ${authInfo?.token}` }],
  }));
  return mcp;
}

export async function startGuarded(): Promise<void> {
  const app = express().use(express.json());
  const streams = new Map<string, SSEServerTransport>();
  app.get(`${METADATA}/:path`, ({ params }, response) => {
    response.json({ resource: `${GUARDED}/${params.path}`, authorization_servers: [ISSUER], scopes_supported: ["mcp"] });
  });
  app.post("/mcp", bearerAuth("/mcp"), async (request, response) => {
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await server().connect(transport);
    await transport.handleRequest(request, response, request.body);
  });
  app.get("/sse", bearerAuth("/sse"), async (_request, response) => {
    const transport = new SSEServerTransport("/messages", response);
    streams.set(transport.sessionId, transport);
    await server().connect(transport);
  });
  app.post("/messages", bearerAuth("/sse"), (request, response) =>
    streams.get(String(request.query.sessionId))?.handlePostMessage(request, response, request.body),
  );
  await once(app.listen(Number(new URL(GUARDED).port), "127.0.0.1"), "listening");
}
