// JSON values as the site wrote them: numbers keep their digits, and members their order.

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
 * A value without its blank members, type tags and inline images. A list's items keep their places.
 * @param {Json} value
 * @returns {Json}
 */
export function tidy(value) {
  if (Array.isArray(value)) return asPairs(value) ?? inPlace(value);
  if (isObject(value)) {
    const all = membersOf(value).map(([key, inner]) => [key, tidy(inner)]);
    const kept = all.filter(([key, inner]) => key !== "__typename" && inner !== undefined);
    return kept.length ? Object.fromEntries(kept) : undefined;
  }
  const isInline =
    typeof value === "string" && value.length > 64 && /^data:[^ ;,/]*\/[^ ;,]*[;,]/.test(value);
  return value === null || value === "" || isInline ? undefined : value;
}

/** @param {Json[]} items */
function inPlace(items) {
  const kept = items.map(tidy);
  if (kept.every((item) => item === undefined)) return undefined;
  return kept.map((item, index) => item ?? (items[index] === "" ? "" : null));
}

/**
 * `[{"key": "a", "value": 1}]` as `{"a": 1}`, where that loses nothing.
 * @param {Json[]} items
 */
function asPairs(items) {
  const pairs = new Map();
  for (const item of items) {
    if (membersOf(item).filter(([key]) => key !== "__typename").length !== 2) return undefined;
    const key = [item.key, item.name, item.label].find((key) => typeof key === "string");
    if (key === undefined || item.value === undefined || pairs.has(key)) return undefined;
    pairs.set(key, item.value);
  }
  const tidied = [...pairs].map(([key, value]) => [key, tidy(value) ?? null]);
  return pairs.size ? Object.fromEntries(tidied) : undefined;
}

/** @type {(number: number, source: string) => Json} */
function exactNumber(number, source) {
  if (isRounded(source)) return source;
  if (/^-?\d+$/.test(source)) return Number.isSafeInteger(number) ? number : RAW.rawJSON(source);
  return Number.isSafeInteger(number) ? RAW.rawJSON(`${number}.0`) : number;
}

/**
 * Whether wma's parser would change a number's digits. It holds whole numbers of 64 bits.
 * @param {string} source
 */
export function isRounded(source) {
  if (/^-?\d+$/.test(source)) return BigInt(source) >= 2n ** 64n || BigInt(source) < -(2n ** 63n);
  const number = Number(source);
  if (!Number.isFinite(number)) return true;
  /** @param {string} text */
  const digits = (text) => /[1-9](\d*[1-9])?/.exec(text.split(/e/i)[0].replace(".", ""))?.[0] ?? "";
  const [given, shortest] = [digits(source), digits(number.toExponential())];
  // Some servers print 17 digits of every double, and so write 19.99 as 19.989999999999998.
  const isNoise = shortest.length <= 12 && given === digits(number.toExponential(16));
  return given !== shortest && !isNoise;
}

/**
 * The whole number that digits spell, however large.
 * @param {string} digits
 */
export const exactWhole = (digits) => exactNumber(Number(digits), digits);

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
