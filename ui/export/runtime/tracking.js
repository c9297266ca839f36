// A link without what only tells its site where the click was.

import { listed } from "./text.js";

const CLICK_IDS = "gclid fbclid msclkid dclid yclid igshid mc_cid mc_eid";
const LONG = 300;

/** @type {(given: URL | undefined) => string | undefined} */
export function withoutTracking(given) {
  if (!given) return undefined;
  // A long link that counts the click has the record's own address in its query.
  const path = [...given.searchParams.values()].find((value) => value.startsWith("/"));
  const inner = path && given.href.length > LONG ? URL.parse(path, given) : null;
  const isMost = inner?.origin === given.origin && inner.href.length * 4 > given.href.length;
  const link = isMost ? inner : new URL(given);
  const pairs = link.search.slice(1).split("&");
  const kept = pairs.filter(
    (pair) => !/^utm_/.test(pair) && !listed(CLICK_IDS, pair.split("=")[0]),
  );
  if (kept.length < pairs.length) link.search = kept.join("&");
  return link.href;
}
