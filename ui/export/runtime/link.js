// A link to the next page comes from the site or from a cursor, so it is checked before use.

/** @import { Filled, Tool } from "./types.js" */
import { Failure } from "./failure.js";
import { member, membersOf } from "./json.js";
import { SITE } from "./site.js";
import { listed, percentDecoded, wordsOf } from "./text.js";
import { placeholders } from "./values.js";

/** What a token is, until the real one has been fetched. */
export const STAND_IN = "wma-token";

/**
 * The request that follows `link`, given the request for the first page.
 * @type {(tool: Tool, first: Filled, link: URL) => Filled}
 */
export function followLink(tool, first, link) {
  const url = continues(tool, first.url, link) && pinned(tool, first.url, link);
  if (!url) {
    const message = "The link to the next page leads away from this tool's listing.";
    throw new Failure("refused", message, "Narrow the arguments instead of paging.");
  }
  const headers = [...first.headers].filter(([name]) => name !== "content-type");
  return { method: "GET", url, headers: new Map(headers) };
}

/**
 * Whether a link has the first page's origin, lies at or under its path, and only reads.
 * @type {(tool: Tool, first: URL, link: URL) => boolean}
 */
function continues(tool, first, link) {
  const prefix = first.pathname.replace(/\/+$/, "").split("/");
  const last = tool.request.path.split("/").findLast(Boolean) ?? "";
  const isNarrowed = placeholders(last).some((name) => member(tool.params, name)?.restricted);
  // A last segment that is a file name or a page number is what changes.
  if (!isNarrowed && /\.|^\d+$/.test(prefix.at(-1) ?? "")) prefix.pop();
  const found = link.pathname.split("/").map(percentDecoded);
  const hasTokens = Object.keys(tool.tokens).length > 0;
  const isWithin = prefix.every(
    (segment, index) =>
      found[index] === percentDecoded(segment) ||
      (hasTokens && index < found.length && segment.includes(STAND_IN)),
  );
  const climbs = found.some((segment) => segment.split(/[/\\;]/).includes(".."));
  return link.origin === first.origin && isWithin && !climbs && !namesAnAction(link);
}

/**
 * The link with each narrowed parameter as the first page had it, so that a cursor cannot widen a
 * call. Undefined if one travels where a link cannot carry it.
 * @type {(tool: Tool, first: URL, link: URL) => URL | undefined}
 */
function pinned({ params, request }, first, link) {
  /** @type {string[]} */
  const keys = [];
  for (const [name] of Object.entries(params).filter(([, param]) => param.restricted)) {
    /** @param {unknown} template */
    const holdsIt = (template) => JSON.stringify(template).includes(`{{${name}}}`);
    const holding = membersOf(request.query).filter(([, template]) => holdsIt(template));
    if (!holding.length && !holdsIt([request.path, request.headers])) return undefined;
    keys.push(...holding.map(([key]) => key));
  }
  /** @type {(url: URL, arePinned: boolean) => string[]} */
  const pairsIn = (url, arePinned) =>
    (url.search.slice(1).match(/[^&]+/g) ?? []).filter(
      (pair) => keys.some((key) => new URLSearchParams(pair).has(key)) === arePinned,
    );
  const url = new URL(link);
  if (pairsIn(link, true).join("&") !== pairsIn(first, true).join("&")) {
    url.search = [...pairsIn(link, false), ...pairsIn(first, true)].join("&");
  }
  return url;
}

/**
 * Whether a GET of this URL might change the site, as one of `/logout` does.
 * @param {URL} url
 */
export function namesAnAction(url) {
  const { acts, action_keys, lists, endings } = SITE.words;
  /** @param {string} text */
  const isVerb = (text) => listed(acts, wordsOf(text).join(""));
  /** @param {string} text */
  const isAction = (text) => {
    const words = wordsOf(text);
    const ends = words.length <= 3 ? [...words.slice(0, 1), ...words.slice(-1)] : [];
    return isVerb(text) || ends.some(isVerb);
  };
  const segments = (url.pathname.match(/[^/]+/g) ?? []).map((segment) =>
    percentDecoded(segment).replace(/\.(\w+)$/, (all, end) => (listed(endings, end) ? "" : all)),
  );
  const inQuery = [...url.searchParams].some(
    ([key, value]) =>
      isVerb(key) ||
      (listed(action_keys, key.toLowerCase()) && isAction(value)) ||
      /\bmutation\b[^{]*\{/.test(value),
  );
  const adds = segments.some((one, index) => listed(lists, one) && segments[index + 1] === "add");
  return inQuery || adds || segments.slice(-3).some(isAction);
}
