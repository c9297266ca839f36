// What a page declares of its subject for machines: JSON-LD, microdata, Open Graph and its
// framework's state.

import { childrenOf, tagged, textOf } from "./dom.js";
import { embeddedIn } from "./embedded.js";
import { isObject } from "./json.js";
import { shownIn } from "./shown.js";
import { listed, wordsOf } from "./text.js";

/** @typedef {Record<string, any>} Entity */

const MOST_ENTITIES = 100;
const MOST_HEADINGS = 4;
const CDATA = /^[\s/*]*<!\[CDATA\[[\s/*]*|[\s/*]{0,16}\]\]>[\s/*]*$/g;

/**
 * Each description of the page's own subject. A page may describe other things of its kind too, so
 * a name must be in its title or heading.
 * @type {(subject: string, root: Element) => Entity[]}
 */
export function descriptionsOf(subject, root) {
  const all = [
    ...linkedIn(root),
    ...markedIn(subject, root),
    openGraphOf(root),
    ...embeddedIn(root),
  ];
  const headings = tagged(root, "title, h1").slice(0, MOST_HEADINGS);
  const headed = headings.flatMap((heading) => wordsOf(textOf(heading)));
  const named = all.filter((entity) => {
    const own = wordsOf([entity.headline, entity.name].find((n) => typeof n === "string") ?? "");
    return isA(entity, subject) && own.filter((w) => headed.includes(w)).length * 2 > own.length;
  });
  const found = named.filter((own, at) => !at || own["@source"] !== named[at - 1]["@source"]);
  // A rating may be declared apart, under the same id.
  const id = found[0]?.["@id"];
  const apart = all.filter((own) => id && own["@id"] === id && !("name" in own));
  const state = all.filter(
    (own) => found.length && own["@source"] === "state" && !isA(own, subject),
  );
  return [...found, ...apart, ...state];
}

/** @type {(entity: Entity, subject: string) => boolean} */
function isA(entity, subject) {
  return [entity["@type"]].flat().some((type) => {
    const name = String(type).replace(/.*\//, "");
    if (subject === "product") return listed("Product product ProductGroup Book Car Vehicle", name);
    if (subject === "article") return /(Article|BlogPosting)$/.test(name);
    return name.toLowerCase() === (subject === "job" ? "jobposting" : subject);
  });
}

/** @type {(root: Element) => Entity[]} */
function linkedIn(root) {
  /** @type {(value: any) => Entity[]} */
  const flattened = (value) => {
    if (Array.isArray(value)) return value.flatMap(flattened);
    return isObject(value) ? [value, ...flattened([value["@graph"], value.mainEntity])] : [];
  };
  const each = tagged(root, "[type='application/ld+json']").flatMap((script) => {
    try {
      // Sites leave line breaks in their strings, and wrap the whole as XHTML asks.
      const text = script.textContent.replace(/\p{Cc}/gu, " ").trim();
      return flattened(JSON.parse(text.replace(CDATA, "")));
    } catch {
      return [];
    }
  });
  const all = each.slice(0, MOST_ENTITIES);
  const person = (/** @type {any} */ author) =>
    all.find((own) => author?.["@id"] && own["@id"] === author["@id"]) ?? author;
  return all.map((entity) => ({ ...entity, author: [entity.author].flat().map(person) }));
}

/** @type {(subject: string, root: Element) => Entity[]} */
function markedIn(subject, root) {
  const scopes = tagged(root, "[itemtype]").map((scope) => ({
    scope,
    entity: { "@type": scope.getAttribute("itemtype"), "@source": "microdata" },
  }));
  const own = scopes.filter(({ entity }) => isA(entity, subject)).slice(0, MOST_ENTITIES);
  return own.map(({ scope, entity }) => withProperties(scope, entity));
}

/** @type {(scope: Element, entity: Entity) => Entity} */
function withProperties(scope, entity) {
  for (const element of childrenOf(scope)) {
    const [name, isScope] = [element.getAttribute("itemprop"), element.hasAttribute("itemscope")];
    // Of any other property, the first value counts.
    const isRepeated = listed("recipeIngredient author offers", name ?? "");
    if (name && (isRepeated || !(name in entity))) {
      const link = element.matches("link") ? element.getAttribute("href") : null;
      const given = element.getAttribute("content") ?? element.getAttribute("datetime") ?? link;
      // A code is looked up as the page prints it.
      const isPrinted = given === null || (name === "sku" && textOf(element));
      const value = isScope ? withProperties(element, {}) : isPrinted ? shownIn(element) : given;
      if (isRepeated) (entity[name] ??= []).push(value);
      else entity[name] = value;
    }
    if (!isScope) withProperties(element, entity);
  }
  return entity;
}

/**
 * Any page may call itself an article. One that has a date is one.
 * @type {(root: Element) => Entity}
 */
function openGraphOf(root) {
  /** @param {string} name */
  const tag = (name) =>
    root.querySelector(`[property="${name}"][content]`)?.getAttribute("content");
  /** @param {string} name */
  const either = (name) => tag(`product:${name}`) ?? tag(`og:${name}`);
  const [type, datePublished] = [tag("og:type") ?? "", tag("article:published_time")];
  const article = type === "article" && datePublished ? "Article" : "";
  return {
    "@type": listed("product og:product product.item", type) ? "Product" : article,
    "@source": "og",
    name: tag("og:title"),
    datePublished,
    offers: { price: either("price:amount"), priceCurrency: either("price:currency") },
  };
}
