// An answer becomes data and the way to its next page, or a failure.

/** @import { Answer, Extraction, Json, Page, Row, Tool } from "./types.js" */
import { jsonRows } from "./data.js";
import { baseOf, parseHtml } from "./dom.js";
import { raise, unreadable } from "./failure.js";
import { withNumbers } from "./figures.js";
import { fromJson, parseFormat } from "./formats.js";
import { hitsInPage, isMarkedJson } from "./hits.js";
import { htmlRows } from "./html.js";
import { member, pointed } from "./json.js";
import { findNext } from "./next.js";
import { htmlRecord } from "./record.js";
import { statedTotal } from "./total.js";
import {
  wallByLanding,
  wallByStatus,
  wallInJson,
  wallInsteadOfData,
  wallInsteadOfRecord,
  wallInsteadOfRows,
} from "./walls.js";

/** @typedef {{rows: Row[], root?: Element, body?: Json, isAll?: boolean}} Source The rows, and what they came from. */

/**
 * `current` is the paging value that asked for the answer.
 * @type {(tool: Tool, answer: Answer, current: Json) => Page}
 */
export function extract(tool, answer, current) {
  raise(wallByStatus(answer) ?? wallByLanding(tool.result, answer.url));
  const source = sourceOf(tool.result, answer);
  const rows = source.rows.map((row) => relabelled(tool.result.labels ?? {}, row));
  if (source.isAll) return { rows };
  const total = statedTotal(tool.result, source, answer);
  return { rows, total, ...findNext(tool, source, answer, current) };
}

/** @type {(how: Extraction, answer: Answer) => Source} */
function sourceOf(how, answer) {
  const { text, url } = answer;
  if (how.format === "text") {
    raise(wallInsteadOfData(answer));
    return { rows: [{ text: text.trim() }] };
  }
  if (how.format !== "html" && how.format !== "table") {
    const body = parseFormat(how, text);
    if (body === undefined) throw wallInsteadOfData(answer) ?? unreadable();
    if (isMarkedJson(how.no_results, body)) return { rows: [], isAll: true };
    raise(wallInJson(how, body));
    return { rows: jsonRows(how, body, how.links_from ? new URL(how.links_from) : url), body };
  }
  const root = parseHtml(how.markup === undefined ? text : wrappedMarkup(how.markup, answer));
  if (how.shape === "record") {
    raise(wallInsteadOfRecord(how, root, url));
    return { rows: withNumbers(how, [htmlRecord(how, root, baseOf(root, url))], root), root };
  }
  const hits = hitsInPage(how, root, url);
  if (hits) return { rows: hits, isAll: true };
  const rows = withNumbers(how, htmlRows(how, root, baseOf(root, url)), root);
  raise(wallInsteadOfRows(rows.length, root, url));
  return { rows, root };
}

/** @type {(at: string, answer: Answer) => string} */
function wrappedMarkup(at, answer) {
  const body = fromJson(answer.text);
  if (body === undefined) throw wallInsteadOfData(answer) ?? unreadable();
  const markup = pointed(body, at);
  if (typeof markup === "string") return markup;
  raise(wallInJson({ format: "text", shape: "rows", at, fields: {} }, body));
  return "";
}

/**
 * A row with its fields under the names of `labels`. A field that had such a name gives way.
 * @type {(labels: Record<string, string>, row: Row) => Row}
 */
function relabelled(labels, row) {
  const taken = Object.values(labels);
  const kept = Object.entries(row).filter(
    ([name]) => member(labels, name) || !taken.includes(name),
  );
  return Object.fromEntries(kept.map(([name, value]) => [member(labels, name) ?? name, value]));
}
