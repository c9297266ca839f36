// The popup's recorder: it starts and stops a recording, and saves it as a HAR file.

import { byId, fill, h } from "../../dashboard/dom.js";
import { SITE } from "../runtime/site.js";
import { CHROME } from "./chrome.js";
import { harOf } from "./har.js";
import { sitePatterns, siteTabs } from "./tabs.js";

/** No page has these unless a recording is on. The first must listen before the second speaks. */
const RECORDERS = [
  { id: "recorder", js: ["recorder.js"], world: "ISOLATED" },
  { id: "overhear", js: ["overhear.js"], world: "MAIN" },
];

export async function showRecorder() {
  const isOn = (await CHROME.scripting.getRegisteredContentScripts()).length > 0;
  const count = (await CHROME.storage.local.getKeys()).length;
  /** @type {(id: string, label: string, action: () => Promise<void>) => HTMLElement} */
  const button = (id, label, action) =>
    h("button", { id, onclick: () => action().finally(showRecorder) }, label);
  const requests = `${count} ${count === 1 ? "request" : "requests"}`;
  const idle = count ? `${requests} recorded` : "Record your visit, for wma import";
  fill(
    byId("recorder"),
    h("span", { id: "count", class: isOn && "live" }, isOn ? `Recording: ${requests}` : idle),
    isOn ? button("stop", "Stop", stopRecording) : button("record", "Record", startRecording),
    count > 0 && button("save", "Save HAR", saveRecording),
    count > 0 && button("discard", "Discard", () => CHROME.storage.local.clear()),
  );
}

async function startRecording() {
  const when = { matches: sitePatterns(), runAt: "document_start", persistAcrossSessions: false };
  await CHROME.scripting.registerContentScripts(RECORDERS.map((one) => ({ ...one, ...when })));
  for (const tab of await siteTabs()) {
    for (const { js, world } of RECORDERS) {
      // A tab that shows an error takes no script.
      const injection = { target: { tabId: tab.id }, files: js, world };
      await CHROME.scripting.executeScript(injection).catch(() => {});
    }
  }
}

async function stopRecording() {
  await CHROME.scripting.unregisterContentScripts();
  const tabs = await siteTabs();
  await Promise.allSettled(tabs.map((tab) => CHROME.tabs.sendMessage(tab.id, { stop: true })));
}

async function saveRecording() {
  const har = harOf(Object.values(await CHROME.storage.local.get(null)));
  const href = URL.createObjectURL(new Blob([JSON.stringify(har)], { type: "application/json" }));
  h("a", { href, download: `${SITE.id}.har` }).click();
}
