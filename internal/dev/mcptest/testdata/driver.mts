// Drives the official MCP clients for the Go tests. The first line of input says
// how to connect, and each later one is a call. Each gets one line back.
import { createInterface } from "node:readline";

type Target = {
  sdk: "1" | "2" | "2-modern";
  command?: string[];
  env?: Record<string, string>;
  url?: string;
  token?: string;
  client_id?: string;
  client_secret?: string;
};
type Call = { name: string; arguments: Record<string, unknown> };
type Session = { listTools(): Promise<unknown>; callTool(call: Call): Promise<unknown>; close(): Promise<void> };

const identity = { name: "govlint-tests", version: "1" };

function processOf(target: Target) {
  const [command, ...args] = target.command ?? [];
  return { command, args, env: target.env };
}

function credentialsOf<P>(target: Target, Provider: new (options: { clientId: string; clientSecret: string }) => P) {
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
  await client.connect(
    target.url
      ? new StreamableHTTPClientTransport(new URL(target.url), credentialsOf(target, ClientCredentialsProvider))
      : new StdioClientTransport(processOf(target)),
  );
  return client;
}

async function connectSecond(target: Target): Promise<Session> {
  const { Client, ClientCredentialsProvider, StreamableHTTPClientTransport } = await import("@modelcontextprotocol/client");
  const { StdioClientTransport } = await import("@modelcontextprotocol/client/stdio");
  const client = new Client(identity, target.sdk === "2-modern" ? { versionNegotiation: { mode: { pin: "2026-07-28" } } } : {});
  await client.connect(
    target.url
      ? new StreamableHTTPClientTransport(new URL(target.url), credentialsOf(target, ClientCredentialsProvider))
      : new StdioClientTransport(processOf(target)),
  );
  return client;
}

let session: Session | undefined;
for await (const line of createInterface({ input: process.stdin })) {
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
