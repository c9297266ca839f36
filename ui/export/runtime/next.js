// Finding the next page of a listing.

/** @import { Source } from "./extract.js" */
/** @import { Answer, Json, Next, Page, Paging, Tool } from "./types.js" */
import { baseOf, childrenOf, linkOf, tagged, textOf } from "./dom.js";
import { isSame, plainText, pointed, tidy } from "./json.js";
import { SITE } from "./site.js";
import { mentions, wordsOf } from "./text.js";

/**
 * What one answer shows of the page after it.
 * @type {(tool: Tool, source: Source, answer: Answer, current: Json) => Omit<Page, "rows">}
 */
export function findNext({ paging, result }, source, answer, current) {
  const flag = paging?.more === undefined ? undefined : pointed(source.body, paging.more);
  if (!paging || flag === false) return {};
  /** @type {(value: Json) => Next | undefined} */
  const fresh = (value) =>
    value === undefined || value === false || isSame(value, current) ? undefined : { value };
  const offered = givenNext(paging, source, answer, wholeNumber(current));
  const given = offered instanceof URL ? { url: offered } : fresh(offered);
  const counted = fresh(countedNext(paging, result.at, source, wholeNumber(current)));
  if (flag === true || given) return { next: given ?? counted, saysMore: true };
  const size = paging.next === "limit" ? wholeNumber(current) : paging.size;
  // A page with a pager would have offered the next one. Only its total can say otherwise.
  if (paging.next.page && source.root && size === undefined) {
    return { beyond: result.total && counted };
  }
  if (source.rows.length >= (size || 1)) return { next: counted };
  return paging.next === "limit" ? {} : { beyond: counted };
}

/**
 * The link or the paging value by which the answer itself leads to a next page.
 * @type {(paging: Paging, source: Source, answer: Answer, position?: number) => URL | Json}
 */
function givenNext(paging, { root, body }, { url, headers }, position) {
  const { next } = paging;
  if (next === "link") {
    const inPage = () => root && (markedNext(root, url)[0] ?? numberedNext(root, url));
    return nextInHeader(headers.get("link") ?? "", url) ?? inPage();
  }
  if (next.link_at !== undefined) return linkOf(plainText(pointed(body, next.link_at)), url);
  if (next.token !== undefined) return tidy(pointed(body, next.token));
  if (!root) return undefined;
  if (next.link_param !== undefined) return linkParam(root, url, next.link_param, position ?? 0);
  const number = next.page && (position ?? next.page.start) + 1;
  return number && offersPage(root, url, String(number)) ? speltNumber(paging, number) : undefined;
}

/**
 * The paging value that can be worked out, whether or not the site has such a page.
 * @type {(paging: Paging, rowsAt: string, source: Source, position?: number) => Json}
 */
function countedNext(paging, rowsAt, { rows, body }, position) {
  const { next } = paging;
  if (next === "offset") return speltNumber(paging, (position ?? 0) + (rows.length || 1));
  if (next === "limit") return position && speltNumber(paging, position * 2);
  if (next.page) return speltNumber(paging, (position ?? next.page.start) + 1);
  const items = next.last_row === undefined ? undefined : pointed(body, rowsAt);
  return Array.isArray(items) ? pointed(items.at(-1), next.last_row) : undefined;
}

/**
 * A site that sends its page numbers as text gets them back as text.
 * @type {(paging: Paging, number: number) => Json}
 */
export const speltNumber = ({ first }, number) =>
  typeof first === "string" ? String(number) : number;

/**
 * In a pager of numbers alone, the link that raises one number of the query by the least.
 * @type {(root: Element, url: URL) => URL | undefined}
 */
function numberedNext(root, url) {
  const own = url.searchParams;
  const later = linksIn(root, url).flatMap(({ link, target }) => {
    const isHere = target.origin === url.origin && target.pathname === url.pathname;
    const label = isHere ? wholeNumber(textOf(link)) : undefined;
    const added = [...target.searchParams].filter(([name, value]) => !own.has(name, value));
    const [key, value] = added.find(([, one]) => wholeNumber(one) !== undefined) ?? [];
    if (label === undefined || key === undefined) return [];
    const [number, before] = [Number(value), own.has(key) ? wholeNumber(own.get(key)) : 0];
    const step = number - (before ?? Infinity);
    const kept = [...own].filter(([name, one]) => name !== key && one);
    const keepsAll = kept.every(([name, one]) => target.searchParams.has(name, one));
    // A link labelled 50 sets a page's size, and one labelled 2019 chooses a year.
    const follows = before ? step === 1 || (label - 1) * step === number : label === 2;
    return keepsAll && step > 0 && follows ? [{ number, target }] : [];
  });
  return later.sort((a, b) => a.number - b.number)[0]?.target;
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
  /** @type {(link: Element, target: URL) => boolean} An arrow may be only an icon. */
  const isIcon = (link, { searchParams }) =>
    !textOf(link) && [...searchParams].some(([key, one]) => key.includes("page") && one === number);
  return linksIn(root, url).some(
    ({ link, target }) =>
      [...target.searchParams.values(), ...target.pathname.split(/\D/)].includes(number) &&
      (target.pathname === url.pathname || target.pathname.includes("page")) &&
      (doubtOf(link) < Infinity || /^\d+$/.test(textOf(link)) || isIcon(link, target)),
  );
}

/** @type {(root: Element, url: URL, key: string, position: number) => string | undefined} */
function linkParam(root, url, key, position) {
  /** @param {URL} target */
  const valueIn = (target) =>
    target.pathname === url.pathname ? target.searchParams.get(key) : null;
  const marked = markedNext(root, url).map(valueIn);
  const others = linksIn(root, url).filter(({ link }) => position > 0 || textOf(link) !== "1");
  const numbers = others.map(({ target }) => wholeNumber(valueIn(target)) ?? 0);
  const later = numbers.filter((number) => number > position).sort((a, b) => a - b);
  return marked.find((value) => value !== null) ?? later.at(0)?.toString();
}
