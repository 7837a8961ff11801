// Runs a real OpenID Connect provider on loopback for the Go tests. The first line of input says
// where govlint is, and each later one is an order. Each gets one line back.
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { createInterface } from "node:readline";
import Provider, { type JWK, type ResourceServer } from "oidc-provider";

type Claims = Record<string, string | number | boolean | string[] | { roles: string[] }>;
type Order = {
  govlint?: string;
  // accounts replaces some people's claims, and keys the published keys, of which the first signs.
  accounts?: Record<string, Claims>;
  keys?: string[];
  down?: boolean;
  token?: { account: string; audience: string; scope: string; seconds: number; issuer?: string; key?: string };
};

console.info = console.warn = () => {}; // the library's advice would end up among the answers

const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
const accounts: Record<string, Claims> = {};
const keys = new Map<string, JWK>();
let govlint = "";
let down = false;
let keyFetches = 0;

/** Makes the key of a name once. "first/forged" is another key with the id "first". */
function keyNamed(name: string): JWK {
  const made = keys.get(name) ?? generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });
  keys.set(name, made);
  return { ...made, kid: name.split("/")[0] };
}

function resourceServer(audience: string, scope: string): ResourceServer {
  return { audience, scope, accessTokenFormat: "jwt" };
}

function newProvider(name: string, keyNames: string[]): Provider {
  return new Provider(name, {
    jwks: { keys: keyNames.map(keyNamed) },
    clients: [
      { client_id: "govlint", client_secret: "the page's secret", redirect_uris: [`${govlint}/signin/callback`] },
      { client_id: "agent", token_endpoint_auth_method: "none", redirect_uris: [`${issuer}/done`] },
    ],
    claims: { email: ["email"], roles: ["roles"] },
    findAccount: (_, id) => ({ accountId: id, claims: () => ({ ...accounts[id], sub: id }) }),
    extraTokenClaims: (_, token) => ("accountId" in token ? accounts[token.accountId] : undefined),
    renderError: (context, error) => void (context.body = JSON.stringify(error)),
    features: {
      devInteractions: { enabled: false }, // its pages load fonts from the internet
      resourceIndicators: {
        enabled: true,
        getResourceServerInfo: (_, resource) => resourceServer(resource, "read request query"),
      },
    },
  });
}

let provider: Provider;

function page(response: ServerResponse, html: string) {
  response.setHeader("Content-Type", "text/html");
  response.end(`<!doctype html><link rel="icon" href="data:,">${html}`);
}

/** Asks who is there, believes the answer, and grants what the client asked for. */
async function signIn(request: IncomingMessage, response: ServerResponse, accountId: string | null) {
  if (!accountId) return page(response, `<form><label>Account <input name="account"></label></form>`);
  const { params } = await provider.interactionDetails(request, response);
  const grant = new provider.Grant({ accountId, clientId: String(params.client_id) });
  grant.addOIDCScope(String(params.scope));
  if (params.resource) grant.addResourceScope(String(params.resource), String(params.scope));
  await provider.interactionFinished(request, response, { login: { accountId }, consent: { grantId: await grant.save() } });
}

server.on("request", async (request, response) => {
  const url = new URL(request.url ?? "/", issuer);
  // Without its session the provider asks each time, so one browser can be several people.
  request.headers.cookie = request.headers.cookie?.replace(/(^|; )_session[^;]*/g, "");
  if (url.pathname === "/jwks") keyFetches++;
  if (down) response.writeHead(503).end();
  else if (url.pathname === "/done") page(response, "Signed in.");
  else if (url.pathname.startsWith("/interaction/")) await signIn(request, response, url.searchParams.get("account"));
  else await provider.callback()(request, response);
});

async function issue(order: NonNullable<Order["token"]>): Promise<string> {
  const signer = order.issuer || order.key ? newProvider(order.issuer ?? issuer, [order.key ?? "first"]) : provider;
  const client = await signer.Client.find("agent");
  if (!client) throw new Error("the client is missing");
  const token = new signer.AccessToken({
    accountId: order.account, client, grantId: "grant", gty: "authorization_code", scope: order.scope, expiresIn: order.seconds,
    resourceServer: new signer.ResourceServer(order.audience, resourceServer(order.audience, order.scope)),
  });
  return token.save();
}

for await (const line of createInterface({ input: process.stdin })) {
  const order = JSON.parse(line) as Order;
  govlint = order.govlint ?? govlint;
  down = order.down ?? down;
  Object.assign(accounts, order.accounts);
  if (order.keys) provider = newProvider(issuer, order.keys);
  console.log(JSON.stringify({ issuer, key_fetches: keyFetches, token: order.token && (await issue(order.token)) }));
}
server.close();
server.closeAllConnections();
