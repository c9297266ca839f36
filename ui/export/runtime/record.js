// A detail page as a title, labelled fields and its main text in Markdown.

/** @import { Extraction, Json, Row } from "./types.js" */
import {
  childrenOf,
  definitionsOf,
  isAnchorMark,
  isInline,
  isUnseen,
  linkOf,
  runsOf,
  standsApart,
  tagged,
  textOf,
} from "./dom.js";
import { unreadable } from "./failure.js";
import { htmlFields, tableLines, tableOf, tableRow } from "./html.js";
import { isSame, numberOrText } from "./json.js";
import { markdown } from "./markdown.js";
import { byteLength, fieldName } from "./text.js";

export const CONTROLS = "input, textarea, select";
const FURNITURE = `nav, button, dialog, menu,
  [role=navigation], [role=menu], [role=dialog], [role=search]`;
const LONGEST_LABEL = 60;
const LONGEST_VALUE = 400;

/** @type {(how: Extraction, root: Element, base: URL) => Row} */
export function htmlRecord(how, root, base) {
  const [main] = tagged(root, how.at || "body");
  if (!main) throw unreadable();
  const page = new DetailPage(htmlFields(how, root, base), main, base);
  for (const css of how.without ?? []) page.spend(...main.querySelectorAll(css));
  page.takeFields(main);
  const text = markdown(page.markupIn(main));
  if (text) page.record.set(page.record.has("text") ? "page_text" : "text", text);
  return Object.fromEntries(page.record);
}

class DetailPage {
  /**
   * @param {Map<string, Json>} record
   * @param {Element} main
   * @param {URL} base
   */
  constructor(record, main, base) {
    this.record = record;
    this.base = base;
    this.labels = new Map(tagged(main, "label[for]").map((one) => [one.getAttribute("for"), one]));
    /** @type {Set<Element>} Those that were left out, or have become fields. */
    this.spent = new Set();
  }

  /** @param {Element[]} elements */
  spend(...elements) {
    for (const element of elements) this.spent.add(element);
  }

  /** @param {Element} element */
  skips(element) {
    return (
      this.spent.has(element) ||
      isUnseen(element) ||
      isAnchorMark(element) ||
      element.matches(FURNITURE) ||
      // A small form that only changes how the page is shown.
      (element.matches("form[method=get]") && byteLength(textOf(element)) < 100)
    );
  }

  /** @param {Element} within */
  takeFields(within) {
    for (const element of childrenOf(within)) {
      if (this.skips(element)) continue;
      if (element.matches("h1, h2")) {
        if (this.record.get("title") === textOf(element)) this.spend(element);
      } else if (element.matches("table")) this.takeTable(element);
      else if (element.matches("dt")) this.take(element, definitionsOf(element));
      else if (element.matches(CONTROLS)) {
        const [label, value] = [this.labels.get(element.getAttribute("id")), shownValue(element)];
        if (label && value !== undefined) this.take(label, [element], value);
      } else if (element.matches("label:not([for])")) {
        const value = element.nextElementSibling;
        if (value && !tagged(value, CONTROLS).length) this.take(element, [value]);
      } else if (element.matches("div, span, li, p")) this.takePair(element);
      if (!this.spent.has(element)) this.takeFields(element);
    }
  }

  /**
   * Takes a table of one row under headings, or one whose rows are each a label and a value.
   * @param {Element} element
   */
  takeTable(element) {
    const table = tableOf(element);
    if (table?.rows.length === 1) {
      const row = [...tableRow(table, table.rows[0], {}, this.base)];
      if (!row.every(([name, value]) => this.hasRoom(name, value))) return;
      for (const [name, value] of row) this.record.set(name, value);
      this.spend(element);
    }
    for (const cells of table ? [] : tableLines(element)) {
      for (let index = 0; index + 1 < cells.length; index += 2) {
        const [label, value] = cells.slice(index);
        const labels = label.localName === "th" || textOf(label).endsWith(":");
        if (!labels || label === value || value.localName !== "td") continue;
        const shown = tagged(value, CONTROLS).map(shownValue);
        const given = shown.find((text) => text !== undefined);
        this.take(label, [value], given);
      }
    }
  }

  /**
   * Takes an element that holds nothing but a caption with a colon and its value.
   * @param {Element} element
   */
  takePair(element) {
    const [label, value, third] = childrenOf(element);
    if (!value || third || label.localName === "label") return;
    const hasOwnText = [...element.childNodes].some((n) => n instanceof Text && n.data.trim());
    if (hasOwnText || !runsOf(label).at(-1)?.trimEnd().endsWith(":")) return;
    this.take(label, [value]);
    if (!textOf(value)) this.spend(element);
  }

