// A real OAuth and OpenID server, and a user who signs in to it with a browser.

import { once } from "node:events";
import { exportJWK, generateKeyPair } from "jose";
import Provider from "oidc-provider";

export const ISSUER = "http://127.0.0.1:3100";
export const TOKEN_SECONDS = 8;
const ALGORITHMS = ["RS256", "ES256", "PS256"];

/** Every access token that was issued, by its audience. */
export const issued = new Map<string, string[]>();

async function signingKey(algorithm: string): Promise<object> {
  const { privateKey } = await generateKeyPair(algorithm, { extractable: true });
  return { ...(await exportJWK(privateKey)), alg: algorithm, use: "sig" };
}

export async function startIssuer(): Promise<void> {
  const provider = new Provider(ISSUER, {
    jwks: { keys: await Promise.all(ALGORITHMS.map(signingKey)) },
    scopes: ["openid", "offline_access", "mcp"],
    ttl: { AccessToken: TOKEN_SECONDS },
    extraTokenClaims: () => ({ org: "north" }),
    features: {
      registration: { enabled: true },
      resourceIndicators: {
        enabled: true,
        // Each new token for a resource is signed in another way.
        getResourceServerInfo: (_context: unknown, resource: string) => ({
          scope: "mcp",
          accessTokenFormat: "jwt",
          jwt: { sign: { alg: ALGORITHMS[(issued.get(resource)?.length ?? 0) % ALGORITHMS.length] } },
        }),
      },
    },
  });
  provider.on("grant.success", ({ oidc, body }: any) => {
    const { resource } = oidc.params;
    issued.set(resource, [...(issued.get(resource) ?? []), body.access_token]);
  });
  await once(provider.listen(new URL(ISSUER).port, "127.0.0.1"), "listening");
}

/** Fills in the sign-in and consent forms. Returns where the issuer then sends the browser. */
export async function signIn(page: URL, user: string): Promise<URL> {
  const cookies = new Map<string, string>();
  let body: URLSearchParams | undefined;
  for (let steps = 0; page.origin === ISSUER && steps < 20; steps++) {
    const response = await fetch(page, {
      method: body ? "POST" : "GET",
      body,
      headers: { cookie: [...cookies.values()].join("; ") },
      redirect: "manual",
    });
    for (const line of response.headers.getSetCookie()) {
      cookies.set(line.split("=")[0], line.split(";")[0]);
    }
    const [location, text] = [response.headers.get("location"), await response.text()];
    const prompt = text.match(/name="prompt" value="(\w+)"/)?.[1];
    if (!location && !prompt) throw new Error(`the issuer answered ${response.status}: ${text}`);
    page = new URL(location ?? page, page);
    body = prompt ? new URLSearchParams({ prompt, login: user, password: "any" }) : undefined;
  }
  return page;
}
