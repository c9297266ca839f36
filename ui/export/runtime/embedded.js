// A page's subject in the state that its framework embeds, put in schema.org's terms.

/** @import { Entity } from "./declared.js" */
import { tagged, textOf } from "./dom.js";
import { isObject } from "./json.js";
import { wordsOf } from "./text.js";

const MOST_STATES = 20;

/**
 * The fullest object that is named as the page is headed, if there is one.
 * @type {(root: Element) => Entity[]}
 */
export function embeddedIn(root) {
  const heading = wordsOf(tagged(root, "h1").slice(0, 1).map(textOf).join("")).join(" ");
  /** @type {(value: any) => Entity[]} */
  const gathered = (value) => {
    if (!isObject(value)) return Array.isArray(value) ? value.flatMap(gathered) : [];
    const name = memberOf(value, "name title headline productname");
    const isIt = typeof name === "string" && wordsOf(name).join(" ") === heading;
    return [...(isIt ? [asEntity(name, value)] : []), ...Object.values(value).flatMap(gathered)];
  };
  const scripts = heading ? tagged(root, "script:not([type='application/ld+json'])") : [];
  const states = scripts.map((script) => stateIn(script.textContent)).filter(Boolean);
  /** @type {(value: any) => number} */
  const size = (value) =>
    typeof value === "object" && value
      ? Object.values(value).reduce((sum, own) => sum + size(own), 0)
      : Number(value !== undefined);
  return states
    .slice(0, MOST_STATES)
    .flatMap(gathered)
    .toSorted((a, b) => size(b) - size(a))
    .slice(0, 1);
}

/**
 * JSON that is a script's text, or that the script assigns.
 * @param {string} script
 */
function stateIn(script) {
  try {
    return JSON.parse(script.replace(/^[^={(]*=/, "").replace(/;\s*$/, ""));
  } catch {
    return undefined;
  }
}

/**
 * One with a price is a product.
 * @type {(name: string, members: Entity) => Entity}
 */
function asEntity(name, members) {
  const priced = memberOf(members, "currentprice saleprice finalprice price");
  const amount = isObject(priced) ? priced : {};
  const price = isObject(priced) ? memberOf(amount, "current amount value") : priced;
  const priceCurrency = memberOf({ ...members, ...amount }, "currency currencycode");
  return {
    "@type": price === undefined ? undefined : "Product",
    "@source": "state",
    name,
    offers: { price, priceCurrency },
    brand: memberOf(members, "brand brandname"),
    sku: memberOf(members, "sku"),
    aggregateRating: { ratingValue: memberOf(members, "averagerating rating") },
    author: memberOf(members, "author authors"),
    datePublished: memberOf(members, "datepublished publishedat publishdate"),
  };
}

/**
 * The first of some members that an object has, however their names are spelt.
 * @type {(members: Entity, names: string) => any}
 */
function memberOf(members, names) {
  const given = Object.entries(members).filter(([, value]) => value !== null);
  const spelt = new Map(
    given.map(([key, value]) => [key.replaceAll("_", "").toLowerCase(), value]),
  );
  return spelt.get(names.split(" ").find((name) => spelt.has(name)) ?? "");
}
