// JSON values as the site wrote them: large integers keep their digits, and members their order.

/** @import { Json, Row } from "./types.js" */

/** @type {{rawJSON(text: string): Json, isRawJSON(value: Json): boolean}} */
const RAW = /** @type {Json} */ (JSON);

/**
 * The keys of objects that JavaScript has put in another order, as it does with numbers.
 * @type {WeakMap<object, string[]>}
 */
const KEY_ORDERS = new WeakMap();

/**
 * Undefined for text that is not JSON.
 * @param {string} text
 * @returns {Json}
 */
export function parseJson(text) {
  const hasNumberedKeys = /"\d+"\s*:/.test(text);
  /** @type {(key: string, value: Json, context?: {source: string}) => Json} */
  const revive = (_, value, context) => {
    if (typeof value === "number") return exactNumber(value, context?.source ?? "");
    return hasNumberedKeys && isObject(value) ? withoutMarks(value) : value;
  };
  try {
    return JSON.parse(hasNumberedKeys ? withMarkedKeys(text) : text, revive);
  } catch {
    return undefined;
  }
}

/**
 * Text as a number, when writing the number gives the same text back.
 * @param {string} text
 */
export function numberOrText(text) {
  if (text.length > 15 || !/^-?\d+(\.\d+)?$/.test(text) || /^-?0\.0{5}/.test(text)) return text;
  const number = exactNumber(Number(text), text);
  return JSON.stringify(number) === text ? number : text;
}

/**
 * The nearest double to a number, and undefined for any other value.
 * @param {Json} value
 * @returns {number | undefined}
 */
export function numeric(value) {
  if (RAW.isRawJSON(value)) return Number(value.rawJSON);
  return typeof value === "number" ? value : undefined;
}

/** @param {Json} value */
export function isObject(value) {
  return !!value && typeof value === "object" && !Array.isArray(value) && !RAW.isRawJSON(value);
}

/**
 * An object's own member, and never one that it inherits.
 * @param {Json} value
 * @param {string} key
 * @returns {Json}
 */
export function member(value, key) {
  return isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}

/**
 * @param {Json} value
 * @returns {[string, Json][]}
 */
export function membersOf(value) {
  if (!isObject(value)) return [];
  return (KEY_ORDERS.get(value) ?? Object.keys(value)).map((key) => [key, value[key]]);
}

/**
 * @param {Json} root
 * @param {string} pointer
 * @returns {Json}
 */
export function pointed(root, pointer) {
  const keys = pointer.split("/").slice(1);
  return keys.reduce((value, key) => {
    if (Array.isArray(value)) return /^(0|[1-9]\d*)$/.test(key) ? value[Number(key)] : undefined;
    return member(value, key.replaceAll("~1", "/").replaceAll("~0", "~"));
  }, root);
}

/**
 * A scalar as it is written in a URL or on a page.
 * @param {Json} value
 */
export function plainText(value) {
  if (value === null || value === undefined) return "";
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** @type {(one: Json, other: Json) => boolean} */
export const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/**
 * A value without what tells a reader nothing: nulls, empty parts, type tags and inline images.
 * @param {Json} value
 * @returns {Json}
 */
export function tidy(value) {
  if (Array.isArray(value)) {
    const kept = value.map(tidy).filter((item) => item !== undefined);
    return kept.length ? (asPairs(kept) ?? kept) : undefined;
  }
  if (isObject(value)) {
    const all = membersOf(value).map(([key, inner]) => [key, tidy(inner)]);
    const kept = all.filter(([key, inner]) => key !== "__typename" && inner !== undefined);
    return kept.length ? Object.fromEntries(kept) : undefined;
  }
  const isInline = typeof value === "string" && value.startsWith("data:") && value.length > 64;
  return value === null || value === "" || isInline ? undefined : value;
}

/**
 * `[{"key": "a", "value": 1}]` as `{"a": 1}`.
 * @param {Json[]} items
 */
function asPairs(items) {
  const pairs = new Map();
  for (const item of items) {
    if (membersOf(item).length !== 2) return undefined;
    const key = [item.key, item.name, item.label].find((key) => typeof key === "string");
    const value = item.value ?? item.text;
    if (key === undefined || value === undefined || pairs.has(key)) return undefined;
    pairs.set(key, value);
  }
  return Object.fromEntries(pairs);
}

/** @type {(number: number, source: string) => Json} */
function exactNumber(number, source) {
  if (/^-?\d+$/.test(source)) return Number.isSafeInteger(number) ? number : RAW.rawJSON(source);
  return Number.isSafeInteger(number) ? RAW.rawJSON(`${number}.0`) : number;
}

/**
 * Puts a letter before every key, so that none is a number.
 * @param {string} text
 */
function withMarkedKeys(text) {
  const strings = /"[^"\\]*(?:\\.[^"\\]*)*"(\s*:)?/g;
  return text.replace(strings, (found, colon) => (colon ? `"k${found.slice(1)}` : found));
}

/** @param {Row} marked */
function withoutMarks(marked) {
  const keys = Object.keys(marked).map((key) => key.slice(1));
  const object = Object.fromEntries(keys.map((key) => [key, marked[`k${key}`]]));
  KEY_ORDERS.set(object, keys);
  return object;
}
