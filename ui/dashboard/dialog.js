// Modal dialogs.

import { asFault } from "./api.js";
import { button, fill, h, prose } from "./dom.js";
import { advice } from "./wording.js";

/**
 * Shows something until it is closed, and returns what closes it.
 * @param {string} title
 * @param {HTMLElement[]} contents
 * @param {HTMLElement} [action]
 */
export function show(title, contents, action) {
  const close = button("Close", () => dialog.close());
  const dialog = open(title, ...contents, h("footer", {}, close, action));
  return () => dialog.close();
}

export function isOpen() {
  return document.querySelector("dialog[open]") !== null;
}

/** Whatever was being asked is answered with no. */
export function closeAll() {
  document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
}

/**
 * Asks before something that cannot be taken lightly. Enter alone does not agree.
 * @param {string} title
 * @param {string} verb
 * @param {HTMLElement[]} contents
 * @returns {Promise<boolean>}
 */
export function confirm(title, verb, ...contents) {
  const no = button("Cancel", () => dialog.close(), { autofocus: true });
  const yes = button(verb, () => dialog.close("yes"), { class: "danger" });
  const dialog = open(title, ...contents, h("footer", {}, no, yes));
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"));
  });
}

/**
 * A form that is checked as it is typed in, and stays open until `submit` succeeds.
 * @param {string} title
 * @param {HTMLElement[]} contents
 * @param {{check?: () => Promise<unknown>, submit: () => Promise<unknown>, verb?: string}} actions
 */
export function edit(title, contents, { check = async () => {}, submit, verb = "Apply" }) {
  const problem = h("p", { class: "problem", role: "alert" });
  const apply = h("button", { class: "primary" }, verb);
  let attempts = 0;
  /** @param {() => Promise<unknown>} action */
  async function attempt(action) {
    const own = ++attempts;
    const fault = await action().then(() => null, asFault);
    if (own !== attempts) return;
    fill(problem, fault && prose(advice(fault)));
    apply.setAttribute("aria-disabled", String(Boolean(fault)));
  }
  /** @param {Event} event */
  function onsubmit(event) {
    event.preventDefault();
    attempt(() => submit().then(() => dialog.close()));
  }
  const cancel = button("Cancel", () => dialog.close());
  const footer = h("footer", {}, cancel, apply);
  const form = h("form", { oninput: () => attempt(check), onsubmit }, contents, problem, footer);
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });
  const dialog = open(title, form);
}

/**
 * @param {string} title
 * @param {HTMLElement[]} contents
 */
function open(title, ...contents) {
  const opener = document.activeElement?.id;
  const dialog = h("dialog", { "aria-label": title }, h("h2", {}, title), contents);
  dialog.addEventListener("close", () => {
    dialog.remove();
    // What had the focus may have been drawn again since.
    if (opener && !isOpen()) document.getElementById(opener)?.focus({ preventScroll: true });
  });
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
