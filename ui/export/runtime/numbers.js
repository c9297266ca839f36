// A number that a double would change is returned as text, and so are those beside it.

/** @import { Json, Row } from "./types.js" */
import { isObject, isRounded, membersOf, numeric, plainText } from "./json.js";

/**
 * Whether a value is such a number, or the text that stands for one.
 * @param {Json} value
 */
export function isOversized(value) {
  const text = typeof value === "string" || numeric(value) !== undefined ? plainText(value) : "";
  if (text.length <= 15 || !/^-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?$/i.test(text)) return false;
  return /^-?\d+$/.test(text) ? !Number.isSafeInteger(Number(text)) : isRounded(text);
}

/**
 * Makes text of every oversized number, and of the numbers that share a field or a list with one.
 * @param {Row[]} rows
 */
export function spellOut(rows) {
  const cells = rows.flatMap(membersOf);
  const oversized = new Set(cells.filter(([, value]) => spellWithin(value)).map(([name]) => name));
  for (const row of rows) {
    for (const [name, value] of membersOf(row)) if (oversized.has(name)) row[name] = spelt(value);
  }
  return rows;
}

/** @type {(value: Json) => boolean} */
function spellWithin(value) {
  if (isObject(value)) spellOut([value]);
  if (Array.isArray(value) && value.filter(spellWithin).length) {
    for (const [index, item] of value.entries()) value[index] = spelt(item);
  }
  return isOversized(value);
}

/** @type {(value: Json) => Json} */
const spelt = (value) => (numeric(value) === undefined ? value : plainText(value));
