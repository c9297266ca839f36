// The popup's recorder: it starts and stops a recording, and saves it as a HAR file.

import { byId, count, fill, h } from "../../dashboard/dom.js";
import { SITE } from "../runtime/site.js";
import { CHROME } from "./chrome.js";
import { harOf } from "./har.js";
import { sitePatterns, siteTabs } from "./tabs.js";

/** No page has these unless a recording is on. The first must listen before the second speaks. */
const RECORDERS = [
  { id: "recorder", js: ["recorder.js"], world: "ISOLATED" },
  { id: "overhear", js: ["overhear.js"], world: "MAIN" },
];

export function showRecorder() {
  const actions = {
    record: startRecording,
    stop: stopRecording,
    save: saveRecording,
    discard: () => CHROME.storage.local.clear(),
  };
  for (const [id, action] of Object.entries(actions)) {
    byId(id).addEventListener("click", () => action().finally(showProgress));
  }
  CHROME.storage.onChanged.addListener(showProgress);
  showProgress();
}

/** The buttons stay the same elements, so that a request recorded during a click cannot lose it. */
async function showProgress() {
  const isOn = (await CHROME.scripting.getRegisteredContentScripts()).length > 0;
  const kept = (await CHROME.storage.local.getKeys()).length;
  const requests = count(kept, "request");
  const idle = kept ? `${requests} recorded` : "Record your visit, for wma import";
  fill(byId("count"), isOn ? `Recording: ${requests}` : idle);
  byId("count").classList.toggle("live", isOn);
  const shown = { record: !isOn, stop: isOn, save: kept > 0, discard: kept > 0 };
  for (const [id, isShown] of Object.entries(shown)) byId(id).hidden = !isShown;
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
