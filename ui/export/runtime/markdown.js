// HTML as Markdown, in the dialect that wma writes.

import { childrenOf, parseHtml, setOf, tagged } from "./dom.js";

/** @typedef {"block" | "inline" | "literal"} Place */

const BLOCKS = setOf(`address article aside blockquote body caption center col colgroup dd details
  dialog dir div dl dt fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hr
  iframe legend li main menu nav ol optgroup option p pre script search section style summary table
  tbody td textarea tfoot th thead title tr ul`);

/** @param {string} markup */
export function markdown(markup) {
  let isInCode = false;
  const text = contentOf(parseHtml(markup), "block");
  const lines = text.split("\n").map((raw) => {
    // Spaces that stood between elements are left at the edges of lines; indentation is longer.
    const line = raw.replace(/^ (?! )/, "").trimEnd();
    if (line.trimStart().startsWith("```")) isInCode = !isInCode;
    // An escaped name or link would be wrong wherever a model used it.
    return isInCode ? line : line.replaceAll("\\&", "&").replaceAll("\\_", "_");
  });
  return lines.join("\n").trim();
}

/** @type {(parent: Element, place: Place) => string} */
function contentOf(parent, place) {
  const isLiteral = place === "literal";
  let [out, startsLine] = ["", !isLiteral && BLOCKS.has(parent.localName)];
  for (const node of joinTwins(parent)) {
    const isBlock = !isLiteral && node instanceof Element && BLOCKS.has(node.localName);
    if (isBlock) out = withoutEnd(out, " ");
    const before = out.length;
    if (node instanceof Element) {
      out = isLiteral ? out + written(node, place) : appended(out, written(node, place));
    } else if (node instanceof Text && isLiteral) {
      out += parent.localName === "pre" ? node.data.replace(/^[`~]/, "\\$&") : node.data;
    } else if (node instanceof Text) {
      const text = node.data.replace(/[ \t\n\r\f]+/g, " ");
      const safe = escapeMarkdown(startsLine ? text.replace(/^ /, "") : text);
      out += out.endsWith(" ") ? safe.replace(/^ /, "") : safe;
    }
    if (out.length > before) startsLine = isBlock;
  }
  return out;
}

/** @type {(element: Element, place: Place) => string} */
function written(element, place) {
  const name = element.localName;
  const inLine = place === "literal" ? place : "inline";
  switch (name) {
    case "br":
      return "  \n";
    case "hr":
      return asBlock("* * *");
    case "a": {
      if (!element.hasAttribute("href")) return contentOf(element, place);
      return `[${onOneLine(contentOf(element, inLine))}](${destination(element, "href")})`;
    }
    case "img": {
      const alt = onOneLine(escapeInline(element.getAttribute("alt") ?? ""));
      return element.hasAttribute("src") ? `![${alt}](${destination(element, "src")})` : "";
    }
    case "b":
    case "strong":
      return emphasized(contentOf(element, inLine), "**");
    case "i":
    case "em":
      return emphasized(contentOf(element, inLine), "*");
    case "code":
      return element.parentElement?.localName === "pre" ? fenced(element) : codeSpan(element);
    case "pre":
      return asBlock(contentOf(element, "literal"));
    case "p":
    case "caption":
    case "td":
    case "th":
      return asBlock(contentOf(element, "inline"));
    case "blockquote":
      return asBlock(trimmed(contentOf(element, "block")).replace(/^(?=.|\n)/gm, "> "));
    case "ul":
    case "ol":
      return bulleted(element, place);
    case "li":
      return `\n${listItem(element, "- ")}`;
    case "table":
      return isGrid(element) ? grid(element) : asBlock(contentOf(element, place));
    case "span":
      return place === "literal" ? contentOf(element, place) : unframed(contentOf(element, place));
  }
  if (!/^h[1-6]$/.test(name)) {
    return BLOCKS.has(name) ? asBlock(contentOf(element, place)) : contentOf(element, place);
  }
  const heading = trimmed(contentOf(element, "inline"));
  if (place === "inline") return heading;
  return asBlock(`${"#".repeat(Number(name[1]))} ${heading.replace(/(^|[ \t])(#+)$/, "$1\\$2")}`);
}

/**
 * An element's nodes, with neighbours of one kind made one: `*a**b*` would not be two emphases.
 * @param {Element} parent
 */
function joinTwins(parent) {
  /** @param {Node | null} node */
  const kind = (node) => {
    if (!(node instanceof Element) || node.localName === "a" || BLOCKS.has(node.localName)) return;
    if (node.childNodes.length !== 1 || !(node.firstChild instanceof Text)) return;
    const name = node.localName.replace(/^i$/, "em").replace(/^b$/, "strong");
    return [name, ...node.getAttributeNames().map((key) => key + node.getAttribute(key))].join();
  };
  for (const element of childrenOf(parent)) {
    const before = element.previousSibling;
    if (!before || !kind(element) || kind(element) !== kind(before)) continue;
    before.textContent += element.textContent;
    element.remove();
  }
  return [...parent.childNodes];
}

/**
 * Leaves at most one blank line, or one space, where two pieces meet.
 * @type {(out: string, piece: string) => string}
 */
function appended(out, piece) {
  if (!out) return piece;
  const breaks = out.length - withoutEnd(out, "\n").length;
  const rest = piece.replace(/^\n+/, (own) => own.slice(0, Math.max(2 - breaks, 0)));
  if (out.endsWith("!") && rest.startsWith("[")) return `${out.slice(0, -1)}\\!${rest}`;
  return out + (out.endsWith(" ") ? rest.replace(/^ /, "") : rest);
}

/** @type {(content: string, mark: string) => string} */
function emphasized(content, mark) {
  const core = content.trim();
  return core ? content.replace(core, () => mark + core + mark) : content;
}

/** @param {Element} code */
function fenced(code) {
  const text = contentOf(code, "literal").replace(/\n$/, "");
  const fence = "`".repeat(Math.max(2, ...backtickRuns(text)) + 1);
  const classes = `${code.className} ${code.parentElement?.className}`;
  return `${fence}${/(?:^|\s)language-(\S+)/.exec(classes)?.[1] ?? ""}\n${text}\n${fence}`;
}

/** @param {Element} code */
function codeSpan(code) {
  const text = trimmed(contentOf(code, "literal")).replace(/[\r\n]/g, " ");
  const [runs, gap] = [backtickRuns(text), /^`|`$/.test(text) ? " " : ""];
  let length = gap ? Math.max(...runs) : 1;
  while (runs.includes(length)) length += 1;
  return text && "`".repeat(length) + gap + text + gap + "`".repeat(length);
}

/** @param {string} text */
const backtickRuns = (text) => [...new Set(text.match(/`+/g))].map((run) => run.length);

/** @type {(list: Element, place: Place) => string} */
function bulleted(list, place) {
  const text = unframed(list.localName === "ol" ? numbered(list, place) : contentOf(list, place));
  if (!text) return "";
  return list.parentElement?.localName === "li" ? `\n${text}\n` : asBlock(text);
}

/** @type {(list: Element, place: Place) => string} */
function numbered(list, place) {
  let number = Math.max(parseInt(list.getAttribute("start") ?? "") || 1, 1);
  const count = childrenOf(list).filter((child) => child.localName === "li").length;
  const width = `${number + count - 1}. `.length;
  const parts = [...list.childNodes].map((child) => {
    if (child instanceof Text) return escapeMarkdown(child.data.replace(/\s+/g, " ").trim());
    if (!(child instanceof Element)) return "";
    if (child.localName !== "li") return unframed(written(child, place));
    return listItem(child, `${number++}.`.padEnd(width), "\n");
  });
  return parts
    .filter(Boolean)
    .join("\n")
    .replace(/\n{3,}(?=\d+\. )/g, "\n\n");
}

/** @type {(item: Element, marker: string, end?: string) => string} */
function listItem(item, marker, end = "") {
  const text = contentOf(item, "block").replace(/^[ \t\n\r]+/, "") + end;
  const lines = text.replace(/\n$/, "").split("\n");
  const indented = lines.map((line, index) => {
    const kept = withoutEnd(line, " \t\r");
    return index && kept ? " ".repeat(marker.length) + kept : kept;
  });
  return marker + indented.join("\n");
}

/** @param {Element} table */
function isGrid(table) {
  const heads = tagged(table, "th").filter((head) => head.closest("table") === table);
  return heads.length > 0 && !table.closest("td, th");
}

/** @param {Element} table */
function grid(table) {
  /** @type {(row: Element | undefined, tag: string) => string[]} */
  const cellsOf = (row, tag) =>
    (row ? childrenOf(row) : [])
      .filter((cell) => cell.localName === tag)
      .map((cell) => trimmed(contentOf(cell, "inline")).replaceAll("\n", " "))
      .map((text) => text.replaceAll("|", "\\|"));
  const rows = childrenOf(table).flatMap(childrenOf);
  const head = cellsOf(rows[0], "th");
  const lines = [head, ...rows.map((row) => cellsOf(row, "td")).filter((cells) => cells.length)];
  /** @type {number[]} */
  const widths = [];
  for (const cells of lines) {
    cells.forEach((cell, at) => (widths[at] = Math.max(widths[at] ?? 1, [...cell].length)));
  }
  const rule = widths.map((width) => "-".repeat(width));
  const padded = lines.toSpliced(1, 0, rule).map((cells) => {
    const pad = (/** @type {number} */ at) =>
      " ".repeat(widths[at] - [...(cells[at] ?? "")].length);
    return `|${widths.map((_, at) => ` ${cells[at] ?? ""}${pad(at)} |`).join("")}`;
  });
  const captions = childrenOf(table).filter((part) => part.localName === "caption");
  const above = captions.map((caption) => `${trimmed(contentOf(caption, "inline"))}\n\n`);
  return asBlock(above.join("") + padded.join("\n"));
}

/**
 * Text that would otherwise be read as a heading, a list, a quote or inline markup.
 * @param {string} text
 */
function escapeMarkdown(text) {
  const opensBlock = /^([=>]|- |-[- ]*$|\+( |$)|#+( |$)|~~~)/.test(text);
  const safe = escapeInline(text).replace(/^(\d+)([.)])(?= |$)/, "$1\\$2");
  if (text.startsWith("~~~")) return safe.replace(/^~+/, (run) => "\\~".repeat(run.length));
  return opensBlock ? `\\${safe}` : safe;
}

/** @param {string} text */
function escapeInline(text) {
  return text
    .replace(/[\\&*_`[\]$]/g, "\\$&")
    .replace(/~+/g, (run) => (run.length < 3 ? "\\~".repeat(run.length) : run))
    .replace(/<(?=[a-z?]|!(?!\\)|\/([a-z]|$)|[\w.+=-]*$|[\w.+=-]+@[\w.-]*(>|$))/gi, "\\<");
}

/** @type {(element: Element, attribute: string) => string} */
function destination(element, attribute) {
  const address = onOneLine((element.getAttribute(attribute) ?? "").replace(/[\\&()]/g, "\\$&"));
  const url = /^$|^<|[ \t]/.test(address) ? `<${address.replace(/[<>]/g, "\\$&")}>` : address;
  const title = element.getAttribute("title")?.replace(/["\\&]/g, "\\$&");
  return title === undefined ? url : `${url} "${onOneLine(title)}"`;
}

/** @type {(text: string, characters: string) => string} */
function withoutEnd(text, characters) {
  let end = text.length;
  while (end && characters.includes(text[end - 1])) end -= 1;
  return text.slice(0, end);
}

/** @param {string} text */
const onOneLine = (text) => text.replace(/[\r\n]/g, (found) => `&#${found.charCodeAt(0)};`);
/** @param {string} text */
const trimmed = (text) => withoutEnd(text.replace(/^[ \t\n\r]+/, ""), " \t\n\r");
/** @param {string} text */
const unframed = (text) => withoutEnd(text.replace(/^\n+/, ""), "\n");
/** @param {string} text */
const asBlock = (text) => `\n\n${unframed(text)}\n\n`;
