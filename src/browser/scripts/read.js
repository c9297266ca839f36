// Reading the rendered page.

/* exported state */
/* global isGenerated */

const LONGEST_TEXT = 200_000;
const LONGEST_HTML = 2_000_000;
const LONGEST_ATTRIBUTE = 2_000;
const DEEPEST = 300;
const UNREAD = new Set(["script", "style", "noscript", "template"]);
const EMPTIED = new Set(["svg", "canvas", "iframe"]);
const VOID = new Set("area base br col embed hr img input link meta source track wbr".split(" "));

function state() {
  return {
    url: location.href,
    title: document.title.slice(0, LONGEST_ATTRIBUTE),
    text: (document.body?.innerText ?? "").slice(0, LONGEST_TEXT),
    html: renderedHtml(),
  };
}

/**
 * What an element shares with the other rows of its list: its tag and its first class.
 * @param {Element} element
 */
function likenessOf(element) {
  const tag = element.localName;
  if (tag === "tr" || tag === "li" || tag === "a") return tag;
  const first = element.classList.item(0);
  return first && !isGenerated(first) ? `${tag}.${first}` : tag;
}

/** The document as it is shown: shadow trees in place, and no rows that a filter has hidden. */
function renderedHtml() {
  const parts = ["<!doctype html>"];
  let size = 0;
  /** @param {string} part */
  const add = (part) => {
    parts.push(part);
    size += part.length;
  };
  /** @param {string} text */
  const escape = (text) => text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  /**
   * @param {Node} node
   * @param {number} depth
   */
  const write = (node, depth) => {
    if (size > LONGEST_HTML || depth > DEEPEST) return;
    if (node instanceof Text) add(escape(node.data.slice(0, LONGEST_HTML - size)));
    if (!(node instanceof Element) || UNREAD.has(node.localName)) return;
    add(`<${node.localName}`);
    for (const { name, value } of node.attributes) {
      const secret = name === "value" && node.matches("[type=password]");
      const bulk = value.length > LONGEST_ATTRIBUTE || value.startsWith("data:");
      if (name !== "style" && !secret && !bulk) add(` ${name}="${escape(value)}"`);
    }
    add(">");
    if (VOID.has(node.localName)) return;
    if (!EMPTIED.has(node.localName)) shownChildren(node).forEach((c) => write(c, depth + 1));
    add(`</${node.localName}>`);
  };
  write(document.documentElement, 0);
  return parts.join("");
}

/**
 * @param {Element} parent
 * @returns {Node[]}
 */
function shownChildren(parent) {
  const slotted = parent instanceof HTMLSlotElement ? parent.assignedNodes() : [];
  const nodes = slotted.length > 0 ? slotted : [...(parent.shadowRoot ?? parent).childNodes];
  if (parent.matches("body, select, optgroup") || !parent.checkVisibility()) return nodes;
  const elements = nodes.filter((node) => node instanceof Element);
  /** @type {Set<Node>} */
  const hidden = new Set();
  for (const rows of Map.groupBy(elements, likenessOf).values()) {
    const isList = rows[0].matches("tr, li") || (rows.length >= 3 && !rows[0].matches("input"));
    if (!isList) continue;
    for (const row of rows) if (getComputedStyle(row).display === "none") hidden.add(row);
  }
  return nodes.filter((node) => !hidden.has(node));
}
