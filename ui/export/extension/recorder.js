// Runs in each of the site's tabs while a recording is on, and stores what they load and send.
// It sees no cookie, and stores no `Authorization` header and nothing typed into a password field.

/** @import { Heard } from "./heard.js" */
import { CHROME } from "./chrome.js";
import { encodedBody, HEARD, MAX_BODY } from "./heard.js";

/** @typedef {Event & {formData?: FormData, destination: {url: string}, sourceElement?: Element}} Navigating */

/** @type {Set<string>} */
const PASSWORDS = new Set();
const RECORDING = Symbol.for(HEARD);

// A tab that was recorded before has its listeners still.
if (!Reflect.has(window, RECORDING)) listen();
Reflect.set(window, RECORDING, true);
if (document.readyState === "loading") {
  document.addEventListener("readystatechange", keepPage, { once: true });
} else keepPage();

function listen() {
  document.addEventListener(HEARD, (event) => {
    if (event instanceof CustomEvent) keep(JSON.parse(event.detail));
  });
  document.addEventListener("change", notePasswords, true);
  /** @type {EventTarget} */ (Reflect.get(window, "navigation")).addEventListener(
    "navigate",
    keepForm,
  );
  CHROME.runtime.onMessage.addListener((message) => {
    if (message.stop) Reflect.set(window, RECORDING, false);
    return false;
  });
}

/** The page as it was served, if the cache has it, or else as it was parsed. Nothing is sent. */
async function keepPage() {
  const [url, parsed] = [location.href, `<!doctype html>${document.documentElement.outerHTML}`];
  const [load] = /** @type {PerformanceNavigationTiming[]} */ (
    performance.getEntriesByType("navigation")
  );
  const cached = await fetch(url, { cache: "only-if-cached", mode: "same-origin" }).catch(() => {});
  const isServed = cached && cached.status === load.responseStatus && !cached.redirected;
  const answer = isServed ? await cached.text() : parsed;
  keep({
    ...{ kind: "document", time: performance.timeOrigin + load.responseStart, method: "GET", url },
    ...{ headers: document.referrer ? [["referer", document.referrer]] : [], body: "" },
    ...{ status: load.responseStatus, redirected: load.redirectCount > 0 },
    answerHeaders: [["content-type", document.contentType]],
    answer: answer.length > MAX_BODY ? "" : answer,
  });
}

/** @param {Event} event */
function keepForm(event) {
  const { formData, destination, sourceElement } = /** @type {Navigating} */ (event);
  if (!formData) return;
  const isMultipart = sourceElement?.closest("form")?.matches("[enctype='multipart/form-data']");
  const [type, body] = encodedBody(formData, Boolean(isMultipart));
  /** @type {[string, string][]} */
  const headers = [
    ["content-type", type],
    ["referer", location.href],
  ];
  keep({
    ...{ kind: "form", time: Date.now(), method: "POST", url: destination.url, headers, body },
    ...{ status: 0, answerHeaders: [], answer: "" },
  });
}

function notePasswords() {
  for (const field of document.querySelectorAll("input")) {
    if (field.type === "password" && field.value) PASSWORDS.add(field.value);
  }
}

/** @param {Heard} heard */
function keep(heard) {
  if (!Reflect.get(window, RECORDING)) return;
  notePasswords();
  const headers = heard.headers.filter(([name]) => !name.endsWith("authorization"));
  const kept = { ...heard, headers, url: hidden(heard.url), body: hidden(heard.body) };
  CHROME.storage.local.set({ [`${heard.time} ${Math.random()}`]: kept });
}

/**
 * Text without any password, as a form, a URL or JSON would spell it.
 * @param {string} text
 */
function hidden(text) {
  const spellings = [...PASSWORDS].flatMap((password) => [
    String(new URLSearchParams({ "": password })).slice(1),
    encodeURIComponent(password.toWellFormed()),
    JSON.stringify(password).slice(1, -1),
    password,
  ]);
  spellings.sort((a, b) => b.length - a.length);
  return spellings.reduce((rest, spelling) => rest.replaceAll(spelling, "redacted"), text);
}
