// Building elements. A string only ever becomes a text node, so a site's text stays text.

import { advice } from "./wording.js";

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * An element. `on…` names a listener, and any other key an attribute, which `false` leaves out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | ((event: Event) => unknown)>} attributes
 * @param {(Child | Child[])[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...nodes(children));
  return element;
}

/**
 * Replaces an element's contents. Focus passes to the new element of the same id.
 * @param {Element} element
 * @param {(Child | Child[])[]} children
 */
export function fill(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement?.id;
  element.replaceChildren(...nodes(children));
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

/** @param {(Child | Child[])[]} children */
function nodes(children) {
  return children.flat().flatMap((child) => {
    if (!child) return [];
    return [typeof child === "string" ? child.replace(INVISIBLE, spell) : child];
  });
}

/** @param {string} character */
function spell(character) {
  return `\\u{${character.codePointAt(0)?.toString(16)}}`;
}

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`The page has no #${id}.`);
  return element;
}

/**
 * @param {string} label
 * @param {() => unknown} onclick
 * @param {Record<string, string | boolean>} attributes
 */
export function button(label, onclick, attributes = {}) {
  return h("button", { type: "button", onclick, ...attributes }, label);
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {string} hint
 */
export function field(label, control, hint = "") {
  return h(
    "label",
    { class: "field" },
    h("span", {}, label),
    control,
    hint && h("small", {}, hint),
  );
}

/** @param {Record<string, string | boolean>} attributes */
export function textInput(attributes) {
  const plain = { type: "text", autocomplete: "off", autocapitalize: "off", spellcheck: "false" };
  return h("input", { ...plain, ...attributes });
}

/**
 * A box that grows with its text. Enter submits its form, and Shift+Enter begins a line.
 * @param {string} id
 * @param {string} value
 */
export function growingInput(id, value) {
  const box = h("textarea", { id, class: "growing", autocapitalize: "off", spellcheck: "false" });
  const fit = () => {
    const rows = box.value.split("\n").map((line) => Math.ceil(line.length / ROW_LENGTH) || 1);
    box.rows = rows.reduce((sum, each) => sum + each);
  };
  box.addEventListener("input", fit);
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    event.stopPropagation();
    box.form?.requestSubmit();
  });
  box.value = value;
  fit();
  return box;
}

/**
 * @param {string} text
 * @param {"good" | "warn" | "bad" | "plain"} tone
 * @param {string} [meaning]
 */
export function badge(text, tone = "plain", meaning) {
  return h("span", { class: `badge ${tone}`, title: meaning ?? false }, text.replaceAll("_", " "));
}

/**
 * @param {"good" | "warn" | "bad" | "plain"} tone
 * @param {(Child | Child[])[]} children
 */
export function notice(tone, ...children) {
  return h("div", { class: `notice ${tone}`, role: tone === "bad" && "alert" }, ...children);
}

/**
 * A sentence of wma's, with what it puts in backticks set as code.
 * @param {string} text
 */
export function prose(text) {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? h("code", {}, part) : part));
}

/** @param {import("./types.js").Fault} fault */
export function faultNotice(fault) {
  return notice("bad", h("p", {}, prose(advice(fault))));
}

/**
 * @param {number} number
 * @param {string} noun
 */
export function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/**
 * A value as a person would type it.
 * @param {unknown} value
 * @returns {string}
 */
export function plain(value) {
  if (value === null || value === undefined) return "";
  if (Array.isArray(value)) return value.map(plain).join(", ");
  return typeof value === "string" ? value : JSON.stringify(value);
}

let toastTimer = 0;

/** @param {string} text */
export function toast(text) {
  const element = byId("toast");
  fill(element, h("p", {}, prose(text)));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(element), 2500 + 40 * text.length);
}

/** For browsers that cannot size a box by its contents. */
const ROW_LENGTH = 28;
/** Characters that hide or reorder text. The joiners, which some scripts need, are not among them. */
const INVISIBLE = /(?![\t\n\r\u00ad\u200c\u200d])[\p{Cc}\p{Cf}\u2028\u2029]/gu;
