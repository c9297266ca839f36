// Starts the dashboard, and shows the page that the address names.

import { addPage, offerFile } from "./add.js";
import { asFault, takeToken } from "./api.js";
import { closeAll, isOpen, show } from "./dialog.js";
import { byId, faultNotice, fill, h } from "./dom.js";
import { followJobs, jobsPage, onJobEnd } from "./jobs.js";
import { sitePage } from "./site.js";
import { sitesPage } from "./sites.js";

/**
 * @typedef {object} Page
 * @property {HTMLElement} element
 * @property {Record<string, () => unknown>} [keys]
 * @property {(part: string) => void} [go] Follows the rest of the address.
 * @property {() => unknown} [wake] Catches up with what has changed elsewhere.
 * @property {boolean} [isLive] It is woken every second, and not only by a job or the window's focus.
 */

/** @type {Page | undefined} */
let page;
let place = "";
let visits = 0;

async function route() {
  takeToken();
  closeAll();
  const [, kind = "", id = "", part = ""] = location.hash.split("/");
  if (page?.go && place === `${kind}/${id}`) return page.go(part);
  const visit = ++visits;
  const title = { site: id, add: "Add a site", jobs: "Jobs" }[kind] ?? "";
  page = undefined;
  fill(byId("crumb"), title);
  fill(byId("main"), h("p", { class: "loading" }, "Loading…"));
  document.title = title ? `${title} · wma` : "wma";
  const open = { site: () => sitePage(id), add: addPage, jobs: jobsPage }[kind] ?? sitesPage;
  const opened = await open().catch(failurePage);
  if (visit !== visits) return;
  [page, place] = [opened, `${kind}/${id}`];
  fill(byId("main"), page.element);
  /** @type {HTMLElement} */ (page.element.querySelector("[autofocus]") ?? byId("main")).focus();
  page.go?.(part);
}

/** A page stays as it is under a dialog, since the dialog may be asking about what it shows. */
async function wake() {
  if (!isOpen() && !document.hidden) await page?.wake?.();
}

async function keepAwake() {
  if (page?.isLive) await wake();
  setTimeout(keepAwake, PULSE_MS);
}

/**
 * @param {unknown} thrown
 * @returns {Page}
 */
function failurePage(thrown) {
  return { element: h("div", { class: "column" }, faultNotice(asFault(thrown))) };
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (isOpen() || event.altKey || event.defaultPrevented) return;
  const isTyping = /** @type {Element} */ (event.target).matches(
    "input[type=text], textarea, select",
  );
  const isChord = event.ctrlKey || event.metaKey;
  if (isChord ? event.key !== "s" : isTyping) return;
  const action = event.key === "?" ? showKeys : page?.keys?.[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

function showKeys() {
  const rows = KEYS.flatMap(([keys, action]) => [
    h(
      "dt",
      {},
      keys.split(" ").map((key) => h("kbd", {}, key)),
    ),
    h("dd", {}, action),
  ]);
  show("Keys", [h("dl", { class: "keys" }, rows)]);
}

/** @param {string} theme */
function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  localStorage.setItem("theme", theme);
  fill(byId("theme"), `Theme: ${theme}`);
}

function nextTheme() {
  const isDark = matchMedia("(prefers-color-scheme: dark)").matches;
  const order = isDark ? ["system", "light", "dark"] : ["system", "dark", "light"];
  setTheme(order[(order.indexOf(document.documentElement.dataset.theme ?? "") + 1) % 3]);
}

/** @param {DragEvent} event */
function onDrag(event) {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.toggle("dragging", event.type === "dragover");
  const file = event.dataTransfer.files[0];
  if (!file || event.type !== "drop") return;
  offerFile(file);
  location.hash = "#/add";
}

const PULSE_MS = 1000;
const KEYS = [
  ["↑ ↓ j k", "Choose a tool"],
  ["Space", "Switch it on or off"],
  ["t", "Try it"],
  ["r", "Rename it"],
  ["d", "Edit its description"],
  ["D Delete", "Delete it"],
  ["/", "Filter the tools"],
  ["u", "Undo"],
  ["s", "Save"],
  ["c", "Connect a client"],
  ["g", "See the gaps"],
  ["a", "Add a site, from the list of sites"],
  ["Tab", "Reach everything else"],
  ["Esc", "Close a dialog"],
];

setTheme(localStorage.getItem("theme") ?? "system");
byId("theme").addEventListener("click", nextTheme);
byId("keys").addEventListener("click", showKeys);
addEventListener("keydown", onKey);
addEventListener("hashchange", route);
addEventListener("focus", wake);
addEventListener("dragover", onDrag);
addEventListener("dragleave", onDrag);
addEventListener("drop", onDrag);
route();
onJobEnd(wake);
followJobs();
keepAwake();
