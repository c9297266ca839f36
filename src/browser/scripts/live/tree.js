// A document as lines of text: first its parts, then their layout.

/* exported snapshotLines */
/* global identify, headOf, isControl, isShown, quote, squeeze, contentText */
/* global isIconRow, isInIconRow, withIconRuns, iconsWord */
/* global numberOf, elementOf, finishAnimations, wordSet, INTERACTIVE, LONGEST_LABEL */

/**
 * Text from the page, a finished word such as a control, the end of a line, or a container.
 * @typedef {string | {word: string} | null | Box} Part
 * @typedef {{head: string, parts: Part[], isKept?: boolean, frame?: number}} Box
 * @typedef {{depth: number, text: string, frame?: number}} Line
 */

const MOST_ELEMENTS = 120_000;
const DEEPEST_PART = 400;
const LONGEST_LINE = 500;
const CELL_ROLES = wordSet("cell gridcell columnheader rowheader");
const LEAF_ROLES = wordSet("img icon canvas video audio progressbar");
const UNSHOWN = wordSet("script style noscript template head datalist");

/**
 * @param {number | null} scope The number of the element to start from.
 * @param {boolean} withUrls
 * @returns {Line[]}
 */
function snapshotLines(scope, withUrls) {
  finishAnimations();
  let budget = MOST_ELEMENTS;

  /**
   * @param {Element} element
   * @param {Part[]} parts
   * @param {{depth: number, isInRow: boolean, isInline: boolean}} place
   */
  const visit = (element, parts, place) => {
    if (UNSHOWN.has(element.localName) || budget-- <= 0 || place.depth > DEEPEST_PART) return;
    const style = getComputedStyle(element);
    const isVisible = isShown(element);
    const isThere = style.display === "contents" || isVisible || element.checkVisibility();
    const isDecoration = element.ariaHidden === "true" && !element.querySelector(INTERACTIVE);
    const isOffered = () => element.matches(INTERACTIVE) || isInIconRow(element) || isTitled();
    const isTitled = () => element.hasAttribute("title") && identify(element, style).role !== "";
    if (!isThere || (isDecoration && !isOffered())) return;
    const identity = isVisible ? identify(element, style) : { role: "", name: "" };
    const { role, name } = identity;

    const isFlexRow = style.display.endsWith("flex") && style.flexDirection.startsWith("row");
    const isNamedElsewhere = element instanceof HTMLLabelElement && namesItsField(element);
    const hasText = style.visibility === "visible" && !isNamedElsewhere;
    const inside = (/** @type {Part[]} */ into, isInRow = place.isInRow) => {
      const inner = { depth: place.depth + 1, isInRow, isInline: isFlexRow };
      for (const node of withIconRuns(element)) {
        if (Array.isArray(node)) {
          const word = iconsWord(element, node);
          into.push(word ? { word } : " ");
        } else if (node instanceof Element) visit(node, into, inner);
        else if (node instanceof Text && hasText) into.push(node.data);
      }
      return into;
    };
    const head = () => {
      const url = withUrls && element instanceof HTMLAnchorElement ? shortUrl(element) : "";
      return headOf(element, identity) + (url ? ` url=${quote(url)}` : "");
    };
    const isBlock = !/^(inline|contents|ruby)/.test(style.display) || element.localName === "br";
    const isSpaced = isBlock || style.display.startsWith("inline-");
    const gap = isBlock && !place.isInRow && !place.isInline ? null : isSpaced ? " " : "";

    if (role === "iframe") {
      parts.push({ head: head(), parts: [], isKept: true, frame: numberOf(element, identity) });
    } else if (LEAF_ROLES.has(role)) {
      const isBroken =
        element instanceof HTMLImageElement && element.complete && !element.naturalWidth;
      if (name || isBroken || role !== "img") parts.push({ word: head() });
    } else if (isControl(role)) {
      const isField = element.matches("input, select, textarea") || role === "textbox";
      const text = isField ? "" : contentText(element);
      const isLong = text.length > LONGEST_LABEL;
      const holdsControls = () =>
        isIconRow(element) || [...element.querySelectorAll(INTERACTIVE)].some(isShown);
      const isCard = !isField && (isLong || holdsControls());
      if (isCard) {
        const bare = text.startsWith(name) ? head().replace(` ${quote(name)}`, "") : head();
        parts.push({ head: bare, parts: inside([]), isKept: true });
      } else {
        const isSaid = name.toLowerCase().includes(text.toLowerCase()) || role === "combobox";
        const own = /^(option|menuitem|treeitem)/.test(role) ? gap : "";
        parts.push(own, { word: head() + (isSaid ? "" : ` text=${quote(text)}`) }, own);
      }
    } else if (role === "heading") {
      parts.push({ head: "heading", parts: inside([], true) });
    } else if (role === "listitem") {
      parts.push({ head: "*", parts: inside([]) });
    } else if (role === "row" && !element.querySelector("table")) {
      const cells = inside([], true);
      const last = cells.findLastIndex((part) => part === CELL_END);
      const lead = style.cursor === "pointer" ? head() : "row";
      parts.push({ head: lead, parts: cells.filter((_, index) => index !== last) });
    } else if (CELL_ROLES.has(role) && place.isInRow) {
      // A heading that sorts its table seldom says so.
      const isHeading = role === "columnheader" && !element.querySelector(INTERACTIVE);
      inside(parts);
      if (isHeading && element.textContent?.trim() && element.closest("thead, tr:first-child"))
        parts.push({ word: head().replace(/^\w+ /, "") });
      parts.push(CELL_END);
    } else if (
      role &&
      role !== "row" &&
      !CELL_ROLES.has(role) &&
      (name || !/group|region/.test(role))
    ) {
      parts.push({ head: head(), parts: inside([], false) });
    } else if (element.localName === "pre" && isVisible && !element.querySelector(INTERACTIVE)) {
      const lines = /** @type {HTMLElement} */ (element).innerText.trimEnd().split("\n");
      for (const piece of lines.flatMap(cutUp)) parts.push(null, { word: quote(piece) }, null);
    } else if (isVisible && scrolls(element, style)) {
      const pane = headOf(element, identity).replace(/^\S+/, "scrollable");
      parts.push({ head: pane, parts: inside([], false) });
    } else if (element.localName !== "svg" || element.querySelector("text, a")) {
      parts.push(gap);
      inside(parts);
      parts.push(gap);
    }
  };

  /** @type {Part[]} */
  const parts = [];
  const root = scope === null ? (document.body ?? document.documentElement) : elementOf(scope);
  if (root) visit(root, parts, { depth: 0, isInRow: false, isInline: false });
  const lines = layOut(parts);
  if (budget < 0) lines.push({ depth: 0, text: "(the page goes on: snapshot a part of it)" });
  return lines;
}

