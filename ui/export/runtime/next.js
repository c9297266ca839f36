// Finding the next page of a listing.

/** @import { Source } from "./extract.js" */
/** @import { Answer, Json, Next, Tool } from "./types.js" */
import { baseOf, childrenOf, linkOf, tagged, textOf } from "./dom.js";
import { isSame, plainText, pointed, tidy } from "./json.js";
import { SITE } from "./site.js";
import { mentions, wordsOf } from "./text.js";

/** @type {(tool: Tool, source: Source, answer: Answer, current: Json) => Next | undefined} */
export function findNext({ paging, result }, { rows, root, body }, { url, headers }, current) {
  if (!paging || !rows.length) return undefined;
  const more = paging.more === undefined ? undefined : pointed(body, paging.more);
  if (typeof more === "boolean" ? !more : rows.length < (paging.size ?? 0)) return undefined;
  const { next } = paging;
  if (next === "link" || next.link_at !== undefined) {
    const link =
      next === "link"
        ? (nextInHeader(headers.get("link") ?? "", url) ?? (root && markedNext(root, url)[0]))
        : linkOf(plainText(pointed(body, next.link_at)), url);
    return link && { url: link };
  }
  const position = wholeNumber(current);
  // A site that sends its page numbers as text gets them back as text.
  const counted = typeof paging.first === "string" ? String : Number;
  let value;
  if (next === "offset") value = counted((position ?? 0) + rows.length);
  else if (next.token !== undefined) value = tidy(pointed(body, next.token));
  else if (next.last_row !== undefined) {
    const items = pointed(body, result.at);
    value = Array.isArray(items) ? pointed(items.at(-1), next.last_row) : undefined;
  } else if (next.link_param !== undefined) {
    value = root && linkParam(root, url, next.link_param, position ?? 0);
  } else {
    const number = (position ?? next.page.start) + 1;
    const isOffered = !root || paging.size !== undefined || offersPage(root, url, String(number));
    value = isOffered ? counted(number) : undefined;
  }
  return value === undefined || value === false || isSame(value, current) ? undefined : { value };
}

/** @param {Json} value */
export const wholeNumber = (value) =>
  /^\d+$/.test(plainText(value)) ? Number(plainText(value)) : undefined;

/** @type {(header: string, base: URL) => URL | undefined} */
function nextInHeader(header, base) {
  for (const [, target, attributes] of header.matchAll(/<([^<>]*)>([^<]*)/g)) {
    const relations = attributes.split(";").filter((part) => part.trim().startsWith("rel"));
    if (mentions(relations.join(" "), "next")) return URL.parse(target, base) ?? undefined;
  }
}

/** @type {(root: Element, url: URL) => {link: Element, target: URL}[]} */
function linksIn(root, url) {
  const base = baseOf(root, url);
  return tagged(root, "a, link").flatMap((link) => {
    const target = linkOf(link.getAttribute("href"), base);
    return target ? [{ link, target }] : [];
  });
}

/**
 * The links within the site that say they lead to the next page, the plainest first.
 * @type {(root: Element, url: URL) => URL[]}
 */
function markedNext(root, url) {
  return linksIn(root, url)
    .filter(({ target }) => target.origin === url.origin && target.href !== url.href)
    .map(({ link, target }) => ({ doubt: doubtOf(link), target }))
    .filter(({ doubt }) => doubt < Infinity)
    .sort((a, b) => a.doubt - b.doubt)
    .map(({ target }) => target);
}

/**
 * How doubtful it is that a link leads to the next page. Infinite when nothing says that it does.
 * @param {Element} link
 */
function doubtOf(link) {
  /** @type {(element: Element, attribute: string) => boolean} */
  const names = (element, attribute) =>
    mentions(element.getAttribute(attribute), "next nextlink nextpage");
  if (names(link, "rel")) return 0;
  const item = link.parentElement;
  const isLabelled = ["aria-label", "title"].some((key) => saysNext(link.getAttribute(key) ?? ""));
  const isInNext = item && names(item, "class") && childrenOf(item).length === 1;
  if (isLabelled || isInNext || names(link, "class")) return 1;
  const label = textOf(link);
  // A double arrow often leads to the last page.
  return saysNext(label) ? 2 + Number(label === "»" || label === ">>") : Infinity;
}

/** @param {string} label */
function saysNext(label) {
  const unspaced = SITE.words.next.match(/[\u3040-\u9fff\uac00-\ud7af]+/g) ?? [];
  const isWorded = mentions(label, SITE.words.next) || unspaced.some((w) => label.includes(w));
  return (isWorded && wordsOf(label).length <= 3) || /^[›»>→❯ ]+$/.test(label);
}

/** @type {(root: Element, url: URL, number: string) => boolean} */
function offersPage(root, url, number) {
  return linksIn(root, url).some(
    ({ link, target }) =>
      [...target.searchParams.values(), ...target.pathname.split(/\D/)].includes(number) &&
      (target.pathname === url.pathname || target.pathname.includes("page")) &&
      (doubtOf(link) < Infinity || /^\d+$/.test(textOf(link))),
  );
}

/** @type {(root: Element, url: URL, key: string, position: number) => string | undefined} */
function linkParam(root, url, key, position) {
  /** @param {URL} target */
  const valueIn = (target) =>
    target.pathname === url.pathname ? target.searchParams.get(key) : null;
  const marked = markedNext(root, url).map(valueIn);
  const numbers = linksIn(root, url).map(({ target }) => wholeNumber(valueIn(target)) ?? 0);
  const later = numbers.filter((number) => number > position).sort((a, b) => a - b);
  return marked.find((value) => value !== null) ?? later.at(0)?.toString();
}
