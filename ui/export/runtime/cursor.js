// The one cursor. Its checksum catches a slip in copying and another tool's cursor. It is not a
// signature: whatever a cursor holds is checked as arguments are.

/** @import { Cursor, Json, Next, Tool } from "./types.js" */
import { invalid } from "./failure.js";
import { isObject, membersOf, parseJson } from "./json.js";
import { wholeNumber } from "./next.js";
import { bytesOf } from "./text.js";

const CHECKSUM = 6;

/** @type {(tool: Tool, cursor: Cursor) => string} */
export function encodeCursor(tool, { a, p, d, r, w }) {
  const given = membersOf(a).length ? a : undefined;
  const json = JSON.stringify({ a: given, p, d, r: r || undefined, w: w?.length ? w : undefined });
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
  const { a = {}, p, d, r = 0, w = [] } = cursor;
  const areCounts = Array.isArray(w) && [r, ...w].every((n) => Number.isInteger(n) && n >= 0);
  if (!isObject(a) || !areCounts) throw badCursor();
  return { a, p: p ?? undefined, d, r, w };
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
  const counts = next === "offset" || next?.page;
  if (!next || (counts && wholeNumber(value) === undefined) || (next.link_param && !isText)) {
    throw badCursor();
  }
  return { value };
}

/**
 * The 32-bit FNV-1a hash of a value's JSON, in hexadecimal.
 * @param {Json} value
 */
export function fingerprint(value) {
  const bytes = bytesOf(JSON.stringify(value));
  const hash = bytes.reduce((sum, byte) => Math.imul(sum ^ byte, 0x01000193), 0x811c9dc5);
  return (hash >>> 0).toString(16).padStart(8, "0");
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
