// A value as a page shows it: its words, and what the page says of them by marks and icons.

import {
  ancestorsOf,
  classesOf,
  isHiddenItself,
  isInline,
  isSilent,
  runsOf,
  standsApart,
  tagged,
  textOf,
} from "./dom.js";
import { drawnSign, meaningOf } from "./signs.js";
import { listed, mentions, squeeze, wordsOf } from "./text.js";

/** A change is known by its mark. */
export const [STRUCK, INSERTED] = ["~~", "++"];

const REMOVED_WORDS = "del deleted deletion deletedline removed rem out";
const ADDED_WORDS = "add added addition addedline ins inserted insertion in";

/**
 * An element's value, on one line. One with no words has what its icons stand for.
 * @param {Element} element
 */
export function shownIn(element) {
  const text = squeeze(markedText(element, changeOf(element)));
  return /^[✓✗☑☐]*$/.test(text) ? (meaningOf(element) ?? text) : text;
}

/**
 * As `shownIn`, and marked as a whole if the element, or one around it in `row`, is.
 * @type {(element: Element, row: Element) => string}
 */
export function shownInRow(element, row) {
  const [text, change] = [uncut(shownIn(element), element), changeAround(element, row)];
  if (/\p{Alphabetic}/u.test(text)) return between(change ?? changeOf(row) ?? "", text);
  // The number of a closed issue is still its number.
  if (!tagged(element, "a").length) return between(change ?? "", text);
  return text.startsWith(STRUCK) ? textOf(element) : text;
}

/**
 * A text that ends in dots, in whole if its tooltip goes on from there.
 * @type {(text: string, element: Element) => string}
 */
function uncut(text, element) {
  const start = /^(.+?) *(\.\.\.|…)$/.exec(text)?.[1];
  if (!start) return text;
  const holders = [...tagged(element, "*"), element.parentElement];
  const tips = holders.map((one) => squeeze(one?.getAttribute("title") ?? ""));
  return tips.find((tip) => tip.startsWith(start)) ?? text;
}

/**
 * An element's text without that of its children. A search's highlights are part of it.
 * @param {Element} element
 */
export function ownTextOf(element) {
  const parts = [...element.childNodes].map((child) => {
    if (!(child instanceof Element)) return child instanceof Text ? child.data : "";
    return child.matches("mark, wbr") ? child.textContent : " ";
  });
  return squeeze(parts.join(""));
}

/**
 * What is written in an element's place, if it is not its own text.
 * @param {Element} element
 */
export function standInFor(element) {
  if (isHiddenItself(element)) return undefined;
  const sign = drawnSign(element);
  return raisedDigits(element) ?? (sign === undefined ? sign : ` ${sign} `);
}

/** @param {Element} element */
export function changeOf(element) {
  if (element.matches("del, s, strike")) return STRUCK;
  // A sale price is simply the price.
  if (element.matches("ins")) return hasCurrency(element) ? undefined : INSERTED;
  // A price is an old one only beside a new one.
  const hasOther = () =>
    [element.previousElementSibling, element.nextElementSibling].some(
      (one) => one && /\p{N}/u.test(runsOf(one).slice(0, 8).join("")),
    );
  // A class such as `hover:line-through` applies only at times.
  const strikes = classesOf(element).some(
    (name) =>
      /^[^:]*line-through$/.test(name) ||
      (name.includes("price") && mentions(name, "old was compare previous") && hasOther()),
  );
  if (strikes || element.matches("[style*='line-through']")) return STRUCK;
  const word = wordsOf(element.getAttribute("class") ?? "").find((one) =>
    listed(`${REMOVED_WORDS} ${ADDED_WORDS}`, one),
  );
  if (!word || !/add|ins|del|rem|diff/.test(classesOf(element).join(" "))) return undefined;
  const upward = [element, ...ancestorsOf(element)];
  const isInDiff = upward.some((one) => mentions(one.getAttribute("class"), "diff"));
  if (!isInDiff || /^[+-]/.test(element.textContent)) return undefined;
  return listed(REMOVED_WORDS, word) ? STRUCK : INSERTED;
}

/**
 * The change of an element, or of the nearest one around it inside `row`.
 * @type {(element: Element | null, row: Element) => string | undefined}
 */
export function changeAround(element, row) {
  if (!element || element === row) return undefined;
  return changeOf(element) ?? changeAround(element.parentElement, row);
}

/**
 * Text with a mark on each side, and its outer spaces beyond them.
 * @type {(mark: string, text: string) => string}
 */
export function between(mark, text) {
  const core = text.trim();
  return core ? text.replace(core, () => mark + core + mark) : text;
}

/** @type {(element: Element, inside: string | undefined) => string} */
function markedText(element, inside) {
  const parts = [...element.childNodes].map((child) => {
    if (!(child instanceof Element)) return child instanceof Text ? child.data : "";
    const other = standInFor(child);
    if (other !== undefined || isSilent(child) || isHiddenWord(child)) return other ?? "";
    const change = changeOf(child) ?? inside;
    const text = between(change === inside ? "" : (change ?? ""), markedText(child, change));
    return isInline(child) ? (standsApart(child) ? " " : "") + text : ` ${text} `;
  });
  return parts.join("");
}

/**
 * The digits of an element that would otherwise run on from the number before it: the cents of a
 * price, or a power.
 * @param {Element} element
 */
function raisedDigits(element) {
  const { previousSibling, parentElement, firstChild, lastChild } = element;
  if (!element.matches("sup, span, small") || !previousSibling || !parentElement) return undefined;
  const digits = firstChild === lastChild && firstChild instanceof Text && firstChild.data.trim();
  const before = digits && /^\d+$/.test(digits) ? (runsOf(previousSibling).at(-1) ?? "") : "";
  if (!digits || !/\d/.test(before.slice(-1))) return undefined;
  if (digits.length === 2 && hasCurrency(parentElement)) {
    return (
      (before
        .split(/[^\d.]/)
        .at(-1)
        ?.includes(".")
        ? ","
        : ".") + digits
    );
  }
  return element.matches("sup") ? digits.replace(/\d/g, (n) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[Number(n)]) : undefined;
}

/** @param {Element} element */
const hasCurrency = (element) => /[$¢-¥\u20a0-\u20c0]/.test(runsOf(element).slice(0, 8).join(""));

/**
 * Whether a class hides an element among words that are shown.
 * @param {Element} element
 */
const isHiddenWord = (element) =>
  element.matches("span[class=hidden], span[class=d-none]") &&
  [element.previousSibling, element.nextSibling].some(
    (node) => node instanceof Text && node.data.trim(),
  );
