// What a cursor remembers of the pages behind it, and what a new page means beside that.

/** @import { Cursor, Json, Paging, Row } from "./types.js" */
import { isSame } from "./json.js";
import { bytesOf } from "./text.js";

const MARK = 7;
const KEYS = ["id", "url", "key", "uuid"];

/**
 * The rows on the longest page so far; whether the previous page was not known to be full; and the
 * marks of the listing's first row, of the previous page's last row, and of that page.
 * @param {Cursor} at
 */
export function trailOf({ d: [size, wasShort, marks] = [0, 0, ""] }) {
  const [first, last, page] = [0, 1, 2].map((n) => marks.slice(n * MARK, (n + 1) * MARK));
  return { size, wasShort: wasShort > 0, first, last, page };
}

/** @type {(at: Cursor, rows: Row[], wasShort: boolean) => Cursor["d"]} */
export function trailAfter(at, rows, wasShort) {
  if (!rows.length) return at.d;
  const { size, first } = trailOf(at);
  const marks = (first || markOf(rows[0])) + markOf(rows.at(-1)) + pageMark(rows);
  return [Math.max(size, rows.length), Number(wasShort), marks];
}

/**
 * Whether these rows begin as the listing did, as pinned rows and a wrapped page do.
 * @type {(at: Cursor, rows: Row[]) => boolean}
 */
export function restartsWith(at, rows) {
  const { first, page } = trailOf(at);
  return rows.length > 0 && markOf(rows[0]) === first && pageMark(rows) !== page;
}

/**
 * Where a page's new rows begin, and whether it overlaps the one before in a way that its paging
 * does not explain. `opening` has the first page's rows, if these restart with one of them.
 * @type {(paging: Paging, at: Cursor, rows: Row[], opening: Row[]) =>
 *   "empty" | "repeated" | {from: number, overlaps: boolean}}
 */
export function arrivalOf({ next }, at, rows, opening) {
  const { wasShort, last, page } = trailOf(at);
  if (!rows.length) return "empty";
  let shared = 0;
  while (shared < rows.length && isSame(rows[shared], opening[shared])) shared += 1;
  if (pageMark(rows) === page || (shared === rows.length && shared === opening.length)) {
    return "repeated";
  }
  const again = rows.findIndex((row) => markOf(row) === last);
  const hasAgain = again >= shared;
  // An offset counts the rows given, and the site counts those that it hid as well.
  const countsHidden = next === "offset" && wasShort;
  if (!areKeyed(rows)) {
    const isOdd = (hasAgain || shared > 0) && areDistinct(rows);
    return { from: 0, overlaps: isOdd || (hasAgain && countsHidden) };
  }
  const from = hasAgain ? again + 1 : shared;
  const isKeyset = next.last_row !== undefined || next.token !== undefined;
  const overlaps = hasAgain && !countsHidden && !(isKeyset && again === shared);
  return from === rows.length ? "repeated" : { from, overlaps };
}

/**
 * Where a page's rows go on after the one with this lead mark, which came before `row`.
 * @type {(rows: Row[], row: number, lead: string) => number | undefined}
 */
export function placeAfter(rows, row, lead) {
  const places = rows.flatMap((one, index) => (leadMark(one) === lead ? [index + 1] : []));
  return places.sort((a, b) => Math.abs(a - row) - Math.abs(b - row))[0];
}

/** @param {Row} row */
export const leadMark = (row) => markOf(leadOf(row));

/**
 * Whether a page that comes twice can only be the same page, and not a likeness of it.
 * @param {Row[]} rows
 */
export const isUnmistakable = (rows) => areKeyed(rows) || (rows.length > 2 && areDistinct(rows));

/** @param {Row[]} rows */
function areKeyed(rows) {
  const isKey = (/** @type {string} */ key) => rows.every((row) => Object.hasOwn(row, key));
  return KEYS.some((key) => isKey(key) && areDistinct(rows.map((row) => row[key])));
}

/** @param {Json[]} values */
const areDistinct = (values) =>
  new Set(values.map((value) => JSON.stringify(value))).size === values.length;

/** @param {Row[]} rows */
const pageMark = (rows) => markOf(rows.map(leadOf));

/**
 * Ids and titles come first in a row, and outlast its counters and times.
 * @param {Row} row
 */
function leadOf(row) {
  const keys = KEYS.filter((key) => Object.hasOwn(row, key)).slice(0, 1);
  return [...keys.map((key) => row[key]), ...Object.values(row).slice(0, 2)];
}

/** @param {Json} value */
const markOf = (value) => fingerprint(value).slice(-MARK);

/**
 * The 32-bit FNV-1a hash of a value's JSON, in hexadecimal.
 * @param {Json} value
 */
export function fingerprint(value) {
  const bytes = bytesOf(JSON.stringify(value));
  const hash = bytes.reduce((sum, byte) => Math.imul(sum ^ byte, 0x01000193), 0x811c9dc5);
  return (hash >>> 0).toString(16).padStart(8, "0");
}
