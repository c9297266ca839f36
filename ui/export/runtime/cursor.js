// The one cursor. Its checksum catches a slip in copying and another tool's cursor. It is not a
// signature: whatever a cursor holds is checked as arguments are.

/** @import { Cursor, Next, Row, Tool } from "./types.js" */
import { invalid } from "./failure.js";
import { isObject, membersOf, parseJson } from "./json.js";
import { wholeNumber } from "./next.js";
import { bytesOf } from "./text.js";
import { fingerprint, leadMark } from "./trail.js";

const CHECKSUM = 6;

/** @type {(tool: Tool, cursor: Cursor) => string} */
export function encodeCursor(tool, { a, p, d, n, t, l, r, w }) {
  const given = membersOf(a).length ? a : undefined;
  const place = { l, r: r || undefined, w: w?.length ? w : undefined };
  const json = JSON.stringify({ a: given, p, d, n: n || undefined, t, ...place });
  const base64 = btoa(Array.from(bytesOf(json), (byte) => String.fromCharCode(byte)).join(""));
  const payload = base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return checksum(tool, payload) + payload;
}

/** @type {(tool: Tool, text: string) => Cursor} */
export function decodeCursor(tool, text) {
  const [, sum, payload] = /^(.{6})([\w-]+)$/.exec(text.trim()) ?? [];
  if (!payload || payload.length % 4 === 1 || sum !== checksum(tool, payload)) throw badCursor();
  const binary = atob(payload.replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = Uint8Array.from(binary, (character) => character.charCodeAt(0));
  const cursor = parseJson(new TextDecoder().decode(bytes));
  if (!isObject(cursor)) throw badCursor();
  const { a = {}, p, d, n = 0, t, l, r = 0, w = [] } = cursor;
  const [size, wasShort, marks] = Array.isArray(d) ? d : [d ?? 0, 0, d === undefined && ""];
  const counts = Array.isArray(w) ? [size, wasShort, n, t ?? 0, r, ...w] : [w];
  const areCounts = counts.every((count) => Number.isInteger(count) && count >= 0);
  if (!isObject(a) || !areCounts || typeof marks !== "string") throw badCursor();
  return { a, p: p ?? undefined, d, n, t, l, r, w };
}

/**
 * A later place on the same page, which has these rows.
 * @type {(at: Cursor, rows: Row[], row: number, within: number[]) => Cursor}
 */
export function placeOn(at, rows, row, within) {
  const n = (at.n ?? 0) + Math.max(row - (at.r ?? 0), 0);
  return { ...at, n, l: rows[row - 1] && leadMark(rows[row - 1]), r: row, w: within };
}

/**
 * The start of another page.
 * @type {(at: Cursor, next: Next) => Cursor}
 */
export function pastPage(at, { url, value }) {
  const p = url ? url.pathname + url.search + url.hash : value;
  return { ...at, p, l: undefined, r: 0, w: [] };
}

/**
 * Which of the site's pages a cursor is on, unless it is the first.
 * @type {(tool: Tool, cursor: Cursor) => Next | undefined}
 */
export function pageOfCursor(tool, { p: value }) {
  if (value === undefined) return undefined;
  const next = tool.paging?.next;
  const isText = typeof value === "string";
  if (next === "link" || next?.link_at !== undefined) {
    const url =
      isText && value.startsWith("/") && URL.parse(new URL(tool.request.origin).origin + value);
    if (!url) throw badCursor();
    return { url };
  }
  const counts = next === "offset" || next === "limit" || next?.page;
  if (!next || (counts && wholeNumber(value) === undefined) || (next.link_param && !isText)) {
    throw badCursor();
  }
  return { value };
}

/** @type {(tool: Tool, payload: string) => string} */
function checksum(tool, payload) {
  return fingerprint([tool.request, tool.result.at, payload]).slice(0, CHECKSUM);
}

function badCursor() {
  return invalid(
    "`cursor` is not one that this tool gave.",
    "Pass a result's next_cursor unchanged to the same tool, or leave it out to start again.",
  );
}