const CELL_END = { word: "|" };

/** @param {HTMLLabelElement} label */
function namesItsField(label) {
  const field = label.control;
  return field !== null && isShown(field) && identify(field).name === contentText(label);
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function scrolls(element, style) {
  const isPane = /auto|scroll/.test(style.overflowY) && element !== document.body;
  return isPane && element.scrollHeight > element.clientHeight + 40;
}

/** @param {HTMLAnchorElement} link */
function shortUrl(link) {
  const url = link.origin === location.origin ? link.href.slice(link.origin.length) : link.href;
  return /^(\/|https?:|mailto:|tel:)/.test(url) ? url.slice(0, LONGEST_LINE) : "";
}

/**
 * Long text in pieces, cut at spaces where it has any.
 * @param {string} text
 */
function cutUp(text) {
  const piece = new RegExp(`.{1,${LONGEST_LINE}}(?: |$)|\\S{1,1400}`, "gsu");
  return text.length <= LONGEST_LINE ? [text] : (text.match(piece) ?? []);
}

/**
 * Puts what belongs together on one line, and indents what a container holds.
 * @param {Part[]} parts
 * @returns {Line[]}
 */
function layOut(parts) {
  /** @type {Line[]} */
  const lines = [];
  let [line, text] = ["", ""];
  const endLine = () => {
    if (line) lines.push({ depth: 0, text: line });
    line = "";
  };
  const write = (/** @type {string} */ word) => {
    if (line.length + word.length > LONGEST_LINE) endLine();
    line += line ? ` ${word}` : word;
  };
  for (const part of [...parts, null]) {
    if (typeof part === "string") {
      text += part;
      continue;
    }
    const said = squeeze(text);
    text = "";
    // Marks between links say nothing.
    if (!/^[|·•,]?$/.test(said)) for (const piece of cutUp(said)) write(quote(piece.trim()));
    if (part && "word" in part) {
      write(part.word);
      continue;
    }
    endLine();
    if (!part) continue;
    const inner = layOut(part.parts);
    if (inner.length === 0 && !part.isKept) continue;
    const isItem = part.head === "*";
    const joins = inner.length > 0 && !inner[0].frame && (inner.length === 1 || isItem);
    const first = joins && (inner[1]?.depth ?? 0) === 0 ? inner.shift() : undefined;
    const head = first ? `${part.head}${isItem ? "" : ":"} ${first.text}` : part.head;
    lines.push({ depth: 0, text: head, frame: part.frame });
    for (const one of inner) lines.push({ ...one, depth: one.depth + 1 });
  }
  return lines;
}
