// Runs in each of the site's tabs while a recording is on, and stores what they load and send.
// It sees no cookie, and stores requests without `Authorization` and without typed passwords.

/** @import { Heard } from "./heard.js" */
import { CHROME } from "./chrome.js";
import { encodedBody, HEARD, MAX_BODY } from "./heard.js";

/** @typedef {Event & {formData?: FormData, destination: {url: string}, sourceElement?: Element}} Navigating */

/** @type {Map<HTMLInputElement, string>} A field stays here once a button has shown its text. */
const PASSWORDS = new Map();
/** A shorter password is hidden only where it is a whole value. */
const DISTINCT_LENGTH = 6;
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
  document.addEventListener("input", (event) => notePassword(event.composedPath()[0]), true);
  /** @type {EventTarget} */ (Reflect.get(window, "navigation")).addEventListener(
    "navigate",
    keepForm,
  );
  CHROME.runtime.onMessage.addListener((message) => {
    if (message.stop) Reflect.set(window, RECORDING, false);
    return false;
  });
}

/**
 * Keeps the page as it was parsed, at once, since it may soon be left. If the cache has it as it
 * was served, that takes its place. Nothing is sent.
 */
async function keepPage() {
  const [load] = /** @type {PerformanceNavigationTiming[]} */ (
    performance.getEntriesByType("navigation")
  );
  const [url, time] = [location.href, performance.timeOrigin + load.responseStart];
  /** @type {(answer: string) => Heard} */
  const page = (answer) => ({
    ...{ kind: "document", time, method: "GET", url, body: "" },
    ...{ status: load.responseStatus, redirected: load.redirectCount > 0 },
    headers: document.referrer ? [["referer", document.referrer]] : [],
    answerHeaders: [["content-type", document.contentType]],
    answer: answer.length > MAX_BODY ? "" : answer,
  });
  const key = `${time} ${Math.random()}`;
  keep(page(`<!doctype html>${document.documentElement.outerHTML}`), key);
  const cached = await fetch(url, { cache: "only-if-cached", mode: "same-origin" }).catch(() => {});
  if (!cached || cached.status !== load.responseStatus || cached.redirected) return;
  keep(page(new TextDecoder(document.characterSet).decode(await cached.arrayBuffer())), key);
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

/** @param {EventTarget} field */
function notePassword(field) {
  if (!(field instanceof HTMLInputElement) || !field.value) return;
  if (field.type === "password" || PASSWORDS.has(field)) PASSWORDS.set(field, field.value);
}

/** @param {Heard} heard */
function keep(heard, key = `${heard.time} ${Math.random()}`) {
  if (!Reflect.get(window, RECORDING)) return;
  document.querySelectorAll("input").forEach(notePassword);
  const headers = heard.headers.filter(([name]) => !name.endsWith("authorization"));
  const kept = {
    ...heard,
    headers,
    url: heard.url.replace(/\?.*/, hidden),
    body: hidden(heard.body),
  };
  CHROME.storage.local.set({ [key]: kept });
}

/**
 * Text without any password, as a form, a URL or JSON would spell it.
 * @param {string} text
 */
function hidden(text) {
  const spellings = [...PASSWORDS.values()].flatMap((password) => [
    String(new URLSearchParams({ "": password })).slice(1),
    encodeURIComponent(password.toWellFormed()),
    JSON.stringify(password).slice(1, -1),
    password,
  ]);
  spellings.sort((a, b) => b.length - a.length);
  return spellings.reduce((rest, spelling) => {
    const literal = spelling.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    const whole = `(?<=[="\\n])${literal}(?=[&"\\r]|$)`;
    return rest.replace(
      new RegExp(spelling.length < DISTINCT_LENGTH ? whole : literal, "g"),
      "redacted",
    );
  }, text);
}
