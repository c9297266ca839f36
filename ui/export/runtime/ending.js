// Whether a listing goes on, and what is said of it where it ends.

/** @import { Failure } from "./failure.js" */
/** @import { Cursor, Next, Note, Page, Tool } from "./types.js" */
import { speltNumber, wholeNumber } from "./next.js";
import { clip } from "./text.js";
import { trailOf } from "./trail.js";

/** Sites cap a page at a multiple of this. */
const ROUND = 50;

/** @type {(message: string) => Note} */
export const partialNote = (message) => ({ code: "partial", message });

/** @type {Note} */
export const MOVED = {
  code: "changed_while_paging",
  message: "The list changed since the previous result, so rows may be missing or repeated.",
};
export const STUCK = partialNote(
  "The site keeps giving the same page. If more rows follow, they cannot be reached.",
);

/**
 * What follows a page that has rows. `end` is the place after its last row.
 * @type {(tool: Tool, end: Cursor, page: Page) => "end" | "page" | "doubtful"}
 */
export function sequelOf(tool, end, page) {
  const [size, rows, given] = [fullSize(tool, end), page.rows.length, end.n ?? 0];
  if (!page.next && !page.beyond) return "end";
  const fallsShort = rows < size && !page.saysMore;
  if (end.t === undefined) return page.saysMore || !isShort(tool, end, page) ? "page" : "doubtful";
  if (given >= end.t) return fallsShort ? "end" : "doubtful";
  return fallsShort && given + size - rows >= end.t ? "doubtful" : "page";
}

/**
 * Whether a page may be less than full. With no size to go by, a round number of rows is full.
 * @type {(tool: Tool, at: Cursor, page: Page) => boolean}
 */
export function isShort(tool, at, page) {
  if (tool.paging?.next === "limit") return !page.next;
  const [rows, size] = [page.rows.length, fullSize(tool, at)];
  return size ? rows < size : rows < 10 || rows % 5 > 0;
}

/** @type {(tool: Tool, at: Cursor) => number} */
const fullSize = (tool, at) => trailOf(at).size || (tool.paging?.size ?? tool.proved_size ?? 0);

/** @param {Cursor} at */
export const isTotalMet = ({ n = 0, t }) => t !== undefined && n >= t;

/**
 * The page to try after one with no new rows, which is the last of `blanks` such in a row.
 * @type {(tool: Tool, at: Cursor, page: Page, blanks: number) => Next | undefined}
 */
export function pastBlank(tool, at, page, blanks) {
  const { size, wasShort } = trailOf(at);
  const isOwed = at.t !== undefined && (at.n ?? 0) + blanks * size < at.t;
  const signs = blanks + Number(wasShort) + Number(isTotalMet(at));
  return page.saysMore || isOwed || signs < 2 ? followingPage(tool, at, page) : undefined;
}

/** @type {(tool: Tool, at: Cursor, page: Page) => Next | undefined} */
export function followingPage({ paging }, at, page) {
  const next = page.next ?? page.beyond;
  if (!next || paging?.next !== "offset" || page.rows.length) return next;
  // An empty page hid as many rows as another showed.
  const offset = (wholeNumber(next.value) ?? 0) + Math.max(trailOf(at).size - 1, 0);
  return { value: speltNumber(paging, offset) };
}

/**
 * Whether a later page's failure is how the site says that there is no such page.
 * @type {(tool: Tool, at: Cursor, failure: Failure) => boolean}
 */
export function isPastTheEnd({ paging }, at, { code, status = 0 }) {
  const next = paging?.next ?? {};
  const counts = ["offset", "limit"].includes(next) || next.page || next.last_row !== undefined;
  const isCounted = counts && paging?.more === undefined;
  const isSign = { not_found: true, drifted: trailOf(at).wasShort, site_error: status < 500 }[code];
  return isSign !== undefined && (isTotalMet(at) || (isCounted && isSign));
}

/**
 * A site may also refuse a page because it is too far in.
 * @type {(at: Cursor, failure: Failure) => Note | undefined}
 */
export function refusedNote(at, { code, message }) {
  if (code === "not_found" || trailOf(at).wasShort || at.t !== undefined) return undefined;
  return partialNote(`The site gives no further page. ${clip(message, 200)}`);
}

/**
 * Why the rows up to `end`, where the listing stops, may not be all.
 * @type {(tool: Tool, end: Cursor, last: Page) => Note | undefined}
 */
export function shortfall({ paging, result }, { n: given = 0, t: total }, last) {
  const rows = last.rows.length;
  if (total !== undefined && given <= total) {
    const gave = `${given} ${given === 1 ? "row" : "rows"}`;
    return given < total ? partialNote(`The site counts ${total}, and gave ${gave}.`) : undefined;
  }
  if (last.saysMore && !last.next) {
    return partialNote("The site says that more rows follow, and gives no way to them.");
  }
  const isCapped = paging
    ? paging.next === "limit" && !last.next && rows > 0 && rows % ROUND === 0
    : result.most_rows === rows;
  const message = `The site seems to stop at ${rows} rows. There may be more.`;
  return isCapped ? partialNote(message) : undefined;
}
