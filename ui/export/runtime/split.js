// Cuts a JSON value into parts of a bounded size, which together hold all of it.

/** @import { Json } from "./types.js" */
import { isObject, membersOf } from "./json.js";
import { byteLength, bytesOf, clip, jsonSize } from "./text.js";

/** @typedef {{value: Json, rest?: number[]}} Part A stretch, and where the next one begins. */

const SHORT_MEMBER = 2000;

/**
 * As much of `value` from the place `from` as fits in `room` bytes. Undefined if nothing does.
 * @type {(value: Json, from: number[], room: number) => Part | undefined}
 */
export function takePart(value, from, room) {
  if (!from.length && jsonSize(value) <= room) return { value };
  if (room < 2) return undefined;
  if (typeof value === "string") return takeText(value, from[0] ?? 0, room - 2);
  if (Array.isArray(value)) return takeItems(value, [], from, room - 2);
  if (!isObject(value)) return undefined;
  // Short members come first, so that a long text does not hold back a record's facts.
  const members = membersOf(value).map(([key, inner]) => {
    return { key: clip(key, 200), inner, isLong: jsonSize(inner) > SHORT_MEMBER };
  });
  members.sort((a, b) => Number(a.isLong) - Number(b.isLong));
  const [keys, items] = [members.map((one) => one.key), members.map((one) => one.inner)];
  const part = takeItems(items, keys, from, room - 2);
  /** @type {(item: Json, index: number) => Json[]} */
  const named = (item, index) => [keys[(from[0] ?? 0) + index], item];
  return part && { ...part, value: Object.fromEntries(part.value.map(named)) };
}

/** @type {(items: Json[], keys: string[], from: number[], room: number) => Part | undefined} */
function takeItems(items, keys, [first = 0, ...inside], room) {
  const value = [];
  for (let index = first, left = room; index < items.length; index += 1) {
    left = Math.max(left - (index in keys ? jsonSize(keys[index]) + 2 : 1), 0);
    const size = jsonSize(items[index]);
    // A member that fits in the next part is not worth cutting.
    const waits = index > first && size >= left && size < SHORT_MEMBER;
    const part = waits ? undefined : takePart(items[index], index > first ? [] : inside, left);
    if (!part) return value.length ? { value, rest: [index] } : undefined;
    value.push(part.value);
    if (part.rest) return { value, rest: [index, ...part.rest] };
    left = Math.max(left - jsonSize(part.value), 0);
  }
  return { value };
}

/**
 * Ends after a line or a word, where one ends near the limit. `from` counts bytes.
 * @type {(whole: string, from: number, room: number) => Part | undefined}
 */
function takeText(whole, from, room) {
  const text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytesOf(whole).subarray(from));
  let [fitting, left] = ["", room];
  for (const character of text) {
    left -= jsonSize(character) - 2;
    if (left < 0) break;
    fitting += character;
  }
  if (fitting === text) return { value: text };
  const ends = ["\n", " "].map((mark) => fitting.slice(0, fitting.lastIndexOf(mark) + 1));
  const least = Math.floor(byteLength(fitting) / 4) * 3;
  const value = ends.find((start) => byteLength(start) > least) ?? fitting;
  return value ? { value, rest: [from + byteLength(value)] } : undefined;
}
