// Drives the official MCP clients for the Go tests. The first line of input says
// how to connect, and each later one is a call. Each gets one line back. A client that
// signs a person in first answers with the page to open, and is told where that led.
import { createInterface } from "node:readline";
import type { OAuthTokens } from "@modelcontextprotocol/sdk/shared/auth.js";

type Target = {
  sdk: "1" | "2" | "2-modern";
  command?: string[];
  env?: Record<string, string>;
  url?: string;
  token?: string;
  client_id?: string;
  client_secret?: string;
  redirect_url?: string;
};
type Call = { name: string; arguments: Record<string, unknown> };
type Session = { listTools(): Promise<unknown>; callTool(call: Call): Promise<unknown>; close(): Promise<void> };

const identity = { name: "govlint-tests", version: "1" };

const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();

/** What a desktop client keeps while it signs a person in. */
class Person {
  page?: URL;
  private verifier = "";
  private saved?: OAuthTokens;
  private readonly id: string;
  readonly redirectUrl: string;
  readonly clientMetadata: { redirect_uris: string[] };

  constructor(id: string, redirectUrl: string) {
    this.id = id;
    this.redirectUrl = redirectUrl;
    this.clientMetadata = { redirect_uris: [redirectUrl] };
  }
  clientInformation = () => ({ client_id: this.id });
  tokens = () => this.saved;
  saveTokens = (tokens: OAuthTokens) => void (this.saved = tokens);
  codeVerifier = () => this.verifier;
  saveCodeVerifier = (verifier: string) => void (this.verifier = verifier);
  redirectToAuthorization = (page: URL) => void (this.page = page);
}

let person: Person | undefined;

/** Has the test sign in, if that is why connecting failed, and returns what the provider sent back. */
async function signIn(failure: unknown): Promise<URLSearchParams> {
  if (!person?.page) throw failure;
  console.log(JSON.stringify({ authorize: person.page }));
  person.page = undefined;
  return new URL(JSON.parse((await lines.next()).value) as string).searchParams;
}

function processOf(target: Target) {
  const [command, ...args] = target.command ?? [];
  return { command, args, env: target.env };
}

function credentialsOf<P>(target: Target, Provider: new (options: { clientId: string; clientSecret: string }) => P) {
  if (target.client_id && target.redirect_url) {
    person ??= new Person(target.client_id, target.redirect_url);
    return { authProvider: person };
  }
  if (target.client_id) {
    return { authProvider: new Provider({ clientId: target.client_id, clientSecret: target.client_secret ?? "" }) };
  }
  return { requestInit: { headers: { Authorization: `Bearer ${target.token}` } } };
}

async function connectFirst(target: Target): Promise<Session> {
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const { StdioClientTransport } = await import("@modelcontextprotocol/sdk/client/stdio.js");
  const { StreamableHTTPClientTransport } = await import("@modelcontextprotocol/sdk/client/streamableHttp.js");
  const { ClientCredentialsProvider } = await import("@modelcontextprotocol/sdk/client/auth-extensions.js");
  const client = new Client(identity);
  const http = target.url ? new StreamableHTTPClientTransport(new URL(target.url), credentialsOf(target, ClientCredentialsProvider)) : undefined;
  try {
    await client.connect(http ?? new StdioClientTransport(processOf(target)));
  } catch (failure) {
    const answer = await signIn(failure);
    await http?.finishAuth(answer.get("code") ?? "");
    return connectFirst(target);
  }
  return client;
}

async function connectSecond(target: Target): Promise<Session> {
  const { Client, ClientCredentialsProvider, StreamableHTTPClientTransport } = await import("@modelcontextprotocol/client");
  const { StdioClientTransport } = await import("@modelcontextprotocol/client/stdio");
  const client = new Client(identity, target.sdk === "2-modern" ? { versionNegotiation: { mode: { pin: "2026-07-28" } } } : {});
  const http = target.url ? new StreamableHTTPClientTransport(new URL(target.url), credentialsOf(target, ClientCredentialsProvider)) : undefined;
  try {
    await client.connect(http ?? new StdioClientTransport(processOf(target)));
  } catch (failure) {
    const answer = await signIn(failure);
    await http?.finishAuth(answer);
    return connectSecond(target);
  }
  return client;
}

let session: Session | undefined;
for await (const line of lines) {
  try {
    if (session) {
      console.log(JSON.stringify(await session.callTool(JSON.parse(line) as Call)));
    } else {
      const target = JSON.parse(line) as Target;
      session = await (target.sdk === "1" ? connectFirst(target) : connectSecond(target));
      // Having the list makes the client hold each answer to its schema.
      console.log(JSON.stringify(await session.listTools()));
    }
  } catch (error) {
    console.log(JSON.stringify({ thrown: String(error) }));
  }
}
await session?.close();
