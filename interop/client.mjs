// Uses wma through the official TypeScript SDK. `run` starts it, and judges what it prints.

import process from "node:process";
import { URL } from "node:url";

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [era, first, ...rest] = process.argv.slice(2);
const headers = { authorization: `Bearer ${process.env.WMA_TOKEN}` };
const transport = first.startsWith("http://")
  ? new StreamableHTTPClientTransport(new URL(first), { requestInit: { headers } })
  : new StdioClientTransport({ command: first, args: rest, env: process.env, stderr: "ignore" });
const versionNegotiation = { mode: era === "older" ? "legacy" : "auto" };
const client = new Client({ name: "interop", version: "1" }, { versionNegotiation });
await client.connect(transport);

const call = (values) => client.callTool({ name: "list_items", arguments: values });
const page = (await call({})).structuredContent;
const prompt = await client.getPrompt({ name: "ask_site", arguments: { question: "Which?" } });
const seen = {
  version: client.getNegotiatedProtocolVersion(),
  tools: (await client.listTools()).tools.map((tool) => tool.name),
  pages: [page.data, (await call({ cursor: page.next_cursor })).structuredContent.data],
  refusal: (await call({ unknown: 1 })).isError,
  resources: (await client.listResources()).resources.map((resource) => resource.uri),
  summary: JSON.parse((await client.readResource({ uri: "wma://site/summary" })).contents[0].text)
    .id,
  prompt: prompt.messages[0].content.text.split("\n").at(-1),
};
await client.close();
process.stdout.write(JSON.stringify(seen));
