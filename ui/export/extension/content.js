// Runs in each of the site's tabs, apart from the page's own scripts: it registers the tools, and
// calls them for the popup. JSON travels as text, which keeps a large number's digits.

import { parseJson } from "../runtime/json.js";
import { SITE } from "../runtime/site.js";
import { callTool, registerTools } from "../runtime/tools.js";
import { CHROME } from "./chrome.js";

// A browser without WebMCP still has the popup.
registerTools().then((faults) => faults.forEach((fault) => console.info(`wma: ${fault}`)));

CHROME.runtime.onMessage.addListener((message, _, reply) => {
  const tool = SITE.tools.find(({ name }) => name === message.tool);
  if (message.ping) reply(true);
  if (tool)
    callTool(tool, parseJson(message.input)).then((result) => reply(JSON.stringify(result)));
  return Boolean(tool);
});
