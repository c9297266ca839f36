// A search's answer that is no list: it says that nothing matches, or it is the only hit's page.

/** @import { Extraction, Json, Marker, OnlyHit, Row } from "./types.js" */
import { baseOf, hasMarker, holdsWords, linkOf, tagged } from "./dom.js";
import { raise } from "./failure.js";
import { withNumbers } from "./figures.js";
import { refined } from "./html.js";
import { plainText, pointed, tidy } from "./json.js";
import { htmlRecord } from "./record.js";
import { wallInsteadOfRecord } from "./walls.js";

/**
 * No rows or the only one, if the page is one of those answers.
 * @type {(how: Extraction, root: Element, url: URL) => Row[] | undefined}
 */
export function hitsInPage(how, root, url) {
  const hit = how.only_hit;
  if (hit && isAtHit(hit, url)) return onlyRow(how, hit, root, url);
  if (hasMarker(how.no_results, root)) return [];
  const isInPlace = hit && (hit.lists_others || !tagged(root, how.at).length);
  return isInPlace && hasMarker(hit.found, root) ? onlyRow(how, hit, root, url) : undefined;
}

/** @type {(marker: Marker | undefined, root: Json) => boolean} */
export function isMarkedJson(marker, root) {
  const value = marker && pointed(root, marker.at);
  if (value === undefined) return false;
  if (!marker?.text) return value !== false && tidy(value) !== undefined;
  return typeof value === "string"
    ? holdsWords(value, marker.text)
    : plainText(value) === marker.text;
}

/**
 * Whether a URL has the address's path and query, in which `*` is any segment or value.
 * @type {(hit: OnlyHit, url: URL | undefined) => boolean}
 */
function isAtHit({ address }, url) {
  if (!address || !url) return false;
  const [path, query = ""] = address.split("?");
  const [wanted, own] = [path, url.pathname].map((one) => one.split("/").filter(Boolean));
  const pairs = url.search.slice(1).split(/[&;]/);
  /** @param {string} pair */
  const has = (pair) =>
    pairs.some((one) => (pair.endsWith("*") ? one.startsWith(pair.slice(0, -1)) : one === pair));
  return (
    wanted.length === own.length &&
    wanted.every((segment, index) => segment === "*" || segment === own[index]) &&
    query.split("&").filter(Boolean).every(has)
  );
}

/**
 * A record's page as a row. What a row takes from its link is taken from the page's address.
 * @type {(how: Extraction, hit: OnlyHit, root: Element, url: URL) => Row[]}
 */
function onlyRow(how, hit, root, url) {
  const { at = "", fields = {}, found } = hit;
  /** @type {Extraction} */
  const asRecord = { format: "html", shape: "record", at, fields, found };
  raise(wallInsteadOfRecord(asRecord, root, url));
  const base = baseOf(root, url);
  const stated = tagged(root, "link[rel=canonical], meta[property='og:url']").map((one) =>
    linkOf(one.getAttribute("href") ?? one.getAttribute("content"), base),
  );
  const address = [url, ...stated].find((one) => isAtHit(hit, one))?.href.split("#")[0];
  const links = Object.entries(how.fields).filter(([, field]) => field.attribute === "href");
  const row = new Map();
  for (const [name, field] of links.filter(([, one]) => one.at === links[0][1].at)) {
    const value = refined(field, address, base);
    if (value) row.set(name, value);
  }
  for (const [name, value] of Object.entries(htmlRecord(asRecord, root, base))) {
    if (!row.has(name) && !(address && /^(page_)?text$/.test(name))) row.set(name, value);
  }
  return withNumbers(how, [Object.fromEntries(row)], root);
}
