// A part of a page as Markdown, without its controls and what has been taken out of it.

/** @import { Line } from "./table.js" */
import {
  childrenOf,
  isAnchorMark,
  isInline,
  isUnseen,
  linkOf,
  standsApart,
  textOf,
} from "./dom.js";
import { markdown } from "./markdown.js";
import { between, changeOf, INSERTED, shownIn, standInFor, STRUCK } from "./shown.js";
import { tableLines } from "./table.js";
import { byteLength } from "./text.js";
import { withoutTracking } from "./tracking.js";

const FURNITURE = `nav, button, dialog, menu,
  [role=navigation], [role=menu], [role=dialog], [role=search]`;

/** Each stands for a change's mark, which Markdown would escape. Unicode keeps them for such use. */
const HELD_MARKS = { [STRUCK]: "\ufdd0", [INSERTED]: "\ufdd1" };

/**
 * What one element holds.
 * @type {(element: Element, base: URL) => string}
 */
export function inMarkdown(element, base) {
  const prose = new Prose(base);
  const isWhole = element.matches("pre, ul, ol, table");
  return withMarks(isWhole ? prose.markupOf(element) : prose.markupIn(element));
}

/**
 * Whether an element is there to be operated, and not read.
 * @param {Element} element
 */
export function isFurniture(element) {
  return (
    isAnchorMark(element) ||
    element.matches(FURNITURE) ||
    // A small form that only changes how the page is shown.
    (element.matches("form[method=get]") && byteLength(textOf(element)) < 100)
  );
}

export class Prose {
  /** @param {URL} base */
  constructor(base) {
    this.base = base;
    /** Its controls give no fields, and its links no addresses. */
    this.onlyProse = false;
    /** @type {Set<Element>} Those that were left out, or have become fields. */
    this.spent = new Set();
  }

  /** @param {Iterable<Element>} elements */
  spend(elements) {
    for (const element of elements) this.spent.add(element);
  }

  /** @param {Element} element */
  skips(element) {
    return this.spent.has(element) || isUnseen(element) || isFurniture(element);
  }

  /** @param {Element} element */
  textIn(element) {
    return withMarks(this.markupIn(element));
  }

  /**
   * What is left, as plain HTML with absolute links.
   * @param {Element} element
   * @param {string} [around] The change that it is in.
   * @returns {string}
   */
  markupIn(element, around) {
    const change = changeOf(element) ?? around;
    /** @param {string} text */
    const marked = (text) => between(HELD_MARKS[change ?? ""] ?? "", escapeHtml(text));
    const parts = [...element.childNodes].map((child) => {
      if (child instanceof Text) return marked(child.data);
      if (!(child instanceof Element) || this.spent.has(child)) return "";
      const other = standInFor(child);
      if (other !== undefined || this.skips(child)) return marked(other ?? "");
      return (standsApart(child) ? " " : "") + this.markupOf(child, change);
    });
    return parts.join("");
  }

  /**
   * @param {Element} element
   * @param {string} [change]
   */
  markupOf(element, change) {
    /** @param {string} name */
    const address = (name) =>
      escapeHtml(withoutTracking(linkOf(element.getAttribute(name), this.base)) ?? "");
    let [name, attributes] = [element.localName, ""];
    if (name === "table" && hasHeadings(element)) return this.tableMarkup(element);
    if (element.matches("input, textarea, select")) return "";
    if (name === "br") return "<br>";
    if (name === "img") {
      const [src, alt] = [address("src"), escapeHtml(element.getAttribute("alt") ?? "")];
      return src && isPicture(element) ? `<img src="${src}" alt="${alt}">` : "";
    }
    if (name === "a" && address("href") && !this.onlyProse)
      attributes = ` href="${address("href")}"`;
    else if (/^(a|del|s|strike|ins)$|-/.test(name)) name = "span";
    else if (/^t(able|head|body|foot|[rdh])$/.test(name)) name = "div";
    const inner = this.markupIn(element, change);
    if (inner.trim()) return `<${name}${attributes}>${inner}</${name}>`;
    return inner || !isInline(element) ? " " : "";
  }

  /**
   * A table with headings, each cell under its own. One that spans rows is in each.
   * @param {Element} table
   * @returns {string}
   */
  tableMarkup(table) {
    /** @type {(line: Line, number: number) => string} */
    const lineMarkup = ({ row, cells }, number) => {
      const name = number ? "td" : "th";
      const parts = cells.map((cell, index) => {
        if (this.skips(cell)) return "";
        if (cell === cells[index - 1]) return `<${name}></${name}>`;
        const inner = this.markupIn(cell, changeOf(row));
        return `<${name}>${inner.trim() || textOf(cell) ? inner : escapeHtml(shownIn(cell))}</${name}>`;
      });
      return parts.some(Boolean) ? `<tr>${parts.join("")}</tr>` : "";
    };
    const captions = childrenOf(table).filter((part) => part.matches("caption"));
    const lines = tableLines(table).filter(({ row }) => !this.skips(row));
    const parts = [...captions.map((one) => this.markupOf(one)), ...lines.map(lineMarkup)];
    return `<table>${parts.join("")}</table>`;
  }
}

/** @param {string} markup */
function withMarks(markup) {
  return Object.entries(HELD_MARKS).reduce(
    (text, [mark, own]) =>
      text
        .replaceAll(`${own} ${own}`, " ")
        .replaceAll(own + own, "")
        .replaceAll(own, mark),
    markdown(markup),
  );
}

/**
 * Whether a table holds data, and does not only lay out the page.
 * @param {Element} table
 */
function hasHeadings(table) {
  const row = childrenOf(table)
    .flatMap(childrenOf)
    .find((one) => one.matches("tr"));
  /** @param {string} tag */
  const cells = (tag) => (row ? childrenOf(row) : []).filter((cell) => cell.localName === tag);
  // Headings with values between them are labels.
  const heads = cells("th").length > 1 && !cells("td").some((cell) => textOf(cell));
  return heads || row?.parentElement?.localName === "thead";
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
