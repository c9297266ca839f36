// Parsing HTML into a document that runs and loads nothing, and reading its text as it is shown.

/** @import { Marker } from "./types.js" */
import { Failure } from "./failure.js";
import { squeeze } from "./text.js";

/** @param {string} names */
export const setOf = (names) => new Set(names.split(/\s+/));

const MAX_DEPTH = 256;
const SILENT = setOf("script style template noscript svg head iframe object canvas datalist");
const INLINE = setOf(`a abbr b bdi bdo cite code data del em font i ins kbd mark q s small span
  strike strong sub sup u wbr`);

/** @type {{createHTML(text: string): string} | undefined} */
let trustedMarkup;

/**
 * The root element of a page.
 * @param {string} text
 * @returns {Element}
 */
export function parseHtml(text) {
  // This parser takes a `noscript` for markup, and an image in one would end the head early.
  const head = Math.max(text.search(/<\/head>/i), 0);
  const page = text.slice(0, head).replace(/<noscript\b.*?<\/noscript>/gis, "") + text.slice(head);
  // Outside a table, the parser would drop a fragment's row and cell tags.
  const root = parseAs(/^\s*<(tr[> ]|tbo)/i.test(page) ? `<table>${page}` : page, "text/html");
  for (const fallback of tagged(root, "noscript")) fallback.replaceChildren();
  let level = [root];
  for (let depth = 0; level.length; depth += 1, level = level.flatMap(childrenOf)) {
    if (depth < MAX_DEPTH) continue;
    const message = `The page nests its elements more than ${MAX_DEPTH} deep.`;
    throw new Failure("too_large", message, "Open it in a tab instead.");
  }
  return root;
}

/** @type {(text: string, type: DOMParserSupportedType) => Element} */
export function parseAs(text, type) {
  const parse = () =>
    new DOMParser().parseFromString(trustedMarkup?.createHTML(text) ?? text, type);
  try {
    return parse().documentElement;
  } catch {
    // The page requires Trusted Types. What this policy passes never joins the page.
    const rules = { createHTML: (/** @type {string} */ markup) => markup };
    trustedMarkup ??= Reflect.get(globalThis, "trustedTypes").createPolicy("wma", rules);
    return parse().documentElement;
  }
}

/**
 * The elements that match a selector, from `root` down.
 * @type {(root: Element, css: string) => Element[]}
 */
export function tagged(root, css) {
  return [...(root.matches(css) ? [root] : []), ...root.querySelectorAll(css)];
}

/**
 * A form's field named `children` hides that property of the form.
 * @param {Element} element
 */
export const childrenOf = (element) => [...element.childNodes].filter((n) => n instanceof Element);

/**
 * @param {Element} element
 * @returns {Element[]} The nearest first.
 */
export function ancestorsOf(element) {
  return element.parentElement
    ? [element.parentElement, ...ancestorsOf(element.parentElement)]
    : [];
}

/**
 * The `dd` elements that follow a term.
 * @param {Element} term
 * @returns {Element[]}
 */
export function definitionsOf(term) {
  const next = term.nextElementSibling;
  return next?.localName === "dd" ? [next, ...definitionsOf(next)] : [];
}

/**
 * Each run of text in a node, shown or not.
 * @param {Node} node
 * @returns {string[]}
 */
export function runsOf(node) {
  return node instanceof Text ? [node.data] : [...node.childNodes].flatMap(runsOf);
}

/**
 * The URL that a page's relative links start from.
 * @type {(root: Element, url: URL) => URL}
 */
export function baseOf(root, url) {
  const href = root.querySelector("head base[href]")?.getAttribute("href");
  return (href && URL.parse(href, url)) || url;
}

/**
 * An `href` as a web address, unless it leads nowhere.
 * @type {(href: string | null, base: URL) => URL | undefined}
 */
export function linkOf(href, base) {
  const target = href?.trim();
  const url = target && !/^#[^/]*$/.test(target) ? URL.parse(target, base) : null;
  return url && /^https?:$/.test(url.protocol) ? url : undefined;
}

/**
 * An element's text on one line.
 * @param {Element} element
 */
export const textOf = (element) => squeeze(shownText(element));

/**
 * Whether an element's content is never shown, as far as the markup tells.
 * @param {Element} element
 */
export const isUnseen = (element) => SILENT.has(element.localName) || isHiddenItself(element);

/**
 * Whether an element adds nothing to the text around it.
 * @param {Element} element
 */
export const isSilent = (element) =>
  isUnseen(element) || element.localName === "select" || isAnchorMark(element);

/** @param {Element} element */
export function isHiddenItself(element) {
  const style = element.getAttribute("style")?.replaceAll(" ", "") ?? "";
  const isTab = element.getAttribute("role") === "tabpanel";
  return (element.hasAttribute("hidden") && !isTab) || style.includes("display:none");
}

/** @type {(element: Element) => string[]} */
export const classesOf = (element) => element.getAttribute("class")?.match(/\S+/g) ?? [];

/** @type {(marker: Marker | undefined, root: Element) => boolean} */
export function hasMarker(marker, root) {
  return (marker ? tagged(root, marker.at) : []).some(
    (one) =>
      ![one, ...ancestorsOf(one)].some(isUnseen) &&
      (!marker?.text || holdsWords(textOf(one), marker.text)),
  );
}

/**
 * Whether text has these words, and not as the end or start of others: "10 hits" lacks "0 hits".
 * @type {(text: string, words: string) => boolean}
 */
export function holdsWords(text, words) {
  /** @param {number} at */
  const joins = (at) => at > 0 && /^[A-Za-z0-9]{2}/.test(text.slice(at - 1, at + 1));
  for (let at = text.indexOf(words); at >= 0; at = text.indexOf(words, at + words.length)) {
    if (!joins(at) && !joins(at + words.length)) return true;
  }
  return false;
}

/** @param {Element} element */
export const isInline = (element) => INLINE.has(element.localName);

/**
 * Whether only styles put a gap between an element's first word and the element before it.
 * @param {Element} element
 */
export function standsApart(element) {
  const before = element.previousSibling;
  return (
    before instanceof Element &&
    [before, element].every((unit) => unit.matches("a, [class]")) &&
    /^[A-Za-z0-9]/.test(element.textContent) &&
    /[A-Za-z0-9]/.test(before.textContent.slice(-1))
  );
}

/**
 * Whether an element is the sign by which a heading links to itself.
 * @param {Element} element
 */
export function isAnchorMark(element) {
  const isSign = (/** @type {string} */ run) => ["¶", "#", "§", "🔗"].includes(run.trim());
  return element.matches("a[href^='#']") && runsOf(element).every(isSign);
}

/**
 * @param {Element} element
 * @returns {string}
 */
function shownText(element) {
  const parts = [...element.childNodes].map((child) => {
    if (!(child instanceof Element)) return child instanceof Text ? child.data : "";
    if (isSilent(child)) return "";
    if (!isInline(child)) return ` ${shownText(child)} `;
    return (standsApart(child) ? " " : "") + shownText(child);
  });
  return parts.join("");
}
