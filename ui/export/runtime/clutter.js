// The parts of a busy page that a reader did not come for: menus, teasers, captions and prompts.

import { ancestorsOf, childrenOf, classesOf, isInline, tagged } from "./dom.js";
import { byteLength } from "./text.js";

/**
 * The bytes of an element's text.
 * @typedef {object} Measure
 * @property {number} all
 * @property {number} linked
 * @property {number} written In paragraphs, headings, items and cells.
 * @property {number} prose In runs and lists that are long enough to be read.
 * @property {boolean} isWhole Nothing in it is measured apart.
 */

const WRITTEN = "p, h2, h3, h4, h5, h6, li, dl, table, pre, blockquote";
const PROSE = 80;
const FEW_WORDS = 15;
const HEADER = 400;
const MOST_TITLES = 8;
const PROMPT = /^(sr-only|visually-hidden|screen-reader-text)$|(^|[-_])(social|share|sharing)$/;

/** @type {(main: Element, skips: (element: Element) => boolean) => Element[]} */
export function clutterIn(main, skips) {
  const isInView = (/** @type {Element} */ title) =>
    !ancestorsOf(title).some((one) => one !== main && main.contains(one) && isBesideTheText(one));
  const page = new Sifting(skips, tagged(main, "h1").slice(0, MOST_TITLES).find(isInView));
  if (page.measure(main).prose) page.sift(main);
  return page.clutter;
}

class Sifting {
  /**
   * @param {(element: Element) => boolean} skips
   * @param {Element} [title]
   */
  constructor(skips, title) {
    this.skips = skips;
    this.title = title ?? null;
    /** @type {Map<Element, Measure>} */
    this.measures = new Map();
    /** @type {Element[]} */
    this.clutter = [];
  }

  /**
   * @param {Element} element
   * @returns {Measure}
   */
  measure(element) {
    const texts = [...element.childNodes].filter((node) => node instanceof Text);
    const words = texts.flatMap((text) => text.data.match(/\S+/g) ?? []);
    let run = words.reduce((sum, word) => sum + byteLength(word) + 1, 0);
    const own = { all: run, linked: 0, written: 0, prose: 0, isWhole: false };
    for (const child of childrenOf(element)) {
      if (isBesideTheText(child)) this.clutter.push(child);
      if (isBesideTheText(child) || this.skips(child)) continue;
      const part = this.measure(child);
      own.all += part.all;
      own.linked += part.linked;
      own.written += part.written;
      own.prose += part.prose;
      if (isInline(child) && !part.prose) run += part.all - part.linked;
    }
    if (element.matches("a[href]")) [own.linked, own.prose, run] = [own.all, 0, 0];
    if (element.matches(WRITTEN)) own.written = own.all;
    const isList = element.matches("ul, ol, dl, table") && !own.prose && own.all >= PROSE;
    own.isWhole = (run >= PROSE && !isLinks(own)) || (isList && own.linked * 3 < own.all);
    if (own.isWhole) own.prose = own.all;
    this.measures.set(element, own);
    return own;
  }

  /** @param {Element} element */
  sift(element) {
    const children = childrenOf(element).flatMap((child) => {
      const own = this.measures.get(child);
      return own ? [{ child, own }] : [];
    });
    const isAmongProse = children.some(({ own }) => own.prose && own.prose * 5 >= own.all * 4);
    const last = children.findLastIndex(({ own }) => own.prose);
    for (const [at, { child, own }] of children.entries()) {
      let isWanted = true;
      if (this.measures.get(element)?.isWhole) {
        isWanted = isInline(child) || !isLinks(own) || child.matches("li");
      } else if (own.prose) this.sift(child);
      else {
        // A heading after the last paragraph, or over teasers, is that of something that was left out.
        const lostItsLinks = child.matches("div:has(a)") && !own.linked;
        const headsNothing = (at > last || lostItsLinks) && tagged(child, "h2, h3, h4").length > 0;
        const isWritten = isAmongProse && own.written === own.all && !headsNothing;
        const isHeader = own.all < HEADER && child.contains(this.title);
        // A sentence may be mostly names, each of them a link.
        const isSentence = child.matches("p") && own.all > own.linked + FEW_WORDS;
        isWanted = (isWritten || isHeader) && (isSentence || !isLinks(own));
      }
      if (!isWanted) this.clutter.push(child);
    }
  }
}

/** @param {Measure} own */
const isLinks = (own) => own.linked * 2 > own.all;

/** @param {Element} element */
function isBesideTheText(element) {
  const isShownWhenWide = classesOf(element).some((name) =>
    /:(block|flex|grid|inline|inline-block|inline-flex)$/.test(name),
  );
  return (
    element.matches("aside, footer, img, video, audio, figcaption, label, [role=button]") ||
    element.matches("[class*=popover], .modal, a.btn, a.button") ||
    (element.matches(".hide, .hidden") && !isShownWhenWide) ||
    (classesOf(element).some((name) => PROMPT.test(name)) && !tagged(element, "h1, p").length) ||
    isJump(element)
  );
}

/**
 * Whether a link only moves about its own page, and is no part of a sentence or a heading.
 * @param {Element} element
 */
function isJump(element) {
  if (!element.matches("a[href^='#'], a[href^='javascript:'], a[onclick]:not([href])"))
    return false;
  const block = ancestorsOf(element).find((one) => !isInline(one));
  const runs = [...(block?.childNodes ?? [])]
    .slice(0, FEW_WORDS)
    .filter((node) => node instanceof Text);
  const length = runs.reduce((sum, run) => sum + byteLength(run.data.trim()), 0);
  return Boolean(block?.matches("div, section, header")) && length < PROSE;
}
