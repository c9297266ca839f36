// What a page says without words: ticks, crosses, stars, and the labels of its icons.

import { ancestorsOf, childrenOf, classesOf, isHiddenItself } from "./dom.js";
import { listed, mentions, squeeze, wordsOf } from "./text.js";

const ICON_SETS = "icon icons ico fa bi glyphicon octicon mdi lucide feather ti la ri pi";
const EMPTY_STARS = "o empty outline off far regular border inactive gray grey muted";
const ACTING = "a, button, select, label, script, template";

/**
 * An icon that says something wherever it stands, as text. The first star of a rating gives all of
 * it, and the others nothing.
 * @param {Element} element
 */
export function drawnSign(element) {
  const icon = iconOf(element);
  if (!icon) return undefined;
  if (isStar(icon)) return ratingOf(element, icon);
  if (icon.localName === "input") {
    if (!icon.matches("[type=checkbox][disabled]")) return undefined;
    return icon.hasAttribute("checked") ? "☑" : "☐";
  }
  const marker = [...icon.attributes].find(
    ({ name, value }) => name.endsWith("marker") && listed("+ - −", value),
  );
  const alt = icon.getAttribute("alt")?.trim() ?? "";
  const isSymbol = /\P{ASCII}/u.test(alt) && !/[\p{Alphabetic}\p{N}]/u.test(alt);
  return marker?.value ?? (isSymbol ? alt : tickOf(icon));
}

/**
 * What the icons in an element are labelled as. Those of links and buttons name actions.
 * @param {Element} element
 * @returns {string | undefined}
 */
export function meaningOf(element) {
  if (isHiddenItself(element) || element.matches(ACTING)) return undefined;
  if (element.localName === "input") {
    if (element.getAttribute("type") !== "checkbox") return undefined;
    return element.hasAttribute("checked") ? "yes" : "no";
  }
  const inner = () => {
    const parts = childrenOf(element).map(meaningOf).filter(Boolean);
    return parts.filter((part, index) => part !== parts[index - 1]).join("; ");
  };
  // A cell's label is its column's heading, as a narrow screen shows it.
  const own = element.matches("td, th") ? "" : iconLabel(element);
  return own || inner() || drawnSign(element) || undefined;
}

/**
 * The words by which an element is named for those who cannot see it.
 * @param {Element} element
 */
export function iconLabel(element) {
  if (element.localName === "title") return squeeze(element.textContent);
  return attributeTexts(element, ["alt", "aria-label", "title", "data-tooltip"]).find(Boolean);
}

/** @type {(element: Element, names: string[]) => string[]} */
const attributeTexts = (element, names) =>
  names.map((name) => squeeze(element.getAttribute(name) ?? ""));

/**
 * The element, if it is empty, or else the empty one that is all that it holds.
 * @param {Element} element
 */
function iconOf(element) {
  /** @param {Element} holder */
  const content = (holder) =>
    [...(holder.localName === "svg" ? [] : holder.childNodes)].filter((node) =>
      node instanceof Text ? node.data.trim() : node instanceof Element,
    );
  const [only, other] = content(element);
  if (!only) return element;
  const isWrapped = !other && element.matches("li, span") && only instanceof Element;
  return isWrapped && !content(only).length && isStar(only) ? only : undefined;
}

/**
 * The words of an icon's name in its icon set, or of its picture's file.
 * @param {Element} icon
 */
function iconName(icon) {
  if (icon.localName === "img") {
    const name = wordsOf(lookOf(icon)).filter((word) => !listed(ICON_SETS, word));
    return name.length === 1 ? name : [];
  }
  const classes = classesOf(icon);
  /** @param {string} name */
  const isOfSet = (name) =>
    /[-_]/.test(name) ? listed(ICON_SETS, name.split(/[-_]/)[0]) : classes.includes("icon");
  return classes.filter(isOfSet).flatMap(wordsOf);
}

/** @param {Element} icon */
function tickOf(icon) {
  const signs = iconName(icon).map((word) => {
    if (listed("check checked checkmark tick yes ok true", word)) return "✓";
    return listed("times xmark x cross close no false", word) ? "✗" : undefined;
  });
  const sign = signs.find(Boolean);
  const upward = sign ? [icon, ...ancestorsOf(icon)].slice(0, 3) : [];
  return upward.some((one) => one.matches(ACTING)) ? undefined : sign;
}

/** @param {Element} icon */
function isStar(icon) {
  return /star|rating/.test(lookOf(icon)) && mentions(lookOf(icon), "star stars rating");
}

/**
 * What tells one icon from another: its classes, or the name of a file that is no photograph.
 * @param {Element} icon
 */
function lookOf(icon) {
  if (icon.localName !== "img") return icon.getAttribute("class") ?? "";
  const file = icon.getAttribute("src")?.split("?")[0].split("/").at(-1) ?? "";
  return /\..*(svg|gif|png)$/.test(file) ? file.split(".")[0] : "";
}

/** @type {(element: Element, first: Element) => string | undefined} */
function ratingOf(element, first) {
  /** @param {Element | null} one */
  const starIn = (one) => [one && iconOf(one)].find((icon) => icon && isStar(icon));
  if (starIn(element.previousElementSibling)) return "";
  const stars = [first];
  for (let one = element.nextElementSibling; stars.length < 10; one = one.nextElementSibling) {
    const star = starIn(one);
    if (!one || !star) break;
    stars.push(star);
  }
  if (stars.length === 1) return statedRating(first);
  // Stars may be numbered, and may be lit by a style.
  const paints = stars.map(
    (star) => lookOf(star).replace(/\d/g, "") + attributeTexts(star, ["style", "fill"]).join(""),
  );
  const drawing = stars.map(lookOf).map((look, index) => {
    if (look.includes("half")) return "½";
    const isEmpty = listed(look, "bi-star") || mentions(look, EMPTY_STARS);
    return isEmpty || paints[index] !== paints[0] ? "☆" : "★";
  });
  // Those that are all alike may be coloured by what holds them.
  const holder = new Set(paints).size === 1 ? element.parentElement : null;
  return (holder && statedRating(holder)) ?? drawing.join("");
}

/**
 * A rating as an element's label, data, width or class gives it.
 * @param {Element} element
 */
function statedRating(element) {
  const data = attributeTexts(element, ["data-rating", "data-score", "data-value"]);
  const width = /width:([^;]*)/.exec(element.getAttribute("style") ?? "")?.[1].trim();
  /** @param {string} name */
  const counts = (name) =>
    listed("zero one two three four five", name.toLowerCase()) || /(star|rat).*\d$/.test(name);
  return (
    [iconLabel(element), ...data].find((text) => /\p{N}/u.test(text ?? "")) ??
    (width?.endsWith("%") && !element.matches("td") ? width : classesOf(element).find(counts))
  );
}
