// The site's open tabs, as the popup reaches them.

/** @import { Json, Row, Tool } from "../runtime/types.js" */
import { parseJson } from "../runtime/json.js";
import { SITE } from "../runtime/site.js";
import { CHROME } from "./chrome.js";

export const sitePatterns = () => CHROME.runtime.getManifest().host_permissions;

/** The active one first. */
export async function siteTabs() {
  const tabs = await CHROME.tabs.query({ url: sitePatterns() });
  return tabs.sort((a, b) => Number(b.active) - Number(a.active));
}

/**
 * Calls a tool in one of the site's tabs: at the tool's own origin, if one is open there.
 * @type {(tool: Tool, input: Row) => Promise<Json>}
 */
export async function callInTab(tool, input) {
  const tabs = await siteTabs();
  const origin = new URL(tool.request.origin).origin;
  const tab = tabs.find(({ url }) => new URL(url).origin === origin) ?? tabs[0];
  if (!tab) return noAnswer("No tab has the site open.", `Open ${SITE.entry}, and run it again.`);
  try {
    // A tab that was open before the extension was loaded has no script yet.
    const isReady = await CHROME.tabs.sendMessage(tab.id, { ping: true }).catch(() => false);
    const injection = { target: { tabId: tab.id }, files: ["content.js"] };
    if (!isReady) await CHROME.scripting.executeScript(injection);
    return parseJson(
      await CHROME.tabs.sendMessage(tab.id, { tool: tool.name, input: JSON.stringify(input) }),
    );
  } catch {
    const check = tool.effect === "write" ? "Check whether the write took effect. " : "";
    return noAnswer("The site's tab did not answer.", `${check}Reload the tab.`);
  }
}

/** @type {(message: string, suggestion: string) => Json} */
const noAnswer = (message, suggestion) => ({
  error: { code: "browser_failed", message, suggestion },
});
