// The official client signs in to the firewall, over TLS, and reaches two servers that have a
// sign-in of their own. It goes on until every token has expired twice.
//
//   sign_in.ts LOG_FOLDER

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { Client, StreamableHTTPClientTransport, UnauthorizedError } from "@modelcontextprotocol/client";
import type { OAuthClientProvider } from "@modelcontextprotocol/client";
import { GUARDED, shown, startGuarded } from "./guarded.ts";
import { ISSUER, TOKEN_SECONDS, issued, signIn, startIssuer } from "./issuer.ts";

const GATEWAY = "https://127.0.0.1:3443/mcp";
const CONFIG = "gateway/proxy.yaml";
const SERVERS = { current: `${GUARDED}/mcp`, older: `${GUARDED}/sse` };
const ROUNDS = 3;
const logs = process.argv[2];

const firewall = (words: string): string =>
  execFileSync("mcpeval-firewall", words.split(" "), { encoding: "utf8" });

async function startFirewall(role: string, flags: string, admin: number): Promise<void> {
  const words = `${role} ${flags} --admin ${admin} --log-format json`.split(" ");
  spawn("mcpeval-firewall", words, { stdio: ["ignore", "ignore", openSync(`${logs}/sign-in.${role}.log`, "w")] });
  for (let tries = 0; tries < 600; tries++) {
    if ((await fetch(`http://127.0.0.1:${admin}/readyz`).catch(() => null))?.ok) return;
    await sleep(100);
  }
  throw new Error(`the ${role} was not ready within a minute`);
}

async function deploy(): Promise<void> {
  firewall("init --state kernel --bundle gateway --gateway --agent gateway");
  const mcpServers = Object.fromEntries(Object.entries(SERVERS).map(([name, url]) => [name, { url }]));
  writeFileSync("gateway/mcp.json", JSON.stringify({ mcpServers }));
  const settings = `
servers: mcp.json
listen: 3443
tls_cert: ../tls.pem
tls_key: ../tls.key
openid: { issuer: "${ISSUER}", resource: "${GATEWAY}", scopes: [mcp], tenant_claim: org }
`;
  appendFileSync(CONFIG, settings);
  await startFirewall("kernel", "--state kernel --policy policy.yaml", 3901);
  await startFirewall("proxy", `--config ${CONFIG} --deadline-ms 30000`, 3902);
}

/** Signs the gateway in to a server, for one of its callers. */
async function login(server: string, agent: string): Promise<void> {
  const words = `login ${server} --config ${CONFIG} --agent ${agent} --tenant north --no-browser`;
  const child = spawn("mcpeval-firewall", words.split(" "), { stdio: ["ignore", "pipe", "inherit"] });
  const ended = once(child, "exit");
  for await (const line of createInterface(child.stdout)) {
    if (line.startsWith("http")) await fetch(await signIn(new URL(line), `${agent}-at-${server}`));
  }
  assert.equal((await ended)[0], 0, `login ${server} failed`);
}

async function connect(user: string): Promise<Client> {
  const kept: Record<string, any> = {};
  const redirectUrl = "http://127.0.0.1:3999/callback";
  const authProvider: OAuthClientProvider = {
    redirectUrl,
    clientMetadata: {
      application_type: "native",
      redirect_uris: [redirectUrl],
      grant_types: ["authorization_code", "refresh_token"],
      token_endpoint_auth_method: "none",
    },
    clientInformation: () => kept.client,
    saveClientInformation: (client) => void (kept.client = client),
    tokens: () => kept.tokens,
    saveTokens: (tokens) => void (kept.tokens = tokens),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: (discovery) => void (kept.discovery = discovery),
    redirectToAuthorization: async (page) => void (kept.answer = await signIn(page, user)),
  };
  const transport = () => new StreamableHTTPClientTransport(new URL(GATEWAY), { authProvider });
  const first = transport();
  await assert.rejects(new Client({ name: user, version: "1" }).connect(first), UnauthorizedError);
  await first.finishAuth(kept.answer.searchParams);
  const client = new Client({ name: user, version: "1" });
  await client.connect(transport());
  return client;
}

await startIssuer();
await startGuarded();
await deploy();
for (const server in SERVERS) await login(server, "jo");

const jo = await connect("jo");
assert.deepEqual((await jo.listTools()).tools.map(({ name }) => name), ["current__whoami", "older__whoami"]);
for (let round = 0; round < ROUNDS; round++) {
  if (round) await sleep((TOKEN_SECONDS + 1) * 1000);
  for (const server in SERVERS) {
    const { content } = await jo.callTool({ name: `${server}__whoami` });
    assert.deepEqual(content, [{ type: "text", text: `jo-at-${server} with [firewall removed the server's token]` }]);
  }
}
for (const resource of [GATEWAY, ...Object.values(SERVERS)]) {
  assert(issued.get(resource)!.length >= ROUNDS, `the token for ${resource} was not refreshed`);
}
assert(issued.get(GATEWAY)!.every((token) => !shown.has(token)), "a caller's token reached a server");

await assert.rejects(connect("sam"), /login (current|older)/, "another caller got the use of jo's logins");
const headers = { authorization: `Bearer ${issued.get(SERVERS.current)!.at(-1)}` };
assert.equal((await fetch(GATEWAY, { headers })).status, 401, "a server's token opened the firewall");

const exported = firewall("audit export --state kernel");
const records = exported.trim().split("\n").map((line) => JSON.parse(line));
const calls = records.filter(({ event }) => event === "decided").map(({ caller }) => `${caller.agent} ${caller.tenant}`);
assert.deepEqual(calls, Array(ROUNDS * 2).fill("jo north"));
assert(records.some(({ event, reason }) => event === "sign_in_failed" && /expired/.test(reason)));
const written = [exported, ...["kernel", "proxy"].map((role) => readFileSync(`${logs}/sign-in.${role}.log`, "utf8"))].join();
assert([...issued.values()].flat().every((token) => !written.includes(token)), "a token is in a log");
firewall("audit verify --state kernel");

const counts = [...issued].map(([resource, tokens]) => `${tokens.length} for ${resource}`);
console.log(`sign-in: ${calls.length} calls across expiries, with these tokens: ${counts.join(", ")}`);
process.exit(0);
