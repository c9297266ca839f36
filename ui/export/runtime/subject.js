// A record's fields from what its page declares. A value counts only if the page shows it too.

/** @import { Json } from "./types.js" */
import { sign } from "./barrier.js";
import { descriptionsOf } from "./declared.js";
import { parseHtml, textOf } from "./dom.js";
import { isObject } from "./json.js";
import { shownIn } from "./shown.js";
import { byteLength } from "./text.js";

/** Each field, with its kind and the paths that may hold it. */
const DECLARED_FIELDS = [
  ["title", "text", "headline name title"],
  ["price", "number", "offers.price offers.priceSpecification.price price"],
  ["lowest_price", "number", "offers.lowPrice"],
  ["currency", "code", "offers.priceCurrency offers.priceSpecification.priceCurrency"],
  ["availability", "code", "offers.availability"],
  ["brand", "text", "brand"],
  ["sku", "text", "sku mpn productID gtin13 gtin isbn"],
  ["rating", "number", "aggregateRating.ratingValue"],
  ["rating_count", "number", "aggregateRating.ratingCount aggregateRating.reviewCount"],
  ["author", "names", "author creator"],
  ["date", "day", "datePublished datePosted startDate"],
  ["updated", "day", "dateModified"],
  ["company", "text", "hiringOrganization"],
  ["place", "text", "jobLocation.address.addressLocality location"],
  ["servings", "text", "recipeYield"],
  ["ingredients", "list", "recipeIngredient"],
];
const RAISED_DIGITS = /[⁰¹²³⁴⁵⁶⁷⁸⁹]/g;
const CURRENCIES = new Map(Object.entries({ USD: "$", EUR: "€", GBP: "£" }));
/** A template's variable, which was sent in place of its value. */
const UNFILLED = /^\$[a-z_{][a-z_.}]*$|\{\{/i;
const MOST_DECLARED = 60;
const LONGEST_DECLARED = 400;

/** @type {(subject: string, root: Element) => Map<string, Json>} */
export function subjectFields(subject, root) {
  const [descriptions, page, row] = [descriptionsOf(subject, root), new Holding(root), new Map()];
  for (const [name, kind, paths] of DECLARED_FIELDS) {
    // Open Graph's title has the site's name in it.
    const fit = descriptions.filter((entity) => name !== "title" || entity["@source"] !== "og");
    const values = fit.flatMap((entity) =>
      paths.split(" ").map((path) => {
        const others = name === "author" && entity.creator ? textsAt(entity, "publisher") : [];
        const own = textsAt(entity, path).filter((text) => !others.includes(text));
        // The marked element may have a caption in it.
        const texts = name === "brand" ? own.map((text) => text.replace(/.*: /, "")) : own;
        return texts.length ? page.value(kind, texts) : undefined;
      }),
    );
    if (values.some(Boolean)) row.set(name, values.find(Boolean));
  }
  if (!row.has("price") && !row.has("lowest_price")) row.delete("currency");
  if (row.get("updated") === row.get("date")) row.delete("updated");
  return row;
}

/**
 * The texts at a path, through any lists. An object stands for its name.
 * @type {(value: any, path: string) => string[]}
 */
function textsAt(value, path) {
  const [key, ...rest] = path.split(".");
  if (Array.isArray(value)) return value.slice(0, MOST_DECLARED).flatMap((v) => textsAt(v, path));
  if (isObject(value)) return textsAt(value[key || "name"], rest.join("."));
  const isValue = !path && ["string", "number"].includes(typeof value);
  // Sites escape these texts as they do their pages.
  const isBrief = isValue && byteLength(String(value)) <= LONGEST_DECLARED;
  return isBrief && !UNFILLED.test(String(value)) ? [textOf(parseHtml(String(value)))] : [];
}

/** What a page shows as holding now. */
class Holding {
  /** @param {Element} root */
  constructor(root) {
    const parts = shownIn(root).split("~~");
    const whole = parts.filter((_, at) => at % 2 === 0).join(" ");
    const text = whole.replace(RAISED_DIGITS, (digit) => digit.normalize("NFKC"));
    const found = text.match(/[0-9]+(?:[.,' ]{1,2}[0-9]+){0,3}/g) ?? [];
    this.letters = lettersOf(text);
    const written = found.flatMap((one) => [...one.split(" "), one]);
    this.numbers = new Set(written.map(digitsOf));
    this.wholes = new Set(written.filter((one) => !/[.,][^.,]{1,2}$/.test(one)).map(digitsOf));
    this.text = text;
  }

  /**
   * Whether the page has another currency's sign alone, or says that nothing is left.
   * @param {string} code
   */
  denies(code) {
    const own = CURRENCIES.get(code);
    if (!own) return code === "InStock" && sign("sold_out").test(this.text);
    const has = (/** @type {string} */ part) => this.text.includes(part);
    return !has(own) && !has(code) && [...CURRENCIES.values()].some(has);
  }

  /**
   * @param {string} kind
   * @param {string[]} texts
   * @returns {Json | undefined}
   */
  value(kind, texts) {
    const shown = texts.filter((text) => lettersOf(text) && this.letters.includes(lettersOf(text)));
    // Offers at several prices have no one price.
    const only = texts.every((text) => text === texts[0]) ? texts[0] : "";
    if (kind === "text") return shown[0];
    if (kind === "names") return shown.join(", ");
    // A list with items left out would look whole.
    const isWhole = texts.length < MOST_DECLARED && shown.length * 2 > texts.length;
    if (kind === "list") return isWhole ? texts : undefined;
    if (kind === "code")
      return only
        .split("/")
        .slice(-1)
        .find((code) => !this.denies(code));
    if (kind === "day") {
      const day = /^\d{4}-\d{2}-\d{2}/.exec(texts[0])?.[0];
      return day && this.letters.includes(day.slice(0, 4)) ? day : undefined;
    }
    const number = numberIn(only);
    // A price may be declared in cents.
    const plain = Number.isInteger(number) ? this.wholes : this.numbers;
    const isShown =
      plain.has(digitsOf(String(number))) || this.numbers.has(digitsOf(number.toFixed(2)));
    return isShown && number > 0 ? number : undefined;
  }
}

/**
 * A number as schema.org asks for it, or with a currency and a decimal comma. Any other is in doubt.
 * @param {string} text
 */
function numberIn(text) {
  const bare = text.replace(/^\D+|\D+$/g, "");
  return bare !== text && /^\d+\.\d{3}$/.test(bare)
    ? NaN
    : Number(bare.replace(/,(?=\d\d?$)/, "."));
}

/** @param {string} text */
const lettersOf = (text) => text.toLowerCase().replace(/[^\p{Alphabetic}\p{N}]/gu, "");

/** @param {string} text */
const digitsOf = (text) => text.replace(/\D/g, "");