  /**
   * Makes a field of a label and the elements that hold its value.
   * @param {Element} label
   * @param {Element[]} holders
   * @param {string} [given]
   */
  take(label, holders, given) {
    const [caption, text] = [textOf(label), given ?? holders.map(textOf).join("; ")];
    const [name, value] = [fieldName(caption), numberOrText(text)];
    const isProse = given === undefined && byteLength(text) > LONGEST_VALUE;
    if (!name || !text || isProse || byteLength(caption) > LONGEST_LABEL) return;
    if (!this.hasRoom(name, value)) return;
    this.record.set(name, value);
    this.spend(label, ...holders);
  }

  /**
   * What the page labels as its title is a better one than its heading.
   * @param {string} name
   * @param {Json} value
   */
  hasRoom(name, value) {
    return name === "title" || !this.record.has(name) || isSame(this.record.get(name), value);
  }

  /**
   * What is left, as plain HTML with absolute links.
   * @param {Element} element
   * @returns {string}
   */
  markupIn(element) {
    const parts = [...element.childNodes].map((child) => {
      if (child instanceof Text) return escapeHtml(child.data);
      if (!(child instanceof Element) || this.skips(child)) return "";
      return (standsApart(child) ? " " : "") + this.markupOf(child);
    });
    return parts.join("");
  }

  /** @param {Element} element */
  markupOf(element) {
    /** @param {string} name */
    const address = (name) => escapeHtml(linkOf(element.getAttribute(name), this.base)?.href ?? "");
    let [name, attributes] = [element.localName, ""];
    if (element.matches(CONTROLS)) return "";
    if (name === "br") return "<br>";
    if (name === "img") {
      const [src, alt] = [address("src"), escapeHtml(element.getAttribute("alt") ?? "")];
      return src && isPicture(element) ? `<img src="${src}" alt="${alt}">` : "";
    }
    if (name === "a" && address("href")) attributes = ` href="${address("href")}"`;
    else if (name === "a" || name.includes("-")) name = "span";
    else if (/^t(able|head|body|[rdh])$/.test(name) && !isInDataTable(element)) name = "div";
    else if (/^t[dh]$/.test(name)) name = element.parentElement === firstRow(element) ? "th" : "td";
    else if (name === "thead") name = "tbody";
    const inner = this.markupIn(element);
    if (inner.trim() || /^t[dh]$/.test(name)) return `<${name}${attributes}>${inner}</${name}>`;
    return inner || !isInline(element) ? " " : "";
  }
}

/**
 * What a form control shows. Passwords and hidden inputs show nothing.
 * @param {Element} control
 */
function shownValue(control) {
  const type = control.getAttribute("type") ?? "text";
  if (control.localName === "textarea") return control.textContent.trim();
  if (control.localName === "select") {
    return tagged(control, "option[selected]:not([value=''])").map(textOf).join("; ");
  }
  if (type === "checkbox") return control.hasAttribute("checked") ? "yes" : "no";
  const showsNothing = /^(hidden|password|submit|button|reset|radio|file)$/i.test(type);
  return showsNothing ? undefined : (control.getAttribute("value") ?? undefined);
}

/**
 * Whether a table part belongs to a table with headings, rather than one that lays out the page.
 * @param {Element} part
 */
function isInDataTable(part) {
  const row = firstRow(part);
  /** @param {string} tag */
  const cells = (tag) => (row ? childrenOf(row) : []).filter((cell) => cell.localName === tag);
  // Headings with values between them are labels.
  const heads = cells("th").length > 1 && !cells("td").some((cell) => textOf(cell));
  return heads || row?.parentElement?.localName === "thead";
}

/** @param {Element} part */
function firstRow(part) {
  return part.closest("table")?.querySelector("tr");
}

/** @param {Element} image */
function isPicture(image) {
  const width = image.getAttribute("width") ?? "";
  const names = `${image.getAttribute("class")} ${image.getAttribute("src")}`;
  const isSmall = /^\d+$/.test(width) && Number(width) <= 64;
  return !isSmall && !/avatar|icon|emoji|logo|spacer|spinner/.test(names);
}

/** @param {string} text */
function escapeHtml(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll('"', "&quot;");
}
